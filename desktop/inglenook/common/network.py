"""Reaching other computers as the system's own programs do: its certificates, and its proxy."""

from ipaddress import IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from inglenook import __version__
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

if TYPE_CHECKING:
    import ssl

USER_AGENT = f"Mozilla/5.0 (compatible; Inglenook/{__version__})"
_PRIVATE_ENDINGS = (".localhost", ".local", ".lan", ".home", ".internal", ".home.arpa")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged by that."""
    found = ip_address(address)
    if isinstance(found, IPv6Address):
        translated = ip_address(found.packed[-4:]) if found in ip_network("64:ff9b::/96") else None
        found = found.ipv4_mapped or found.sixtofour or translated or found
    is_site_local = isinstance(found, IPv6Address) and found.is_site_local
    return found.is_global and not (found.is_multicast or found.is_reserved or is_site_local)


def names_private_host(host: str) -> bool:
    """Whether anyone who reads it can tell that it is not on the internet."""
    try:
        return not is_public(host)
    except ValueError:
        return host.endswith(_PRIVATE_ENDINGS) or ("." not in host and host[:1].isalpha())


def certificates_for(url: str) -> "ssl.SSLContext | bool":
    """For httpx's `verify`. Plain HTTP is spared loading any."""
    return url.startswith("https") and _system_certificates()


def proxy_for(url: str) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    parts, proxies = urlsplit(url), getproxies()
    host, proxy = parts.hostname or "", proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(host) or proxy_bypass(host):
        return None
    scheme, _, place = proxy.rpartition("://")
    # GNOME and KDE write socks://, which neither httpx nor Ollama knows.
    scheme = {"": "http", "socks": "socks5"}.get(scheme.lower(), scheme.lower())
    return f"{scheme}://{place}"


def options_for(url: str) -> dict[str, Any]:
    """For an httpx client that goes there, and wherever that redirects."""
    import httpx

    try:
        proxy = (chosen := proxy_for(url)) and httpx.Proxy(chosen)
    except (ValueError, httpx.InvalidURL) as error:
        raise InglenookError(
            tr("This computer's proxy setting cannot be used. Set it to an HTTP or SOCKS5 proxy.")
        ) from error
    return {"verify": _system_certificates(), "proxy": proxy, "trust_env": False}


def _system_certificates() -> "ssl.SSLContext":
    import ssl

    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
