"""Persona files as records."""

import hashlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from inglenook.store.database import Database, Row
from inglenook.store.files import write_atomically

_HASHES = "synced personas"
_MAX_BYTES = 1_000_000


class PersonaFiles:
    def __init__(self, db: Database, folder: Callable[[], Path]) -> None:
        self._db = db
        self.folder = folder

    @property
    def seen(self) -> dict[str, str]:
        """Each file's hash, when it was last looked at."""
        return self._db.get_state(_HASHES) or {}

    def take_changed(self) -> set[str]:
        """People edit them by hand, so they are compared. Call it in a transaction."""
        if not self.folder().is_dir():  # such as a drive that is not there: not a deletion
            return set()
        paths = [p for p in self.folder().iterdir() if is_persona(p.name) and p.is_file()]
        now = {p.name: _hash(p.read_bytes()) for p in paths if p.stat().st_size <= _MAX_BYTES}
        if changed := {name for name, _ in now.items() ^ self.seen.items()}:
            self._db.set_state(_HASHES, now)
        return changed

    def read(self, name: str) -> Row | None:
        path = self.folder() / name
        return {"hex": path.read_bytes().hex()} if path.is_file() else None

    def write(self, name: str, value: Row | None) -> None:
        seen = self.seen
        if value is None:
            (self.folder() / name).unlink(missing_ok=True)
            seen.pop(name, None)
        else:
            write_atomically(self.folder() / name, content := bytes.fromhex(value["hex"]))
            seen[name] = _hash(content)
        self._db.set_state(_HASHES, seen)

    def keep_beside(self, name: str, value: Row) -> None:
        """Another computer's version of one that was edited here too. It syncs as a new one."""
        content = bytes.fromhex(value["hex"])
        copy = f"{name.rpartition('.json')[0] or name} ({_hash(content)[:4]}).json"
        write_atomically(self.folder() / copy, content)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_persona(name: str) -> bool:
    """And a plain file name on every system."""
    is_plain = name.isprintable() and PureWindowsPath(name).name == name and ":" not in name
    return is_plain and not name.startswith(".") and name.lower().endswith((".json", ".json.txt"))
