"""The client's side of the wire."""

from typing import Any

import httpx

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.network import options_for
from inglenook.common.translation import tr

_HALTS = {
    401: tr("The sync server does not accept the token."),
    404: tr("There is no sync server at that address."),
    503: tr("The sync server is unavailable."),
}


class HaltError(InglenookError):
    """Trying again would not help, so sync stays off until the next launch or Sync now."""


class OvertakenError(InglenookError):
    """The server would not erase something of a chat, because it has more of that chat by now."""

    def __init__(self) -> None:
        super().__init__(tr("Another computer keeps changing the same chat."), Remedy.RETRY)


class Remote:
    def __init__(self, address: str, token: str) -> None:
        options = options_for(address)
        if not address.startswith("https://"):  # a proxy could read the token
            options["proxy"] = None
        self._http = httpx.AsyncClient(
            base_url=f"{address}/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(60, connect=10),
            follow_redirects=False,
            **options,
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def get(self, path: str, **query: object) -> Any:
        return self._json(await self._send("GET", path, params=query))

    async def post(self, path: str, value: object, **query: object) -> Any:
        return self._json(await self._send("POST", path, json=value, params=query))

    async def delete(self, path: str, **query: object) -> None:
        await self._send("DELETE", path, params=query)

    async def bundle(self, bundle: str) -> tuple[list[tuple[str, str]], int]:
        """All its records, and the number of the last."""
        records: list[tuple[str, str]] = []
        page: Any = {"last": 0, "more": True}
        while page["more"]:
            page = await self.get("records", after=page["last"], bundle=bundle)
            records += page["records"]
        return records, page["last"]

    async def chunk(self, bundle: str, key: str) -> bytes:
        """Nothing if its thread has been deleted."""
        return (await self._send("GET", f"chunks/{bundle}/{key}")).content

    async def put_chunk(self, bundle: str, key: str, body: bytes) -> None:
        await self._send("POST", f"chunks/{bundle}/{key}", content=body)

    async def _send(self, method: str, path: str, **details: Any) -> httpx.Response:
        try:
            response = await self._http.request(method, path, **details)
        except httpx.HTTPError as error:
            untrusted = "CERTIFICATE" in str(error)
            text = (
                tr("The sync server has a certificate that is not trusted.")
                if untrusted
                else tr("The sync server cannot be reached.")
            )
            raise InglenookError(text, Remedy.RETRY) from error
        if response.status_code in _HALTS:
            raise HaltError(_HALTS[response.status_code])
        if response.is_redirect:
            raise HaltError(
                tr("The sync server has moved. Set sync up again with its new address.")
            )
        if response.status_code == httpx.codes.CONFLICT:
            raise OvertakenError
        if not response.is_success:
            raise InglenookError(
                tr("The sync server answered {status_code}.", status_code=response.status_code),
                Remedy.RETRY,
            )
        return response

    @staticmethod
    def _json(response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError as error:
            raise HaltError(_HALTS[404]) from error
