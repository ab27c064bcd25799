"""Ollama's address, read the way Ollama's own server reads OLLAMA_HOST."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from inglenook.errors import InglenookError, Remedy

DEFAULT_ADDRESS = "http://127.0.0.1:11434"
# A server listens on these; a client cannot connect to them on every system.
_EVERY_INTERFACE = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def parse_address(text: str) -> str:
    """`[scheme://]host[:port][/path]` as a full URL."""
    scheme, separator, rest = text.strip().strip("\"'").rpartition("://")
    scheme = scheme.lower() or "http"
    if rest.count(":") > 1 and "[" not in rest and "@" not in rest:
        rest = f"[{rest}]"
    try:
        parts = urlsplit(f"{scheme}://{rest}")
        if scheme not in ("http", "https") or "@" in parts.netloc or len(rest.split()) > 1:
            raise ValueError(text)
        port = parts.port or ({"http": 80, "https": 443}[scheme] if separator else 11434)
        host = _EVERY_INTERFACE.get(parts.hostname or "", parts.hostname or "")
        host = host.encode("idna").decode()
    except ValueError as error:
        raise InglenookError(
            f"“{text}” is not an address for Ollama. Write it as host:port, such as "
            "192.168.1.20:11434.",
            Remedy.SETTINGS,
        ) from error
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}{parts.path.rstrip('/')}"


def is_this_machine(address: str) -> bool:
    try:
        return is_loopback(urlsplit(address).hostname or "")
    except ValueError:
        return False


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
