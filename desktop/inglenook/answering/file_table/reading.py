"""One file's rows."""

import asyncio
import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

from inglenook.answering.file_table import bill_total, values
from inglenook.answering.file_table.columns import Wanted
from inglenook.answering.file_table.locating import MOST_CHARACTERS, FileText
from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.gateway.calls.wire import PromptTooLongError
from inglenook.search.words import terms
from inglenook.store.file_rows import Cell, Holds
from inglenook.store.records import Role

Cells = tuple[Cell, ...]
# It comes first and never changes, so Ollama reads it once.
_INSTRUCTION = (
    "Copy these from the document below, exactly as it writes them: {names}. "
    'Give "" for any that it does not have. {shape}\n\nDocument:\n'
)
_ONE = "Reply in JSON."
_SEVERAL = (
    'Reply in JSON, as {"rows": [...]}. Give one row for the whole document. Only if it lists '
    "several things that each have all of these, give one row for each."
)
_MOST_IN_A_PART, _MOST_IN_A_REPLY, _CELL_TOKENS = 2500, 3000, 60  # tokens
_SHORTEST_SPLIT = 1200  # characters
_MOST_CHOICES = 40
_LAYOUT = re.compile(r"(?m)^\|( --- \|)+\n|[^|\n]*\(merged\) \||^\[p\. \d+\]\n|^\n")
_PAGE = re.compile(r"(?m)^\[p\. \d+\]$")


class NoUsableReplyError(InglenookError):
    pass


@dataclass(frozen=True, slots=True)
class RowReader:
    calls: ModelCalls
    setup: Setup
    columns: Sequence[Wanted]

    @property
    def room(self) -> int:
        """For one part of a file, in tokens."""
        return min(self.setup.budget.context_length // 3, _MOST_IN_A_PART)

    async def rows(self, file: FileText) -> list[Cells]:
        """At least one."""
        things = [] if self._lists_rows else await asyncio.to_thread(self._listed, file)
        if things:
            return [row for span in things for row in await self._read(file, span)]
        found = dict[int, list[Cells]]()
        for span in await asyncio.to_thread(self._parts, file.text):
            found[span.start] = await self._read(file, span)
            is_a_list = any(len(rows) > 1 for rows in found.values())
            if not is_a_list and all(cell.end for cell in _merged(list(found.values()))):
                break
        if not is_a_list:
            return [_merged(list(found.values()))]
        return [row for _, rows in sorted(found.items()) for row in rows if any(map(_has, row))]

    @property
    def _is_trusted(self) -> bool:
        return self.setup.model.trust.picks_values

    @property
    def _lists_rows(self) -> bool:
        return self.setup.model.trust.lists_rows

    def _parts(self, text: str) -> list[range]:
        """Those that name the most columns first."""
        spans, parts = [range(len(text))], []
        while spans:
            part = text[(span := spans.pop()).start : span.stop]
            is_short = len(part) < _SHORTEST_SPLIT
            if is_short or self.setup.budget.count([PromptMessage(Role.USER, part)]) <= self.room:
                parts.append(span)
            else:
                spans += reversed(_halves(text, span))
        if len(parts) > 1:
            named = set(terms(" ".join(each.name for each in self.columns)))
            parts.sort(key=lambda span: -len(named & {*terms(text[span.start : span.stop])}))
        return parts

    def _listed(self, file: FileText) -> list[range]:
        """The lines or pages that each have a date and an amount, if that is what the file is."""
        if not (any(c.is_date for c in self.columns) and any(c.is_money for c in self.columns)):
            return []
        for breaks in (re.compile("\n"), _PAGE):
            ends = sorted({0, len(file.text), *(each.end() for each in breaks.finditer(file.text))})
            spans = [range(*pair) for pair in pairwise(ends)] if len(file.dates) > 1 else []
            dated = [span for span in spans if _within(file.dates, span)]
            things = [span for span in dated if _within(file.amounts, span)]
            days = {_within(file.dates, span)[0].value for span in things}
            held = sum(len(_within(file.amounts, span)) for span in things)
            figures = [values.amount_of(each) for each in file.amounts]
            is_one_bill = len(figures) > 2 and figures[-1] == sum(figures[:-1])
            if len(days) > 1 and 3 * held >= 2 * len(file.amounts) and not is_one_bill:
                return things
        return []

    async def _read(self, file: FileText, span: range) -> list[Cells]:
        schema, cap = await asyncio.to_thread(self._schema, file, span)
        names = ", ".join(each.name for each in self.columns)
        asked = _INSTRUCTION.format(names=names, shape=_SEVERAL if self._lists_rows else _ONE)
        asked += _without_layout(file.text[span.start : span.stop])
        try:
            said = _rows_in(await self.calls.fill_in(self.setup, (), asked, schema, cap))
        except PromptTooLongError:
            said = None
        if said is not None:
            return await asyncio.to_thread(self._located, file, span, said)
        if len(span) < _SHORTEST_SPLIT:
            raise NoUsableReplyError(Say.NO_USABLE_REPLY(model=self.setup.model.name))
        halves = [await self._read(file, half) for half in _halves(file.text, span)]
        return [_merged(halves)] if max(map(len, halves)) == 1 else [*halves[0], *halves[1]]

    def _schema(self, file: FileText, span: range) -> tuple[dict[str, Any], int]:
        """With the most tokens of a reply. A small model chooses among the file's values."""
        fields = dict[str, Any]()
        for column in self.columns:
            known = file.dates if column.is_date else file.amounts if column.is_money else []
            choices = list(dict.fromkeys(each.written for each in _within(known, span)))
            is_held = not self._is_trusted and 0 < len(choices) <= _MOST_CHOICES
            free = {"type": "string", "maxLength": MOST_CHARACTERS}
            fields[column.name] = {"type": "string", "enum": [*choices, ""]} if is_held else free
        row = {"type": "object", "properties": fields, "required": list(fields)}
        if not self._lists_rows:
            return row, _CELL_TOKENS * (len(fields) + 2)
        rows = {"rows": {"type": "array", "items": row, "minItems": 1}}
        cap = min(self.setup.budget.context_length // 2, _MOST_IN_A_REPLY)
        return {"type": "object", "properties": rows, "required": ["rows"]}, cap

    def _located(self, file: FileText, span: range, said: list[dict[str, str]]) -> list[Cells]:
        rows, after = list[Cells](), [span.start] * len(self.columns)
        for given in said:
            row = tuple(
                file.cell(given.get(column.name.casefold(), ""), column, start)
                for column, start in zip(self.columns, after, strict=True)
            )
            # The same values again are a model's loop, unless the file has them again.
            is_further = any(cell.start > start for cell, start in zip(row, after, strict=True))
            is_new = is_further or _shown(row) not in map(_shown, rows)
            if is_new and any(map(_has, row)):
                rows.append(row)
                after = [cell.end or start for cell, start in zip(row, after, strict=True)]
        if len(rows) > 1 and not self._are_one_bill(file, span, rows):
            return rows[:-1] if _ends_in_total(rows) else rows
        row = rows[0] if rows else (Cell(),) * len(self.columns)
        return [tuple(self._with_total_checked(file, span, row))]

    def _are_one_bill(self, file: FileText, span: range, rows: Sequence[Cells]) -> bool:
        """They differ only in their amounts, and the file has a total."""
        others = [n for n, column in enumerate(self.columns) if not column.is_money]
        is_alike = others and all(
            row[n].shown in ("", rows[0][n].shown) for row in rows for n in others
        )
        if self._is_trusted or not (is_alike and any(each.is_total for each in self.columns)):
            return False
        total = bill_total.total_among(file.text, _within(file.amounts, span))
        return bool(total and total.is_confirmed)

    def _with_total_checked(self, file: FileText, span: range, row: Cells) -> Iterator[Cell]:
        amounts = _within(file.amounts, span)
        is_one_line = "\n" not in file.text[span.start : span.stop].strip()
        for column, cell in zip(self.columns, row, strict=True):
            if is_one_line and column.is_money and len(amounts) > 1 and not self._is_trusted:
                yield cell._replace(doubt=cell.doubt or Say.ONE_OF_SEVERAL())
            elif column.is_total and (total := bill_total.total_among(file.text, amounts)):
                best = [each for each in amounts if values.amount_of(each) == total.amount][-1]
                yield self._either(cell, file.with_currency(best), is_confirmed=total.is_confirmed)
            else:
                yield cell

    def _either(self, given: Cell, best: Cell, *, is_confirmed: bool) -> Cell:
        """The model's total or ours. Where they differ, an able model's stands."""
        if given.value == best.value:
            return best
        if not self._is_trusted:
            return best if is_confirmed else best._replace(doubt=Say.UNSURE_OF_TOTAL())
        is_wrong = is_confirmed and given.end and given.holds is Holds.MONEY
        return given._replace(doubt=Say.OTHER_TOTAL(amount=best.in_words)) if is_wrong else given


def _ends_in_total(rows: Sequence[Cells]) -> bool:
    """It would count twice. Unlike a thing in a list, it leaves some cells empty."""
    for *above, last in zip(*rows, strict=True):
        if len(above) > 1 and all(each.holds is Holds.MONEY for each in (*above, last)):
            return sum(map(values.amount_of, above)) == values.amount_of(last) and not all(
                cell.end for cell in rows[-1]
            )
    return False


def _shown(row: Cells) -> list[str]:
    return [cell.shown for cell in row]


def _has(cell: Cell) -> bool:
    return bool(cell.written)


def _within(cells: Sequence[Cell], span: range) -> list[Cell]:
    first, last = (
        bisect_left(cells, at, key=attrgetter("start")) for at in (span.start, span.stop)
    )
    return list(cells[first:last])


def _merged(parts: Sequence[Sequence[Cells]]) -> Cells:
    """Of each column, the first value that is in the file."""
    columns = zip(*(rows[0] for rows in parts), strict=True)
    return tuple(min(cells, key=lambda cell: (not cell.end, not _has(cell))) for cells in columns)


def _halves(text: str, span: range) -> tuple[range, range]:
    middle, least = span.start + len(span) // 2, span.start + len(span) // 4
    gaps = (text.rfind(gap, least, middle) + len(gap) for gap in ("\n\n", "\n", ". ", " "))
    cut = next((at for at in gaps if at > least), middle)
    return range(span.start, cut), range(cut, span.stop)


def _without_layout(text: str) -> str:
    """Bars and rules are half of a receipt's tokens. A table's empty cells keep their places."""
    return re.sub(r"(?m)^\| ?| ?\|$", "", _LAYOUT.sub("", text)).replace(" | ", "\t").strip()


def _rows_in(reply: object) -> list[dict[str, str]] | None:
    """A model that is not held to the schema may give one row, a list, or numbers."""
    rows = reply.get("rows", [reply]) if isinstance(reply, dict) else reply
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        return None
    return [{key.casefold(): _as_text(value) for key, value in row.items()} for row in rows]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
