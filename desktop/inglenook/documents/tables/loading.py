"""From a file's cells to tables in DuckDB. These calls block."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents.sheets.sheet import FOLDED_MARK, HIDDEN_MARK
from inglenook.documents.tables import groups
from inglenook.documents.tables.cells import Cells
from inglenook.documents.tables.columns import TEXT, Column, literal, one, typed
from inglenook.documents.tables.layout import Block
from inglenook.documents.tables.rows import MARKS, quoted
from inglenook.documents.tables.structure import Structure, structure_of

MAX_COLUMNS = 500
_CHUNK_CHARACTERS = 1_000_000
_SPACES = " \t\u00a0\u202f\u200b\ufeff"
_IN_WORDS = str.maketrans({"%": " percent ", "#": " number "})


class Field(NamedTuple):
    name: str
    kind: str  # DuckDB's type
    unit: str = ""
    sides: tuple[str, ...] = ()  # what its positive and its negative amounts are
    is_balance: bool = False
    names_groups: bool = False
    is_exact: bool = True  # not if the file's own total says otherwise


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    source: str  # for people: the file's name, and the sheet's
    rows: int
    fields: tuple[Field, ...]
    notes: tuple[str, ...]
    title: str = ""


class _Reading(NamedTuple):
    """One way to read the table `cells`."""

    columns: list[Column]
    structure: Structure
    notes: list[str]


def identifier(words: str, taken: Collection[str], reserved: Collection[str], usual: str) -> str:
    """A name that a model can write without quotation marks."""
    text = unicodedata.normalize("NFKC", words[:200]).translate(_IN_WORDS).lower()
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    name = "_".join("".join(kept).split())[:60] or usual
    name = f"_{name}" if name[0].isdecimal() else f"{name}_" if name in reserved else name
    numbered = (name if n == 1 else f"{name.rstrip('_')}_{n}" for n in range(1, len(taken) + 2))
    return next(each for each in numbered if each not in taken)


def reserved_words(db: DuckDBPyConnection) -> frozenset[str]:
    sql = "FROM duckdb_keywords() WHERE keyword_category IN ('reserved', 'type_function')"
    return frozenset(row[0] for row in db.execute(sql).fetchall())


def load(
    db: DuckDBPyConnection, block: Block, name: str, source: str, check: Callable[[], None]
) -> Table | None:
    """None if it has no rows. `check` may raise, to stop the work."""
    if not (reading := _read(db, block, source, check)):
        return None
    table = _kept(db, reading, name, source, block.title)
    totals, others = reading.structure.totals, list[dict[str, bool]]()
    if (totals.unsure or not totals.agreeing) and HIDDEN_MARK in block.body.lines:
        others.append({"with_hidden": True})
    if totals.unsure and any(column.has_guessed_mark for column in reading.columns):
        others.append({"other_mark": True})
    for way in others:  # until the file's own total agrees
        other = _read(db, block, source, check, **way)
        if other and other.structure.totals.agreeing > totals.agreeing:
            table = _kept(db, other, name, source, block.title)
            break
    db.execute("DROP TABLE cells")
    return table


def _read(
    db: DuckDBPyConnection,
    block: Block,
    source: str,
    check: Callable[[], None],
    *,
    with_hidden: bool = False,
    other_mark: bool = False,
) -> _Reading | None:
    headings, notes = _fill(db, block, source, check, with_hidden), list(block.notes)
    if not headings:
        return None
    if HIDDEN_MARK in block.body.lines and not with_hidden and Say.HIDDEN_CELLS() not in notes:
        notes.append(Say.HIDDEN_CELLS())
    names, reserved = dict[str, str](), reserved_words(db)
    for number, (cell, heading) in enumerate(headings.items(), start=1):
        names[cell] = identifier(heading, names.values(), reserved, f"column_{number}")
    if repeats := _drop_repeated_header(db, block, headings):
        notes.append(Say.HEADERS_LEFT_OUT(count=repeats))
    columns = typed(db, names, block.body.delimiter, other_mark=other_mark)
    check()
    _work_out_numbers(db, columns)
    structure = structure_of(db, columns)
    check()
    if structure.left_out and any(column.notes for column in columns):  # a label was in their way
        again = typed(db, names, block.body.delimiter, other_mark=other_mark)
        columns = list(map(_retyped, columns, again))
    section = identifier("section", names.values(), (), "")
    added = groups.name_sections(db, columns, structure.headings, structure.totals, section)
    groups.fill_down(columns, structure.items)
    columns += [added] if added else []
    if not block.body.delimiter:
        notes += _on_rows_out_of_view(db, columns)
    found = [*structure.totals.notes, *structure.account.notes]
    is_urgent = not all(column.is_exact for column in columns)  # a long list is cut short
    notes = found + notes if is_urgent else notes + found
    return _Reading(columns, structure, notes + [n for column in columns for n in column.notes])


def _kept(db: DuckDBPyConnection, reading: _Reading, name: str, source: str, title: str) -> Table:
    fields = dict(_fields(reading.columns))
    listed = ", ".join(f'{sql} AS "{field.name}"' for field, sql in fields.items())
    order = "ORDER BY cells.place" * any(field.names_groups for field in fields)
    (rows,) = one(db, f'CREATE OR REPLACE TABLE "{name}" AS SELECT {listed} FROM cells {order}')
    return Table(name, source, rows, tuple(fields), tuple(reading.notes), title)


def _work_out_numbers(db: DuckDBPyConnection, columns: list[Column]) -> None:
    """Once, since they are needed several times."""
    if figures := [column for column in columns if column.holds_numbers]:
        listed = ", ".join(f"{column.value} AS {column.cell}_value" for column in figures)
        db.execute(f"CREATE OR REPLACE TEMP TABLE cells AS SELECT *, {listed} FROM cells")
        for column in figures:
            column.value = f"{column.cell}_value"


def _retyped(old: Column, new: Column) -> Column:
    """With what the other columns showed of it."""
    if old.sides and not new.sides:
        return old
    new.is_balance, new.is_exact = old.is_balance, old.is_exact
    return new


def _on_rows_out_of_view(db: DuckDBPyConnection, columns: list[Column]) -> Iterator[str]:
    """Adds the column that tells them from the others."""
    labels = [column.text for column in columns if not column.holds_numbers] or [columns[0].text]
    is_any = False
    for mark, say in ((FOLDED_MARK, Say.OUT_OF_VIEW), (HIDDEN_MARK, Say.HIDDEN_COUNTED)):
        own = f"FROM cells WHERE contains(marks, '{mark}')"
        if count := one(db, f"SELECT count(*) {own}")[0]:
            rows = db.execute(f"SELECT concat_ws(' ', {', '.join(labels[:3])}) {own} LIMIT 5")
            names = [quoted(label, 30) for (label,) in rows.fetchall()]
            is_any = True
            yield say(count=count, rows=names + ["…"] * (count > len(names)))
    if is_any:
        name = identifier("in view", [column.name for column in columns], (), "")
        value = f"if(regexp_matches(marks, '[{FOLDED_MARK}{HIDDEN_MARK}]'), 'no', 'yes')"
        columns.append(Column("marks", name, value, names_groups=True))


def _fill(
    db: DuckDBPyConnection, block: Block, source: str, check: Callable[[], None], with_hidden: bool
) -> dict[str, str]:
    """Makes the table `cells`, all text. Returns the heading of each column that is in use."""
    body, header = block.body, block.header
    # The lines go in whole, since DuckDB splits on every core only what is in a table.
    db.execute(f"CREATE OR REPLACE TEMP TABLE lines (line {TEXT})")
    is_padded = False
    for chunk in _chunks(body):
        check()
        is_padded = is_padded or _is_padded(chunk, body)
        db.execute("INSERT INTO lines SELECT unnest(string_split(?, chr(10)))", [chunk])
    sql = "SELECT coalesce(max(length(line) - length(replace(line, ?, ''))), 0) + 1 FROM lines"
    if (width := max(len(header), *one(db, sql, body.apart))) > MAX_COLUMNS:
        raise InglenookError(
            tr(
                "“{source}” has over {most} columns. Attach a part.",
                source=source,
                most=MAX_COLUMNS,
            )
        )
    cells = [f"c{number}" for number in range(1, width + 1)]
    part = f"trim(parts[{{}}], '{_SPACES}')" if is_padded else "parts[{}]"
    listed = (f"nullif({part.format(n)}, '') AS {cell}" for n, cell in enumerate(cells, start=1))
    line, marks, shown = "line", "''", "true"
    if not body.delimiter and any(mark in body.lines for mark in MARKS):
        line = f"regexp_replace(line, '[{MARKS}]', '', 'g')"
        marks = f"regexp_replace(line, '[^{MARKS}]+', '', 'g')"
        shown = "true" if with_hidden else f"NOT contains(line, '{HIDDEN_MARK}')"
    sql = f"""
        CREATE OR REPLACE TEMP TABLE cells AS SELECT place, marks, {", ".join(listed)} FROM (
            SELECT rowid AS place, {marks} AS marks, string_split({line}, $1) AS parts
            FROM lines WHERE regexp_matches(line, $2) AND {shown}
        )
    """
    db.execute(sql, [body.apart, f"[^{_SPACES}\\x{{{ord(body.apart):x}}}]"])
    db.execute("DROP TABLE lines")
    counts = one(db, "SELECT count(COLUMNS(* EXCLUDE (place, marks))) FROM cells")
    if header and body.delimiter:
        _require_no_overflow(db, cells, len(header), source)
    headings = zip(cells, header + [""] * width, counts, strict=False)
    return {cell: text for cell, text, count in headings if count or text} if any(counts) else {}


def _is_padded(chunk: str, body: Cells) -> bool:
    """Trimming takes longer than all the rest, and is seldom needed."""
    edges = [pair for edge in (body.apart, "\n") for pair in (f" {edge}", f"{edge} ")]
    odd = [space for space in _SPACES[1:] if space != body.apart]
    return chunk != chunk.strip(" ") or any(each in chunk for each in (*edges, *odd))


def _chunks(body: Cells) -> Iterator[str]:
    start = 0
    while start < len(body.lines):
        end = body.lines.find("\n", start + _CHUNK_CHARACTERS) + 1 or len(body.lines)
        chunk = unicodedata.normalize("NFC", body.lines[start:end])
        yield chunk if chunk.isascii() else chunk.encode(errors="replace").decode()
        start = end


def _require_no_overflow(db: DuckDBPyConnection, cells: list[str], width: int, source: str) -> None:
    """A comma without quotation marks pushes a row's numbers into the wrong columns."""
    if spare := cells[width:]:
        sql = rf"""
            SELECT concat_ws(', ', {", ".join(cells)}) FROM cells
            WHERE regexp_matches(concat({", ".join(spare)}), '^\PL*\d') LIMIT 1
        """
        for (row,) in db.execute(sql).fetchall():
            raise InglenookError(
                tr(
                    "In “{source}”, the row {row} has more cells than the header. Put quotation "
                    "marks around cells that hold a comma, or give every column a heading.",
                    source=source,
                    row=quoted(row),
                )
            )


def _drop_repeated_header(db: DuckDBPyConnection, block: Block, headings: dict[str, str]) -> int:
    """The title goes with it, where that is on each page too."""
    count = 0
    for row in block.repeated:
        texts = {f"c{n}": text for n, text in enumerate(row, start=1) if f"c{n}" in headings}
        same = [f"{cell} = {literal(text)}" for cell, text in texts.items() if text]
        is_worded = any(re.search(r"[^\W\d]", text) for text in texts.values())
        if len(same) > 1 and (is_worded or count):
            count = max(count, one(db, f"DELETE FROM cells WHERE {' AND '.join(same)}")[0])
        elif same and count:
            same += [f"{cell} IS NULL" for cell in headings if not texts.get(cell)]
            db.execute(f"DELETE FROM cells WHERE {' AND '.join(same)}")
    return count


def _fields(columns: list[Column]) -> Iterator[tuple[Field, str]]:
    """Each with the SQL for its value."""
    taken = [column.name for column in columns]
    for column in columns:
        roles = column.sides, column.is_balance, column.names_groups, column.is_exact
        yield Field(column.name, column.kind, column.unit, *roles), column.value
    for column in (each for each in columns if each.is_in_doubt):
        taken.append(identifier(f"{column.name} as written", taken, (), ""))
        yield Field(taken[-1], TEXT), column.text
