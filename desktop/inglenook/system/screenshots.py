"""Pictures of the screen, on the systems that take them for a program. None if cancelled."""

import asyncio
import ctypes
import os
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.translation import tr

_INSTEAD = tr("Take a screenshot as you usually do, and paste it here.")


def desktop_picks_region() -> bool:
    """GNOME refuses its whole screen to a program that is not in front, but has a good picker."""
    return "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", "").upper().split(":")


async def from_portal(*, region: bool) -> bytes | None:
    """On Wayland. Without `region`, it is of all the screens together."""
    from inglenook.system import portal

    try:
        async with portal.connected() as desktop:
            results = await desktop.ask("Screenshot.Screenshot", "s", "", interactive=("b", region))
    except portal.NoPortalError as error:
        raise InglenookError(
            tr("{instead} This desktop does not let apps take one.", instead=_INSTEAD)
        ) from error
    except portal.RefusedError as error:
        if region:  # which is also how some pickers report Esc
            return None
        raise InglenookError(
            tr("{instead} The desktop did not allow this one.", instead=_INSTEAD)
        ) from error
    if results is None:
        return None
    path = Path(os.fsdecode(unquote_to_bytes(urlsplit(results["uri"][1]).path)))
    return await asyncio.to_thread(_taken_from, path)


def require_macos_permission() -> None:
    """Without it, a screenshot would show the wallpaper and no windows."""
    graphics = ctypes.CDLL("/System/Library/Frameworks/CoreGraphics.framework/CoreGraphics")
    has, ask = graphics.CGPreflightScreenCaptureAccess, graphics.CGRequestScreenCaptureAccess
    has.restype = ask.restype = ctypes.c_bool
    if not (has() or ask()):
        raise InglenookError(
            tr(
                "Allow Inglenook in System Settings, under Privacy & Security, Screen "
                "Recording. Then open Inglenook again."
            )
        )


def from_macos() -> bytes | None:
    """With the system's own picker. It blocks."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "screenshot.png")
        subprocess.run(["/usr/sbin/screencapture", "-i", "-x", path], capture_output=True)
        return _taken_from(path) if path.exists() else None


def _taken_from(path: Path) -> bytes:
    """The file was made for us, and may show far more than the user means to keep."""
    try:
        picture = path.read_bytes()
        path.unlink()
    except OSError as error:
        raise file_error(
            tr("Could not take the screenshot from {path}", path=path), error
        ) from error
    return picture
