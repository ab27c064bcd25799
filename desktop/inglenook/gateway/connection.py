"""Having an Ollama to talk to: the one named, the one running, or one of our own."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from inglenook.errors import InglenookError
from inglenook.gateway import address
from inglenook.gateway.server import Lease, could_not_start
from inglenook.gateway.wire import UnreachableError
from inglenook.paths import Home

if TYPE_CHECKING:
    from inglenook.gateway.client import Client

START_SECONDS = 60
RESTARTS_PER_MINUTE = 3  # past that, a server that keeps dying waits for the user's Retry


class Connection:
    def __init__(self, home: Home, chosen: str, slots: int, on_death: Callable[[bool], None]):
        """`on_death` hears that our own server died, and whether to start it again."""
        self._home = home
        self._chosen = chosen
        self._slots = slots
        self._on_death = on_death
        self._client: Client | None = None
        self._lease: Lease | None = None
        self._healthy = False
        self._deaths: deque[float] = deque(maxlen=RESTARTS_PER_MINUTE + 1)
        self._lock = asyncio.Lock()

    @property
    def is_own(self) -> bool:
        return self._lease is not None

    @property
    def slots(self) -> int:
        """How many requests the server is known to run at once."""
        return self._slots if self.is_own else 1

    def doubt(self) -> None:
        """After a failed request: check the server before the next one."""
        self._healthy = False

    async def client(self) -> "Client":
        async with self._lock:
            if self._client and not self._healthy:
                with suppress(InglenookError):
                    await self._client.version()
                    self._healthy = True
            if self._client is None or not self._healthy:
                await self._drop()
                try:
                    await self._connect()
                except BaseException:
                    await self._drop()
                    raise
            assert self._client
            return self._client

    async def close(self) -> None:
        async with self._lock:
            await self._drop()

    async def _connect(self) -> None:
        # httpx takes a tenth of a second to import, which the first chat need not wait for.
        connect = (await asyncio.to_thread(import_module, "inglenook.gateway.client")).Client
        known = address.parse_address(self._chosen) if self._chosen else address.DEFAULT_ADDRESS
        self._client = client = connect(known)
        try:
            await client.version()
        except InglenookError:
            if self._chosen:
                raise
            await client.close()
            self._lease = lease = await Lease.take(self._home, self._slots)
            self._client = client = connect(lease.address)
            await self._until_ready(client, lease)
            lease.ended.add_done_callback(self._server_died)
        self._healthy = True

    async def _until_ready(self, client: "Client", lease: Lease) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not lease.ended.done() and time.monotonic() < deadline:
            with suppress(UnreachableError):
                await client.version()
                return
            await asyncio.sleep(0.05)
        raise could_not_start(self._home)

    def _server_died(self, _: object) -> None:
        self._healthy = False
        self._deaths.append(time.monotonic())
        crashing = len(self._deaths) > RESTARTS_PER_MINUTE
        self._on_death(not crashing or self._deaths[-1] - self._deaths[0] > 60)

    async def _drop(self) -> None:
        client, lease, self._client, self._lease = self._client, self._lease, None, None
        if client:
            await client.close()
        if lease:
            lease.ended.remove_done_callback(self._server_died)
            await lease.release()
