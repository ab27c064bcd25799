"""Which lines of a table make one row, where cells are wrapped and no lines show it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from inglenook.documents.pdf.lines import Line, cell_text, is_figure, is_value, line_text
from inglenook.documents.pdf.words import HYPHEN, Rule

LEADING = 1.5  # ems, at most, from one line of a cell to the next
_INTERLEAVED = 0.92  # ems: nearer lines are beside each other
_SHORT = 12  # letters, which few cells wrap after
_DATE = re.compile(r"\d[\d\W]*|\d\d?\W*\w{3,9}\W*\d{0,4}|\w{3,4}\.? \d\d?(, \d+)?")
_UNFINISHED = re.compile(
    rf"(\w[-{HYPHEN}]|[,&/(+、，]|\b(and|or|of|for|to|the|in|on|with|from|by|und|oder|der|des|für|von"
    r"|et|ou|de|du|la|à|y|e|di|del|da|do|en|van|voor|och|og|i|и|для))$"
)


@dataclass(slots=True)
class Cells:
    """One line of a table."""

    parts: dict[int, Line]  # by column
    spans: dict[int, int] = field(default_factory=dict)  # the column whose text reaches each
    texts: dict[int, str] = field(init=False)
    figures: set[int] = field(init=False)
    base: float = field(init=False)
    size: float = field(init=False)

    def __post_init__(self) -> None:
        self.texts = {column: line_text(part) for column, part in self.parts.items()}
        self.figures = {column for column, text in self.texts.items() if is_figure(text)}
        main = max((p for part in self.parts.values() for p in part), key=lambda p: p.length)
        self.base, self.size = main.base, main.size

    @property
    def has_values(self) -> bool:
        return any(is_value(self.texts[column]) for column in self.figures)

    @property
    def is_dated(self) -> bool:
        """Or numbered."""
        return len(self.parts) > 1 and bool(_DATE.fullmatch(self.texts.get(0, "")))


Row = list[Cells]


def text_in(row: Row, column: int) -> str:
    return cell_text(line.parts[column] for line in row if column in line.parts)


def runs_on(upper: str, lower: str) -> bool:
    """By their words alone."""
    return (
        bool(_UNFINISHED.search(upper[-8:]))
        or upper.count("(") > upper.count(")")
        or (lower[:1].islower() and not upper[:1].islower())
    )


def rows_of(lines: list[Cells], limits: Sequence[float], rules: Sequence[Rule]) -> list[Row]:
    """`limits` say how far right each column's text could go. Columns are in reading order."""
    table = _Table(lines, limits, rules)
    paragraphs, are_rows = table.paragraphs()
    return [row for each in paragraphs for row in table.rows_in(*each, may_be_one=are_rows)]


class _Table:
    def __init__(self, lines: list[Cells], limits: Sequence[float], rules: Sequence[Rule]) -> None:
        self._lines, self._limits = lines, limits
        self._gaps = [(a.base - b.base) / max(a.size, b.size) for a, b in pairwise(lines)]
        rules = [rule for rule in rules if lines[-1].base < rule.at < lines[0].base]
        self._ruled = [_is_ruled_off(a, b, rules) for a, b in pairwise(lines)]
        self._body = next((n for n, e in enumerate(lines) if e.has_values or (n and e.is_dated)), 0)
        self._ends_in_values = _end_in_values(lines)
        starts = [line.texts[0][:1] for line in lines if 0 in line.texts and line.has_values]
        self._has_capitals = 2 * sum(map(str.islower, starts)) <= len(starts) or any(
            line.texts.get(0, "")[:1].isupper() for line in lines[1:]
        )

    def paragraphs(self) -> tuple[list[tuple[int, int]], bool]:
        """Runs of lines between rules or extra space, and whether those set the rows apart."""
        leading = min((gap for gap in self._gaps if gap > _INTERLEAVED), default=LEADING)
        widest = min(1.12 * leading + 0.03, LEADING)
        ruled = [n + 1 for n, is_ruled in enumerate(self._ruled) if is_ruled]
        spaced = [n + 1 for n, gap in enumerate(self._gaps) if gap > widest or self._ruled[n]]
        for breaks in (ruled, spaced)[len(ruled) < 3 :]:
            found = list(pairwise([0, *breaks, len(self._lines)]))
            # If few of them could not be a row, then it is rows that are set apart, not sections.
            whole = sum(self._could_be_a_row(*each) for each in found[1:])
            if len(found) > 2 and whole >= 0.75 * len(found[1:]):
                return found, True
        return found, False

    def rows_in(self, start: int, end: int, *, may_be_one: bool) -> list[Row]:
        lines = self._lines[start:end]
        if (may_be_one and self._could_be_a_row(start, end)) or self._is_the_head(start, end):
            return [lines]
        rows = [[lines[0]]]
        for number in range(start + 1, end):
            if self._joins(rows[-1], number):
                rows[-1].append(self._lines[number])
            else:
                rows.append([self._lines[number]])
        return rows

    def _is_the_head(self, start: int, end: int) -> bool:
        lines = self._lines[start:end]
        if end == len(self._lines) or (start and not self._lines[start - 1].spans):
            return False
        has_own_font = not self._same_fonts(self._lines[end - 1 : end + 1])
        return (
            (end <= self._body or (not self._body and has_own_font))
            and len(lines) <= 7
            and not any(line.spans for line in lines)
            and self._same_fonts(lines)
        )

    def _same_fonts(self, lines: list[Cells]) -> bool:
        return all(
            a.parts[column][-1].font == b.parts[column][0].font
            for a, b in pairwise(lines)
            for column in a.parts.keys() & b.parts.keys()
        )

    def _could_be_a_row(self, start: int, end: int) -> bool:
        lines = self._lines[start:end]
        figures = [column for line in lines for column in line.figures]
        if len(figures) > len(set(figures)) or any(line.spans for line in lines[:-1]):
            return False
        if any(line.texts.get(0, "").endswith(":") for line in lines[:-1]):
            return False
        if len(lines[0].parts) == 1 and not self._same_fonts(lines[:2]):  # a subheading
            return False
        # Lines of words in the same columns are rows, unless their words run on.
        return (
            bool(figures)
            or len(lines) == 1
            or len(lines[0].parts) == 1
            or any(a.parts.keys() != b.parts.keys() for a, b in pairwise(lines))
            or any(runs_on(a.texts[n], b.texts[n]) for a, b in pairwise(lines) for n in a.parts)
        )

    def _joins(self, row: Row, number: int) -> bool:
        line, last = self._lines[number], row[-1]
        above = {column: each for each in row[-12:] for column in each.parts}
        figures = {column for each in row[-12:] for column in each.figures}
        shared = above.keys() & line.parts.keys()
        if last.spans and not (line.spans and line.parts.keys() <= last.parts.keys()):
            return False
        if any(column in figures and column in line.figures for column in shared):
            return False
        if self._gaps[number - 1] < _INTERLEAVED and not last.parts.keys() & line.parts.keys():
            return not self._is_nearer_the_next(number)
        if number < self._body and self._is_more_heading(row, line):
            return True
        if self._gaps[number - 1] > LEADING:
            return False
        if shared & figures or self._is_nearer_the_next(number):
            return False
        if not line.figures and len(line.parts) == 1 and self._runs_into_the_next(number):
            return False
        if self._ends_in_values and number > self._body:
            return 0 not in line.parts and not figures - {0}
        is_wrapped = [self._wraps(above[column], line, column) for column in shared]
        if line.figures:  # its name may have begun above
            is_heading = len(above) > 1 and not figures and number <= self._body
            return not figures - {0} and not is_heading and all(is_wrapped) and bool(shared)
        if len(above) == 1 < len(line.parts):
            return any(runs_on(text_in(row[-12:], n), line.texts[n]) for n in shared)
        if 0 not in line.parts:
            is_short = len(line.parts) < len(above) - (0 in above)
            return bool(shared) and (is_short or any(is_wrapped))
        if len(line.parts) < len(above):
            return bool(shared) and self._wraps(above.get(0, last), line, 0)
        has_wrapped = any(len(above[column].texts[column]) > _SHORT for column in shared)
        return has_wrapped and all(is_wrapped)

    def _is_more_heading(self, row: Row, line: Cells) -> bool:
        if len(line.parts) == 1 and 0 in line.parts:
            return False
        lacks_a_name = 0 not in line.parts or not any(0 in each.parts for each in row)
        return lacks_a_name or (
            self._same_fonts([row[-1], line])
            and not self._same_fonts([line, self._lines[self._body]])
        )

    def _is_nearer_the_next(self, number: int) -> bool:
        """As the first line of a cell that is centred beside the next."""
        gaps = self._gaps[number - 1 : number + 1]
        return len(gaps) == 2 and gaps[1] < _INTERLEAVED and gaps[1] < 0.8 * gaps[0]

    def _runs_into_the_next(self, number: int) -> bool:
        """It opens a cell whose last line, or middle one, has the rest of the row."""
        ((column, text),) = self._lines[number].texts.items()
        for below in self._lines[number + 1 : number + 5] if text[:1].isupper() else ():
            if not runs_on(text, below.texts.get(column, "")):
                break
            if len(below.parts) > 1:
                return True
        return False

    def _wraps(self, upper: Cells, lower: Cells, column: int) -> bool:
        if column not in upper.parts:
            return False
        end, start = upper.parts[column][-1], lower.parts[column][0]
        before, after = upper.texts[column], lower.texts[column]
        if before.endswith(":") or after.endswith(":") or abs(end.size / start.size - 1) > 0.25:
            return False
        if end.font != start.font and column == 0:
            return False
        if runs_on(before, after) or (after[:1].islower() and self._has_capitals):
            return True
        first = start.words[0]
        needs = min(first.right - first.left, 8 * first.size) + 1.2 * first.size
        is_long = len(end.words) > 2 or end.right - end.left > 9 * end.size
        return (
            is_long
            and not upper.figures & {column}
            and end.right + needs > self._limits[column]
            and (column > 0 or upper.parts.keys() != lower.parts.keys())
        )


def _end_in_values(lines: list[Cells]) -> bool:
    """In some statements a date opens each row, and its amount is on the row's last line."""
    score, opening = 0, None
    for line in lines:
        if 0 in line.parts:
            opening = line if line.is_dated else None
        elif opening and opening.figures - {0}:
            score, opening = score - (not line.figures), None
        elif opening and line.figures:
            score, opening = score + 2, None
    return score > 0


def _is_ruled_off(upper: Cells, lower: Cells, rules: Sequence[Rule]) -> bool:
    """An underline is as short as its words."""
    phrases = [p for line in (upper, lower) for part in line.parts.values() for p in part]
    return any(
        lower.base + 0.5 * lower.size < rule.at < upper.base
        and any(rule.start < p.right and p.left < rule.end for p in phrases)
        and not any(abs(rule.start - p.left) + abs(rule.end - p.right) < 3 for p in phrases)
        for rule in rules
    )
