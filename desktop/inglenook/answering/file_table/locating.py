"""Finding what the model gave in the file that it was read from. These calls block."""

import re
from collections.abc import Iterator
from functools import cached_property

from inglenook.answering.file_table import values
from inglenook.answering.file_table.columns import Wanted
from inglenook.common.phrases import Say
from inglenook.store.database import scrub
from inglenook.store.file_rows import Cell, Holds
from inglenook.tools.calculator.locale_marks import POINT, Marks
from inglenook.tools.calculator.numerals import marks_shown_by, values_of

MOST_CHARACTERS = 300  # of a cell
# What models write where they were told to write nothing.
_NOTHING = re.compile(
    r"\W*(n/?a|none|null|unknown|(not|no) (\w+ )?(\w+ed|found|given|available|applicable)\b.*)?\W*"
)


class FileText:
    def __init__(self, text: str, marks: Marks = POINT) -> None:
        self.text, self._marks = text, marks
        self._plain = values.in_place(text)

    @cached_property
    def dates(self) -> list[Cell]:
        return values.dates_of(self.text)

    @cached_property
    def numbers(self) -> list[Cell]:
        """Without the parts of dates."""
        dated = {at for each in self.dates for at in range(each.start, each.end)}
        found = values.numbers_of(self.text, self._marks, are_money=True)
        return [each for each in found if each.end - 1 not in dated]

    @cached_property
    def amounts(self) -> list[Cell]:
        return [each for each in self.numbers if values.looks_like_money(each)]

    @cached_property
    def currency(self) -> str:
        return values.currency_of(self.text)

    def cell(self, said: str, column: Wanted, after: int = 0) -> Cell:
        """As the file writes it. Where it does so twice, the place past `after` is taken."""
        said = " ".join(scrub(said).split())[:MOST_CHARACTERS]
        plain, name = values.in_place(said), values.in_place(column.name)
        given = self._typed(said, column)
        places = list(self._same_value(given) if given.value else self._same_words(plain))
        if plain == name or (_NOTHING.fullmatch(plain) and not (places and len(plain) > 4)):
            return Cell()
        if not places:
            return given._replace(currency="", start=0, end=0, doubt=Say.NOT_IN_THIS_FILE())
        found = min(places, key=lambda c: (c.start < after, not self.is_labelled(c, column)))
        if found.holds is Holds.NUMBER and not column.is_money:  # such as a weight, or a version
            plainly = values.as_cell(found.written, marks_shown_by(self.text) or self._marks)
            return plainly._replace(start=found.start, end=found.end)
        return self.with_currency(found)

    def with_currency(self, cell: Cell) -> Cell:
        if cell.holds not in (Holds.MONEY, Holds.NUMBER):
            return cell
        return cell._replace(holds=Holds.MONEY, currency=cell.currency or self.currency)

    def _typed(self, said: str, column: Wanted) -> Cell:
        """A date may come with its time, and an amount with its label."""
        if column.is_date and len(dates := values.dates_of(said)) == 1:
            return dates[0]
        numbers = list(values.numbers_of(said)) if column.is_money else []
        if len(numbers) == 1 and (numbers[0].currency or said[numbers[0].end :] in ("", ".")):
            return numbers[0]
        return values.as_cell(said)

    def _same_value(self, given: Cell) -> Iterator[Cell]:
        if given.holds is Holds.DATE:
            meant = _readings(given)
            return (
                each
                for each in self.dates
                if meant & _readings(each) or each.written == given.written
            )
        numeral = re.sub(r"^\D+|\D+$", "", given.written)
        sizes = {abs(values.amount_of(given)), *values_of(numeral).values()}
        same = [each for each in self.numbers if abs(values.amount_of(each)) in sizes]
        # 31.00 is not the 31 of a house number.
        return iter([each for each in same if values.looks_like_money(each)] or same)

    def _same_words(self, plain: str) -> Iterator[Cell]:
        words = list(map(re.escape, re.findall(r"\w+", plain)))
        pattern = "(?<![0-9a-z])" + r"[\W_]{0,8}".join(words) + "(?![0-9a-z])"
        for found in re.finditer(pattern, self._plain) if words else ():
            start, end = found.span()
            if (at := self._plain.find(plain, max(start - 3, 0), end + 3)) >= 0:
                start, end = at, at + len(plain)  # with its brackets or its last point
            written = " ".join(self.text[start:end].replace("|", " ").split())
            yield Cell(written, start=start, end=end)

    def is_labelled(self, cell: Cell, column: Wanted) -> bool:
        """Whether the column's name stands before it on its line."""
        start = self._plain.rfind("\n", 0, cell.start) + 1
        return values.in_place(column.name) in self._plain[start : cell.start]


def _readings(date: Cell) -> set[str]:
    orders = (False, True) if date.is_either or values.as_cell(date.written).is_either else ()
    return {date.value, *(values.in_order(date.written, month_first=each) for each in orders)}
