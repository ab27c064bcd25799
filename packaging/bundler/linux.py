"""The portable archive and the Debian package."""

import platform
import shutil
import subprocess
from pathlib import Path

from bundler import HERE, ROOT, SUMMARY
from bundler.sizes import size_of
from bundler.translated import desktop_entry
from inglenook import __version__
from inglenook.system.linux_libraries import INSTALLED_ID, debian_packages

_CONTROL = """\
Package: inglenook
Version: {version}
Architecture: {architecture}
Maintainer: The Inglenook project
Section: utils
Priority: optional
Installed-Size: {kibibytes}
Depends: {depends}
Recommends: {recommends}
Suggests: gnome-keyring, speech-dispatcher
Description: {summary}
 Drop in a photo, a recording or a document and ask about it. Inglenook
 installs Ollama and a model when it first starts, and then needs no network.
"""


def strip(app: Path) -> None:
    """Not the wheels that bring libraries: those were patched in a way that strip breaks."""
    patterns = (
        *("libpython*", "python3*/lib-dynload/*.so", "*__mypyc*.so", "chardet/**/*.so"),
        *("zstandard/*.so", "cryptography/**/*.so", "tokenizers/*.so", "pypdfium2_raw/*.so"),
    )
    files = [path for pattern in patterns for path in app.glob(f"_internal/{pattern}")]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)


def archive(app: Path, stem: Path, level: int) -> Path:
    target = Path(f"{stem}.tar.xz")
    options = ["--owner=0", "--group=0", "--mode=a+rX", f"--use-compress-program=xz -T0 -{level}"]
    subprocess.run(["tar", "-cf", target, *options, "-C", app.parent, app.name], check=True)
    return target


def deb(app: Path, stem: Path, level: int) -> Path:
    root, target = app.with_name("deb"), Path(f"{stem}.deb")
    shutil.copytree(app, root / "usr/lib/inglenook", symlinks=True)
    for place, source in {
        f"usr/share/applications/{INSTALLED_ID}.desktop": desktop_entry(app.parent),
        "usr/share/icons/hicolor/scalable/apps/inglenook.svg": ROOT / "resources/inglenook.svg",
        "usr/share/icons/hicolor/512x512/apps/inglenook.png": HERE / "icon.png",
        "usr/share/doc/inglenook/copyright": app / "_internal/inglenook/NOTICES.txt",
    }.items():
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, root / place)
    for folder in ("usr/bin", "DEBIAN"):
        (root / folder).mkdir()
    (root / "usr/bin/inglenook").symlink_to("../lib/inglenook/inglenook")
    (root / "DEBIAN/control").write_text(_control(root))
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)  # whatever the umask
    packing = ["-Zxz", f"-z{level}"] if level else ["-Znone"]
    build = ["dpkg-deb", "--root-owner-group", *packing, "--build", str(root)]
    subprocess.run([*build, target], check=True, stdout=subprocess.DEVNULL)
    return target


def _control(root: Path) -> str:
    window, sound = debian_packages()
    return _CONTROL.format(
        version=__version__,
        architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        kibibytes=size_of(root) // 1024,
        depends=", ".join([f"libc6 (>= {platform.libc_ver()[1]})", "libstdc++6", *window, *sound]),
        recommends="fonts-noto-color-emoji, xdg-desktop-portal",
        summary=SUMMARY,
    )
