"""Having an Ollama to talk to: the one named, the one running, or one of our own."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.server import address, ollama_app, own_server
from inglenook.gateway.server.own_server import LOG_NAME, SECOND_SLOT_MEMORY, Lease, could_not_start
from inglenook.store import secrets

if TYPE_CHECKING:
    from inglenook.gateway.calls.client import Client

RESTARTS_PER_MINUTE = 3  # past that, a server that keeps dying waits for the user's Retry
_LOG_SECONDS = 1  # by which our own server's log, which goes through the supervisor, may lag


class Connection:
    def __init__(self, home: Home, chosen: str, on_death: Callable[[bool], None]):
        """`on_death` hears that our own server died, and whether to start it again."""
        self._home = home
        self._chosen = chosen
        self.machine = Machine(_memory_at(chosen))  # complete once it has connected
        self._on_death = on_death
        self._client: Client | None = None
        self._lease: Lease | None = None
        self._healthy = False
        self._deaths: deque[float] = deque(maxlen=RESTARTS_PER_MINUTE + 1)
        self._lock = asyncio.Lock()

    @property
    def is_own(self) -> bool:
        return self._lease is not None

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
        connect = (await asyncio.to_thread(import_module, "inglenook.gateway.calls.client")).Client
        known = address.parse_address(self._chosen) if self._chosen else address.DEFAULT_ADDRESS
        self._client = client = connect(known, await self._login())
        machine = Machine(self.machine.memory)
        try:
            version = await client.version()
        except InglenookError:
            if self._chosen:
                raise
            await client.close()
            slots = 2 if (machine.memory or 0) >= SECOND_SLOT_MEMORY else 1
            if not await asyncio.to_thread(own_server.find_program, self._home):
                # The first page has to know the GPU, to say which model suits it.
                self.machine = await asyncio.to_thread(self._with_gpus, machine)
            self._lease = lease = await Lease.take(self._home, slots)
            self._client = client = connect(lease.address)
            if (version := await lease.until_ready(client)) is None:
                raise could_not_start(self._home) from None
            lease.ended.add_done_callback(self._server_died)
        machine = replace(machine, version=version, runs_own_ollama=self.is_own)
        self.machine = await asyncio.to_thread(self._with_gpus, machine)
        self._healthy = True

    async def _login(self) -> tuple[str, str] | None:
        login = address.login_in(self._chosen)
        if login is None or login[1]:
            return login
        key = address.password_key(self._chosen)
        return login[0], await asyncio.to_thread(secrets.read_secret, key)

    def _with_gpus(self, machine: Machine) -> Machine:
        from inglenook.gateway.models import gpus

        if machine.memory is None:
            return machine
        log = self._home.logs / LOG_NAME if self.is_own else ollama_app.log()
        deadline = time.monotonic() + _LOG_SECONDS * self.is_own
        while not (logged := log and gpus.as_logged(machine, log)) and time.monotonic() < deadline:
            time.sleep(0.02)
        return logged or gpus.as_drivers_say(machine)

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


def _memory_at(chosen: str) -> int | None:
    import psutil

    with suppress(InglenookError):
        if not address.is_this_machine(address.parse_address(chosen)):
            return None
    return psutil.virtual_memory().total
