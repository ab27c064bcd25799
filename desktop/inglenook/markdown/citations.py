"""An answer's sources: the list under it, and the marks and times in its text."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from inglenook.common.stored_names import shown_source
from inglenook.markdown.pieces import Paragraph, Pieces, Place, Span, Spans, Style, with_spans
from inglenook.store.parts import Citation, Passage, Text, Tie
from inglenook.store.records import Message

MOMENT = "moment:"  # a link's start. A recording's digest and the seconds follow
_CLOCK = r"\d{1,2}(?::[0-5]\d){1,2}"
_MARK = re.compile(
    rf"(\[\d{{1,4}}(?: ?[,;–-] ?\d{{1,4}})*\]|(?<![\d:]){_CLOCK}(?![\d:]| ?[ap]\.?m\b))"
)
_PAST_THE_SOURCES = 180  # seconds, within which a time is still taken to be the recording's


def citation_pieces(citations: Sequence[Citation], ties: Sequence[Tie] = ()) -> Pieces:
    sentences = {tie.source.mark: tie.sentence for tie in reversed(ties) if tie.sentence}

    def item(cited: Citation) -> Paragraph:
        best = sentences.get(cited.mark, cited)
        about = cited.url.partition("//")[2].partition("/")[0] or _opening(best)
        spans = (Span(shown_source(cited.title), link=best.url), Span(f"  {about}"))
        return Paragraph(spans, Place(lists=1), f"{cited.mark}.")

    return tuple(map(item, sorted(citations, key=lambda each: each.mark)))


def _opening(cited: Citation) -> str:
    """Tells two passages of one page apart."""
    words = re.sub(r"[^|\n]*\(merged\) ?(?=\||$)|[|#*]|-{3}|^\[[\d:]+\]", " ", cited.snippet)
    return shorten(words, 60, placeholder="…").removesuffix("…" * (" " not in words)) or words[:24]


def with_marks_linked(pieces: Pieces, text: Text, answer: Message) -> Pieces:
    """A mark that matches no source stays text."""
    given = (*answer.citations, *(tie.source for tie in text.ties))
    if not given:
        return pieces
    urls = defaultdict[str, deque[str]](deque)  # for each mark in turn
    for tie in (each for each in text.ties if each.at is not None):
        urls[str(tie.source.mark)].append((tie.sentence or tie.source).url)
    for cited in given:
        urls[str(cited.mark)].append(cited.url)
    times = [
        (_seconds(found[1]), c.url)
        for c in given
        if (found := re.search(f", ({_CLOCK})[^,]*$", c.title))
    ]

    def link(written: str) -> str:
        if ":" not in written:
            own = urls.get(written)
            return (own.popleft() if len(own) > 1 else own[0]) if own else ""
        seconds = _seconds(written)
        if not times or seconds > max(times)[0] + _PAST_THE_SOURCES:
            return ""
        passage = Passage.at(min(times, key=lambda each: abs(each[0] - seconds))[1])
        return f"{MOMENT}{passage.digest}/{seconds}" if passage else ""

    def parts_of(span: Span) -> Iterator[Span]:
        if span.link or span.formula or span.waiting or Style.CODE in span.style:
            yield span
            return
        for place, words in enumerate(_MARK.split(span.text)):
            if not place % 2:
                yield from [replace(span, text=words)] * bool(words)
            elif ":" in words or words[1:-1].isdecimal():
                yield replace(span, text=words, link=link(words.strip("[]")))
            else:
                yield from (replace(span, text=t, link=link(t)) for t in re.split(r"(\d+)", words))

    def linked(spans: Spans) -> Spans:
        has_any = any("[" in span.text or (times and ":" in span.text) for span in spans)
        return tuple(part for span in spans for part in parts_of(span)) if has_any else spans

    return with_spans(pieces, linked)


def without_marks_to_files(pieces: Pieces) -> Pieces:
    """Outside the app, as in a letter that is pasted, they lead nowhere."""

    def bare(spans: Spans) -> Spans:
        kept = list[Span]()
        for span in spans:
            if not (Passage.at(span.link) and re.fullmatch(r"\[\d+\]", span.text)):
                kept.append(span)
            elif kept:
                kept[-1] = replace(kept[-1], text=kept[-1].text.rstrip(" "))
        return tuple(kept)

    return with_spans(pieces, bare)


def _seconds(clock: str) -> int:
    return sum(int(part) * 60**power for power, part in enumerate(clock.split(":")[::-1]))
