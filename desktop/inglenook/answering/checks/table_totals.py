"""Correcting the total of a table in an answer."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import PERCENT, Figure, Form, figures_in, written_like
from inglenook.common.phrases import Say

_TABLE = re.compile(r"(?m)^ *\|?[-:| ]*-[-:| ]*\|[-:| ]*\n((?:.*\|.*(?:\n|\Z)){3,})")
_CELL = re.compile(r"[^|\n]*[|\n]|[^|\n]+")
_BESIDE_A_FIGURE = 8  # characters, such as a currency's
_FEW_ROWS = 12

_Cell = tuple[int, str]  # with where it starts


def table_totals(answer: Answer, evidence: Evidence) -> Iterator[Fix]:
    for table in _TABLE.finditer(answer.without_code) if "|" in answer.text else ():
        from inglenook.documents.tables.totals import is_only_a_total, names_a_total

        *body, last = (
            [(cell.start(), cell[0].rstrip("|\n")) for cell in _CELL.finditer(table.string, *span)]
            for span in (
                line.span() for line in re.compile(".+").finditer(table.string, *table.span(1))
            )
        )
        has_subtotals = any(names_a_total(text) for row in body for _, text in row)
        if has_subtotals or not any(is_only_a_total(text) for _, text in last):
            continue
        for number, cell in enumerate(last):
            column = [row[number] for row in body if len(row) == len(last)]
            if len(column) == len(body) and (fix := _fix(column, cell, evidence)):
                yield fix


def _figure(cell: _Cell) -> Figure | None:
    found = list(figures_in(cell[1]))
    is_alone = len(found) == 1 and len(cell[1].strip(" *")) - len(found[0].text) <= _BESIDE_A_FIGURE
    return found[0] if is_alone and found[0].form is Form.DIGITS and found[0].scale == 1 else None


def _fix(column: Sequence[_Cell], cell: _Cell, evidence: Evidence) -> Fix | None:
    filled = [each for each in column if each[1].strip(" *-–—")]
    figures = [figure for each in filled if (figure := _figure(each))]
    if not ((total := _figure(cell)) and len(figures) == len(filled) > 1):
        return None
    signs = {re.sub(r"[\d\s.,*()+−–-]", "", text) for _, text in filled}
    if len(signs) > 1 or total.unit == PERCENT or all(each.is_year for each in figures):
        return None
    if any(total.values & given.values for each in evidence.sentences for given in each.figures):
        return None  # the file's own, or a tool's, perhaps of more rows than these
    is_negative = [bool(re.match(r"\W*[-−–(]", text.strip(" *"))) for _, text in (*filled, cell)]
    readings = [
        [
            pick(each.values) * (-1 if minus else 1)
            for each, minus in zip([*figures, total], is_negative, strict=True)
        ]
        for pick in (max, min)
    ]
    if any(_is_fair(values, stated, total.step) for *values, stated in readings):
        return None
    *values, stated = readings[0]
    if not (sum(values) and Decimal("0.6") < stated / sum(values) < Decimal("1.7")):
        return None
    right = written_like(total.text, abs(sum(values, Decimal(0))))
    return Fix(cell[0] + total.start, cell[0] + total.end, right, Say.TOTAL_CORRECTED())


def _is_fair(values: list[Decimal], stated: Decimal, step: Decimal) -> bool:
    """Also as the sum of rounded figures, as a balance, or with a discount taken off."""
    whole = sum(values)
    may_be_rounded = 0 < step < Decimal("0.5") and step != Decimal("0.01")
    if abs(whole - stated) <= step * (len(values) if may_be_rounded else 1) / 2:
        return True
    taken_off = values if len(values) <= _FEW_ROWS else []
    return stated in (values[-1], 2 * values[0] - whole, *(whole - 2 * each for each in taken_off))
