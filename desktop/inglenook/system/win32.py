"""What Windows does differently with files and programs. Elsewhere, each is the plain way."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

# For subprocess. Without it, a console flashes up.
NO_CONSOLE = 0x08000000 if sys.platform == "win32" else 0
_SHORT_PATH = 240  # Windows refuses 260 characters, and 248 for a folder
_SHARE_ALL = 7  # reading, writing and deleting
_ATTEMPTS, _PAUSE_SECONDS = 20, 0.05


def long_path(path: Path, *, always: bool = False) -> Path:
    """In the form with no limit on length. `always` is for a folder, whose files may be deep."""
    if sys.platform == "win32":
        whole = os.path.abspath(path)  # noqa: PTH100  (Path's own would keep "..")
        if (always or len(whole) > _SHORT_PATH) and not whole.startswith(("\\\\?\\", "\\\\.\\")):
            is_share = whole.startswith("\\\\")
            return Path(f"\\\\?\\UNC{whole[1:]}" if is_share else f"\\\\?\\{whole}")
    return path


def open_shared(path: Path) -> BinaryIO:
    """To read, even if Office has it open. Meanwhile it can still be saved or deleted."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        def opener(name: str, _flags: int) -> int:
            how = (_winapi.GENERIC_READ, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0)
            return msvcrt.open_osfhandle(_winapi.CreateFile(name, *how), os.O_NOINHERIT)

        return open(long_path(path), "rb", opener=opener)
    return path.open("rb")


def when_free(change: Callable[[], object]) -> None:
    """A file cannot be replaced or deleted while a reader, such as a virus scanner, has it open."""
    for _ in range(_ATTEMPTS if sys.platform == "win32" else 0):
        try:
            change()
            return
        except PermissionError:
            time.sleep(_PAUSE_SECONDS)
    change()


def use_utf8_in_pipes() -> None:
    """A pipe would get the old code page, which lacks most of the world's letters."""
    if sys.platform == "win32":
        import io

        for stream in (sys.stdin, sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                # PowerShell begins what it pipes with a byte order mark.
                encoding = "utf-8-sig" if stream is sys.stdin else "utf-8"
                stream.reconfigure(encoding=encoding, errors="replace")


def let_another_program_come_forward() -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.AllowSetForegroundWindow(-1)  # any
