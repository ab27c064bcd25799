"""Secrets, in the system's keyring and nowhere else. These calls block: run them on a worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SEARCH_KEY = "ollama-web-search"
_SERVICE = "Inglenook"
# By name, because an installed plug-in could otherwise offer a plain file.
_SYSTEM_KEYRINGS = tuple(
    f"keyring.backends.{name}" for name in ("SecretService", "kwallet", "macOS", "Windows")
)


@contextmanager
def _keyring() -> Iterator["KeyringBackend"]:
    import keyring.backend
    import keyring.errors

    found = [k for k in keyring.backend.get_all_keyring() if type(k).__module__ in _SYSTEM_KEYRINGS]
    if not found:
        raise InglenookError(
            tr(
                "This system has no keyring, and Inglenook keeps secrets nowhere else. "
                "Install and start GNOME Keyring or KWallet, then open Inglenook again."
            )
        )
    try:
        yield max(found, key=lambda backend: backend.priority)
    except keyring.errors.KeyringError as error:
        raise InglenookError(
            tr("Unlock the keyring, where your computer keeps passwords."), Remedy.RETRY
        ) from error


def read_secret(name: str) -> str:
    with _keyring() as ring:
        return ring.get_password(_SERVICE, name) or ""


def write_secret(name: str, value: str) -> None:
    """An empty value removes it."""
    with _keyring() as ring:
        if value:
            ring.set_password(_SERVICE, name, value)
        elif ring.get_password(_SERVICE, name) is not None:
            ring.delete_password(_SERVICE, name)
