"""Doubting the figures and dates that the evidence does not have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from inglenook.answering.checks.check import Answer, Unfound
from inglenook.answering.checks.derived import IN_A_YEAR, follows
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import MONEY, PERCENT, SIGNS, Figure, Form
from inglenook.answering.checks.sentences import Sentence, sentences_of
from inglenook.answering.checks.times_of_day import NOON, times_in
from inglenook.common.dates import Day, Written
from inglenook.common.languages import likeliest_languages

_A_FEW, _COUNTABLE = 12, 200
_SOURCES, _SENTENCES = 3, 40  # in which the nearest is sought
_ITEM = re.compile(r"(?m)^ ?(?:\d+[.)]|[-*+•]) ")


def unfound_figures(answer: Answer, evidence: Evidence) -> Iterator[Unfound]:
    known = _Known(answer, evidence)
    asked = [f for each in sentences_of(evidence.question[:2000]) for f in each.all_figures]
    found = [known.figures_of(claim) for claim in answer.claims]
    said = [*asked, *(figure for figures in found for figure in figures)]
    for claim, supported in zip(answer.claims, found, strict=True):
        dates = [each for each in claim.dates if not _is_a_number(claim, each)]
        for date in (each for each in dates if not known.has_date(each)):
            yield _with_nearest_date(claim, date, evidence)
        for figure in claim.all_figures:
            is_in_a_date = any(each.start <= figure.start < each.end for each in dates)
            if figure in supported or is_in_a_date or not known.is_a_claim(figure, claim):
                continue
            close = islice(evidence.closest(claim, _SOURCES), _SENTENCES)
            in_order = sorted(close, key=lambda each: (each[0].citation.url, each[1].start))
            near = [f for _, sentence in in_order for f in sentence.all_figures]
            is_a_value = figure.form in (Form.DIGITS, Form.WORDS)
            if is_a_value and (follows(figure, said, near) or _is_a_year_of(figure, claim, near)):
                said.append(figure)
            else:
                yield _with_nearest(claim, figure, evidence)


@dataclass(frozen=True)
class _Known:
    answer: Answer
    evidence: Evidence

    def figures_of(self, claim: Sentence) -> list[Figure]:
        decided = {}
        for figure, minutes in times_in(claim):
            other_half = {(each + NOON) % (2 * NOON) for each in minutes}
            if (minutes | other_half) & self._times:
                decided[figure] = bool(minutes & self._times)
        return [f for f in claim.all_figures if (decided[f] if f in decided else self._has(f))]

    def _has(self, figure: Figure) -> bool:
        if figure.form is Form.CODE:
            return _bare(figure.text) in self._spellings
        if figure.form is Form.CLOCK:
            hour = (
                {Decimal(figure.text[:-3])}
                if figure.text[1:].lstrip("0123456789") == ":00"
                else set()
            )
            return self.evidence.has_recording or not self._values.isdisjoint(figure.values | hour)
        if figure.unit == PERCENT and figure.form is Form.DIGITS:
            return any(figure.rounds(each) or round(each) == figure.value for each in self._shares)
        if figure.value <= _A_FEW and figure.step == 1 and (counted := self._counted(figure.unit)):
            return figure.value in counted  # “three months”, though only the keys are three
        if any(v in self._values or v / figure.scale in self._unscaled for v in figure.values):
            return True
        if figure.step < 1 or figure.scale > 1:
            return any(map(figure.rounds, self._values))
        return figure.value in self._spelt

    def is_a_claim(self, figure: Figure, claim: Sentence) -> bool:
        """Rather than a count of things in a picture or a list, or a manner of speaking."""
        if figure.text in "十百千万":  # as in 百分比, a percentage, or 千万, by all means
            return False
        is_count = figure.step == 1 and figure.unit not in (MONEY, PERCENT)
        if figure.form in (Form.CODE, Form.CLOCK) or not is_count:
            return figure.form is not Form.WORDS or figure.value > 1
        if self.evidence.has_pictures and figure.value <= _COUNTABLE:
            return False
        is_counted = bool(self._counted(figure.unit))
        if figure.value == len(_ITEM.findall(self.answer.text)) and not is_counted:
            return False
        if figure.form is Form.DIGITS:
            return True
        languages = next(its for each, its in claim.spelt if each == figure)
        is_a_number = not languages.isdisjoint({*self._languages, "zh"})
        return is_a_number and figure.value > (1 if is_counted else _A_FEW)

    def has_date(self, date: Written) -> bool:
        for day in filter(None, [date.day, date.or_else]):
            if any(day.meets(each) and self._has_year(day, each) for each in self._days):
                return True
            # As in “3 to 5 March”, or a date in a form that is not known.
            for sentence in self.evidence.sentences:
                dates = sentence.dates
                loose = {
                    figure.value
                    for figure in sentence.figures
                    if not any(each.start <= figure.start < each.end for each in dates)
                }
                months = {*loose, *(each.day.month for each in dates)}
                if day.day in loose and day.month in months and self._has_year(day, Day(0, 0, 0)):
                    return True
        return False

    def _has_year(self, day: Day, given: Day) -> bool:
        return bool(given.year) or not day.year or day.year in self._values

    @cached_property
    def _languages(self) -> set[str]:
        return likeliest_languages(self.answer.prose[:2000])

    @cached_property
    def _days(self) -> set[Day]:
        dates = (date for sentence in self.evidence.sentences for date in sentence.dates)
        return {day for date in dates for day in (date.day, date.or_else) if day}

    @cached_property
    def _times(self) -> set[int]:
        times = (each for sentence in self.evidence.sentences for _, each in times_in(sentence))
        return set[int]().union(*times)

    @cached_property
    def _values(self) -> set[Decimal]:
        values = set[Decimal]()
        for sentence in self.evidence.sentences:
            is_row = sentence.text.count(",") > sentence.text.count(" ")
            for figure in sentence.figures:
                values |= {part for v in figure.values for part in (v, v / figure.scale)}
                values |= _parts_of(figure, is_row=is_row)
        return values

    @cached_property
    def _unscaled(self) -> set[Decimal]:
        """A table may be in millions, and say so only in its heading."""
        figures = (figure for each in self.evidence.sentences for figure in each.figures)
        return {value for figure in figures if figure.scale == 1 for value in figure.values}

    @cached_property
    def _shares(self) -> set[Decimal]:
        """What may be a percentage. The 3 of 3 March or of 3 keys is none."""
        values = set[Decimal]()
        for sentence in self.evidence.sentences:
            figures, dates = sentence.all_figures, sentence.dates
            tells_of_shares = (
                any(each.unit == PERCENT for each in figures) or "分之" in sentence.text
            )
            is_row = "|" in sentence.text or len(sentence.text.split()) < 4 * len(figures)
            for each in figures:
                is_dated = any(date.start <= each.start < date.end for date in dates)
                is_bare = each.form is Form.DIGITS and not each.unit
                if (tells_of_shares or is_row or is_bare) and not is_dated:
                    values |= each.values | _parts_of(each, is_row=is_row)
                    values |= {100 * value for value in each.values if value < 1}
        return values

    @cached_property
    def _spelt(self) -> set[Decimal]:
        return {f.value for sentence in self.evidence.sentences for f, _ in sentence.spelt}

    @cached_property
    def _spellings(self) -> str:
        return " ".join(_bare(each.text) for each in self.evidence.sentences)

    def _counted(self, unit: str) -> set[Decimal]:
        """If the evidence counts that unit: every figure in the sentences that have it."""
        if unit in ("", MONEY, PERCENT) or not any(
            k.startswith(unit) for k in self.evidence.holders
        ):
            return set()
        having = [s for s in self.evidence.sentences if any(k.startswith(unit) for k in s.keys)]
        figures = [figure for sentence in having for figure in sentence.all_figures]
        is_counted = any(each.unit == unit and each.value > 1 for each in figures)
        return {value for each in figures for value in each.values} if is_counted else set()


def _parts_of(figure: Figure, *, is_row: bool) -> set[Decimal]:
    """What else it may be taken for: the hour of a time, a short year, the cells of a row."""
    parts = re.split("[ ,]" if is_row or figure.form is Form.CODE else " ", figure.text)
    if figure.form in (Form.CODE, Form.CLOCK):
        parts += re.findall(r"\d+", figure.text)
    values = {Decimal(each) for each in parts if re.fullmatch(r"\d+(\.\d+)?", each) and parts[1:]}
    if figure.form is Form.CLOCK:
        values.add(Decimal(int(figure.value) or 12))
    elif figure.form is Form.CODE and re.fullmatch(r"\d\d?\.\d\d?\.\d\d", figure.text):
        values.add(Decimal(f"20{figure.text[-2:]}"))
    elif figure.unit in ("am", "pm", "uhr", "h"):
        values.add(figure.value % 12)
    return values


def _is_a_year_of(count: Figure, claim: Sentence, near: list[Figure]) -> bool:
    """As in “over 12 months you pay £18,480”."""
    amounts = {each.value for each in claim.figures if each.unit == MONEY}
    return count.value in IN_A_YEAR and any(count.value * each.value in amounts for each in near)


def _is_a_number(claim: Sentence, date: Written) -> bool:
    """Such as 1/2, or the 3.5. at the end of a sentence."""
    return bool(re.fullmatch(r"\d+[./]\d+", claim.text[date.start : date.end]))


def _bare(text: str) -> str:
    return re.sub(r"[-\s]", "", text).casefold()


def _with_nearest(claim: Sentence, figure: Figure, evidence: Evidence) -> Unfound:
    said = {value for each in claim.all_figures for value in each.values}
    best, most = Unfound(claim.start + figure.start, claim.start + figure.end), 0.0
    for rank, (source, sentence) in enumerate(
        islice(evidence.closest(claim, _SOURCES), _SENTENCES)
    ):
        for other in sentence.all_figures:
            if not _are_of_a_kind(figure, other) or other.values & said:
                continue
            alike = SequenceMatcher(None, figure.text, other.text).quick_ratio()
            score = 2 * (other.unit == figure.unit != "") + alike + 1.5 / (1 + rank)
            if score > max(most, 1.4):
                most, nearest = score, _in_its_place(figure, other, claim, sentence)
                best = best._replace(nearest=nearest, sentence=source.cite(sentence))
    start = best.start - bool(claim.text[: figure.start].endswith(tuple(SIGNS)))
    return best._replace(start=start)


def _in_its_place(figure: Figure, other: Figure, claim: Sentence, sentence: Sentence) -> str:
    """With a currency's sign, if the doubted one has it in front."""
    own, theirs = claim.text[: figure.start][-1:], sentence.text[: other.start][-1:]
    sign = (theirs if theirs and theirs in SIGNS else own) if own and own in SIGNS else ""
    if other.form is Form.WORDS and (sign or figure.form is Form.DIGITS):
        return f"{sign}{other.value}"
    return sign + (
        other.text.lower() if other.form is Form.WORDS and figure.text.islower() else other.text
    )


def _are_of_a_kind(one: Figure, other: Figure) -> bool:
    if Form.CODE in (one.form, other.form) or Form.CLOCK in (one.form, other.form):
        return one.form is other.form
    if other.form is Form.WORDS:
        return one.unit == other.unit
    if min(len(one.unit), len(other.unit)) == 4 and one.unit != other.unit and one.value < 100:
        return False  # weeks and keys
    return one.is_year == other.is_year and (one.unit == PERCENT) == (other.unit == PERCENT)


def _with_nearest_date(claim: Sentence, date: Written, evidence: Evidence) -> Unfound:
    doubted, most = Unfound(claim.start + date.start, claim.start + date.end), -1.0
    for rank, (source, sentence) in enumerate(
        islice(evidence.closest(claim, _SOURCES), _SENTENCES)
    ):
        for other in sentence.dates:
            score = sum(a == b for a, b in zip(date.day, other.day, strict=True)) + 2 / (1 + rank)
            if score > most and not any(other.day == each.day for each in claim.dates):
                most, nearest = score, sentence.text[other.start : other.end]
                doubted = doubted._replace(nearest=nearest, sentence=source.cite(sentence))
    return doubted
