"""How large the installed app is, and which parts make it so."""

import re
from collections import Counter
from pathlib import Path

MAX_BYTES = 600_000_000
_INSIDE = re.compile(r"^(_internal|Contents/(Frameworks|Resources|MacOS))/")


def size_of(folder: Path) -> int:
    return sum(_parts(folder).values())


def report(app: Path) -> str:
    largest = (f"{size / 1e6:5.0f} MB  {name}" for name, size in _parts(app).most_common(10))
    return "\n".join([f"{size_of(app) / 1e6:5.0f} MB  installed, of which:", *largest])


def _parts(folder: Path) -> Counter[str]:
    parts: Counter[str] = Counter()
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            top = _INSIDE.sub("", path.relative_to(folder).as_posix()).partition("/")[0]
            parts[top.lstrip("_").partition(".")[0]] += path.stat().st_size
    return parts
