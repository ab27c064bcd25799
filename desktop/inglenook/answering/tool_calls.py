"""Carrying out what a model has called for. Each use becomes a part of the answer."""

from contextlib import suppress
from dataclasses import replace

from inglenook.answering.live import LiveAnswer
from inglenook.answering.mending import fault_in, mended, repeated
from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import Prompt
from inglenook.answering.setup import Setup
from inglenook.answering.tool_pictures import attach
from inglenook.chats.updates import Ask, Decision
from inglenook.common.errors import InglenookError
from inglenook.common.logs import explain
from inglenook.common.phrases import Say
from inglenook.common.translation import english
from inglenook.gateway.calls.wire import ToolCall
from inglenook.store.parts import ToolState, ToolUse
from inglenook.tools.tool import MAX_CALLS, Tool, ToolRequest

_MOST_CHARACTERS, _FEWEST_CHARACTERS = 6000, 400  # of a result
_MOST_TRIES = 2  # of the very same call
_LAST = "\n\nThat was the last use of this tool. Answer now."
_CUT = "\n\n(The rest of this result was cut, because it is too long.)"


async def use_tool(
    calls: ModelCalls, setup: Setup, so_far: Prompt, answer: LiveAnswer, call: ToolCall
) -> bool:
    """False once the model has gone past a limit, and must answer without tools."""
    earlier = answer.message.tool_uses
    tool = next((tool for tool in setup.tools if tool.name == call.name), None)
    left = MAX_CALLS - len(earlier)
    if tool:
        left = min(left, tool.max_calls - sum(use.name == tool.name for use in earlier))
    if sum(_has_failed(call, use) for use in earlier) >= _MOST_TRIES:
        left = 0  # a small model would go on until the limit
    if tool and left > 0:
        call = await mended(calls, setup, so_far, tool, call)
    label = tool.label if tool else call.name
    use = ToolUse(call.name, call.arguments, Say.COULD_NOT_USE(tool=label), ToolState.FAILED)
    if left <= 0:
        title = Say.NOT_USED_AGAIN(tool=label)
        answer.add_part(replace(use, title=title, result="No uses are left. Answer now."))
        return False
    if tool is None:
        names = ", ".join(tool.name for tool in setup.tools)
        answer.add_part(replace(use, result=f"There is no such tool. The tools are: {names}."))
    elif fault := fault_in(tool, call.arguments):
        answer.add_part(replace(use, result=fault))
    else:
        free_tokens = setup.budget.context_length - setup.budget.count(so_far)
        # A third of the tokens that are left, at about three characters each.
        room = max(min(free_tokens, _MOST_CHARACTERS), _FEWEST_CHARACTERS)
        request = ToolRequest(setup.tool_chat, answer.message, call.arguments, room, answer.marks)
        use, must_be_repeated = await _run(tool, request, use, answer)
        result = use.result[:room] + _CUT * (len(use.result) > room) + _LAST * (left == 1)
        answer.add_part(replace(use, result=result), instead_of_last=True)
        if must_be_repeated and (again := await repeated(calls, setup, so_far, tool, call, result)):
            so_far = (*so_far[:-1], setup.writer.so_far(answer.message, with_thinking=True))
            return await use_tool(calls, setup, so_far, answer, again)
    return True


def _has_failed(call: ToolCall, use: ToolUse) -> bool:
    return use.state is ToolState.FAILED and ToolCall(use.name, use.arguments) == call


async def _run(
    tool: Tool, request: ToolRequest, failed: ToolUse, answer: LiveAnswer
) -> tuple[ToolUse, bool]:
    """With whether the call must be repeated."""
    # Shown first: what it sends has left the machine even if the user stops it.
    use = replace(failed, title=tool.title(request.arguments), state=ToolState.RUNNING)
    answer.doing("")
    must_ask = tool.needs_approval and not tool.is_always_allowed(request.chat)
    if must_ask:
        answer.add_part(
            replace(use, title=Say.ASKED_TO_USE(tool=tool.label), state=ToolState.ASKING)
        )
        decision = await answer.ask(
            Ask(Say.ALLOW_TOOL(tool=tool.label), request.arguments, tool.server)
        )
        if decision is Decision.NO:
            title, result = Say.NOT_USED(tool=tool.label), "The user did not allow this."
            return replace(use, title=title, state=ToolState.DECLINED, result=result), False
        if decision is Decision.ALWAYS:
            with suppress(InglenookError):  # on a full disk, it holds for this once
                tool.allow_always(request.chat)
    answer.add_part(use, instead_of_last=must_ask)
    try:
        done = await tool.call(request)
        pictures, unread = await attach(request.chat.store, answer, done.pictures)
    except Exception as error:  # noqa: BLE001  (the model is told, and a bug is logged)
        return replace(failed, result=f"Error: {english(explain(error).text)}"), False
    state = ToolState.FAILED if done.failed else ToolState.DONE
    return replace(
        use,
        title=done.title,
        state=state,
        result="\n".join([done.text, *unread]),
        citations=tuple(map(answer.marks.given_to, done.citations)),
        table=done.table,
        pictures=pictures,
    ), done.must_be_repeated
