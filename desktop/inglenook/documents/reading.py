"""What a reader makes of a document."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Phrase
from inglenook.common.translation import tr

MAX_CHARACTERS = 80_000_000


class Layout(StrEnum):
    """How it is best shown. The values are stored."""

    PLAIN = "plain"
    MARKDOWN = "markdown"
    PAGES = "pages"
    SHEETS = "sheets"
    CSV = "csv"
    # In a Space, where nothing else says that it is no document:
    PICTURE = "picture"
    RECORDING = "recording"


class Picture(NamedTuple):
    """Something in a document that only a model that sees can read."""

    label: str
    load: Callable[[], bytes]


@dataclass(slots=True)
class Reading:
    text: str = ""
    layout: Layout = Layout.MARKDOWN
    notes: list[str] = field(default_factory=list)  # on what was left out, or guessed
    pictures: list[Picture] = field(default_factory=list)
    unlocked: bytes | None = None  # a copy that needs no password

    def add_picture(self, load: Callable[[], bytes], caption: str = "") -> str:
        """Returns the words that stand in its place."""
        self.pictures.append(Picture(label := f"picture {len(self.pictures) + 1}", load))
        return not_read(label, caption)

    def note(self, note: Phrase) -> None:
        if note not in self.notes:
            self.notes.append(note)


def not_read(what: str, caption: str = "") -> str:
    caption = " ".join(caption.split())
    return f"[{what}, not read{f': {caption}' * bool(caption)}]"


def require_short(name: str, characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise InglenookError(
            tr(
                "“{name}” holds over {most:,} characters. Attach a part.",
                name=name,
                most=MAX_CHARACTERS,
            )
        )
