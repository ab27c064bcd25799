"""The rows of a table that is made from many files."""

from enum import StrEnum
from typing import Any, NamedTuple

from inglenook.common.local_forms import with_own_mark
from inglenook.common.phrases import Phrase
from inglenook.common.translation import local_amount, local_date, local_number


class Holds(StrEnum):
    """The values are stored."""

    TEXT = "text"
    DATE = "date"
    NUMBER = "number"
    MONEY = "money"


class Cell(NamedTuple):
    written: str = ""  # as its file has it
    holds: Holds = Holds.TEXT
    value: str = ""  # such as 2030-04-03 or 1540.00
    currency: str = ""
    start: int = 0  # of its characters in the file's text
    end: int = 0
    doubt: str = ""
    is_either: bool = False  # its file does not show whether the day or the month is first
    is_corrected: bool = False

    @property
    def shown(self) -> str:
        return f"{self.currency} {self.value}".strip() or self.written

    @property
    def in_words(self) -> str:
        """As the user's language writes it."""
        if self.holds is Holds.TEXT or not self.value:
            return self.shown
        in_own_form = {Holds.DATE: local_date, Holds.MONEY: local_amount}.get(self.holds)
        return (in_own_form or local_number)(self.shown)

    @property
    def to_edit(self) -> str:
        return f"{self.currency} {with_own_mark(self.value)}".strip() or self.written


def cells_stored_as(cells: list[list[Any]]) -> tuple[Cell, ...]:
    return tuple(Cell(written, Holds(holds), *rest) for written, holds, *rest in cells)


class Row(NamedTuple):
    name: str
    digest: str
    cells: tuple[Cell, ...]
    note: str = ""
    is_counted: bool = True  # not a copy, or a file that could not be read
    mentions: tuple[str, ...] = ()  # the question's names that its file has

    @property
    def is_unread(self) -> bool:
        return isinstance(self.note, Phrase) and self.note.kind == "file_unread"

    @classmethod
    def stored_as(cls, fields: list[Any]) -> "Row":
        name, digest, cells, note, is_counted, mentions = fields
        return cls(name, digest, cells_stored_as(cells), note, is_counted, tuple(mentions))


class Column(NamedTuple):
    name: str
    holds: Holds = Holds.TEXT


class Conditions(NamedTuple):
    """What the question names that some rows may have and others not."""

    names: tuple[str, ...] = ()
    period: tuple[tuple[int, ...], ...] = ()  # its first and last year, month and day. 0 is any
    amounts: tuple[str, ...] = ()

    @classmethod
    def stored_as(cls, fields: list[Any]) -> "Conditions":
        names, period, amounts = fields
        return cls(tuple(names), tuple(map(tuple, period)), tuple(amounts))
