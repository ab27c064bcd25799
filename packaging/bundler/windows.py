"""The installer, made by NSIS on Windows or on Linux."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

from bundler import HERE
from bundler.sizes import size_of
from bundler.translated import installer_languages
from inglenook import __version__

_PANEL_SIZE, _PANEL_COLOUR = (328, 628), "#F3F1ED"  # twice what NSIS shows at 100%


def installer(app: Path, stem: Path, *, quick: bool) -> Path:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    if not (compiler := shutil.which("makensis") or shutil.which("makensis", path=usual)):
        sys.exit("The installer needs NSIS. Run: winget install NSIS.NSIS")
    target = Path(f"{stem}.exe").absolute()
    names = {"VERSION": __version__, "APP": app / "*", "KIBIBYTES": size_of(app) // 1024}
    names |= {
        "OUTPUT": target,
        "LANGUAGES": installer_languages(app.parent.absolute()),
        **_pictures(app.parent),
    }
    # NSIS for Windows makes only 32-bit installers, and a 64-bit Wine runs only 64-bit ones.
    kind = "x86" if sys.platform == "win32" else "amd64"
    options = [f"-XTarget {kind}-unicode", f"-XSetCompressor {'zlib' if quick else '/SOLID lzma'}"]
    options += (f"-D{name}={value}" for name, value in names.items())
    subprocess.run([compiler, "-V2", "-WX", *options, HERE / "inglenook.nsi"], check=True)
    return target


def _pictures(folder: Path) -> dict[str, Path]:
    made = {"ICON": folder / "icon.ico", "PANEL": folder / "panel.bmp"}
    with Image.open(HERE / "icon.png") as icon:
        icon.save(made["ICON"], bitmap_format="bmp")
        panel, small = Image.new("RGB", _PANEL_SIZE, _PANEL_COLOUR), icon.resize((168, 168))
        panel.paste(small, (80, 80), small)
        panel.save(made["PANEL"])
    return made
