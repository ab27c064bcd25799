"""Where in some documents the parts are that a question names. These calls block."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from inglenook.common.dates import Day, dates_in, days_meant
from inglenook.common.languages import plain
from inglenook.documents.stored import text_of
from inglenook.search.passages import Excerpt, excerpts_of
from inglenook.search.places.outline import Outline, Section, outline_of
from inglenook.search.places.references import (
    CHAPTER,
    PAGE,
    SECTION,
    SLIDE,
    Reference,
    references_in,
)
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment

_MOST_SPANS = 200


class Places(NamedTuple):
    excerpts: list[Excerpt]  # all that is there, in order
    used: list[Reference]
    days: list[Day]  # that were looked for among dated entries, if there are any


def files_named(
    references: Sequence[Reference], days: Sequence[Day], files: Sequence[Attachment]
) -> tuple[list[Attachment], list[Reference]]:
    """“Lecture 2” names Lecture 02.pdf, and “yesterday” a note with that date for its name."""
    named, used = list[Attachment](), list[Reference]()
    for reference in references:
        numbered = [
            (number, file)
            for file in files
            for noun, number in _numbers_in_name(file.name)
            if noun == reference.noun
        ]
        numbers = sorted({number for number, _ in numbered}, key=lambda n: (len(n), n))
        wanted = _wanted(reference, numbers)
        if found := [file for number, file in numbered if number in wanted]:
            named, used = [*named, *found], [*used, reference]
    if days and not named:
        named = [f for f in files if any(a.meets(b) for a in _days_in_name(f.name) for b in days)]
    return list(dict.fromkeys(named)), used


def places_in(
    blobs: Blobs,
    files: Sequence[Attachment],
    references: Sequence[Reference],
    question: str,
    today: date,
) -> Places:
    excerpts, used, days = list[Excerpt](), list[Reference](), list[Day]()
    for file in files:
        if not blobs.has(file.digest, Rendition.TEXT):
            continue
        outline = _outline(blobs, file, blobs.version(file.digest, Rendition.TEXT))
        meant = days_meant(question, today, month_first=outline.month_first) if outline.days else []
        spans = [span for day, span in outline.days if any(map(day.meets, meant))]
        days += meant
        if not meant:
            named = {
                r: _sections(outline.sections, r, is_alone=len(files) == 1) for r in references
            }
            used += filter(named.get, named)
            spans = _narrowest([each.span for found in named.values() for each in found])
        if spans:
            text = text_of(blobs, file) or ""
            joined = _joined(spans)[-_MOST_SPANS:]
            excerpts += (each for span in joined for each in excerpts_of(file, text, span=span))
    return Places(excerpts, used, list(dict.fromkeys(days)))


def whole(blobs: Blobs, files: Sequence[Attachment]) -> list[Excerpt]:
    once = {file.digest: file for file in files if blobs.has(file.digest, Rendition.TEXT)}.values()
    return [each for file in once for each in excerpts_of(file, text_of(blobs, file) or "")]


@lru_cache(maxsize=64)
def _outline(blobs: Blobs, file: Attachment, version: int) -> Outline:
    return outline_of(text_of(blobs, file) or "")


@lru_cache(maxsize=20_000)
def _numbers_in_name(name: str) -> tuple[tuple[str, str], ...]:
    found = references_in(str(PurePosixPath(name).with_suffix("")) if name.strip("./") else "")
    return tuple((each.noun, each.numbers[0]) for each in found if each.numbers)


@lru_cache(maxsize=20_000)
def _days_in_name(name: str) -> tuple[Day, ...]:
    return tuple(each.day for each in dates_in(plain(name.rpartition(".")[0] or name)))


def _wanted(reference: Reference, numbers: Sequence[str]) -> set[str]:
    from_the_end = {str(-back): each for back, each in enumerate(reversed(numbers), start=1)}
    return {from_the_end.get(number, number) for number in reference.numbers}


def _sections(
    sections: Sequence[Section], reference: Reference, *, is_alone: bool
) -> list[Section]:
    """Headings that lack the word are counted only in a document that is plainly the one meant."""
    noun = reference.noun
    kind = [each for each in sections if each.noun == noun]
    if not kind and noun in (PAGE, SLIDE):
        kind = [each for each in sections if each.noun in (PAGE, SLIDE)]
    if not kind and noun in (CHAPTER, SECTION):
        depth = reference.numbers[0].count(".") if reference.numbers else 0
        kind = [s for s in sections if not s.noun and s.number and s.number.count(".") == depth]
        kind = [s for s in kind if depth or s.level == min(each.level for each in kind)]
        if not kind and is_alone:
            kind = _counted(sections)
    wanted = _wanted(reference, list(dict.fromkeys(each.number for each in kind)))
    return [each for each in kind if each.number in wanted]


def _counted(sections: Sequence[Section]) -> list[Section]:
    """The highest headings of which there are several. A lone one is the title."""
    for level in range(1, 7):
        if len(found := [each for each in sections if each.level == level]) > 1:
            return [each._replace(number=str(n)) for n, each in enumerate(found, start=1)]
    return []


def _narrowest(spans: Sequence[range]) -> list[range]:
    """“Chapter 2 of part 1” is not all of that part, nor the chapter 2 of another."""
    inner = [a for a in spans if any(a != b and a.start in b and a.stop <= b.stop for b in spans)]
    return inner or list(spans)


def _joined(spans: Iterable[range]) -> list[range]:
    joined: list[range] = []
    for span in sorted(spans, key=lambda span: span.start):
        if joined and span.start <= joined[-1].stop:
            joined[-1] = range(joined[-1].start, max(span.stop, joined[-1].stop))
        else:
            joined.append(span)
    return joined
