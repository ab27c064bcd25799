"""One call's text as it arrives: reasoning kept apart, and each held to a limit of its own."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from inglenook.gateway.calls.client import Client
from inglenook.gateway.calls.payload import encode_message, encode_tool
from inglenook.gateway.calls.repetition import Repetition
from inglenook.gateway.calls.think_tags import ThinkTags
from inglenook.gateway.calls.tool_arguments import with_plain_arguments, with_real_arguments
from inglenook.gateway.calls.wire import Chunk, OnText, Outcome, Request
from inglenook.gateway.models.measurements import Measured, Measurements

_TOKENS_TO_TIME = 16


async def receive(
    client: Client,
    request: Request,
    payload: dict[str, Any],
    measurements: Measurements,
    on_text: OnText,
) -> Outcome:
    """`payload` has what every request to the model carries."""
    name, translates = request.model.name, request.model.family.needs_plain_arguments
    reply = _Reply(request, measurements[name], on_text)
    sent = with_plain_arguments(request) if translates else request
    payload["messages"] = [encode_message(message) for message in sent.messages]
    payload["think"] = request.think  # left out, it would mean "on"
    payload["tools"] = [encode_tool(tool) for tool in sent.tools]
    if request.schema:
        payload["format"] = request.schema
    payload["stream"] = True  # even if nobody watches, so that it can be ended
    if reply.word_limit:
        payload["options"]["num_predict"] = reply.word_limit + reply.thinking_limit
    outcome = Outcome(0, 0, 0, cut_short=True)
    try:
        with suppress(_LimitReachedError):
            outcome = await client.chat(payload, reply.add, in_bursts=request.in_bursts)
    finally:
        reply.finish(whole=not outcome.cut_short)
    # A helper's call may run beside an answer, or under a grammar, so it only fills a gap.
    is_timed = not (request.is_helper and measurements[name].tokens_per_second)
    if is_timed and outcome.reply_tokens >= _TOKENS_TO_TIME:
        measurements.note(name, tokens_per_second=outcome.tokens_per_second)
    if not request.is_helper and ((tags := reply.tags).found or not outcome.cut_short):
        bare = tags.found and not tags.opened
        measurements.note(name, thinks_in_text=tags.found, omits_opening_tag=bare)
        is_first = measurements[name].ever_omitted_opening_tag is None
        if bare or (is_first and reply.words and not request.think):
            measurements.note(name, ever_omitted_opening_tag=bare)
    if translates:
        calls = tuple(with_real_arguments(call, request) for call in outcome.tool_calls)
        outcome = replace(outcome, tool_calls=calls)
    words, thoughts = "".join(reply.words), "".join(reply.thoughts)
    return replace(outcome, words=words, thoughts=thoughts, repeats_itself=reply.repeats_itself)


class _LimitReachedError(Exception):
    """Ends the stream. Ollama has one limit, which counts the reasoning too, and sees no loop."""


class _Reply:
    def __init__(self, request: Request, measured: Measured, on_text: OnText) -> None:
        unsplit = not request.think and (request.model.always_thinks or measured.omits_opening_tag)
        may_think = request.think or unsplit or measured.thinks_in_text
        cap = request.options.get("num_predict")
        self.tags = ThinkTags(starts_inside=unsplit)
        self.thinking_limit = request.thinking_limit if may_think else 0
        self.word_limit = int(cap) if isinstance(cap, int | float) and cap > 0 else 0
        self.words: list[str] = []
        self.thoughts: list[str] = []
        self.repeats_itself = False
        self._on_text = on_text
        shown = (message.content for message in request.messages if message.role == "user")
        self._repetition = Repetition(request.question, "\n".join(shown))
        self._is_trusted = request.model.family.keeps_reasoning_apart or (
            measured.ever_omitted_opening_tag is False and not request.think
        )

    def add(self, words: str, thoughts: str) -> None:
        """Ollama sends a token at a time."""
        if thoughts:
            self.tags.expect_none()
            self._pass_on([Chunk(thoughts=thoughts)])
        if words:
            self._pass_on(self.tags.feed(words))
        count, limit = (
            (len(self.words), self.word_limit)
            if self.words
            else (len(self.thoughts), self.thinking_limit)
        )
        self.repeats_itself = self._repetition.is_found_after(thoughts + words)
        if self.repeats_itself or (self.thinking_limit and 0 < limit <= count):
            raise _LimitReachedError

    def finish(self, *, whole: bool) -> None:
        self._pass_on(self.tags.finish(whole=whole))

    def _pass_on(self, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            if chunk.afresh:
                self.words, self.thoughts = [], []
            self.words += filter(None, [chunk.words])
            self.thoughts += filter(None, [chunk.thoughts])
            if chunk != Chunk():
                self._on_text(replace(chunk, is_unsure=False) if self._is_trusted else chunk)
