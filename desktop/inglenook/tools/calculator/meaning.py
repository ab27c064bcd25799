"""What the numbers in a model's sum mean, going by where it got them. These calls block."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.calculator import locale_marks
from inglenook.tools.calculator.locale_marks import COMMA, POINT, Marks
from inglenook.tools.calculator.numerals import (
    is_ambiguous,
    marks_shown_by,
    numerals_in,
    plain,
    value_to,
    values_of,
)


@dataclass(frozen=True, slots=True)
class Sources:
    """Where a model may have got a number."""

    questions: Sequence[str] = ()  # the latest first
    documents: Sequence[str] = ()
    results: Sequence[str] = ()  # of earlier sums and queries, with a decimal point
    sums: Sequence[str] = ()  # the earlier ones of this answer
    was_refused: bool = False  # one of those, so the model has been told of any doubt


class NumberInDoubtError(InglenookError):
    pass


class Choice(NamedTuple):
    """How a number that has two meanings was read."""

    written: str
    value: Decimal


@dataclass
class Reader:
    """Of one sum."""

    expression: str
    sources: Sources
    choices: list[Choice] = field(default_factory=list)

    @cached_property
    def marks(self) -> Marks:
        """The user's."""
        return self._marks_of("".join(self.sources.questions[:1]))

    def was_typed(self, numeral: str) -> bool:
        """As one number, which the 100,10 of log(100,10) is not."""
        as_arguments = re.compile(rf"\w\({re.escape(numeral)}\)|\[{re.escape(numeral)}\]")
        return numeral in self._typed and not any(map(as_arguments.search, self.sources.questions))

    def read(self, numeral: str) -> str:
        """As Python reads it."""
        if not (values := values_of(numeral)):
            return numeral
        if is_ambiguous(numeral):
            choice = self._choose(numeral, values)
        elif rewritten := self._rewritten(numeral, value := next(iter(values.values()))):
            choice = rewritten
        else:
            return format(value, "f") if "," in numeral or numeral.count(".") > 1 else numeral
        if choice.written and choice not in self.choices:
            self.choices.append(choice)
        return plain(choice.value)

    def _choose(self, numeral: str, values: dict[Marks, Decimal]) -> Choice:
        """One that the model made, and that stays a decimal, needs no remark."""
        if numeral in self._typed:
            return Choice(numeral, self._typed[numeral])
        if "." in numeral and values[POINT] in self._results:
            return Choice("", values[POINT])
        if (swapped := numeral.translate(str.maketrans(".,", ",."))) in self._typed:
            return Choice(swapped, self._typed[swapped])
        if len(known := self._known.intersection(values.values())) == 1:
            value = known.pop()
        elif marks := self._marks_in_documents(numeral):
            value = values[marks]
        elif "." in numeral:  # the model's own, such as 3.142
            value = values[POINT]
        else:  # a model writes a comma before decimals only where it follows the user
            marks = marks_shown_by(self.expression, self._used) or self.marks
            value = values[COMMA if marks.decimal == "," else POINT]
        return Choice("" if "." in numeral and value == values[POINT] else numeral, value)

    def _rewritten(self, numeral: str, value: Decimal) -> Choice | None:
        """Given 1.200, a model may write 1.2 by mistake, or for kilograms. Only it can say."""
        asked = numerals_in("".join(self.sources.questions[:1]))
        for typed, meant in self._typed.items():
            if typed not in asked or not is_ambiguous(typed):
                continue
            if value == meant:
                return Choice(typed, meant)
            is_own = value in self._known or meant in self._used or self.sources.was_refused
            if value == values_of(typed)[POINT] and not is_own:
                raise NumberInDoubtError(
                    tr(
                        "{typed} means {meant} here, not {numeral}. Calculate again with {meant}, "
                        "unless {numeral} stands for something else.",
                        typed=typed,
                        meant=plain(meant),
                        numeral=numeral,
                    )
                )
        return None

    @cached_property
    def _typed(self) -> dict[str, Decimal]:
        """The user's numbers. One that was copied from a result is that result."""
        typed = dict[str, Decimal]()
        for question in self.sources.questions:
            marks: Marks | None = None
            for numeral in dict.fromkeys(numerals_in(question)):
                if numeral in typed or not (values := values_of(numeral)):
                    continue
                if not is_ambiguous(numeral):
                    typed[numeral] = next(iter(values.values()))
                elif "." in numeral and numeral in self.sources.results:
                    typed[numeral] = values[POINT]
                elif self._used.intersection(values.values()):
                    marks = marks or self._marks_of(question)
                    typed[numeral] = value_to(marks, numeral) or values[POINT]
        return typed

    @cached_property
    def _results(self) -> set[Decimal]:
        found = (values_of(each) for each in self.sources.results)
        return {values[POINT] for values in found if POINT in values}

    @cached_property
    def _known(self) -> set[Decimal]:
        return self._results | set(self._typed.values())

    @cached_property
    def _used(self) -> set[Decimal]:
        """All that the numbers in this answer's sums could be."""
        written = numerals_in("\n".join([self.expression, *self.sources.sums]))
        return {value for each in _with_arguments(written) for value in values_of(each).values()}

    def _marks_of(self, question: str) -> Marks:
        return marks_shown_by(question, self._used) or self._computers_marks

    @cached_property
    def _computers_marks(self) -> Marks:
        return locale_marks.of_this_computer()

    def _marks_in_documents(self, numeral: str) -> Marks | None:
        holding = (text for text in self.sources.documents if numeral in numerals_in(text))
        return next(filter(None, (marks_shown_by(text, self._used) for text in holding)), None)


def _with_arguments(numerals: Iterable[str]) -> Iterable[str]:
    """In sum(1,200,3,400), any comma may part two numbers."""
    for numeral in numerals:
        yield numeral
        if not values_of(numeral) or numeral.count(",") + numeral.count(".") > 1:
            parts = numeral.split(",")
            yield from (*parts, *map(",".join, pairwise(parts)))
