"""What the check of an answer found, for a terminal and for programs."""

from collections.abc import Iterator
from contextlib import suppress

from inglenook.common.errors import InglenookError
from inglenook.common.stored_names import shown_source
from inglenook.common.translation import english, tr
from inglenook.engine import Engine
from inglenook.store.parts import Citation, Passage
from inglenook.store.records import Message


def lines_of(answer: Message) -> Iterator[str]:
    yield from answer.findings
    yield from (
        tr("Source [{mark}]: {title}", mark=each.mark, title=shown_source(each.title))
        for each in answer.sources
    )


async def as_json(engine: Engine, answer: Message) -> dict[str, list[dict[str, object]]]:
    return {
        "sources": [await _source(engine, answer, each) for each in answer.sources],
        "doubts": [
            {"text": text.text[doubt.start : doubt.end], "why": english(doubt.why)}
            for text in answer.texts
            for doubt in text.doubts
        ],
    }


async def _source(engine: Engine, answer: Message, cited: Citation) -> dict[str, object]:
    """A web page's `file` is its title, and its `place` its address."""
    file, place, words = cited.title, cited.url, cited.snippet
    if passage := Passage.at(cited.url):
        file, _, place = cited.title.rpartition(", ")
        with suppress(InglenookError):
            found = engine.attachments.with_digest(answer, passage.digest)
            if cited.title.startswith(found.name):
                file, place = found.name, cited.title.removeprefix(found.name).removeprefix(", ")
            text = await engine.attachments.text(answer.thread_id, found)
            span = cited.span_in(text)
            words = text[span.start : span.stop] if span else words or text[:600]
    return {"mark": cited.mark, "file": file, "place": place, "text": words}
