"""The desktop portal, through which a program on Wayland asks for what it may not just take."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.io.asyncio import open_dbus_router
from jeepney.wrappers import unwrap_msg

from inglenook.system import desktop_entry, linux_libraries

_NAME, _PATH = "org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop"
_CANCELLED = 1
_FAILED = "org.freedesktop.portal.Error.Failed"
_TRIES, _PAUSE = 25, 0.2  # seconds

Options = dict[str, tuple[str, Any]]  # each value with its D-Bus type


class NoPortalError(Exception):
    """The desktop does not offer this."""


class RefusedError(Exception):
    pass


class Portal:
    def __init__(self, router: Any, on_exit: AsyncExitStack) -> None:
        self._router = router
        self._on_exit = on_exit

    async def ask(
        self, method: str, types: str, *arguments: object, **options: tuple[str, Any]
    ) -> Options | None:
        """Its results, for which it may wait on the user. None if the user cancelled."""
        token = f"inglenook_{uuid.uuid4().hex}"
        sender = self._router.unique_name.removeprefix(":").replace(".", "_")
        # Before the call, since the answer can come before the call returns.
        answers = await self.signals("Request.Response", f"{_PATH}/request/{sender}/{token}")
        options["handle_token"] = ("s", token)
        await self.call(f"portal.{method}", f"{types}a{{sv}}", *arguments, options)
        outcome, results = (await answers.get()).body
        if outcome > _CANCELLED:
            raise RefusedError
        return None if outcome else dict(results)

    async def call(self, method: str, types: str, *arguments: object) -> None:
        interface, _, name = f"org.freedesktop.{method}".rpartition(".")
        message = new_method_call(DBusAddress(_PATH, _NAME, interface), name, types, arguments)
        try:
            unwrap_msg(await self._router.send_and_get_reply(message))
        except DBusErrorResponse as error:
            raise NoPortalError(error.name) from error

    async def signals(self, signal: str, path: str = _PATH) -> asyncio.Queue[Any]:
        interface, _, name = f"org.freedesktop.portal.{signal}".rpartition(".")
        rule = MatchRule(type="signal", interface=interface, member=name, path=path)
        heard: asyncio.Queue[Any] = asyncio.Queue()
        self._on_exit.enter_context(self._router.filter(rule, queue=heard))
        await self._router.send_and_get_reply(message_bus.AddMatch(rule))
        return heard


@asynccontextmanager
async def connected() -> AsyncIterator[Portal]:
    """Leaving ends whatever was asked for, with any dialog that is still open."""
    async with AsyncExitStack() as on_exit:
        try:
            portal = Portal(await on_exit.enter_async_context(open_dbus_router()), on_exit)
        except (KeyError, OSError, RuntimeError, ValueError) as error:  # there is no session bus
            raise NoPortalError from error
        await _register(portal)
        yield portal


async def _register(portal: Portal) -> None:
    """It has to be the first call. Without it, the portal gives no shortcut from 1.21 on."""

    async def is_refused() -> bool:
        try:
            await portal.call(
                "host.portal.Registry.Register", "sa{sv}", linux_libraries.app_id(), {}
            )
        except NoPortalError as error:  # before 1.20, it finds out the program's name by itself
            return error.args == (_FAILED,)
        return False

    if await is_refused():  # it found no entry, or one whose program is gone
        with suppress(OSError):
            await asyncio.to_thread(desktop_entry.write_portable)
            for _ in range(_TRIES):  # it takes a moment to notice the file
                if not await is_refused():
                    break
                await asyncio.sleep(_PAUSE)
