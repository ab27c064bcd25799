"""Where the bundle starts."""

import io
import os
import sys
from types import ModuleType

_DEFAULT_DLL_FOLDERS = 0x1000  # the program's, the system's, and those that it adds


def _give_back_the_environment() -> None:
    """Ollama, a browser or a file manager would load the bundle's libraries, and break."""
    if sys.platform == "win32":
        import ctypes

        import PySide6  # it puts itself on PATH, so that has to be over

        bundle = os.path.dirname(PySide6.__path__[0])  # noqa: PTH120
        # Unlike SetDllDirectory and PATH, these are not handed on to a child.
        ctypes.windll.kernel32.SetDefaultDllDirectories(_DEFAULT_DLL_FOLDERS)
        for folder in (bundle, PySide6.__path__[0]):
            os.add_dll_directory(folder)
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        outside = (each for each in os.get_exec_path() if not each.startswith(bundle))
        os.environ["PATH"] = os.pathsep.join(outside)
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if own := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = own


def _run_with_no_console() -> int:
    """On Windows, after a double-click. Why it could not start is shown in a box."""
    from inglenook import cli

    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), io.StringIO(), (said := io.StringIO())
    if (status := cli.main()) and sys.platform == "win32":
        import ctypes

        cause = said.getvalue().rpartition("inglenook: ")[2].strip()
        ctypes.windll.user32.MessageBoxW(None, cause, "Inglenook", 0x30)  # a warning
    return status


def main() -> int:
    from inglenook.gateway.server import supervisor
    from inglenook.media import diagram_program

    _give_back_the_environment()
    if sys.argv[1:2] == [supervisor.FLAG]:
        supervisor.keep(sys.argv[2])
        return 0
    if sys.argv[1:2] == [diagram_program.FLAG]:
        diagram_program.draw()
        return 0
    from inglenook import cli

    # PyAV holds GPL code, and is left out. faster-whisper imports it, but is given samples.
    sys.modules["av"] = ModuleType("av")
    return cli.main() if sys.stdout else _run_with_no_console()


sys.exit(main())
