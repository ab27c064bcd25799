"""A hot key, on a thread of its own: a filter in Qt's loop would slow every event."""

import asyncio
import ctypes
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager
from ctypes import wintypes

from inglenook.system.shortcut import OnPress, mask_of, taken

assert sys.platform == "win32"

_SPACE, _NO_REPEAT, _HOT_KEY, _QUIT = 0x20, 0x4000, 0x312, 0x12
_FOR_MESSAGES_ONLY = wintypes.HWND(-3)


@asynccontextmanager
async def held(keys: str, on_press: OnPress) -> AsyncIterator[None]:
    user32, loop = ctypes.windll.user32, asyncio.get_running_loop()
    registered: Future[bool] = Future()

    def listen() -> None:
        mask, message = mask_of(keys, Alt=1, Ctrl=2, Shift=4), wintypes.MSG()
        user32.CreateWindowExW.restype = wintypes.HWND
        unseen = (0, "STATIC", None, 0, 0, 0, 0, 0, _FOR_MESSAGES_ONLY, None, None, None)
        window = wintypes.HWND(user32.CreateWindowExW(*unseen))
        registered.set_result(bool(user32.RegisterHotKey(window, 1, mask | _NO_REPEAT, _SPACE)))
        while registered.result() and user32.GetMessageW(ctypes.byref(message), None, 0, 0) > 0:
            if message.message == _HOT_KEY:
                loop.call_soon_threadsafe(on_press, "")
        user32.UnregisterHotKey(window, 1)
        user32.DestroyWindow(window)

    (thread := threading.Thread(target=listen, name="shortcut", daemon=True)).start()
    if not registered.result():
        raise taken(keys)
    try:
        yield
    finally:
        user32.PostThreadMessageW(thread.native_id, _QUIT, 0, 0)
        thread.join()
