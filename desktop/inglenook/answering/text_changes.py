"""Having a model change a part of an edited text. It is sent that part alone."""

import asyncio
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from inglenook.answering.checks.figures import Form, figures_in
from inglenook.answering.helper import ModelHelper
from inglenook.answering.prompt.writer import SYSTEM, PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent
from inglenook.common.languages import english_name, language_of
from inglenook.common.progress import Countdown
from inglenook.common.text_requests import Changed, QuickChange
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.gateway.calls.queue import Ticket
from inglenook.markdown.pieces import goes_on
from inglenook.markdown.round_trip import as_markdown, from_markdown
from inglenook.store.records import Draft, Role, Thread

MAX_REQUEST = 2000  # characters
_QUICK = {
    QuickChange.SHORTER: "Make it shorter. Keep its meaning.",
    QuickChange.CLEARER: "Make it clearer and easier to read. Keep its meaning.",
    QuickChange.FORMAL: "Make it more formal. Keep its meaning.",
    QuickChange.SPELLING: "Correct its spelling, grammar and punctuation. Change nothing else.",
}
_ASKED = "Text:\n{}\n\nRewrite this text. {}"
# It never changes, so Ollama reads it once. Without examples, small models chat about their work.
_OPENING = (
    PromptMessage(SYSTEM, "You edit texts. Reply with the new text alone, and never comment."),
    PromptMessage(Role.USER, _ASKED.format("- red **tulips**\n- tall ferns", "Use capitals.")),
    PromptMessage(Role.ASSISTANT, "- Red **tulips**\n- Tall ferns"),
    PromptMessage(Role.USER, _ASKED.format("wo ist der Bus", "Make it polite.")),
    PromptMessage(Role.ASSISTANT, "Wo ist bitte der Bus?"),
)
_MOST_TOKENS = 800  # of a part. In a longer one, models skip sentences
_GROWTH, _ROOM_TO_ADD = 3, 400  # times the part's tokens; and tokens, for a request to say more
_FENCED = re.compile(r"```(?:markdown|md|text)?\n(.*?)\n?```", re.DOTALL)
_CODE = re.compile(r"(```\w*)\n(?:(?!```).)*(```)", re.DOTALL)
_PREAMBLE = re.compile(r"\A[^\n]{1,200}[:：]\**\n+(?:-{3,}\n+)?(?=\S)")
_QUOTED = re.compile(r'["“„«「]([^"“”„«»「」]*)["”“»」]')


class TextChanges:
    def __init__(
        self, services: Services, undisturbed: Callable[[], AbstractAsyncContextManager[None]]
    ) -> None:
        self._services = services
        self._undisturbed = undisturbed

    async def change(
        self,
        thread: Thread,
        snapshot: Snapshot,
        markdown: str,
        request: str | QuickChange,
        tell: Callable[[str], None] = lambda _: None,
    ) -> Changed:
        if len(request) > MAX_REQUEST:
            raise InglenookError(
                tr("Shorten the request to {most:,} characters.", most=MAX_REQUEST)
            )
        await self._services.gateway.refresh()
        question = Draft(request).as_question(thread.id, thread.leaf_id)
        setup = self._services.setups.for_question(thread, snapshot, question, Intent())
        setup = replace(setup.without_thinking(), tools=(), ticket=Ticket(thread.id, on_wait=tell))
        parts = await asyncio.to_thread(list, self._parts(setup, markdown))
        wish, countdown = (
            await asyncio.to_thread(_wish, request, markdown),
            Countdown(0, len(parts)),
        )
        results, is_quick = list[str | None](), isinstance(request, QuickChange)
        async with self._undisturbed():
            for done, part in enumerate(parts):
                if len(parts) > 1:
                    tell(
                        countdown.with_time_left(
                            tr("Part {done:,} of {count:,}", done=done + 1, count=len(parts)), done
                        )
                    )
                results.append(await self._changed(setup, part, wish, is_quick))
        if not any(results):
            raise InglenookError(
                tr(
                    "{model} gave no usable text. Select less, or choose another model.",
                    model=setup.model.name,
                )
            )
        new = "\n\n".join(result or part for result, part in zip(results, parts, strict=True))
        figures = await asyncio.to_thread(
            lambda: (
                _figures_only_in(new, f"{markdown} {request}"),
                _figures_only_in(markdown, new),
            )
        )
        return Changed(new, setup.model.name, *figures, all(results))

    async def _changed(self, setup: Setup, part: str, wish: str, is_quick: bool) -> str | None:
        tokens = ModelHelper(self._services.calls, setup).count(part)
        cap = _GROWTH * tokens + (64 if is_quick else _ROOM_TO_ADD)
        sampling = {"temperature": 0.1, "num_predict": cap}
        setup = replace(setup, persona=replace(setup.persona, options=sampling))
        prompt = (*_OPENING, PromptMessage(Role.USER, _ASKED.format(part, wish)))
        if setup.budget.count(prompt) + tokens > setup.budget.context_length:
            return None
        outcome = await self._services.calls.answer(setup, prompt, lambda _: None)
        return None if outcome.cut_short else _without_chatter(outcome.words, part, is_quick)

    def _parts(self, setup: Setup, markdown: str) -> Iterator[str]:
        """Of whole paragraphs, lists and tables. It blocks."""
        count = ModelHelper(self._services.calls, setup).count
        most = min(setup.budget.context_length // (_GROWTH + 2), _MOST_TOKENS)
        if count(markdown) <= most:
            yield markdown
            return
        pieces, start, size = from_markdown(markdown), 0, 0
        for place, piece in enumerate(pieces):
            own = count(as_markdown((piece,)))
            is_inside = goes_on(piece) or piece.place.lists > bool(getattr(piece, "marker", ""))
            if size and size + own > most and not is_inside:
                yield as_markdown(pieces[start:place])
                start, size = place, 0
            size += own
        yield as_markdown(pieces[start:])


def _wish(request: str | QuickChange, text: str) -> str:
    """Asked in English, a model may answer in it."""
    if not isinstance(request, QuickChange):
        return request.strip()
    name = english_name(language_of(text)) or "the language of the text"
    return f"{_QUICK[request]} Write in {name}."


def _without_chatter(reply: str, part: str, is_quick: bool) -> str:
    """By its form alone: a line that announces it, a fence or quotation marks round it."""
    if (code := _CODE.fullmatch(part)) and reply.strip() and "```" not in reply:
        return "\n".join([code[1], reply.strip("\n"), code[2]])  # or it would be read as Markdown
    reply = reply.strip()
    if not _PREAMBLE.match(part):
        reply = _PREAMBLE.sub("", reply)
    if "```" not in part and (fenced := _FENCED.match(reply)):
        reply = fenced[1].strip()
    if is_quick and "\n" not in part and _is_followed_by_remarks(reply, part):
        reply = reply.partition("\n\n")[0].strip()
    if not _QUOTED.fullmatch(part) and (quoted := _QUOTED.fullmatch(reply)):
        reply = quoted[1]
    return reply


def _is_followed_by_remarks(reply: str, part: str) -> bool:
    """Its first paragraph is already about as long as the one that it replaces."""
    return 3 * len(reply.partition("\n\n")[0]) >= 2 * len(part)


def _figures_only_in(text: str, other: str) -> tuple[str, ...]:
    def figures(words: str) -> Iterator[tuple[str, frozenset[object]]]:
        for each in figures_in(re.sub(r"(?m)^[> ]*\d+[.)] |&#\d+;|\[\d+\]", "", words)):
            yield each.text, frozenset([each.text] if each.form is Form.CODE else each.values)

    known = {value for _, values in figures(other) for value in values}
    return tuple(dict.fromkeys(text for text, values in figures(text) if known.isdisjoint(values)))
