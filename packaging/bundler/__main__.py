import argparse
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from bundler import HERE, ROOT, linux, macos, sizes, windows
from inglenook import __version__


def main() -> None:
    parser = argparse.ArgumentParser(prog="packaging/bundle")
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for a trial")
    parser.add_argument("--windows", action="store_true", help="on Linux, build under Wine")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    stem = arguments.output / f"inglenook-{__version__}-{platform.machine().lower()}"
    system = "Windows" if arguments.windows else platform.system()
    with tempfile.TemporaryDirectory() as scratch:
        app = _freeze(Path(scratch), system)
        print(sizes.report(app), flush=True)
        if sizes.size_of(app) > sizes.MAX_BYTES:
            sys.exit(f"Cut what is not used: the app is over {sizes.MAX_BYTES / 1e6:.0f} MB.")
        if system == "Darwin":
            made = [macos.disk_image(app, stem)]
        elif system == "Windows":
            made = [windows.installer(app, stem, quick=arguments.quick)]
        else:
            level = 0 if arguments.quick else 6
            made = [pack(app, stem, level) for pack in (linux.archive, linux.deb)]
    for path in made:
        print(f"{path} ({path.stat().st_size / 1e6:.0f} MB)")


def _freeze(folder: Path, system: str) -> Path:
    python, paths = [sys.executable], [folder, folder / "work", HERE / "inglenook.spec"]
    output, work, spec = map(str, paths)
    if system != platform.system():
        import wine

        wine.prepare()
        python, (output, work, spec) = wine.python(), map(wine.on_drive_z, paths)
    options = ["--log-level=WARN", "--distpath", output, "--workpath", work]
    if subprocess.call([*python, "-m", "PyInstaller", *options, spec], stdin=subprocess.DEVNULL):
        sys.exit("The app could not be built.")
    app = folder / ("Inglenook.app" if system == "Darwin" else "inglenook")
    if system == "Linux":
        linux.strip(app)
    return app


main()
