"""The entries by which a Linux desktop knows and starts Inglenook."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from inglenook.common.paths import RESOURCES
from inglenook.system.linux_libraries import PORTABLE_ID


def own_command() -> list[str]:
    """What starts this copy of Inglenook."""
    return (
        [sys.executable] if getattr(sys, "frozen", False) else [sys.executable, "-m", "inglenook"]
    )


def write_portable() -> None:
    """For a copy that no package installed. It shows in no menu."""
    own = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    path = Path(own, "applications", f"{PORTABLE_ID}.desktop")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(entry(own_command(), Icon=str(RESOURCES / "inglenook.svg"), NoDisplay="true"))


def entry(command: Sequence[str], **more: str) -> bytes:
    # Quoted as an argument, and then escaped again as the value of a key.
    quoted = " ".join('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in command)
    keys = {"Type": "Application", "Name": "Inglenook", "Exec": quoted.replace("%", "%%"), **more}
    lines = (
        f"{key}={value}".replace("\\", "\\\\").replace("\n", "\\n") for key, value in keys.items()
    )
    return os.fsencode("\n".join(["[Desktop Entry]", *lines, ""]))
