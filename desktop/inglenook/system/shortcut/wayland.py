"""A shortcut through the desktop portal. The desktop may ask the user, who may pick other keys."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.system import portal
from inglenook.system.shortcut import OnPress

_BY_HAND = tr("Give the command “inglenook quick” a shortcut in your desktop's keyboard settings.")


@asynccontextmanager
async def held(keys: str, on_press: OnPress) -> AsyncIterator[None]:
    async def listen(presses: asyncio.Queue[Any]) -> None:
        while True:
            *_, options = (await presses.get()).body
            on_press(options.get("activation_token", ("s", ""))[1])

    async with AsyncExitStack() as on_exit:
        try:
            desktop = await on_exit.enter_async_context(portal.connected())
            presses = await desktop.signals("GlobalShortcuts.Activated")
            await _bind(desktop, keys)
        except (portal.NoPortalError, portal.RefusedError) as error:
            refused = tr("{by_hand} The desktop did not let Inglenook set one.", by_hand=_BY_HAND)
            raise InglenookError(refused, Remedy.SETTINGS) from error
        on_exit.callback(asyncio.ensure_future(listen(presses)).cancel)
        yield


async def _bind(desktop: portal.Portal, keys: str) -> None:
    trigger = keys.upper().replace("SPACE", "space")
    # Named by its keys, since a desktop keeps the keys that it first gave to a name.
    wanted = [
        (trigger, {"description": ("s", tr("Quick ask")), "preferred_trigger": ("s", trigger)})
    ]
    made = await desktop.ask("GlobalShortcuts.CreateSession", "", session_handle_token=("s", "ask"))
    if made is None or None is await desktop.ask(
        "GlobalShortcuts.BindShortcuts", "oa(sa{sv})s", made["session_handle"][1], wanted, ""
    ):
        raise portal.RefusedError
