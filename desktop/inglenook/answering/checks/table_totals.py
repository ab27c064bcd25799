"""Correcting the total of a table in an answer."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import PERCENT, Figure, Form, figures_in, written_like
from inglenook.answering.checks.slips import adds_up_as_times
from inglenook.common.phrases import Say

_TABLE = re.compile(r"(?m)^ *\|?[-:| ]*-[-:| ]*\|[-:| ]*\n((?:.*\|.*(?:\n|\Z)){3,})")
_CELL = re.compile(r"[^|\n]*[|\n]|[^|\n]+")
_SET_APART = re.compile(r"^\W|[(（]|[:：].")  # “– heating”, “Tour (optional)”
_BESIDE_A_FIGURE = 8  # characters, such as a currency's
_FEW_ROWS = 12

_Cell = tuple[int, str]  # with where it starts
_Row = Sequence[_Cell]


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
        if all(len(row) == len(last) for row in body):
            fixes = (_fix(body, number, cell, evidence) for number, cell in enumerate(last))
            yield from filter(None, fixes)


def _figure(cell: _Cell) -> Figure | None:
    found = list(figures_in(cell[1]))
    is_alone = len(found) == 1 and len(cell[1].strip(" *")) - len(found[0].text) <= _BESIDE_A_FIGURE
    return found[0] if is_alone and found[0].form is Form.DIGITS and found[0].scale == 1 else None


def _fix(body: Sequence[_Row], number: int, cell: _Cell, evidence: Evidence) -> Fix | None:
    rows = [row for row in body if row[number][1].strip(" *-–—")]
    filled = [row[number] for row in rows]
    figures = [figure for each in filled if (figure := _figure(each))]
    if not ((total := _figure(cell)) and len(figures) == len(filled) > 1):
        return None
    *signs, own = (re.sub(r"[\d\s.,*()+−–-]", "", text) for _, text in (*filled, cell))
    has_other_units = len(set(signs)) > 1 or (signs[0] and own not in ("", signs[0]))
    if has_other_units or total.unit == PERCENT or all(each.is_year for each in figures):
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
    is_time = not signs[0] and adds_up_as_times([each.text for each in figures], total.text)
    may_be_a_mean = min(values) > 0 and stated < max(values)
    is_finer = total.step < min(each.step for each in figures) and stated % 1  # such as a rate
    if is_time or may_be_a_mean or is_finer or _is_explained(rows, values, total):
        return None
    right = written_like(total.text, abs(sum(values, Decimal(0))))
    return Fix(cell[0] + total.start, cell[0] + total.end, right, Say.TOTAL_CORRECTED())


def _is_fair(values: list[Decimal], stated: Decimal, step: Decimal) -> bool:
    """Also as the sum of rounded figures, as a balance, or with a discount taken off."""
    whole = sum(values)
    may_be_rounded = 0 < step < Decimal("0.5") and step != Decimal("0.01")
    if abs(whole - stated) <= step * (len(values) if may_be_rounded else 1) / 2:
        return True
    few = values if len(values) <= _FEW_ROWS else []
    taken_off = (sum(few[a:b], Decimal(0)) for a, b in combinations(range(len(few) + 1), 2))
    return stated in (values[-1], 2 * values[0] - whole, *(whole - 2 * each for each in taken_off))


def _is_explained(rows: Sequence[_Row], values: list[Decimal], total: Figure) -> bool:
    """By quantities in another column, or by a row that is a part of another or is optional."""
    for column in zip(*rows, strict=True):
        counts: list[Decimal] = [figure.value for cell in column if (figure := _figure(cell))]
        if len(counts) == len(values) and any(counts):
            weighed = sum(map(Decimal.__mul__, counts, values), Decimal(0))
            if total.rounds(weighed) or total.rounds(weighed / sum(counts, Decimal(0))):
                return True
    labels = [next((text for _, text in row if text.strip()), "").strip(" *") for row in rows]
    counted = [
        value
        for n, (label, value) in enumerate(zip(labels, values, strict=True))
        if not (_SET_APART.search(label) or (label[:1].islower() and labels[0][:1].isupper()))
        and not (n > 1 and value == sum(values[:n]))
    ]
    return total.rounds(sum(counted, Decimal(0)))
