"""Takes a part of the screen, in the way that this system allows."""

import asyncio
import time

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.system import screenshots
from inglenook.ui.composer.offers import PastedMedia
from inglenook.ui.screenshot.picker import pick_region
from inglenook.ui.screenshot.screens import cut_out, grab_screens, split_by_screen

_FADING_SECONDS = 0.3  # for a window or a menu to leave the screen
_one_at_a_time = asyncio.Lock()


async def capture(window: QWidget) -> PastedMedia | None:
    """`window` is out of the way meanwhile. None if it was cancelled."""
    if _one_at_a_time.locked():
        return None
    if QGuiApplication.platformName() == "cocoa":
        screenshots.require_macos_permission()
    async with _one_at_a_time:
        was_shown, place = window.isVisible(), window.geometry()
        window.hide()
        try:
            await asyncio.sleep(_FADING_SECONDS)
            picture = await _region()
        except asyncio.CancelledError:  # the app is quitting
            was_shown = False
            raise
        finally:
            if was_shown:
                if not (window.isMaximized() or window.isFullScreen()):
                    window.setGeometry(place)  # or a window manager would place it anew
                window.show()
                window.activateWindow()
    return (
        None
        if picture is None
        else PastedMedia(tr("Screenshot at {stamp}", stamp=time.strftime("%H:%M:%S")), picture)
    )


async def _region() -> bytes | QImage | None:
    match QGuiApplication.platformName():
        case "cocoa":
            return await asyncio.to_thread(screenshots.from_macos)
        case "wayland" if screenshots.desktop_picks_region():
            return await screenshots.from_portal(region=True)
        case "wayland":
            if (desktop := await screenshots.from_portal(region=False)) is None:
                return None
            stills = split_by_screen(await asyncio.to_thread(QImage.fromData, desktop))
        case _:
            stills = grab_screens()
    region = await pick_region(stills)
    return None if region is None else cut_out(stills, region)
