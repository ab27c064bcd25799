"""A shortcut that works in every program. Each system's module has a `held` that keeps it.

The key is always Space, which is in the same place in every layout.
"""

from collections.abc import Callable

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr

OnPress = Callable[[str], object]  # is given Wayland's activation token, if any


def mask_of(keys: str, **bits: int) -> int:
    return sum(bits[name] for name in keys.split("+")[:-1])


def taken(keys: str) -> InglenookError:
    return InglenookError(
        tr("Choose another shortcut for Quick ask. Another program has {keys}.", keys=keys),
        Remedy.SETTINGS,
    )
