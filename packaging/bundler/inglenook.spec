import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from bundler import HERE, ROOT, locales, macos, translated, trimming
from bundler.licences import require_no_gpl
from bundler.notices import notices

ICON = None if sys.platform == "linux" else str(HERE / "icon.png")

# Where a conda Python on Windows has its own libraries.
os.environ["PATH"] = os.pathsep.join(
    [str(Path(sys.base_prefix, "Library/bin")), os.environ["PATH"]]
)

found = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT / "desktop")],
    hiddenimports=[
        *collect_submodules("inglenook"),
        *collect_submodules("chardet"),
        "psycopg_binary",
    ],
    datas=[
        (str(ROOT / "resources"), "inglenook/resources"),
        (str(ROOT / "personas"), "inglenook/personas"),
        (str(ROOT / "docs/guide.md"), "inglenook/docs"),
        *(translated.permission_texts(Path(workpath)) if sys.platform == "darwin" else ()),
        *copy_metadata("httpx2"),  # these two read their own versions as they load
        *copy_metadata("httpcore2"),
        *copy_metadata("rapidocr"),  # by which its models are found
        *collect_data_files("rapidocr", includes=["models/PP-OCRv6_*.onnx"]),
        *collect_data_files("py3langid"),
        *(
            file
            for package in ("chardet", "faster_whisper", "latex2mathml", "ziafont", "ziamath")
            for file in collect_data_files(package)
        ),
    ],
    excludes=trimming.UNUSED_MODULES,
)
files = trimming.trimmed([*found.binaries, *found.datas])
require_no_gpl([*files, *found.pure])
written = Path(workpath, "NOTICES.txt")
written.write_text(notices(source for _, source, _ in [*files, *found.pure]), encoding="utf-8")
files = [
    (place, locales.cut_down(place, source, Path(workpath, "locales")), kind)
    for place, source, kind in files
]
files.append(("inglenook/NOTICES.txt", str(written), "DATA"))

# On Windows, a program either has a console or never has one.
consoles = {"inglenook": False} | ({"inglenook-cli": True} if sys.platform == "win32" else {})
signing = macos.signing() if sys.platform == "darwin" else {}
code = PYZ(found.pure)
programs = [
    EXE(
        code, found.scripts, name=name, console=console, icon=ICON, exclude_binaries=True, **signing
    )
    for name, console in consoles.items()
]
folder = COLLECT(*programs, files, name="inglenook")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Inglenook.app",
        icon=ICON,
        bundle_identifier=macos.IDENTIFIER,
        info_plist=macos.INFO,
    )
