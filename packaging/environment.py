"""The set-up that `run`, `test` and `bundle` share. It needs the standard library alone."""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def prepare(*, dev: bool) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  (this runs before anything has checked)
        sys.exit(f"Inglenook needs Python 3.11 or newer, and {sys.executable} is older.")
    _install_project(dev)
    probe = [str(PYTHON), "-m", "inglenook.system.linux_libraries"]
    if command := subprocess.run(probe, capture_output=True, text=True).stdout.strip():
        install_system_packages(command)


def require_programs(packages: dict[str, str]) -> None:
    """On Linux. Each program is given with the Debian packages that it takes."""
    off_the_path = ["/usr/libexec", "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = os.pathsep.join([os.environ["PATH"], *map(str, off_the_path)])
    missing = [program for program in packages if not shutil.which(program, path=path)]
    if sys.platform == "linux" and missing:
        if not shutil.which("apt-get"):
            sys.exit(f"This needs {', '.join(missing)}. Install them with the package manager.")
        wanted = " ".join(packages[program] for program in missing)
        install_system_packages(f"apt-get install -y --no-install-recommends {wanted}")


def install_system_packages(command: str) -> None:
    """Runs a package manager's command where that needs no password, else prints it."""
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    if shutil.which([*as_root, "true"][0]) and _succeeds([*as_root, "true"]):
        say(f"Running: {command}")
        if command.startswith("apt-get"):
            _succeeds([*as_root, "apt-get", "update"])
        if _succeeds([*as_root, "env", "DEBIAN_FRONTEND=noninteractive", *shlex.split(command)]):
            return
    say(f"Some system packages are missing. Run:\n  sudo {command}")


def hand_over(*arguments: str) -> None:
    """Becomes the environment's Python."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _succeeds(command: list[str]) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def _create_venv() -> None:
    create = [sys.executable, "-m", "venv", "--clear", str(VENV)]
    if _succeeds(create):
        return
    if shutil.which("apt-get"):  # Debian ships venv separately
        install_system_packages("apt-get install -y python3-venv")
    if not _succeeds(create):
        sys.exit(f"Could not make {VENV}.")


def _install_project(dev: bool) -> None:
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    wanted, stamp = hashlib.sha256(recipe).hexdigest(), VENV / "installed"
    installed = stamp.read_text() if stamp.exists() and PYTHON.exists() else ""
    if installed in (f"{wanted} dev", f"{wanted} dev" if dev else wanted):
        return
    say("Installing Inglenook's libraries into .venv (once)…")
    if not (PYTHON.exists() and _succeeds([str(PYTHON), "-m", "pip", "--version"])):
        _create_venv()
    target = f"{ROOT}[dev]" if dev else str(ROOT)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-c", str(CONSTRAINTS)]
    if subprocess.call([*pip, "--editable", target], stdout=sys.stderr):
        sys.exit("Could not install the libraries. Check the connection, then run this again.")
    stamp.write_text(f"{wanted} dev" if dev else wanted)
