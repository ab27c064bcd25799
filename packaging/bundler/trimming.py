"""What PyInstaller collects and the app never uses."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports

Entry = tuple[str, str, str]  # its place in the bundle, its source and its kind

UNUSED_MODULES = [
    # Optional imports of the libraries that are used.
    *("_pytest", "hypothesis", "mypy", "pytest", "rich", "setuptools"),
    *("fsspec", "google", "hf_xet", "requests", "zstandard.backend_cffi", "zstandard._cffi"),
    *("PySide6.QtConcurrent", "PySide6.QtDBus", "PySide6.QtMultimediaWidgets"),
    *("lxml.html.diff", "lxml.html._difflib", "lxml.objectify", "yaml._yaml"),
    "av",  # it holds GPL code: see entry.py
    *("curses", "lib2to3", "pydoc_data", "readline", "tkinter"),
]
_QT_PLUGINS = re.compile(
    r"""
    platforms/(lib)?q(xcb|wayland.*|cocoa|windows|offscreen)\.
    | platformthemes/ | wayland-shell-integration/.*xdg | wayland-decoration-client/
    | platforminputcontexts/.*(compose|ibus)
    | imageformats/(lib)?q(jpeg|gif|svg|webp|ico)\. | iconengines/
    | multimedia/ | texttospeech/.*(speechd|darwin|sapi|winrt) | permissions/ | printsupport/
    """,
    re.VERBOSE,
)
_NEVER_LOADED = re.compile(
    r"""
    (Qt|PySide6)/translations/(?!qtbase_) | \.(pyi|pxd|pyx)$ | (?<!\.py)\.h$ | /py\.typed$
    | onnxruntime\.(dll|so|[\d.]*dylib)  # for C programs: the module has it built in
    | opengl32sw\.dll | ^(api-ms-win-|ucrtbase|icu[a-z]+\d*\.dll)  # Windows 10 has these
    """,
    re.VERBOSE,
)
_QT_LIBRARY = re.compile(r"PySide6/(?:Qt/lib/|(?=Qt6\w+\.dll))([^/]+)")
_BINARY_KINDS = ("BINARY", "EXTENSION")
# Python's own needs, and the helpers of Qt's that desktops often lack. Every other library of
# the system has to be the user's own, to match their drivers, fonts and themes.
_BROUGHT_ALONG = re.compile(
    r"lib(python3|ssl|crypto|sqlite3|ffi|bz2|lzma|xcb-(cursor|icccm|image|keysyms|render-util|util))"
)


def trimmed(entries: Sequence[Entry]) -> list[Entry]:
    kept = _without_unlinked_qt([entry for entry in entries if _is_wanted(entry)])
    dropped = {Path(place) for place, _, _ in {*entries} - {*kept}}
    return [
        (place, source, kind)
        for place, source, kind in kept
        if kind != "SYMLINK" or Path(os.path.normpath(Path(place).parent / source)) not in dropped
    ]


def _is_wanted(entry: Entry) -> bool:
    place, source = Path(entry[0]).as_posix(), entry[1]
    if place.startswith("PySide6/") and "/plugins/" in place:
        return bool(_QT_PLUGINS.search(place))
    if sys.platform == "linux" and source.startswith(("/lib", "/usr/lib")) and "/" not in place:
        return bool(_BROUGHT_ALONG.match(place))
    return not _NEVER_LOADED.search(place)


def _without_unlinked_qt(entries: Sequence[Entry]) -> list[Entry]:
    """Those of Qt's libraries that only a dropped plugin brought in."""
    binaries = [(place, source) for place, source, kind in entries if kind in _BINARY_KINDS]
    unlinked = {_qt_library(place): source for place, source in binaries}
    unlinked.pop("", None)
    waiting = [s for place, s in binaries if place.startswith("PySide6") and not _qt_library(place)]
    while waiting:
        needed = {Path(name).name.lower() for name, _ in get_imports(waiting.pop())}
        waiting += [unlinked.pop(name) for name in needed if name in unlinked]
    return [entry for entry in entries if _qt_library(entry[0]) not in unlinked]


def _qt_library(place: str) -> str:
    """The name of the library that this file is, or on a Mac is a part of. Nothing for others."""
    found = _QT_LIBRARY.match(Path(place).as_posix())
    return found[1].removesuffix(".framework").lower() if found else ""
