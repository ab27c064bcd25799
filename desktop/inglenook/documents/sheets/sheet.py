"""A sheet's cells as they are shown, and its text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import ClassVar

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents import notation
from inglenook.documents.reading import Reading, require_short
from inglenook.documents.sheets.number_formats import NUMBER_MARK

MAX_CELLS = 20_000_000  # empty ones between the others too
MOST_COLUMNS, MOST_ROWS = 2**14, 2**20
# In a cell's value: its row is collapsed or filtered, or else was hidden by hand.
FOLDED_MARK, HIDDEN_MARK = "\ufdda", "\ufddb"
_APART = "\x1f"
_OUT_OF_VIEW = " [out of view]"
_NUMBER = re.compile(r"\W{0,3}\d")
_NUMBER_ALONE = re.compile(r"\W{0,3}\d[\d.,' ]*\W{0,3}")


@dataclass
class Sheet:
    holds_values: ClassVar[bool] = False  # rather than the text that is shown for them
    file_name: str
    name: str
    hidden_columns: set[int] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)  # they follow its cells
    _rows: dict[int, str] = field(default_factory=dict)  # each joined, which saves most memory
    _hidden: dict[int, str] = field(default_factory=dict)
    _folded: set[int] = field(default_factory=set)
    _used: set[int] = field(default_factory=set)
    _size: int = 0

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        """`cells` are those that show something, by their column."""
        if cells:
            self._used.update(cells)
            self._rows[number] = self._joined(cells)
            require_few_cells(self.file_name, len(self._used) * len(self._rows))

    def add_hidden_row(self, number: int, cells: dict[int, str]) -> None:
        if cells:
            self._hidden[number] = self._joined(cells)

    def unfold(self, rows: range) -> None:
        """The hidden rows among these are only collapsed or filtered, and so are data."""
        among = rows if len(rows) < len(self._hidden) else list(self._hidden)
        for number in (n for n in among if n in rows and n in self._hidden):
            self._size -= len(row := self._hidden.pop(number))
            self.add_row(number, _split(row))
            self._folded.add(number)

    def merge(self, rows: range, columns: range) -> None:
        first = self._cells(rows.start)
        if not first.get(columns.start) or (len(first) == 1 and len(rows) == 1):  # a title
            return
        again = self._repeated(first[columns.start])
        covered = [column for column in columns[:1000] if column in self._used]
        for number in rows[:10_000]:
            if cells := self._cells(number):
                own = {columns.start: first[columns.start]} if number == rows.start else {}
                self.add_row(number, cells | dict.fromkeys(covered, again) | own)

    def append_to_cell(self, row: int, column: int, words: str) -> None:
        if row not in self._hidden:
            cells = self._cells(row)
            self.add_row(row, cells | {column: cells.get(column, "") + words})

    @property
    def hides_cells(self) -> bool:
        return bool(self._hidden or self.hides_columns)

    @property
    def hides_columns(self) -> bool:
        return bool(self._used & self.hidden_columns)

    def text(self, reading: Reading) -> str:
        if self.hides_cells:
            reading.note(Say.HIDDEN_CELLS())
        if self._folded:
            reading.note(Say.FOLDED_ROWS())
        lines = [f"[sheet: {' '.join(self.name.split())}]", *self._lines(), *self.remarks]
        return "\n".join(map(notation.finished, lines))

    def _repeated(self, merged: str) -> str:
        return notation.merged(merged)

    def _cells(self, row: int) -> dict[int, str]:
        return _split(self._rows.get(row, ""))

    def _joined(self, cells: dict[int, str]) -> str:
        row = _APART.join([cells.get(n, "") for n in range(max(cells) + 1)])
        self._size += len(row)
        require_short(self.file_name, self._size)
        return row

    def _shown_columns(self) -> list[int]:
        return sorted(self._used - self.hidden_columns)

    def _lines(self) -> Iterator[str]:
        """A title stands above its table. Words after a gap, or under a note, head a new one."""
        columns = self._shown_columns()
        padding, last, in_table = [""] * (max(columns, default=0) + 1), -1, False
        headings = 0
        for number in sorted(self._rows):
            row = self._rows.pop(number)
            stored = row.split(_APART) + padding
            cells = [stored[column] for column in columns]
            if "|" in row or "\n" in row or "\r" in row:
                cells = list(map(notation.table_cell, cells))
            if number in self._folded and any(cells):
                cells[next(n for n, cell in enumerate(cells) if cell)] += _OUT_OF_VIEW
            has_gap = number > last + 1 and number - 1 not in self._hidden
            may_begin = in_table and (has_gap or 2 * headings < len(cells))
            if may_begin and _is_heading(cells, 0 if has_gap else headings):
                in_table = False
                yield ""
            last = number
            if in_table:
                yield notation.table_line(cells)
            elif len(columns) > 1 and len(filled := list(filter(None, cells))) == 1:
                yield filled[0]
            elif any(cells):
                in_table, headings = True, len(list(filter(None, cells)))
                yield notation.table_line(cells)
                yield notation.table_line(["---"] * len(cells))


@dataclass
class ValueSheet(Sheet):
    """To calculate with: numbers are not rounded, and nothing is added to a cell."""

    holds_values = True
    on_row: Callable[[], None] = lambda: None  # it may raise, to stop the reading

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        self.on_row()
        super().add_row(number, cells)

    def append_to_cell(self, row: int, column: int, words: str) -> None:
        pass

    def rows(self) -> Iterator[list[str]]:
        """An empty one stands for each gap, and an empty column for each gap between columns."""
        columns, last = list[int](), -1
        for column in self._shown_columns():
            if columns and column - 1 not in self._used and column - 1 not in self.hidden_columns:
                columns.append(-1)
            columns.append(column)
        for number in sorted([*self._rows, *self._hidden]):
            self.on_row()
            if number > last + 1:
                yield []
            cells, last = _split(self._rows.get(number) or self._hidden[number]), number
            row = [notation.finished(cells.get(column, "")) for column in columns]
            mark = FOLDED_MARK * (number in self._folded) or HIDDEN_MARK * (number in self._hidden)
            yield [cell and cell + mark for cell in row] if mark else row

    def _repeated(self, merged: str) -> str:
        return "" if merged.startswith(NUMBER_MARK) or _NUMBER_ALONE.fullmatch(merged) else merged


NewSheet = Callable[[str, str], Sheet]  # from the file's name and its own


def require_few_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InglenookError(
            tr("“{name}” has over {most:,} cells. Attach a part.", name=name, most=MAX_CELLS)
        )


def _split(row: str) -> dict[int, str]:
    return {n: cell for n, cell in enumerate(row.split(_APART)) if cell}


def _is_heading(cells: list[str], headings_above: int) -> bool:
    is_wide = len(list(filter(None, cells))) > max(2 * headings_above, 1)
    return is_wide and not any(map(_NUMBER.match, cells))
