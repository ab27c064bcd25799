"""An answer's doubts and corrections: in its text, and listed under it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from inglenook.common.stored_names import shown_source
from inglenook.common.translation import in_quotes, tr
from inglenook.markdown.pieces import Paragraph, Pieces, Span, Spans, Style, spans_in, with_spans
from inglenook.store.parts import Correction, Doubt, Text
from inglenook.store.records import Message

# Links' starts. The place of a part follows, and then where a finding starts in it.
PUT_IN, PUT_BACK, CORRECTED = "put-in:", "put-back:", "corrected:"
# These carry a finding's two ends through Markdown. No text has them.
_OPENS, _CLOSES = 0x10FD00, "\U0010fffd"
_ENDS = re.compile(f"([{chr(_OPENS)}-{_CLOSES}])")


def with_findings(text: Text, part: int, parse: Callable[[str], Pieces]) -> Pieces:
    """One inside code or a formula is only listed."""
    plain = parse(text.with_marks)
    findings: list[Doubt | Correction] = [*text.doubts, *text.corrections]
    for _ in range(2 if findings else 0):
        pieces = parse(_with_ends(text, findings))
        prose = "".join(s.text for s in spans_in(pieces) if _is_prose(s))
        shown = [each for number, each in enumerate(findings) if chr(_OPENS + number) in prose]
        if shown == findings:
            marked = with_spans(pieces, partial(_marked, shown, part))
            return marked if _words(marked) == _words(plain) else plain
        findings = shown
    return plain


def doubt_pieces(answer: Message) -> Pieces:
    def line(number: int, text: Text, doubt: Doubt) -> Paragraph:
        spans = [
            Span(tr("“{text}”. {why}.", text=text.text[doubt.start : doubt.end], why=doubt.why))
        ]
        if doubt.nearest:
            spans += [
                Span(" "),
                Span(
                    tr("Put in “{nearest}”", nearest=doubt.nearest),
                    link=f"{PUT_IN}{number}/{doubt.start}",
                ),
            ]
        if doubt.sentence:
            source = tr("Source: {title}", title=shown_source(doubt.sentence.title))
            spans += [Span("  "), Span(source, link=doubt.sentence.url)]
        return Paragraph(tuple(spans))

    return tuple(line(n, text, doubt) for n, text in _texts(answer) for doubt in text.doubts)


def correction_pieces(answer: Message) -> Pieces:
    def line(number: int, text: Text, fix: Correction) -> Paragraph:
        start = max(text.text.rfind("\n", 0, fix.start) + 1, fix.start - 60)
        if " " in text.text[start : fix.start] and not text.text[:start][-1:].isspace() and start:
            start = text.text.index(" ", start)  # not in the middle of a word or a number
        before = " ".join(re.sub(r"[*|]", " ", text.text[start : fix.start]).split())
        before += " " * text.text[: fix.start][-1:].isspace()
        said = Span(tr("{why}. The model wrote: {words}", why=fix.why, words=before))
        back = Span(tr("Undo the correction"), link=f"{PUT_BACK}{number}/{fix.start}")
        return Paragraph((said, Span(fix.was, Style.BOLD), Span("  "), back))

    return tuple(line(n, text, fix) for n, text in _texts(answer) for fix in text.corrections)


def _texts(answer: Message) -> Iterator[tuple[int, Text]]:
    return ((number, part) for number, part in enumerate(answer.parts) if isinstance(part, Text))


def _with_ends(text: Text, findings: list[Doubt | Correction]) -> str:
    added = [(at, 1, f" [{tie.source.mark}]") for at, tie in text.added_marks.items()]
    for number, each in enumerate(findings):
        added += [(each.start, 2, chr(_OPENS + number)), (each.end, 0, _CLOSES)]
    words = text.text
    for at, _, mark in sorted(added, reverse=True):
        words = words[:at] + mark + words[at:]
    return words


def _is_prose(span: Span) -> bool:
    return not (span.formula or span.waiting or span.link or Style.CODE in span.style)


def _words(pieces: Pieces) -> str:
    return "".join(span.text for span in spans_in(pieces))


def _marked(findings: list[Doubt | Correction], part: int, spans: Spans) -> Spans:
    inside: Doubt | Correction | None = None
    marked = []
    for span in spans:
        for words in _ENDS.split(span.text) if _is_prose(span) else [span.text]:
            if _ENDS.fullmatch(words):
                inside = None if words == _CLOSES else findings[ord(words) - _OPENS]
            elif words or not _is_prose(span):
                own = replace(span, text=words)
                marked.append(_as_finding(own, inside, part) if inside else own)
    return tuple(marked)


def _as_finding(span: Span, finding: Doubt | Correction, part: int) -> Span:
    place = f"{part}/{finding.start}"
    if isinstance(finding, Correction):
        tip = tr("Corrected. The model wrote {was}", was=finding.was)
        return replace(span, style=span.style | Style.CORRECTED, link=CORRECTED + place, tip=tip)
    lines = [str(finding.why)]
    if finding.sentence:
        words = in_quotes(" ".join(finding.sentence.snippet.split()))
        lines.append(f"{shown_source(finding.sentence.title)}: {words}")
    lines += [tr("Click to put in “{nearest}”", nearest=finding.nearest)] * bool(finding.nearest)
    link = PUT_IN + place if finding.nearest else ""
    return replace(span, style=span.style | Style.DOUBTED, link=link, tip="\n".join(lines))
