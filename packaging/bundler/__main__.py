import argparse
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from bundler import HERE, ROOT, linux, macos, windows
from inglenook import __version__


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/bundle")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    stem = arguments.output / f"inglenook-{__version__}-{platform.machine().lower()}"
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        freeze = [sys.executable, "-m", "PyInstaller", "--log-level=WARN", "--distpath", scratch]
        subprocess.run([*freeze, "--workpath", work / "work", HERE / "inglenook.spec"], check=True)
        if platform.system() == "Darwin":
            made = [macos.disk_image(work / "Inglenook.app", stem)]
        elif platform.system() == "Windows":
            made = [windows.installer(work / "inglenook", stem)]
        else:
            linux.strip(work / "inglenook")
            level = 0 if arguments.quick else 6
            made = [pack(work / "inglenook", stem, level) for pack in (linux.archive, linux.deb)]
    for path in made:
        print(f"{path} ({path.stat().st_size / 1e6:.0f} MB)")


main()
