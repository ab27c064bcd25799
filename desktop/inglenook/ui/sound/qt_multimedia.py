"""Loading Qt's sound library, which a bare Linux system cannot."""

from PySide6.QtCore import QLoggingCategory

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.system.linux_libraries import advice_for, missing_libraries


def require_sound() -> None:
    QLoggingCategory.setFilterRules("qt.multimedia*=false")  # it announces itself on stderr
    try:
        import PySide6.QtMultimedia  # noqa: F401
    except ImportError as error:
        missing = missing_libraries(with_sound=True)
        raise InglenookError(
            tr(
                "Sound needs {names:list}. {advice}",
                names=list(missing),
                advice=advice_for(missing),
            )
        ) from error
