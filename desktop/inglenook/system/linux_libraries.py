"""What the window needs of a Linux system, checked first because Qt aborts without it.

`python -m inglenook.system.linux_libraries` prints the command that installs what is missing.
"""

import ctypes
import os
import shutil
import sys

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

# The names of its desktop entries. GNOME gives a shortcut only to one with a dot.
INSTALLED_ID = "app.inglenook.Inglenook"
# Under the same id, the user's own entry would hide that of a package that came later.
PORTABLE_ID = f"{INSTALLED_ID}.Portable"
_INSTALLERS = {
    "apt-get": "apt-get install -y",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
}
# Each library's package, in the order of the installers above.
_PACKAGES = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5-libs", "krb5"),
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
}
_WAYLAND_PACKAGES = {
    "libwayland-client.so.0": ("libwayland-client0", "libwayland-client", "wayland"),
    "libwayland-cursor.so.0": ("libwayland-cursor0", "libwayland-cursor", "wayland"),
}
# The window opens without these.
_SOUND_PACKAGES = {
    "libpulse.so.0": ("libpulse0", "pulseaudio-libs", "libpulse"),
    "libdrm.so.2": ("libdrm2", "libdrm", "libdrm"),
    "libXrandr.so.2": ("libxrandr2", "libXrandr", "libxrandr"),
    "libva.so.2": ("libva2", "libva", "libva"),
    "libva-drm.so.2": ("libva-drm2", "libva", "libva"),
    "libspeechd.so.2": ("libspeechd2", "speech-dispatcher-libs", "speech-dispatcher"),
}


def app_id() -> str:
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    entries = (f"{each}/applications/{INSTALLED_ID}.desktop" for each in shared.split(":"))
    return INSTALLED_ID if any(map(os.path.exists, entries)) else PORTABLE_ID


def debian_packages() -> tuple[list[str], list[str]]:
    """Those that the window needs, and those that sound does."""
    window, sound = (
        sorted({packages[0] for packages in table.values()})
        for table in (_PACKAGES | _WAYLAND_PACKAGES, _SOUND_PACKAGES)
    )
    return window, sound


def missing_libraries(*, with_sound: bool = False) -> list[str]:
    missing = []
    wanted = [*_PACKAGES, *(_SOUND_PACKAGES if with_sound else ())]
    if os.environ.get("WAYLAND_DISPLAY"):
        wanted += _WAYLAND_PACKAGES
    for library in wanted if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def install_command(libraries: list[str]) -> str:
    """Nothing if there is nothing to install, or no package manager that is known here."""
    for column, (program, command) in enumerate(_INSTALLERS.items()):
        if libraries and shutil.which(program):
            packages = _PACKAGES | _WAYLAND_PACKAGES | _SOUND_PACKAGES
            return " ".join([command, *dict.fromkeys(packages[name][column] for name in libraries)])
    return ""


def voices_command() -> str:
    program = next(filter(shutil.which, _INSTALLERS), "apt-get")
    module = "espeak-ng" if program == "pacman" else "speech-dispatcher-espeak-ng"
    return f"sudo {_INSTALLERS[program]} speech-dispatcher {module}"


def advice_for(libraries: list[str]) -> str:
    command = install_command(libraries)
    return (
        tr("Run: sudo {command}", command=command)
        if command
        else tr("Install them with the package manager.")
    )


def check_window_can_open() -> None:
    if missing := missing_libraries():
        raise InglenookError(
            tr(
                "The window needs {names:list}. {advice}",
                names=list(missing),
                advice=advice_for(missing),
            )
        )
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise InglenookError(tr("There is no display for the window. `inglenook ask` needs none."))


if __name__ == "__main__":
    print(install_command(missing_libraries(with_sound=True)))
