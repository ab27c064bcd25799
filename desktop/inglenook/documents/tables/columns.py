"""What each column of the table `cells` holds, and the SQL that turns its text into that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from duckdb import DuckDBPyConnection

from inglenook.common.phrases import Say
from inglenook.documents.sheets.number_formats import NUMBER_MARK
from inglenook.documents.tables import dates, numbers, times
from inglenook.documents.tables.cells import LINE_BREAK
from inglenook.documents.tables.numbers import DIGITS, NINES, Form, Shape
from inglenook.documents.tables.rows import quoted

TEXT = "VARCHAR"
IN_TIME = ("DATE", "TIMESTAMP", "TIME", "INTERVAL")
_NO_VALUE = re.compile(r"(?i)[-–—.?]+|#?n[/.]?a\.?|nan|null|none|nil|\\N|[$€£] ?-")
_MOST_SHAPES = 5000


@dataclass(slots=True)
class Column:
    cell: str  # its name in `cells`
    name: str
    value: str = ""  # SQL
    kind: str = TEXT
    unit: str = ""
    is_in_doubt: bool = False  # then its text is kept beside it
    notes: list[str] = field(default_factory=list)
    has_guessed_mark: bool = False
    sides: tuple[str, ...] = ()  # what its positive and its negative amounts are
    is_balance: bool = False
    names_groups: bool = False
    is_exact: bool = True  # not if the file's own total says otherwise

    @property
    def text(self) -> str:
        return f"replace(replace({self.cell}, '{NUMBER_MARK}', ''), '{LINE_BREAK}', chr(10))"

    @property
    def holds_numbers(self) -> bool:
        return self.kind not in (TEXT, *IN_TIME)


def typed(
    db: DuckDBPyConnection, names: dict[str, str], delimiter: str, *, other_mark: bool = False
) -> list[Column]:
    """`names` are by the columns of `cells`. One column's decimal mark tells of the others'."""
    columns = [Column(cell, name) for cell, name in names.items()]
    shapes = [_shapes(db, column.cell) for column in columns]
    forms = list(map(numbers.forms_of, shapes))
    numeric = [each for each, of in zip(forms, shapes, strict=True) if _are_most(each, of)]
    marks = sum(map(numbers.marks_shown, numeric), Counter[str]())
    is_european = marks[","] > marks["."] if marks else delimiter == ";"
    is_european ^= other_mark
    units = {form.unit for each in numeric for form in each.values()}
    for column, its_shapes, its_forms in zip(columns, shapes, forms, strict=True):
        column.value = column.text
        dated = [shape for shape in its_shapes if dates.is_date(shape.text)]
        serials = [shape for shape in its_shapes if dates.is_serial(shape.text)]
        if serials and _are_most(serials + dated, its_shapes) and _are_days(db, column, dated):
            _as_dates(db, column, its_shapes, day_first=is_european or bool(units & {"£", "€"}))
        elif _are_most(its_forms, its_shapes) and not numbers.are_codes(its_forms):
            _as_numbers(column, its_shapes, its_forms, marks, "," if is_european else ".")
        elif _are_most(dated, its_shapes):
            _as_dates(db, column, its_shapes, day_first=is_european or bool(units & {"£", "€"}))
        elif _are_most([shape for shape in its_shapes if times.is_time(shape.text)], its_shapes):
            _as_times(db, column, its_shapes)
    return columns


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def one(db: DuckDBPyConnection, sql: str, *parameters: object) -> tuple[Any, ...]:
    return db.execute(sql, parameters).fetchall()[0]


def _shape(cell: str) -> str:
    return f"translate({cell}, '{DIGITS}', '{NINES}')"


def _shapes(db: DuckDBPyConnection, cell: str) -> list[Shape]:
    """None for a column that is plainly words."""
    sql = f"SELECT {cell} FROM cells WHERE {cell} NOT NULL LIMIT 500"
    first = [text for (text,) in db.execute(sql).fetchall() if not _NO_VALUE.fullmatch(text)]
    kinds = (numbers.is_number, dates.is_date, times.is_time)
    values = sum(any(is_one(s) for is_one in kinds) for s in map(numbers.shape_of, first))
    if values * 5 < len(first):
        return []
    sql = rf"""
        SELECT {_shape(cell)}, regexp_matches({cell}, '^\D*0'), sum(times), min({cell})
        FROM (SELECT {cell}, count(*) AS times FROM cells WHERE {cell} NOT NULL GROUP BY ALL)
        GROUP BY ALL ORDER BY 3 DESC, 4 LIMIT {_MOST_SHAPES}
    """
    shapes = [Shape(*row) for row in db.execute(sql).fetchall()]
    return shapes if len(shapes) < _MOST_SHAPES else []


def _cells(shapes: Iterable[Shape]) -> int:
    return sum(shape.cells for shape in shapes)


def _are_most(some: Iterable[Shape], shapes: Sequence[Shape]) -> bool:
    filled = _cells(shape for shape in shapes if not _NO_VALUE.fullmatch(shape.text))
    return 2 * _cells(some) >= filled > 0


def _as_numbers(
    column: Column, shapes: list[Shape], forms: dict[Shape, Form], marks: Counter[str], usual: str
) -> None:
    forms, negative = numbers.with_signs(forms)
    if negative:
        column.sides = ("charges", "credits") if negative.is_credit else ("credits", "debits")
        column.notes.append(Say.SIGNED(column=column.name, marks=[quoted(negative.side)]))
    cell, own = column.cell, numbers.marks_shown(forms)
    mark = own.most_common(1)[0][0] if own else usual
    column.kind = kind = numbers.type_of(forms, mark)
    plain = f"ltrim({cell}, '{NUMBER_MARK}')" if any(NUMBER_MARK in s.text for s in forms) else cell
    cases = defaultdict[str, list[str]](list)
    for shape, form in forms.items():
        is_plain = numbers.is_plain(shape, form, mark)
        sql = f"{plain}::{kind}" if is_plain else numbers.conversion(cell, form, mark, kind)
        cases[sql].append(literal(f"{shape.text}{'0' * shape.begins_with_zero}"))
    key = rf"{_shape(cell)} || if(regexp_matches({cell}, '^\D*0'), '0', '')"
    branches = (f"WHEN {key} IN ({', '.join(keys)}) THEN {sql}" for sql, keys in cases.items())
    is_uniform = len(cases) == 1 and len(forms) == len(shapes)
    column.value = next(iter(cases)) if is_uniform else f"CASE {' '.join(branches)} END"
    unsure = next((shape for shape, form in forms.items() if form.is_ambiguous), None)
    if unsure and len(own or marks) != 1:
        column.has_guessed_mark = True
        say = Say.GUESSED_DECIMALS if mark in forms[unsure].digits else Say.GUESSED_THOUSANDS
        column.notes.append(say(column=column.name, cell=quoted(unsure.example)))
    units = sorted({form.unit for form in forms.values()} - {""})
    if len(units) > 1 or (units == ["%"] and any(not form.unit for form in forms.values())):
        column.is_in_doubt = True
        mixed = [*units, Say.PLAIN_NUMBERS()][: max(len(units), 2)]
        column.notes.append(Say.MIXED_UNITS(column=column.name, units=mixed))
    column.unit = units[0] if len(units) == 1 else ""
    others = [shape for shape in shapes if shape not in forms]
    if others:
        column.is_in_doubt |= any(not _NO_VALUE.fullmatch(shape.text) for shape in others)
        _note_unread(column, Say.NOT_NUMBERS, _cells(others), [shape.example for shape in others])


def _are_days(db: DuckDBPyConnection, column: Column, dated: list[Shape]) -> bool:
    """Whether its numbers of five digits are a spreadsheet's dates."""
    day = dates.serial(column.cell)
    rows = db.execute(f"SELECT {day} AS day FROM cells WHERE day NOT NULL LIMIT 500").fetchall()
    days = [each for (each,) in rows]
    if not days or not all(each in dates.LIKELY_DAYS for each in map(int, days)):
        return False
    if dated or dates.heads_dates(column.name):
        return True
    column.is_in_doubt = column.cell == "c1" and dates.run_like_days(column.name, days)
    return column.is_in_doubt


def _as_dates(db: DuckDBPyConnection, column: Column, shapes: list[Shape], day_first: bool) -> None:
    serials = [shape for shape in shapes if dates.is_serial(shape.text)]

    def reading(first: bool) -> str:
        if not serials:
            return as_written(first)
        return f"coalesce({dates.from_serial(column.cell)}, {as_written(first)})"

    def as_written(first: bool) -> str:
        found = {dates.format_of(shape.text, day_first=first) for shape in shapes}
        # A year of two digits is tried first, since %Y would take 24 as the year 24.
        formats = sorted(filter(None, found), key=lambda f: ("%y" not in f, f.startswith("%Y"), f))
        if not formats:
            return "NULL"
        if formats == ["%Y-%m-%d"] and all(dates.is_date(shape.text) for shape in shapes):
            return f"try_cast({column.cell} AS DATE)"
        return f"try_strptime({column.cell}, [{', '.join(map(literal, formats))}])"

    is_dotted = any(re.match(r"99?\.", shape.text) for shape in shapes)
    day_first |= is_dotted  # wherever dates are written so, which makes it no guess
    value, other = reading(day_first), reading(not day_first)
    differing = f"min({column.cell}) FILTER ({value} != {other})"
    read, read_otherwise, unsure = one(
        db, f"SELECT count({value}), count({other}), {differing} FROM cells"
    )
    if 2 * max(read, read_otherwise) < _cells(s for s in shapes if dates.is_date(s.text)):
        return  # such as version numbers
    if read_otherwise > read:
        value, read = other, read_otherwise
    elif read_otherwise == read and unsure and not is_dotted:
        column.is_in_doubt = True
        say = Say.GUESSED_DAY_FIRST if day_first else Say.GUESSED_MONTH_FIRST
        column.notes.append(say(column=column.name, cell=quoted(unsure)))
    has_times = any(":" in s.text and dates.is_date(s.text) for s in shapes)
    column.kind = (
        "TIMESTAMP" if has_times or any(s.text.count("9") > 5 for s in serials) else "DATE"
    )
    if serials:
        column.notes.append(Say.SERIAL_DATES(column=column.name, cell=quoted(serials[0].example)))
    column.value = f"{value}::{column.kind}"
    _note_left_empty(db, column, Say.NOT_DATES, _cells(shapes) - read)


def _as_times(db: DuckDBPyConnection, column: Column, shapes: list[Shape]) -> None:
    """A column that goes past 24:00 holds lengths of time."""
    cell, written = column.cell, [shape for shape in shapes if times.is_time(shape.text)]
    listed = ", ".join(literal(shape.text) for shape in written)
    value = f"CASE WHEN {_shape(cell)} IN ({listed}) THEN {times.since_midnight(cell)} END"
    counts = f"count(span), min({cell}) FILTER (span > INTERVAL 24 HOUR)"
    read, long = one(db, f"SELECT {counts} FROM (SELECT {cell}, {value} AS span FROM cells)")
    if 2 * read <= _cells(written):
        return  # such as scores
    column.kind = "INTERVAL" if long else "TIME"
    column.value = value if long else f"({value})::VARCHAR::TIME"
    if long and not any(shape.text.count(":") == 2 for shape in written):
        column.is_in_doubt = True
        column.notes.append(Say.GUESSED_HOURS(column=column.name, cell=quoted(long)))
    _note_left_empty(db, column, Say.NOT_TIMES, _cells(shapes) - read)


def _note_left_empty(db: DuckDBPyConnection, column: Column, say: Say, count: int) -> None:
    if count:
        unread = f"{column.cell} FROM cells WHERE ({column.value}) IS NULL"
        rows = db.execute(f"SELECT DISTINCT {unread} ORDER BY 1 LIMIT 3").fetchall()
        examples = [text for (text,) in rows if text]
        column.is_in_doubt |= not all(map(_NO_VALUE.fullmatch, examples))
        _note_unread(column, say, count, examples)


def _note_unread(column: Column, say: Say, count: int, examples: list[str]) -> None:
    shown = [quoted(text, 30) for text in examples[:3]]
    column.notes.append(say(column=column.name, count=count, cells=shown))
