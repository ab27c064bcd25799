"""Sends prompts to a model, and keeps track of the one that Ollama still holds."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, groupby, takewhile
from operator import eq
from typing import Any

from inglenook.answering.prompt.tokens import total
from inglenook.answering.prompt.writer import Prompt, PromptMessage, ToolRound
from inglenook.answering.setup import Setup
from inglenook.gateway.calls.queue import Priority
from inglenook.gateway.calls.wire import (
    ChatMessage,
    OnText,
    Outcome,
    PromptTooLongError,
    Request,
    ToolDefinition,
)
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models.measurements import Measured
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import Attachment, Kind, Role
from inglenook.tools.tool import Arguments, Tool

_A_FEW_WORDS = re.compile(r"(?:\S+\s*){1,4}")
_MARKED_RESULT = "<tool_response>\n{}\n</tool_response>"
_HELPER_THINKING = 512  # tokens, where thinking has to stay on


class ModelCalls:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._held: list[int] = []
        self._held_prompt_sizes: list[int] = []  # the tokens of each of its messages

    def measured(self, model: Model) -> Measured:
        return self._gateway.measurements[model.name]

    def held(self, setup: Setup, prompt: Prompt) -> int:
        """How many of the prompt's first messages the model need not read again."""
        if setup.model.name not in self._gateway.ready:
            return 0
        same = takewhile(bool, map(eq, self._held, _fingerprint(setup, prompt)))
        count = max(sum(same) - 1, 0)  # the first mark is the model's own
        most_rewind = setup.model.family.most_rewind
        return 0 if most_rewind and sum(self._held_prompt_sizes[count:]) > most_rewind else count

    def hold(self, setup: Setup, prompt: Prompt) -> None:
        self._held = _fingerprint(setup, prompt)
        self._held_prompt_sizes = [setup.budget.count([message]) for message in prompt]

    async def answer(self, setup: Setup, prompt: Prompt, on_text: OnText) -> Outcome:
        request = await _request(setup, prompt, setup.persona.options)
        question = setup.history.question.content if setup.history.question else ""
        limit = setup.budget.thinking_limit(prompt)
        request = replace(request, thinking_limit=limit, question=question)
        return await self._send(
            setup, prompt, lambda: self._gateway.chat(request, setup.ticket, on_text)
        )

    async def help(self, setup: Setup, prompt: Prompt, instruction: str, cap: int) -> str:
        """Appends an instruction to the thread's own prompt, which therefore stays cached."""
        unthinking = setup.without_thinking()
        setup = unthinking if setup.model.family.thinking_is_suffix else setup
        await self._read_in_slowly(setup, prompt, instruction)
        prompt = (*prompt, PromptMessage(Role.USER, instruction))
        outcome = await self._help(setup, prompt, cap)
        if not outcome.words.strip() and (setup.think != unthinking.think or setup.tools):
            # It thought for too long, or called a tool.
            outcome = await self._help(replace(unthinking, tools=()), prompt, cap)
        if outcome.cut_short and 0 < outcome.reply_tokens < cap - 1:
            raise PromptTooLongError  # it left no room to reply; the rates now know better
        text = outcome.words.strip()
        return _whole_sentences(text) if outcome.cut_short else text

    async def fill_in(
        self, setup: Setup, prompt: Prompt, instruction: str, schema: Mapping[str, Any], cap: int
    ) -> object:
        """The JSON that the model gives, or None. It never sees the schema, so describe that."""
        setup = replace(setup.without_thinking(), tools=())
        prompt = (*prompt, PromptMessage(Role.USER, instruction))
        return _json_in((await self._help(setup, prompt, cap, schema)).words)

    async def arguments_again(
        self, setup: Setup, prompt: Prompt, tool: Tool, schema: Mapping[str, Any], cap: int
    ) -> Arguments:
        """The prompt ends by asking for them. The tools stay in it, so it stays cached."""
        setup = setup.without_thinking() if setup.model.family.thinking_is_suffix else setup
        outcome = await self._help(setup, prompt, cap, schema)
        # A model that is not held to the schema may make the call again.
        again = (call.arguments for call in outcome.tool_calls if call.name == tool.name)
        given = next(again, _json_in(outcome.words))
        return given if isinstance(given, Mapping) else {}

    async def arguments_for(self, setup: Setup, tool: Tool, instruction: str, cap: int) -> object:
        """As a call, from a model that was trained to make them. From any other, as JSON."""
        if setup.model.calls_tools:
            offering = replace(setup.without_thinking(), tools=(tool,))
            asked = PromptMessage(Role.USER, f"{instruction}\nUse {tool.name} for this.")
            for call in (await self._help(offering, (asked,), cap)).tool_calls:
                return dict(call.arguments)
        fields = {name: each["description"] for name, each in tool.schema["properties"].items()}
        how = f"{instruction}\n{tool.description} Reply in JSON: {json.dumps(fields)}"
        return await self.fill_in(setup, (), how, tool.schema, cap)

    async def read_in(self, setup: Setup, prompt: Prompt) -> None:
        request = await _request(setup, prompt, {})
        await self._send(setup, prompt, lambda: self._gateway.read_in(request, setup.ticket))

    async def _read_in_slowly(self, setup: Setup, prompt: Prompt, instruction: str) -> None:
        """Ollama cannot be stopped while it reads, and a question may come at any moment."""
        is_slow = self.measured(setup.model).gpu_share == 0
        can_rewind = not setup.model.family.has_checkpoints
        if setup.ticket.priority is Priority.IDLE and is_slow and can_rewind:
            for words in accumulate(_A_FEW_WORDS.findall(instruction)):
                await self.read_in(setup, (*prompt, PromptMessage(Role.USER, words.rstrip())))

    async def _help(
        self, setup: Setup, prompt: Prompt, cap: int, schema: Mapping[str, Any] | None = None
    ) -> Outcome:
        request = await _request(setup, prompt, {"temperature": 0, "num_predict": cap})
        request = replace(request, is_helper=True, thinking_limit=_HELPER_THINKING, schema=schema)
        return await self._send(
            setup, prompt, lambda: self._gateway.chat(request, setup.ticket, lambda _: None)
        )

    async def _send(
        self, setup: Setup, prompt: Prompt, send: Callable[[], Awaitable[Outcome]]
    ) -> Outcome:
        weight, counter = total(message.weight for message in prompt), setup.budget.counter
        self.hold(setup, prompt)
        try:
            outcome = await send()
        except Exception as error:
            self._held = []
            if isinstance(error, PromptTooLongError):
                counter.learn_overflow(weight, setup.budget.context_length)
            raise
        self.hold(setup, prompt)  # other calls may have gone while this one waited
        # Ollama 0.30.0 leaves cached tokens out of its count; that must not be learnt.
        text = weight._replace(pictures=0, patches=0, seconds=0)
        if outcome.prompt_tokens >= max(counter.count(text) * 0.4, 1):
            counter.learn(weight, outcome.prompt_tokens)
        return outcome


def _fingerprint(setup: Setup, prompt: Prompt) -> list[int]:
    think = None if setup.model.family.thinking_is_suffix else setup.think
    load = (setup.model.name, setup.budget.context_length, think, setup.tools)
    return [hash(load), *(hash((m.role, m.text, m.attached, *map(str, m.rounds))) for m in prompt)]


def _json_in(words: str) -> object:
    """Some models are not held to the schema, and put words or a fence round their JSON."""
    with suppress(ValueError, RecursionError):
        if start := re.search(r"[{\[]", words):
            return json.JSONDecoder().raw_decode(words, start.start())[0]
    return None


def _whole_sentences(text: str) -> str:
    ends = [match.end() for match in re.finditer(r"[.!?][\"”]?(?=\s)|[。！？\n]", text)]
    return text[: ends[-1]].strip() if ends and ends[-1] > len(text) // 2 else text


async def _request(setup: Setup, prompt: Prompt, sampling: Mapping[str, object]) -> Request:
    if any(message.attached for message in prompt):
        messages = await asyncio.to_thread(_messages, setup, prompt)
    else:
        messages = _messages(setup, prompt)
    tools = tuple(ToolDefinition(t.name, t.description, t.schema) for t in setup.tools)
    in_bursts = setup.options.caller.in_bursts
    request = Request(setup.model, messages, setup.think, sampling, tools, in_bursts)
    return replace(request, context_length=setup.budget.context_length)


def _messages(setup: Setup, prompt: Prompt) -> tuple[ChatMessage, ...]:
    """Joins neighbours of one role, since some models' templates insist on taking turns."""
    model, sent = setup.model, []
    for role, run in groupby(prompt, key=lambda message: message.role):
        messages = list(run)
        assert model.sees or not any(message.pictures for message in messages)
        for each in (each for m in messages for each in m.rounds if model.calls_tools):
            sent += _round(setup, each)
        attached = [i for m in messages for i in (m.media if model.calls_tools else m.attached)]
        media = tuple(_for_model(setup, item) for item in attached)
        text = "\n\n".join(m.text if model.calls_tools else m.words for m in messages)
        if text or media:
            sent.append(ChatMessage(role, text, media))
    return tuple(sent)


def _for_model(setup: Setup, item: Attachment) -> bytes:
    data = content_of(setup.history.blobs, item, Rendition.FOR_MODEL)
    least = setup.model.family.smallest_picture
    if item.kind is not Kind.PICTURE or min(item.width, item.height) >= least:
        return data
    from inglenook.media.pictures import at_least

    return at_least(data, least)


def _round(setup: Setup, each: ToolRound) -> list[ChatMessage]:
    family = setup.model.family
    words = each.words if family.takes_words_with_calls else ""
    result = _MARKED_RESULT.format(each.result) if family.needs_results_marked else each.result
    pictures = tuple(_for_model(setup, picture) for picture in each.pictures)
    return [
        ChatMessage(Role.ASSISTANT, words, call=each.call, thinking=each.thinking),
        ChatMessage("tool", result, pictures, call=each.call),
    ]
