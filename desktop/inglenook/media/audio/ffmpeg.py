"""The few parts of FFmpeg's C interface that decode sound.

This is the LGPL copy that comes with Qt. PyAV, the usual way in, brings x264 and x265, which
are under the GPL and so may not be in a bundle.
"""

import ctypes
import errno
import sys
from contextlib import suppress
from ctypes import POINTER, Structure, c_char_p, c_int, c_int64, c_uint, c_void_p
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.system.linux_libraries import advice_for, missing_libraries


def _error_named(tag: bytes) -> int:
    return -int.from_bytes(tag, "little")


END, BAD_DATA, AGAIN = _error_named(b"EOF "), _error_named(b"INDA"), -errno.EAGAIN
SOUND = 1  # a kind of stream
SEEK_SIZE, SEEK_BACK = 0x10000, 1
NO_TIME = -(2**63)
_QUIET = -8
# Each library's major versions in FFmpeg 6 to 9. Any other may lay its structures out otherwise.
_MAJOR_VERSIONS = {
    "avutil": range(58, 62),
    "swresample": range(4, 8),
    "avcodec": range(60, 64),
    "avformat": range(60, 64),
}

Read = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_int)
Seek = ctypes.CFUNCTYPE(c_int64, c_void_p, c_int64, c_int)


# Only the first fields of each, which are the same in those versions. FFmpeg allocates them all.
class Parameters(Structure):
    _fields_ = (("codec_type", c_int), ("codec_id", c_int))


class Stream(Structure):
    _fields_ = (
        *(("av_class", c_void_p), ("index", c_int), ("id", c_int)),
        *(("codecpar", POINTER(Parameters)), ("priv_data", c_void_p)),
        *(("time_base_num", c_int), ("time_base_den", c_int)),
    )


class Reader(Structure):
    _fields_ = (("av_class", c_void_p), ("buffer", c_void_p))


class Container(Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("av_class", "iformat", "oformat", "priv_data")),
        *(("pb", POINTER(Reader)), ("ctx_flags", c_int), ("nb_streams", c_uint)),
        ("streams", POINTER(POINTER(Stream))),
    )


class Packet(Structure):
    _fields_ = (
        *(("buf", c_void_p), ("pts", c_int64), ("dts", c_int64), ("data", c_void_p)),
        *((name, c_int) for name in ("size", "stream_index", "flags")),
        *(("side_data", c_void_p), ("side_data_elems", c_int), ("duration", c_int64)),
    )


class Frame(Structure):
    _fields_ = (
        *(("data", c_void_p * 8), ("linesize", c_int * 8), ("extended_data", c_void_p)),
        *((name, c_int) for name in ("width", "height", "nb_samples", "format")),
    )


class ChannelLayout(Structure):
    _fields_ = (("order", c_int), ("nb_channels", c_int), ("mask", c_int64), ("opaque", c_void_p))


# Each library's functions, with what they return and what they take.
_P = c_void_p
_FUNCTIONS: dict[str, dict[str, tuple[Any, ...]]] = {
    "avutil": {
        "av_log_set_level": (None, c_int),
        "av_malloc": (_P, ctypes.c_size_t),
        "av_free": (None, _P),
        "av_opt_set": (c_int, _P, c_char_p, c_char_p, c_int),
        "av_opt_get_int": (c_int, _P, c_char_p, c_int, POINTER(c_int64)),
        "av_opt_get_chlayout": (c_int, _P, c_char_p, c_int, POINTER(ChannelLayout)),
        "av_channel_layout_uninit": (None, POINTER(ChannelLayout)),
        "av_frame_alloc": (POINTER(Frame),),
        "av_frame_free": (None, _P),
    },
    "swresample": {
        "swr_alloc": (_P,),
        "swr_config_frame": (c_int, _P, _P, _P),
        "swr_init": (c_int, _P),
        "swr_get_delay": (c_int64, _P, c_int64),
        "swr_convert": (c_int, _P, _P, c_int, _P, c_int),
        "swr_free": (None, _P),
    },
    "avcodec": {
        "av_packet_alloc": (POINTER(Packet),),
        "av_packet_unref": (None, _P),
        "av_packet_free": (None, _P),
        "avcodec_find_decoder": (_P, c_int),
        "avcodec_alloc_context3": (_P, _P),
        "avcodec_parameters_to_context": (c_int, _P, _P),
        "avcodec_open2": (c_int, _P, _P, _P),
        "avcodec_send_packet": (c_int, _P, _P),
        "avcodec_receive_frame": (c_int, _P, _P),
        "avcodec_free_context": (None, _P),
    },
    "avformat": {
        "avio_alloc_context": (POINTER(Reader), _P, c_int, c_int, _P, Read, _P, Seek),
        "avio_context_free": (None, _P),
        "avformat_alloc_context": (POINTER(Container),),
        "avformat_open_input": (c_int, _P, c_char_p, _P, _P),
        "avformat_find_stream_info": (c_int, _P, _P),
        "av_read_frame": (c_int, _P, _P),
        "av_seek_frame": (c_int, _P, c_int, c_int64, c_int),
        "avformat_close_input": (None, _P),
    },
}


class FFmpegError(Exception):
    pass


def checked(result: int) -> int:
    if result < 0:
        raise FFmpegError(result)
    return result


@cache
def functions() -> SimpleNamespace:
    qt = _folder_of("PySide6")
    try:
        return _load(qt if sys.platform == "win32" else qt / "Qt" / "lib")
    except OSError as error:
        if sys.platform == "linux" and not getattr(sys, "frozen", False):
            # Qt's copy needs a desktop's libraries. A server has PyAV's, from faster-whisper.
            with suppress(OSError):
                return _load(_folder_of("av").with_suffix(".libs"))
        missing = missing_libraries(with_sound=True)
        raise InglenookError(
            tr(
                "Reading a recording needs {names:list}. {advice}",
                names=list(missing),
                advice=advice_for(missing),
            )
            if missing
            else tr("Install Inglenook again: the part that reads recordings does not load.")
        ) from error


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent


def _load(folder: Path) -> SimpleNamespace:
    found = SimpleNamespace()
    # avformat first: on Linux, avutil lacks a function that only comes with it.
    for library, signatures in reversed(_FUNCTIONS.items()):
        # Each is there under several names. The others link to the one with one number.
        paths = folder.glob(f"*{library}*[0-9]*")
        loaded = ctypes.CDLL(str(min(paths, key=lambda p: len(p.name), default=folder / library)))
        _require_known(library, getattr(loaded, f"{library}_version")() >> 16)
        for name, (returns, *takes) in signatures.items():
            setattr(found, name, function := getattr(loaded, name))
            function.restype, function.argtypes = returns, takes
    found.av_log_set_level(_QUIET)
    return found


def _require_known(library: str, major: int) -> None:
    if major not in (known := _MAJOR_VERSIONS[library]):
        raise InglenookError(
            tr(
                "Install the newest Inglenook to read recordings. This one needs FFmpeg's "
                "{library} {known} to {other_known}, and found {major}.",
                library=library,
                known=known[0],
                other_known=known[-1],
                major=major,
            )
        )
