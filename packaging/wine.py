"""Windows' Python under Wine, on Debian, in .cache/wine. It needs the standard library alone.

Wine 10 is Debian 13's, and needs that release's libraries. So they are unpacked into a folder,
which Wine sees as /usr through a mount of its own. Nothing is installed in the system.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from environment import CONSTRAINTS, PYTHON, ROOT, require_programs, say

FOLDER = ROOT / ".cache" / "wine"
PREFIX = FOLDER / "prefix"
WINDOWS_PYTHON = FOLDER / "python" / "python.exe"
_DEBIAN, _ICU = FOLDER / "debian", FOLDER / "icu"
_PACKAGES = (
    *("wine", "wine64", "dash", "libc-bin", "fonts-wine", "fonts-liberation", "libgnutls30t64"),
    *("libxcomposite1", "libxcursor1", "libxi6", "libxrandr2"),
)
_SETTINGS = {
    "LC_ALL": "C.UTF-8",
    # NumPy needs the real C library. The others would offer downloads, or wait for a click.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe,"
    "winewayland.drv=",
    "KMP_AFFINITY": "disabled",  # Whisper's OpenMP would ask what Wine cannot answer, and abort
}


def prepare() -> None:
    require_programs({"ld": "binutils", "makensis": "nsis", "unshare": "util-linux"})
    if not (shutil.which("apt-get") and shutil.which("micromamba")):
        sys.exit("Running Windows' Python needs Debian, and micromamba from conda-forge.")
    recipes = (Path(__file__), ROOT / "pyproject.toml", CONSTRAINTS)
    wanted = hashlib.sha256(b"".join(path.read_bytes() for path in recipes)).hexdigest()
    if not (stamp := FOLDER / wanted).exists():
        say("Installing Wine and Windows' Python into .cache/wine (once)…")
        shutil.rmtree(FOLDER, ignore_errors=True)
        _unpack_wine()
        _install_python()
        make_prefix(PREFIX)
        stamp.touch()


def command(*words: object, prefix: Path = PREFIX, program: str = "wine64") -> list[str]:
    """What runs a Windows program, given by its Linux path."""
    settings = _SETTINGS | {"WINEPREFIX": prefix, "WINEDEBUG": os.environ.get("WINEDEBUG", "-all")}
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    in_debian_13 = 'mount --bind -o ro "$0" /usr && exec "$@"'
    return [
        *("env", *(f"{name}={value}" for name, value in settings.items())),
        *("unshare", *as_root, "--mount", "sh", "-c", in_debian_13, str(_DEBIAN / "usr")),
        *(f"/usr/lib/wine/{program}", *map(str, words)),
    ]


def python(*words: object, prefix: Path = PREFIX) -> list[str]:
    path = ";".join(on_drive_z(ROOT / name) for name in ("desktop", "packaging"))
    return ["env", f"PYTHONPATH={path}", *command(WINDOWS_PYTHON, *words, prefix=prefix)]


def on_drive_z(path: Path) -> str:
    return "Z:" + str(path.absolute()).replace("/", "\\")


def make_prefix(prefix: Path, user: str = "tester") -> None:
    """A Windows with nothing installed."""
    _run("env", "DISPLAY=", f"USER={user}", *command("wineboot", "--init", prefix=prefix))
    _run(*command("--wait", prefix=prefix, program="wineserver"))
    system = prefix / "drive_c/windows/system32"
    for profile in system.glob("spool/drivers/color/*.icm"):  # Qt would call what Wine lacks
        profile.unlink()
    # Windows 10 has both.
    for library in (*_ICU.glob("*.dll"), WINDOWS_PYTHON.with_name("ucrtbase.dll")):
        shutil.copy(library, system)


def _unpack_wine() -> None:
    state = FOLDER / "apt"
    for name in ("lists", "archives"):
        (state / name / "partial").mkdir(parents=True)
    mirror = _run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    if not mirror:
        sys.exit("Run `sudo apt-get update` first, on Debian.")
    (state / "sources.list").write_text(f"deb {mirror.split()[0]} trixie main\n")
    (state / "status").touch()
    places = {"State": state, "State::status": state / "status", "Cache": state}
    places |= {"Etc::SourceList": state / "sources.list", "Etc::SourceParts": state / "none"}
    apt = ["apt-get", "-qq", *(f"-oDir::{name}={place}" for name, place in places.items())]
    _run(*apt, "update")
    _run(*apt, "install", "--download-only", "--no-install-recommends", *_PACKAGES)
    for package in state.glob("archives/*.deb"):
        _run("dpkg", "--extract", package, _DEBIAN)
    shutil.rmtree(state)
    # As installing the package would: Wine loads only a zlib that is marked as its own.
    zlib = bytearray((_DEBIAN / "usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes())
    zlib[64:96] = b"Wine builtin DLL".ljust(32, b"\0")
    (_DEBIAN / "usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll").write_bytes(zlib)


def _install_python() -> None:
    folder = WINDOWS_PYTHON.parent
    conda = ["micromamba", "create", "--yes", "--platform=win-64", "--channel=conda-forge"]
    _run(*conda, "--override-channels", "--prefix", folder, "python=3.11", "icu")
    shutil.rmtree(folder / "lib", ignore_errors=True)  # Linux's layout, which would hide Lib
    _set_icu_aside(folder / "Library/bin")
    _run(PYTHON, "-m", "pip", "install", "-c", CONSTRAINTS, "--target", FOLDER / "uv", "uv")
    _run(  # pip would choose the libraries for Linux
        *(FOLDER / "uv/bin/uv", "pip", "install", "--no-cache", "--compile-bytecode"),
        *("--python", PYTHON, "--python-platform=windows", "--python-version=3.11"),
        *("--target", folder / "Lib/site-packages", "-c", CONSTRAINTS),
        *("-r", ROOT / "pyproject.toml", "--extra=dev"),
    )


def _set_icu_aside(libraries: Path) -> None:
    """Qt needs Windows' icuuc.dll. This one forwards to conda's, whose names end in a version."""
    _ICU.mkdir()
    for path in libraries.glob("icu*.dll"):
        path.rename(_ICU / path.name) if re.match(r"icu(uc|dt)\d", path.name) else path.unlink()
    (real,) = _ICU.glob("icuuc*")
    version = real.stem.removeprefix("icuuc")
    names = re.findall(rf"\] (\w+)_{version}$", _run("objdump", "-p", real), re.MULTILINE)
    lines = (f"{name} = {real.stem}.{name}_{version}" for name in names)
    (exports := _ICU / "icuuc.def").write_text("\n".join(["EXPORTS", *lines]))
    _run("ld", "-m", "i386pep", "--shared", "-e", "0", exports, "-o", _ICU / "icuuc.dll")


def _run(*words: object) -> str:
    done = subprocess.run(
        [*map(str, words)], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{words[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout
