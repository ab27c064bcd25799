"""A key grab, on a connection of its own. XCB, because an error in Xlib ends the process."""

import asyncio
import ctypes
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from ctypes import POINTER, c_int, c_uint8, c_uint32, c_void_p

from inglenook.system.shortcut import OnPress, mask_of, taken

_SPACE, _KEY_PRESS, _WITHOUT_FREEZING = 0x20, 2, 1
_LOCKS = (0, 2, 16, 18)  # a grab is for one exact state, so also with Caps Lock and Num Lock


class _Screens(ctypes.Structure):
    _fields_ = (("root", POINTER(c_uint32)), ("remaining", c_int), ("index", c_int))


@asynccontextmanager
async def held(keys: str, on_press: OnPress) -> AsyncIterator[None]:
    xcb, free = ctypes.CDLL("libxcb.so.1"), ctypes.CDLL(None).free
    for function in (xcb.xcb_connect, xcb.xcb_get_setup, xcb.xcb_request_check):
        function.restype = c_void_p
    xcb.xcb_setup_roots_iterator.restype = _Screens
    xcb.xcb_poll_for_event.restype = POINTER(c_uint8)

    def read() -> None:
        while event := xcb.xcb_poll_for_event(connection):
            is_press = event[0] == _KEY_PRESS
            free(event)
            if is_press:
                on_press("")

    with ExitStack() as on_exit:
        on_exit.callback(xcb.xcb_disconnect, connection := c_void_p(xcb.xcb_connect(None, None)))
        if xcb.xcb_connection_has_error(connection):
            raise taken(keys)
        root = xcb.xcb_setup_roots_iterator(c_void_p(xcb.xcb_get_setup(connection))).root[0]
        mask, code = mask_of(keys, Shift=1, Ctrl=4, Alt=8), _code_of_space(connection)
        for locks in _LOCKS:
            cookie = xcb.xcb_grab_key_checked(
                connection, 0, root, mask | locks, code, _WITHOUT_FREEZING, _WITHOUT_FREEZING
            )
            if error := xcb.xcb_request_check(connection, cookie):
                free(c_void_p(error))
                raise taken(keys)
        loop, socket = asyncio.get_running_loop(), xcb.xcb_get_file_descriptor(connection)
        loop.add_reader(socket, read)
        on_exit.callback(loop.remove_reader, socket)
        yield


def _code_of_space(connection: c_void_p) -> int:
    library = ctypes.CDLL("libxcb-keysyms.so.1")
    library.xcb_key_symbols_alloc.restype = c_void_p
    library.xcb_key_symbols_get_keycode.restype = POINTER(c_uint8)
    symbols = c_void_p(library.xcb_key_symbols_alloc(connection))
    codes = library.xcb_key_symbols_get_keycode(symbols, _SPACE)
    code: int = codes[0]
    ctypes.CDLL(None).free(codes)
    library.xcb_key_symbols_free(symbols)
    return code
