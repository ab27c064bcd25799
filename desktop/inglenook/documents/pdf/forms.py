"""Printed forms, whose values are added after all their labels, and seldom quite level."""

from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from inglenook.documents.pdf.lines import Phrase, phrases_of
from inglenook.documents.pdf.words import Rule, Word

_MOST_RULES = 200
_LABEL_ENDS = (":", "：", "?", "？", "__", "..", "…")


def level_with_labels(words: list[Word], rules: Sequence[Rule]) -> None:
    """Moves what is written on a line to the height of the label beside that line."""
    phrases = sorted(phrases_of(words), key=lambda each: each.base) if rules else []
    bases = [each.base for each in phrases]
    for rule in rules[:_MOST_RULES]:
        near = phrases[bisect(bases, rule.at - 6) : bisect(bases, rule.at + 14)]
        on_it = [p for p in near if rule.start - 2 < p.left < rule.end and p.base > rule.at - 2]
        beside = [p for p in near if p.right < rule.start + 2 or p.left > rule.end]
        if len(on_it) != 1 or not beside:
            continue
        value = on_it[0]
        is_underlined = rule.end - rule.start < value.right - value.left + value.size
        shift = min((each.base - value.base for each in beside), key=abs)
        if not is_underlined and abs(shift) < 0.9 * value.size:
            for word in value.words:
                word.base += shift


def are_labels_and_values(one: list[Phrase], other: list[Phrase]) -> bool:
    """Each value has a label near its height, and they are set as no columns of text are."""
    few, many = sorted((one, other), key=len)
    bases = sorted(each.base for each in many)
    offsets = [_offset(bases, each.base) / each.size for each in few]
    if sum(abs(each) < 0.55 for each in offsets) < 0.8 * len(few):
        return False
    if any(2 * sum(p.text.endswith(_LABEL_ENDS) for p in side) > len(side) for side in (few, many)):
        return True
    if min(_closest_lines(one), _closest_lines(other)) > 1.6:
        return True
    is_in_step = max(offsets) - min(offsets) < 0.15 and len(few) >= 0.7 * len(many)
    return is_in_step and not {p.font for p in one} & {p.font for p in other}


def _offset(rising: list[float], base: float) -> float:
    place = bisect(rising, base)
    return min((base - each for each in rising[max(place - 1, 0) : place + 1]), key=abs)


def _closest_lines(side: list[Phrase]) -> float:
    """How far apart the closer half of its lines are, in ems."""
    gaps = sorted(gap for a, b in pairwise(side) if (gap := (a.base - b.base) / b.size) > 0.5)
    return median(gaps[: len(gaps) // 2 + 1]) if gaps else 0
