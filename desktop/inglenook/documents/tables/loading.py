"""From a file's cells to tables in DuckDB. These calls block."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.documents.tables.cells import Cells
from inglenook.documents.tables.columns import TEXT, Column, literal, one, typed
from inglenook.documents.tables.layout import Block, quoted
from inglenook.documents.tables.totals import drop_totals

MAX_COLUMNS = 500
_CHUNK_CHARACTERS = 1_000_000
_SPACES = " \t\u00a0\u202f\u200b\ufeff"
_IN_WORDS = str.maketrans({"%": " percent ", "#": " number "})


class Field(NamedTuple):
    name: str
    kind: str  # DuckDB's type
    unit: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    source: str  # for people: the file's name, and the sheet's
    rows: int
    fields: tuple[Field, ...]
    notes: tuple[str, ...]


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
    headings, notes = _fill(db, block, source, check), list(block.notes)
    if not headings:
        return None
    names, reserved = dict[str, str](), reserved_words(db)
    for number, (cell, heading) in enumerate(headings.items(), start=1):
        names[cell] = identifier(heading, names.values(), reserved, f"column_{number}")
    if repeats := _drop_repeated_header(db, headings):
        notes.append(Say.HEADERS_LEFT_OUT(count=repeats))
    columns = typed(db, names, block.body.delimiter)
    check()
    had_totals, on_totals = drop_totals(db, columns)
    if had_totals and any(column.notes for column in columns):  # a label was in their way
        columns = typed(db, names, block.body.delimiter)
    check()
    fields = dict(_fields(columns))
    listed = ", ".join(f'{sql} AS "{field.name}"' for field, sql in fields.items())
    (rows,) = one(db, f'CREATE OR REPLACE TABLE "{name}" AS SELECT {listed} FROM cells')
    db.execute("DROP TABLE cells")
    notes += [*on_totals, *(note for column in columns for note in column.notes)]
    return Table(name, source, rows, tuple(fields), tuple(notes))


def _fill(
    db: DuckDBPyConnection, block: Block, source: str, check: Callable[[], None]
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
        raise InglenookError(f"“{source}” has over {MAX_COLUMNS} columns. Attach a part.")
    cells = [f"c{number}" for number in range(1, width + 1)]
    part = f"trim(parts[{{}}], '{_SPACES}')" if is_padded else "parts[{}]"
    listed = (f"nullif({part.format(n)}, '') AS {cell}" for n, cell in enumerate(cells, start=1))
    sql = f"""
        CREATE OR REPLACE TEMP TABLE cells AS SELECT {", ".join(listed)}
        FROM (SELECT string_split(line, $1) AS parts FROM lines WHERE regexp_matches(line, $2))
    """
    db.execute(sql, [body.apart, f"[^{_SPACES}\\x{{{ord(body.apart):x}}}]"])
    db.execute("DROP TABLE lines")
    counts = one(db, "SELECT count(COLUMNS(*)) FROM cells")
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
            SELECT concat_ws(', ', *COLUMNS(*)) FROM cells
            WHERE regexp_matches(concat({", ".join(spare)}), '^\PL*\d') LIMIT 1
        """
        for (row,) in db.execute(sql).fetchall():
            raise InglenookError(
                f"In “{source}”, the row {quoted(row)} has more cells than the header. Put "
                "quotation marks around cells that hold a comma, or give every column a heading."
            )


def _drop_repeated_header(db: DuckDBPyConnection, headings: dict[str, str]) -> int:
    same = [f"{cell} = {literal(text)}" for cell, text in headings.items() if text]
    is_worded = len(same) > 1 and any(re.search(r"[^\W\d]", text) for text in headings.values())
    return int(one(db, f"DELETE FROM cells WHERE {' AND '.join(same)}")[0]) if is_worded else 0


def _fields(columns: list[Column]) -> Iterator[tuple[Field, str]]:
    """Each with the SQL for its value."""
    taken = [column.name for column in columns]
    for column in columns:
        yield Field(column.name, column.kind, column.unit), column.value
    for column in (each for each in columns if each.is_in_doubt):
        taken.append(identifier(f"{column.name} as written", taken, (), ""))
        yield Field(taken[-1], TEXT), column.text
