"""Rows that add up other rows, and so would double a sum."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from inglenook.common.phrases import Say
from inglenook.documents.tables.columns import Column, one
from inglenook.documents.tables.layout import quoted

_TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ])?tota(?:l|ls|le|les|al|ux|lt)|sum|(?:zwischen|gesamt|end)?summe"
    r"|gesamt(?:ergebnis|betrag)?|insgesamt|somme|summa|suma|soma|razem|celkem|toplam|yhteensä"
    r"|итого|всего|合计|总计|小计|合計|小計|합계"
)
_OTHER_FIGURE = "average|avg|mean|median|min|minimum|max|maximum|count|durchschnitt|moyenne"
_WITH_A_LABEL = rf"(?i)(?:^|[^\pL])(?:{_TOTAL}|{_OTHER_FIGURE})(?:$|[^\pL])"
_HAS_TOTAL = re.compile(rf"(?i)\b(?:{_TOTAL})\b")
_ONLY_TOTAL = re.compile(rf"(?i)\W*(?:{_TOTAL})(?: général| general| geral| ?\(.*\))?\W*")
_ONLY_FIGURE = re.compile(rf"(?i)\W*(?:{_OTHER_FIGURE})\W*")
_LAST_ROWS, _MOST_CANDIDATES = 5, 50_000


class _Candidate(NamedTuple):
    place: int
    words: list[str]  # its cells that hold no number
    values: Sequence[Any]


def drop_totals(db: DuckDBPyConnection, columns: list[Column]) -> tuple[bool, list[str]]:
    """Whether any went, and the notes. A firm can be called Total, so a label is not enough."""
    if not (figures := [column for column in columns if column.holds_numbers]):
        return False, []
    first, last, rows = one(db, "SELECT min(rowid), max(rowid), count(*) FROM cells")
    candidates = _candidates(db, columns, last)
    labels = len(columns) - len(figures)
    # Most tables end with an ordinary row, and are spared the sums.
    candidates = [c for c in candidates if not c.words or any(map(_names_a_figure, c.words))]
    candidates = [c for c in candidates if any(value is not None for value in c.values)]
    if not candidates or rows < 2:
        return False, []
    dropped, kept = list[_Candidate](), list[str]()
    for row, adds_up in zip(candidates, _add_up(db, figures, candidates), strict=True):
        label = next(filter(_names_a_figure, row.words), "")
        is_alone = len(row.words) == 1
        is_late = row.place > last - min(_LAST_ROWS, rows // 2)
        if not label:
            filled = sum(value is not None for value in row.values)
            has_no_name = not columns[0].holds_numbers or row.values[0] is None
            is_total = has_no_name and rows > 2 and adds_up >= min(filled, 2)
        elif _ONLY_TOTAL.fullmatch(label):
            is_at_edge = is_late or row.place == first
            is_total = bool(adds_up) or (is_alone and (labels > 1 or is_at_edge))
        elif _ONLY_FIGURE.fullmatch(label):  # Max is also a name
            is_total = is_alone and is_late and (labels > 1 or bool(dropped) or len(label) > 5)
        else:
            is_total = bool(adds_up) or (is_alone and labels > 1)
        if is_total:
            dropped.append(row)
        elif label and _HAS_TOTAL.search(label) and (is_alone or _ONLY_TOTAL.fullmatch(label)):
            kept.append(label)
    notes: list[str] = [Say.ROW_KEPT(row=quoted(k)) for k in kept[:1]]
    if dropped:
        places = [row.place for row in dropped]
        db.execute("DELETE FROM cells WHERE rowid IN (SELECT unnest(?))", [places])
        names = dict.fromkeys(
            quoted(r.words[0], 30) if r.words else Say.THE_LAST() for r in dropped
        )
        notes.append(Say.TOTALS_LEFT_OUT(count=len(dropped), rows=[*names][:3]))
    return bool(dropped), notes


def _names_a_figure(words: str) -> bool:
    return bool(_HAS_TOTAL.search(words) or _ONLY_FIGURE.fullmatch(words))


def _candidates(db: DuckDBPyConnection, columns: list[Column], last: int) -> list[_Candidate]:
    worded = [c for c in columns if not c.holds_numbers or c.is_in_doubt]
    words = (
        f"if({c.value} IS NULL, {c.text}, NULL)" if c.holds_numbers else c.text for c in worded
    )
    values = (column.value for column in columns if column.holds_numbers)
    may_label = (c.cell for c in worded if c.is_in_doubt or c.kind == "VARCHAR")
    tests = [f"rowid = {last}", *(f"regexp_matches({c}, '{_WITH_A_LABEL}')" for c in may_label)]
    sql = f"""
        SELECT rowid, [{", ".join(words)}], {", ".join(values)} FROM cells
        WHERE {" OR ".join(tests)} ORDER BY rowid DESC LIMIT {_MOST_CANDIDATES}
    """
    found = reversed(db.execute(sql).fetchall())
    return [_Candidate(place, [*filter(None, texts)], rest) for place, texts, *rest in found]


def _add_up(db: DuckDBPyConnection, figures: list[Column], rows: list[_Candidate]) -> list[int]:
    """For each, in how many columns it is the sum of its group, of all above it, or of all."""
    sums = ", ".join(f"coalesce(sum(({column.value})::DOUBLE), 0)" for column in figures)
    sql = f"""
        SELECT place, count(*), {sums} FROM (SELECT rowid AS own, * FROM cells)
        ASOF LEFT JOIN (SELECT unnest(?) AS place) ON own <= place
        WHERE own IS DISTINCT FROM place GROUP BY place
    """
    found = db.execute(sql, [[row.place for row in rows]]).fetchall()
    groups, nothing = {place: rest for place, *rest in found}, [0] * (len(figures) + 1)
    whole, above, counts = [*map(sum, zip(nothing, *groups.values(), strict=True))], nothing, []
    for row in rows:
        group = groups.get(row.place, nothing)
        above = [*map(sum, zip(above, group, strict=True))]
        # One row above proves little, unless the label says that this is a part's total.
        least = 1 if any(re.search(r"(?i)sub|.\btotal\W*$", words) for words in row.words) else 2
        counts.append(
            max(
                _matches(row.values, each[1:]) * (each[0] >= least)
                for each in (group, above, whole)
            )
        )
    return counts


def _matches(values: Sequence[Any], sums: Sequence[float]) -> int:
    pairs = zip(values, sums, strict=True)
    return sum(bool(v) and abs(float(v) - total) <= abs(total) * 1e-9 + 0.005 for v, total in pairs)
