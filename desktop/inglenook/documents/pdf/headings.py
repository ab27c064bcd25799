"""The headings of a table that goes on, on the next page or under a subheading."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inglenook.documents.pdf.lines import is_figure, is_value

Span = tuple[float, float]
Rows = list[list[str]]
_KEPT = 8  # tables
_MOST_OF_A_PAGE = 380  # points


@dataclass(slots=True)
class Table:
    """Its columns and cells are from the left, in any script."""

    columns: Sequence[Span]
    headings: Rows
    last_row: list[str]
    body_font: bytes | None  # if the headings have another
    is_ruled: bool
    page: int = 0
    foot: float = 0  # the height of its last row

    def goes_on_in(self, row: Sequence[str], font: bytes, page: int, top: float) -> bool:
        """Whether the first row of a table with the same columns is no row of headings."""
        if list(row) in self.headings:
            return False
        is_page_break = page > self.page and top - self.foot > _MOST_OF_A_PAGE
        if any(map(is_value, row)):
            return len(row) > 2 or (is_page_break and any(map(is_figure, self.last_row)))
        if not is_page_break or any(map(is_value, self.last_row)):
            return False
        if any(map(is_figure, row)):
            return list(map(is_figure, row)) == list(map(is_figure, self.last_row))
        return self.body_font == font or (self.body_font is None and len(row) > 2)


@dataclass(slots=True)
class EarlierTables:
    """Those of this page and the one before, the latest first."""

    tables: list[Table] = field(default_factory=list)
    page: int = 0

    def turn_page(self) -> None:
        self.page += 1
        self.tables = [each for each in self.tables if each.page >= self.page - 1]

    def add(self, table: Table) -> None:
        table.page = self.page
        self.tables = [table, *(each for each in self.tables if each is not table)][:_KEPT]


def heading_rows(rows: Rows) -> Rows:
    """The first, and the next if it names the parts of a heading that spans columns."""
    if any(map(is_value, rows[0])) or 2 * sum(map(bool, rows[0])) < len(rows[0]):
        return []
    if any(mark in cell for cell in rows[0] for mark in "☐☑"):  # a form's first question
        return []
    spans = any(cell.endswith("(merged)") for cell in rows[0])
    return rows[: 2 if spans and len(rows) > 2 and not any(map(is_value, rows[1])) else 1]
