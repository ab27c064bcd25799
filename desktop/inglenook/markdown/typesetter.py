"""Parses, colours and typesets on a worker, so that the GUI thread only draws."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING

from inglenook.markdown.citations import with_marks_linked
from inglenook.markdown.findings import with_findings
from inglenook.markdown.pieces import Pieces, Tex, spans_in
from inglenook.store.parts import Text
from inglenook.store.records import Message, Role, Status

if TYPE_CHECKING:
    from inglenook.markdown.stream import MarkdownStream

_STREAMS_KEPT = 8


class Typesetter:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="typesetter")
        self._streams: dict[str, MarkdownStream] = {}  # the worker's alone
        # Loading the colours takes a tenth of a launch, so the first chat is shown without them.
        self.colours_code = False

    async def messages(self, messages: Sequence[Message]) -> list[tuple[Pieces, ...]]:
        return await asyncio.wrap_future(
            self._worker.submit(lambda: [self._message(message) for message in messages])
        )

    async def text(self, text: str) -> Pieces:
        return await asyncio.wrap_future(self._worker.submit(self._whole, text))

    async def formula(self, tex: Tex) -> None:
        """One that was left waiting, so that it is at hand the next time."""
        from inglenook.markdown.maths import keep, typeset

        if tex.is_diagram:
            from inglenook.markdown.diagrams import draw_diagram

            drawing = await asyncio.to_thread(draw_diagram, tex.source)
            await asyncio.wrap_future(self._worker.submit(keep, tex, drawing))
        else:
            await asyncio.wrap_future(self._worker.submit(typeset, tex))

    async def finished(self, messages: Sequence[Message]) -> list[tuple[Pieces, ...]]:
        """With nothing left waiting, as an export needs them."""
        messages = [replace(each, status=Status.DONE) for each in messages]
        texts = [text for each in await self.messages(messages) for text in each]
        for tex in dict.fromkeys(s.waiting for text in texts for s in spans_in(text) if s.waiting):
            await self.formula(tex)
        return await self.messages(messages)

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _message(self, message: Message) -> tuple[Pieces, ...]:
        texts = zip(self._texts(message), message.texts, strict=True)
        return tuple(with_marks_linked(pieces, text, message) for pieces, text in texts)

    def _texts(self, message: Message) -> tuple[Pieces, ...]:
        """For each of its text parts. Only the last can still be growing."""
        from inglenook.markdown.stream import MarkdownStream
        from inglenook.markdown.typed import as_typed

        texts = [part.text for part in message.parts if isinstance(part, Text)]
        if message.role is Role.USER:
            return tuple(as_typed(text, coloured=self.colours_code) for text in texts)
        stream = self._streams.pop(message.id, None)
        if message.status is not Status.RUNNING or not texts:
            parts = enumerate(message.parts)
            return tuple(with_findings(p, n, self._whole) for n, p in parts if isinstance(p, Text))
        stream = self._streams[message.id] = stream or MarkdownStream()
        if len(self._streams) > _STREAMS_KEPT:
            del self._streams[next(iter(self._streams))]
        return (*map(self._whole, texts[:-1]), stream.feed(texts[-1]))

    def _whole(self, text: str) -> Pieces:
        from inglenook.markdown.parser import parse

        return parse(text, coloured=self.colours_code)
