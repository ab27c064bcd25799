"""A query's result in words."""

import csv
import io
from collections.abc import Iterable

from inglenook.common.phrases import Say
from inglenook.common.translation import english, joined_words, local_number
from inglenook.store.parts import ResultTable


def in_words(result: ResultTable, room: int) -> str:
    """For a model: whole rows, as many as fit."""
    lines = [csv_line(result.columns)]
    for row in result.rows:
        lines.append(csv_line(row) if any(row) else "NULL")
        if (room := room - len(lines[-1]) - 1) < len(lines[0]) + 150 and len(lines) > 2:
            lines.pop()
            break
    if result.is_cut or len(lines) <= len(result.rows):
        count = f"{'over ' * result.is_cut}{len(result.rows):,}"
        lines.append(f"(Only the first {len(lines) - 1} of {count} rows. Do not add these up.)")
    return "\n".join(lines)


def gist(result: ResultTable) -> str:
    """For the user."""
    if len(result.rows) == 1 and len(result.columns) <= 3:
        pairs = zip(result.columns, result.rows[0], strict=True)
        said = [
            joined_words(
                "{name} = {value}",
                name=name,
                value=local_number(value) if n in result.numeric else value,
            )
            for n, (name, value) in enumerate(pairs)
        ]
        if len(english(words := Say.LINE(text=Say.LIST(texts=said)))) <= 100:
            return words
    return (Say.OVER_ROWS if result.is_cut else Say.ROWS)(count=len(result.rows))


def csv_line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
