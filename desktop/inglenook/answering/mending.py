"""A call that does not fit its tool's schema is mended, before it is approved or run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import Prompt, ToolRound
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.gateway.calls.wire import ToolCall
from inglenook.tools.fitting import part_of
from inglenook.tools.tool import Arguments, Tool

_AGAIN = "{fault}\nGive the arguments again, as JSON: {fields}"
_MOST_TOKENS = 400
_CALL_OPENING = '{"name"'


def call_written_in(words: str, tools: Sequence[Tool]) -> ToolCall | None:
    """Without its family's tags, Ollama takes a call for words. A made-up result may follow it."""
    if may_be_a_call(words):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder().raw_decode(words.lstrip())
            name, arguments = found["name"], found.get("arguments", found.get("parameters"))
            if isinstance(arguments, dict) and any(tool.name == name for tool in tools):
                return ToolCall(name, arguments)
    return None


def may_be_a_call(words: str) -> bool:
    """Of the words so far."""
    return _CALL_OPENING.startswith("".join(words.split(maxsplit=2))[: len(_CALL_OPENING)])


def fault_in(tool: Tool, arguments: Arguments) -> str:
    """For the model. Empty if the arguments fit."""
    wrong = _wrong(tool, arguments)
    missing = ", ".join(name for name in wrong if name not in arguments)
    faults = [f"{missing} must be given."] if missing else []
    faults += [f"{name} must be {_wanted(tool, name)}." for name in wrong if name in arguments]
    return f"Error: {' '.join(faults)}" if faults else ""


async def mended(
    calls: ModelCalls, setup: Setup, so_far: Prompt, tool: Tool, call: ToolCall
) -> ToolCall:
    """As it was, if it fits or cannot be made to. `so_far` ends in the answer that made it."""
    arguments = _tidied(tool, call.arguments)
    if wrong := _wrong(tool, arguments):
        parts = {name: part_of(tool.schema, name) or {} for name in wrong}
        schema = {"type": "object", "properties": parts, "required": wrong}
        fields = json.dumps(parts, ensure_ascii=False)
        prompt = _after(so_far, call, _AGAIN.format(fault=fault_in(tool, arguments), fields=fields))
        with suppress(InglenookError):  # the call then fails for its own fault
            given = await calls.arguments_again(setup, prompt, tool, schema, _MOST_TOKENS)
            arguments = _with(tool, arguments, {key: given[key] for key in wrong if key in given})
    return call if _wrong(tool, arguments) else replace(call, arguments=arguments)


async def repeated(
    calls: ModelCalls, setup: Setup, so_far: Prompt, tool: Tool, call: ToolCall, result: str
) -> ToolCall | None:
    """The same tool's next call, which the model is held to making."""
    fields = json.dumps(tool.schema["properties"], ensure_ascii=False)
    prompt = _after(so_far, call, _AGAIN.format(fault=result, fields=fields))
    with suppress(InglenookError):
        given = await calls.arguments_again(setup, prompt, tool, tool.schema, _MOST_TOKENS)
        if not _wrong(tool, given):
            return replace(call, arguments=given)
    return None


def _after(so_far: Prompt, call: ToolCall, told: str) -> Prompt:
    """As that call's result, so that the prompt only adds to what Ollama holds."""
    answer = so_far[-1]
    rounds = (*answer.rounds, ToolRound(answer.text, "", call, told))
    return (*so_far[:-1], replace(answer, text="", rounds=rounds))


def _wrong(tool: Tool, arguments: Arguments) -> list[str]:
    missing = [name for name in tool.schema.get("required", ()) if name not in arguments]
    return missing + [name for name, value in arguments.items() if not tool.takes(name, value)]


def _with(tool: Tool, arguments: Arguments, given: Arguments) -> Arguments:
    """A name that the tool does not list was the model's guess at one that it does."""
    kept = {name: each for name, each in arguments.items() if part_of(tool.schema, name)}
    return _tidied(tool, {**kept, **given})


def _tidied(tool: Tool, arguments: Arguments) -> Arguments:
    """What needs no model: "5" for 5, 5 for "5", and null for an argument that is left out."""
    tidy = {}
    for name, value in arguments.items():
        forms = [value]
        if isinstance(value, str):
            with suppress(ValueError, RecursionError):
                json.dumps(meant := json.loads(value), allow_nan=False)
                forms.append(meant)
        elif type(value) in (int, float):
            forms.append(str(value))
        if fitting := [form for form in forms if tool.takes(name, form)]:
            tidy[name] = fitting[0]
        elif value is not None:
            tidy[name] = value
    return tidy


def _wanted(tool: Tool, name: str) -> str:
    part = part_of(tool.schema, name)
    shape = {k: v for k, v in part.items() if k != "description"} if isinstance(part, dict) else {}
    return f"of the form {json.dumps(shape, ensure_ascii=False)}"
