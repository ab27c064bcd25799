"""Rows that add up other rows, and so would double a sum.

Formulas and figures show them. Words are needed only for a total that does not add up.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from inglenook.common.phrases import Say
from inglenook.documents.sheets.formulas import DERIVED_MARK, SUM_MARK
from inglenook.documents.tables.chains import Chain, best_chain
from inglenook.documents.tables.columns import Column
from inglenook.documents.tables.entries import Entry
from inglenook.documents.tables.numbers import written
from inglenook.documents.tables.reconciling import Check, Sums, is_difference
from inglenook.documents.tables.rows import quoted

_TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:l|ls|le|les|al|ux|lt)|sum|(?:zwischen|gesamt|end)?summe"
    r"|gesamt(?:ergebnis|betrag|kosten|preis)?|insgesamt|somme|summa|suma|soma|razem|celkem|toplam|yhteensä"
    r"|итого|всего|合计|总计|小计|合計|小計|합계"
)
_OTHER_FIGURE = "average|avg|mean|median|min|minimum|max|maximum|count|durchschnitt|moyenne"
WITH_A_LABEL = rf"(?i)(?:^|[^\pL])(?:{_TOTAL}|{_OTHER_FIGURE})(?:$|[^\pL])"  # for DuckDB
_HAS_TOTAL = re.compile(rf"(?i)\b(?:{_TOTAL})\b")
_ONLY_TOTAL = re.compile(rf"(?i)\W*(?:{_TOTAL})(?: général| general| geral| ?\(.*\))?\W*")
_ONLY_FIGURE = re.compile(rf"(?i)\W*(?:{_OTHER_FIGURE})\W*")
_OF_A_PART = re.compile(r"(?i)sub|.\btotal\W*$")
_LAST_ROWS, _MOST_NOTED, _MOST_IN_A_STATEMENT = 5, 3, 12


@dataclass(slots=True)
class Totals:
    checks: dict[Entry, Check] = field(default_factory=dict)  # of those that are sums
    others: list[Entry] = field(default_factory=list)  # such as an average
    notes: list[str] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)  # the columns whose sum is in question

    @property
    def rows(self) -> list[Entry]:
        return sorted([*self.checks, *self.others], key=lambda entry: entry.place)

    @property
    def agreeing(self) -> int:
        return sum(bool(check.rows) and not check.differences for check in self.checks.values())


def summed_among(columns: list[Column]) -> list[int]:
    figures = [column for column in columns if column.holds_numbers]
    own = [n for n, c in enumerate(figures) if not c.is_balance]
    return [n for n in own if figures[n].unit != "%"] or own


def is_marked(entry: Entry) -> bool:
    """By a formula or a word. A firm can be called Total, so that is not enough."""
    return bool((entry.marks and _has_formula(entry)) or _label(entry)) and entry.has_values


def totals_among(entries: Sequence[Entry], columns: list[Column]) -> Totals:
    if len(entries) < 2 or not (summed := summed_among(columns)):
        return Totals()
    figures, labels = (
        [c for c in columns if c.holds_numbers],
        sum(not c.holds_numbers for c in columns),
    )
    marked = [entry for entry in entries if is_marked(entry)]
    if len(entries) > 4 and all(map(_has_formula, entries[2:])):  # each row is made from the last
        return Totals()
    chain, checks = _read(entries, marked, summed)
    stated = _believed(entries, marked, checks, labels)
    if len(stated) < len(marked):
        chain, checks = _read(entries, stated, summed)
    others = [entry for entry in stated if _is_other_figure(entry)]
    sums = {*stated, *(entry for entry in chain.totals if entry in checks)} - {*others}
    others += _differences(entries, sums, {*others}, summed)
    found, whole = Totals(others=others), Sums(entries, {*sums, *others}, summed)
    found.checks = {entry: whole.check(entry) for entry in entries if entry in sums}
    kept = [entry for entry in marked if entry not in sums and _looks_like_a_total(entry)]
    found.notes += [Say.ROW_KEPT(row=quoted(_label(entry))) for entry in kept[:1]]
    _note_differences(found, figures)
    if not found.checks and not kept:
        _note_doubt(found, entries, chain, figures, {n: whole.whole(n) for n in summed})
    if rows := found.rows:
        names = dict.fromkeys(_with_figure(entry, figures) for entry in rows[:20])
        found.notes.append(Say.TOTALS_LEFT_OUT(count=len(rows), rows=[*names][:6]))
    return found


def _read(
    entries: Sequence[Entry], marked: list[Entry], summed: list[int]
) -> tuple[Chain, dict[Entry, Check]]:
    """With the totals that only figures show, unless the stated ones agree better without."""

    def checked(totals: list[Entry]) -> dict[Entry, Check]:
        sums = Sums(entries, set(totals), summed)
        return {entry: sums.check(entry) for entry in totals}

    def agreeing(checks: dict[Entry, Check]) -> int:
        return sum(bool(checks[entry].rows) for entry in marked)

    known = set(marked)
    chain = best_chain([entry for entry in entries if entry not in known], summed)
    plain = checked(marked) if marked else {}
    if not chain.totals or not (marked or chain.is_certain):
        return chain, plain
    fuller = checked([*marked, *chain.totals])
    gain = agreeing(fuller) - agreeing(plain)
    is_better = gain > 0 or (gain == 0 and chain.is_certain) or chain.is_beyond_doubt
    return chain, fuller if is_better else plain


def _believed(
    entries: Sequence[Entry], marked: list[Entry], checks: dict[Entry, Check], labels: int
) -> list[Entry]:
    found, count = list[Entry](), sum(entry.rows for entry in entries)
    late = entries[-1].place - min(_LAST_ROWS, count // 2)
    for entry in marked:
        label, is_alone = _label(entry), len(entry.words) == 1 and not entry.is_dated
        # One row proves little, unless the label says that this is a part's total.
        adds_up = checks[entry].rows >= (1 if _OF_A_PART.search(label) else 2)
        if _has_formula(entry):
            is_total = True
        elif _ONLY_TOTAL.fullmatch(label):
            is_at_edge = entry.place > late or entry is entries[0]
            is_total = adds_up or (is_alone and (labels > 1 or is_at_edge or bool(found)))
        elif _ONLY_FIGURE.fullmatch(label):  # Max is also a name
            is_clear = labels > 1 or bool(found) or len(label) > 5
            is_total = is_alone and entry.place > late and is_clear
        else:
            is_total = adds_up or (is_alone and (labels > 1 or bool(found)))
        if is_total:
            found.append(entry)
    return found


def _differences(
    entries: Sequence[Entry], sums: set[Entry], others: set[Entry], summed: list[int]
) -> list[Entry]:
    """Such as a profit. A row that begins a group which adds up is none."""
    found, before, follows = list[Entry](), list[Entry](), False
    for entry in entries if 1 < len(sums) <= _MOST_IN_A_STATEMENT else ():
        is_new = follows and entry not in sums and entry not in others and not entry.is_dated
        if is_new and is_difference(entry, before[-3:], summed):
            found.append(entry)
        if follows := entry in sums or entry in others or entry in found[-1:]:
            before.append(entry)

    def wrong(left_out: list[Entry]) -> int:
        whole = Sums(entries, {*sums, *others, *left_out}, summed)
        return sum(bool(whole.check(entry).differences) for entry in sums)

    return found if found and wrong(found) <= wrong([]) else []


def _note_differences(found: Totals, figures: list[Column]) -> None:
    notes = []
    for entry, check in found.checks.items():
        if check.is_of_view:
            stated = next(value for value in entry.values if value is not None)
            found.notes.append(Say.TOTAL_OF_VIEW(stated=written(stated)))
        for column, stated, ours in check.differences:
            found.unsure.add(column)
            told = {"stated": written(stated), "ours": written(ours)}
            notes.append(Say.TOTAL_DIFFERS(column=figures[column].name, row=entry.name, **told))
    found.notes[:0] = notes[-_MOST_NOTED:]


def _note_doubt(
    found: Totals,
    entries: Sequence[Entry],
    chain: Chain,
    figures: list[Column],
    sums: dict[int, float],
) -> None:
    """A row may be a sum by chance, or nearly a sum because of a mistake."""
    rows = chain.totals if chain.is_possible else _nearly_a_total(entries, sums)
    if rows and (columns := [n for n in sums if rows[-1].values[n]]):
        n = columns[-1]
        without = sums[n] - sum(row.values[n] or 0 for row in rows)
        told = {"column": figures[n].name, "ours": written(sums[n]), "without": written(without)}
        found.notes.append(Say.MAY_BE_TOTAL(row=Say.LIST(texts=[r.name for r in rows[:3]]), **told))
        found.unsure.update(columns)


def _nearly_a_total(entries: Sequence[Entry], sums: dict[int, float]) -> list[Entry]:
    *rest, last = [entry for entry in entries if entry.has_values] or entries
    if sum(entry.rows for entry in rest) < 3 or last.is_dated or len(last.words) > 1:
        return []
    stated = {n: value for n in sums if (value := last.values[n])}
    is_near = (
        value > max(1.8 * max((e.values[n] or 0) / e.rows for e in rest), 20)
        and abs(sums[n] - 2 * value) < 0.11 * value
        for n, value in stated.items()
    )
    return [last] if stated and all(is_near) else []


def _with_figure(entry: Entry, figures: list[Column]) -> str:
    value = entry.values[0] if len(figures) == 1 else None
    return entry.name if value is None else entry.with_value(value)


def _has_formula(entry: Entry) -> bool:
    """A record may hold such a formula too, in one of its cells."""
    count = entry.marks.count(SUM_MARK) + entry.marks.count(DERIVED_MARK)
    return count > 0 and not entry.is_dated and 3 * count >= sum(map(bool, entry.values))


def _is_other_figure(entry: Entry) -> bool:
    if SUM_MARK in entry.marks:
        return False
    return (
        DERIVED_MARK in entry.marks
        or any(map(_ONLY_FIGURE.fullmatch, entry.words))
        or bool(re.search(rf"(?i)\b(?:{_OTHER_FIGURE})\b", entry.label))
    )


def _looks_like_a_total(entry: Entry) -> bool:
    label = _label(entry)
    is_plain = len(entry.words) == 1 or _ONLY_TOTAL.fullmatch(label)
    return bool(_HAS_TOTAL.search(label) and is_plain)


def _label(entry: Entry) -> str:
    return next((w for w in entry.words if _HAS_TOTAL.search(w) or _ONLY_FIGURE.fullmatch(w)), "")


def names_a_total(label: str) -> bool:
    return bool(_HAS_TOTAL.search(label))


def is_only_a_total(label: str) -> bool:
    """Perhaps with one more word, as in “Total cost”."""
    return names_a_total(label) and len(label.split()) <= 3
