"""Where things are on disk."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries these folders inside the package; a checkout keeps them at its top.
_BUNDLED = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parents[1]
RESOURCES = _BUNDLED / "resources"
GUIDE = _BUNDLED / "docs" / "guide.md"
BUNDLED_PERSONAS = _BUNDLED / "personas"
# Only a bundle holds the work of others.
NOTICES = _PACKAGE / "NOTICES.txt" if getattr(sys, "frozen", False) else None


@dataclass(frozen=True, slots=True)
class Home:
    """The one folder that holds a person's chats and settings."""

    root: Path

    @classmethod
    def locate(cls) -> "Home":
        if chosen := os.environ.get("INGLENOOK_HOME"):
            return cls(in_home(chosen).absolute())
        from platformdirs import user_data_path

        return cls(user_data_path("Inglenook", appauthor=False))

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    @property
    def database(self) -> Path:
        return self.root / "chats.db"

    @property
    def recall_index(self) -> Path:
        return self.root / "recall.db"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def attachments(self) -> Path:
        return self.root / "attachments"

    @property
    def settings(self) -> Path:
        return self.root / "settings.json"

    @property
    def personas(self) -> Path:
        return self.root / "personas"

    @property
    def translations(self) -> Path:
        """The user's own, and the compiled copies."""
        return self.root / "translations"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def damaged(self) -> Path:
        """Databases that were set aside."""
        return self.root / "damaged"

    @property
    def downloads(self) -> Path:
        """Unfinished ones, to be resumed."""
        return self.root / "downloads"

    @property
    def restoring(self) -> Path:
        """A backup that is checked and unpacked, and is being put in place."""
        return self.root / ".restoring"

    @property
    def window_place(self) -> Path:
        return self.root / "window.ini"

    @property
    def window_lock(self) -> Path:
        return self.root / "window.lock"

    @property
    def ollama(self) -> Path:
        """An Ollama that Inglenook installed."""
        return self.root / "ollama"

    @property
    def whisper(self) -> Path:
        """Speech models, each in a folder of its name."""
        return self.root / "whisper"


def in_home(typed: str) -> Path:
    """With ~ as the user's own folder. Path's method raises for a name such as ~notes."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111
