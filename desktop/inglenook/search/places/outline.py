"""A document's pages, numbered sections and dated entries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from inglenook.common.dates import Day, Written, dates_in
from inglenook.common.languages import plain
from inglenook.common.numbers import numbers_in, roman
from inglenook.search.places.references import KINDS, PAGE, SLIDE, Reference, references_in

_MARK = re.compile(r"(?m)^\[(p\.|slide) (\d+)\]$")
_HEADING = re.compile(r"(?ms)^```.*?^```|^(#{1,6}) +([^\n]{1,200})")
_BARE_NUMBER = re.compile(
    r"(\d{1,3}(?:\.\d{1,3})*)(?:[.):、]?(?: |$)|、)|([IVXLC]+)(?:[.):] |\.?$)"
)
# A heading in a text that marks none: a short line, with a number among its first two words.
_SHORT_LINE = re.compile(r"(?m)^[ *]{0,40}((?:第|제|\w+\.? \w)[^\n]{0,80})$")
_TITLE_FOLLOWS = re.compile(r"[*.:]*\s*$|\s*[.:：–—-]?\s*(?P<first>\S).*(?<![.,;。，])$")
_WITH_A_DIGIT = re.compile(r"(?m)^[^\n\d]{0,32}\d[^\n]{0,60}")
_BEFORE_A_DATE = re.compile(r"[\W_]*(?:[^\W\d]+(?:-feira)?\W+(?:(?:the|den|le|el) )?)?")
_FEWEST_DATED, _ONE_OUT_OF_ORDER_IN = 3, 6
_MOST_LINES = 20_000  # that are read for a heading or a date


class Section(NamedTuple):
    noun: str  # as in a Reference. Empty under a heading such as “3. The mill”
    number: str  # empty if it has none
    span: range
    level: int = 0  # of a marked heading


class Outline(NamedTuple):
    sections: list[Section]
    days: list[tuple[Day, range]]
    month_first: bool  # in its dates, such as 12/30


def outline_of(text: str) -> Outline:
    headings = [found for found in _HEADING.finditer(text) if found[1]]
    marked = list(_marked(headings, len(text)))
    nouns = {each.noun for each in marked}
    unmarked = (each for each in _unmarked(text) if each.noun not in nouns)
    return Outline([*_pages(text), *marked, *unmarked], *_dated(text, headings, marked))


def _pages(text: str) -> Iterator[Section]:
    marks = list(_MARK.finditer(text))
    for mark, span in zip(marks, _spans([m.start() for m in marks], len(text)), strict=True):
        yield Section(PAGE if mark[1] == "p." else SLIDE, mark[2], span)


def _spans(starts: Sequence[int], end: int) -> list[range]:
    return [range(*pair) for pair in pairwise([*starts, end])]


def _marked(headings: Sequence[re.Match[str]], end: int) -> Iterator[Section]:
    """Each runs to the next heading that is not under it."""
    sections, stops = list[Section](), dict.fromkeys(range(1, 7), end)
    for heading in reversed(headings):
        level, title = len(heading[1]), heading[2].strip("*_ \r")
        noun = number = ""
        if named := _named_at_start(title):
            noun, number = named.noun, named.numbers[0]
        elif bare := _BARE_NUMBER.match(title):
            number = bare[1] or str(roman(bare[2]) or "")
        sections.append(Section(noun, number, range(heading.start(), stops[level]), level))
        stops |= dict.fromkeys(range(level, 7), heading.start())
    return reversed(sections)


def _named_at_start(title: str) -> Reference | None:
    if not (title.startswith(("第", "제")) or _begins_with_a_number(title)):
        return None
    at_start = [each for each in references_in(title) if each.start == 0 and each.numbers]
    named = next((each for each in at_start if not each.numbers[0].startswith("-")), None)
    # In “3. The mill” and “3. Results”, the number is not the word's.
    is_bare = named and _BARE_NUMBER.match(title) and named.noun not in KINDS
    return None if is_bare else named


def _begins_with_a_number(title: str) -> bool:
    first_two = title.split(maxsplit=2)[:2]
    return any(roman(word.strip(".:*")) or any(numbers_in(word)) for word in first_two)


def _unmarked(text: str) -> Iterator[Section]:
    """Each runs to the next of its kind. A line of a table of contents is not one."""
    kinds: dict[str, list[tuple[str, re.Match[str]]]] = {}
    lines = (line for line in _SHORT_LINE.finditer(text) if not line[1][0].islower())
    for _, line in zip(range(_MOST_LINES), lines, strict=False):
        named = _named_at_start(line[1])
        title = named and _TITLE_FOLLOWS.match(line[1], named.end)
        if named and title and not (title["first"] or "").islower():
            kinds.setdefault(named.noun, []).append((named.numbers[0], line))
    for noun, found in kinds.items():
        listed = set[int]()
        for (number, line), (following, next_line) in pairwise(found):
            is_later = (len(following), following) > (len(number), number)
            if is_later and not text[line.end() : next_line.start()].strip():
                listed |= {line.start(), next_line.start()}
        kept = [(number, line.start()) for number, line in found if line.start() not in listed]
        if noun not in (PAGE, SLIDE) and _count_up(noun, [number for number, _ in kept]):
            spans = _spans([start for _, start in kept], len(text))
            yield from (Section(noun, n, span) for (n, _), span in zip(kept, spans, strict=True))


def _count_up(noun: str, numbers: Sequence[str]) -> bool:
    """Wrapped lines of prose begin with a word and a number now and then, but in no order."""
    whole = [int(number.rpartition(".")[2]) for number in dict.fromkeys(numbers)]
    steps = sum(after == before + 1 for before, after in pairwise(whole))
    return steps >= max(1 if noun in KINDS else 2, len(whole) // 2)


def _are_in_order(dates: Sequence[Written]) -> bool:
    """Nearly, either way round. Those of a diary are, and those in a history are not."""
    month_first = _is_month_first(dates)
    days = [(month_first and each.or_else) or each.day for each in dates]
    later = Counter(after > before for before, after in pairwise(days) if after != before)
    return min(later[True], later[False]) <= later.total() // _ONE_OUT_OF_ORDER_IN


def _dated(
    text: str, headings: Sequence[re.Match[str]], marked: Sequence[Section]
) -> tuple[list[tuple[Day, range]], bool]:
    """Under headings that hold a date, or else from each line that begins with one."""
    found = [
        (written, section.span)
        for heading, section in zip(headings, marked, strict=True)
        if re.search(r"\d", heading[2])
        for written in dates_in(plain(heading[2]))[:1]
    ]
    if len(found) < _FEWEST_DATED:
        lines = list(_WITH_A_DIGIT.finditer(text))[-_MOST_LINES:]
        begun = [(written, line.start()) for line in lines for written in _date_at_start(line[0])]
        if not _are_in_order([written for written, _ in begun]):
            return [], False
        spans = _spans([start for _, start in begun], len(text))
        found = [(written, span) for (written, _), span in zip(begun, spans, strict=True)]
    if len(found) < _FEWEST_DATED:
        return [], False
    month_first = _is_month_first([written for written, _ in found])
    return [((month_first and w.or_else) or w.day, span) for w, span in found], month_first


def _date_at_start(line: str) -> list[Written]:
    """Or after one word, such as the day of the week."""
    first = dates_in(line := plain(line))[:1]
    return [each for each in first if _BEFORE_A_DATE.fullmatch(line, 0, each.start)]


def _is_month_first(dates: Sequence[Written]) -> bool:
    """By those that can be read only one way, or else by which of the numbers changes more."""
    if sure := Counter(each.is_month_first for each in dates if each.is_month_first is not None):
        return sure[True] > sure[False]
    open_days = [each.day for each in dates if each.or_else]
    return len({day.month for day in open_days}) > len({day.day for day in open_days})
