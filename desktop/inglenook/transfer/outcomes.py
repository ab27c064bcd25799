"""What this package hands to those who show it."""

from dataclasses import dataclass, field
from enum import Enum, auto

from inglenook.common.translation import tr, tr_n

MAX_LISTED = 1000


class FileKind(Enum):
    """What a dropped file is."""

    ATTACHMENT = auto()  # or nothing that is known
    CHATS = auto()
    BACKUP = auto()
    MODEL = auto()


@dataclass(slots=True)
class Report:
    """Of an import."""

    added: int = 0
    extended: int = 0
    unchanged: int = 0
    skipped: int = 0
    reasons: list[str] = field(default_factory=list)  # for the first of those skipped
    files: list[str] = field(default_factory=list)  # the names of those that held chats

    def skip(self, reason: str) -> None:
        self.skipped += 1
        if self.skipped <= MAX_LISTED:
            self.reasons.append(reason)

    @property
    def details(self) -> str:
        more = self.skipped - len(self.reasons)
        return "\n".join([*self.reasons, *[tr("And {more:,} more.", more=more)] * bool(more)])

    def __str__(self) -> str:
        parts = {
            tr_n("Imported {count:,} chat.", "Imported {count:,} chats.", self.added): self.added,
            tr_n(
                "Added new messages to {count:,} chat.",
                "Added new messages to {count:,} chats.",
                self.extended,
            ): self.extended,
            tr_n(
                "{count:,} chat had been imported before.",
                "{count:,} chats had been imported before.",
                self.unchanged,
            ): self.unchanged,
            tr_n("Skipped {count:,} item.", "Skipped {count:,} items.", self.skipped): self.skipped,
        }
        return " ".join(words for words, count in parts.items() if count) or tr(
            "It holds no chats."
        )
