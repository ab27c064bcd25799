"""Ollama's address, read the way Ollama's own server reads OLLAMA_HOST."""

import re
from urllib.parse import unquote, urlsplit

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.network import is_loopback
from inglenook.common.translation import tr

DEFAULT_ADDRESS = "http://127.0.0.1:11434"
# A server listens on these; a client cannot connect to them on every system.
_EVERY_INTERFACE = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}
# Up to the last @, since people type a password as it is, with @ or / in it.
_LOGIN = re.compile(r"^(?P<scheme>\w+://)?(?P<name>[^:]*)(?::(?P<password>.*))?@", re.DOTALL)


def login_in(text: str) -> tuple[str, str] | None:
    """The name, and the password or nothing."""
    found = _LOGIN.match(_bare(text))
    return (_unquoted(found["name"]), _unquoted(found["password"] or "")) if found else None


def without_password(text: str) -> str:
    return _LOGIN.sub(r"\g<scheme>\g<name>@", _bare(text))


def password_key(text: str) -> str:
    """Its name in the keyring, which ties it to one server."""
    name, _ = login_in(text) or ("", "")
    return f"ollama {name} {parse_address(text)}"


def parse_address(text: str) -> str:
    """`[scheme://][name:password@]host[:port][/path]` as a full URL, without the login."""
    scheme, separator, rest = _LOGIN.sub(r"\g<scheme>", _bare(text)).rpartition("://")
    scheme = scheme.lower() or "http"
    if rest.count(":") > 1 and "[" not in rest:
        rest = f"[{rest}]"
    try:
        parts = urlsplit(f"{scheme}://{rest}")
        if scheme not in ("http", "https") or len(rest.split()) > 1:
            raise ValueError(rest)
        port = parts.port or ({"http": 80, "https": 443}[scheme] if separator else 11434)
        host = _EVERY_INTERFACE.get(parts.hostname or "", parts.hostname or "")
        host = host.encode("idna").decode()
    except ValueError as error:
        raise InglenookError(
            tr(
                "“{text}” is not an address for Ollama. Write it as host:port, such as "
                "192.168.1.20:11434.",
                text=without_password(text),
            ),
            Remedy.SETTINGS,
        ) from error
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{parts.path.rstrip('/')}"


def is_this_machine(address: str) -> bool:
    try:
        return is_loopback(urlsplit(address).hostname or "")
    except ValueError:
        return False


def _bare(text: str) -> str:
    return text.strip().strip("\"'")


def _unquoted(text: str) -> str:
    """%40 is how an address writes @, but 50%de can only be meant as it is."""
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:
        return text
