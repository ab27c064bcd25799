"""Stops the build if a GPL library has got in. One that is not known here stops it too."""

import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from bundler.notices import licence_of, packages_with

# By how their names begin. None is under the plain GPL: notices/preface.txt has the licences.
_KNOWN = re.compile(
    r"""(?ix)(lib)?(
    python | pyside6 | shiboken6 | pywintypes | pythoncom | vcruntime | msvcp | concrt | vcomp
    | ssl | crypto | sqlite3 | ffi | bz2 | lzma | z | zlib | zstd | expat | mpdec | uuid | intl
    | Qt6?(Core|Gui|Widgets|Svg|Network|Multimedia|TextToSpeech|PrintSupport|DBus|OpenGL
        |Concurrent|XcbQpa|WaylandClient|FFmpegStub
        |Qml(Meta|Models|WorkerScript)?|Quick(?!3D))
    | icu(data|i18n|uc) | av(codec|format|util) | sw(resample|scale) | xcb | Xau
    | ctranslate2 | cudnn | iomp5md | onnxruntime | scipy_openblas | quadmath | pdfium
    | gomp | gfortran | gcc_s | stdc\+\+ | winpthread  # GCC's, with its runtime exception
    | heif | de265 | avif | webp(mux|demux)? | sharpyuv | jpeg | openjp2 | png | tiff | lcms2
    | freetype | harfbuzz | brotli(common|dec)
    | pq | ldap | lber | sasl2 | krb5(support)? | k5crypto | gssapi_krb5 | com_err | keyutils
    | selinux | pcre | crypt
    )(?![a-z])"""
)
_QT_PLUGIN = re.compile(r"PySide6/(Qt/)?plugins/")  # trimming.py chooses these by name
_GPL = re.compile(r"(?<![A-Za-z])A?GPL|GNU (Affero )?General Public License")
_ANOTHER_CHOICE = re.compile(r"\bOR\b|(?i:exception)")
# FFmpeg records how it was built, and x264 and x265 sign their output. They may be linked in.
_MARKS = re.compile(rb"--enable-(gpl|nonfree|libx26[45])\b|videolan\.org/x264|x265\.org")


def require_no_gpl(files: Iterable[tuple[str, str, str]]) -> None:
    if found := list(faults(files, metadata.distributions())):
        sys.exit("\n".join(["The bundle may hold no GPL library.", *found]))


def faults(
    files: Iterable[tuple[str, str, str]], packages: Iterable[metadata.Distribution]
) -> Iterator[str]:
    """Each file is its place in the bundle, its source and its kind."""
    files = list(files)
    for package in packages_with({Path(source) for _, source, _ in files}, packages):
        licence = licence_of(package)[:200]  # some give the text, with that of all that they hold
        if _GPL.search(licence) and not _ANOTHER_CHOICE.search(licence):
            yield f"{package.name} is under the GPL."
    for place, source, kind in files:
        path = Path(place)
        if kind in ("BINARY", "EXTENSION") and _MARKS.search(Path(source).read_bytes()):
            yield f"{place} was built with GPL code."
        elif kind == "BINARY" and not (_KNOWN.match(path.name) or _is_module_or_plugin(path)):
            yield f"{place} is new. Check its licence, then name it in {Path(__file__).name}."


def _is_module_or_plugin(path: Path) -> bool:
    """A module's licence is its package's, but for Qt's, of which some are under the GPL alone."""
    is_module = bool(re.search(r"\.(pyd|(abi3|cpython-[\w-]+)\.so)$", path.name))
    return bool(_QT_PLUGIN.match(path.as_posix())) or (is_module and path.parts[0] != "PySide6")
