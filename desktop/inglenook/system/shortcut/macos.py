"""A Carbon hot key, the one kind that needs no permission. Ctrl is the Control key here."""

import ctypes
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from ctypes import byref, c_int32, c_uint32, c_ulong, c_void_p

from inglenook.system.shortcut import OnPress, mask_of, taken

_SPACE, _PRESSED = 0x31, 5
_Handler = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)


class _Pair(ctypes.Structure):
    """Both an EventTypeSpec and an EventHotKeyID."""

    _fields_ = (("four_letters", c_uint32), ("number", c_uint32))


@asynccontextmanager
async def held(keys: str, on_press: OnPress) -> AsyncIterator[None]:
    def pressed(*_: object) -> int:
        on_press("")
        return 0

    carbon = ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")
    carbon.GetApplicationEventTarget.restype = c_void_p
    target, handler = c_void_p(carbon.GetApplicationEventTarget()), _Handler(pressed)
    kind, name = _Pair(int.from_bytes(b"keyb"), _PRESSED), _Pair(int.from_bytes(b"Ingl"), 1)
    installed, hot_key = c_void_p(), c_void_p()
    mask = mask_of(keys, Shift=0x200, Alt=0x800, Ctrl=0x1000)
    with ExitStack() as on_exit:
        carbon.InstallEventHandler(target, handler, c_ulong(1), byref(kind), None, byref(installed))
        on_exit.callback(carbon.RemoveEventHandler, installed)
        if carbon.RegisterEventHotKey(_SPACE, mask, name, target, 0, byref(hot_key)):
            raise taken(keys)
        on_exit.callback(carbon.UnregisterEventHotKey, hot_key)
        yield
