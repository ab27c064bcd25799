"""Keeps web pages, and anyone without the token, away from the API."""

import hmac
import ipaddress
import re
import socket

from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from inglenook.common.network import is_loopback
from inglenook.common.serving import bearer_token, error_response

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")


class Guard:
    def __init__(self, app: ASGIApp, host: str, token: str) -> None:
        self._app = app
        self._token = token
        self._is_public = not is_loopback(host)
        own = socket.gethostname().lower()
        self._names = {host.lower(), own, f"{own.removesuffix('.local')}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), self._app
        if self._is_foreign(request):
            app = error_response(403, "Requests from web pages or for other hosts are refused.")
        elif self._token and not hmac.compare_digest(
            bearer_token(request).encode(), self._token.encode()
        ):
            app = error_response(401, "Send the token as: Authorization: Bearer TOKEN")
        await app(scope, receive, send)

    def _is_foreign(self, request: Request) -> bool:
        host = request.headers.get("host", "").lower()
        if request.headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return True
        if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            return True
        # A page can point a name of its own at this machine, but not a bare address.
        match = _HOST.fullmatch(host)
        name = (match[1] or match[2]) if match else ""
        if is_loopback(name):
            return False
        return not (self._is_public and (name in self._names or _is_address(name)))


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
