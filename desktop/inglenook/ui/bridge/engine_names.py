"""ENGINE has the engine's shape, for the type checker, and holds nothing but names.

`client.call(ENGINE.threads.open, thread)` runs that method on the engine's own thread.
"""

from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from inglenook.engine import Engine


class _Name:
    def __init__(self, *path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> "_Name":
        if len(self._path) == 2:
            raise AttributeError(f"{name} is inside a service. Give the service a method for it.")
        return _Name(*self._path, name)


ENGINE = cast("Engine", _Name())


def find(name: object, engine: "Engine") -> Any:
    assert isinstance(name, _Name)
    return attrgetter(".".join(name._path))(engine)
