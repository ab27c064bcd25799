"""Carrying out what a model has called for. Each use becomes a part of the answer."""

from contextlib import suppress
from dataclasses import replace

from inglenook.chat.live import LiveAnswer
from inglenook.chat.options import TurnOptions
from inglenook.chat.setup import Setup
from inglenook.chat.tool_pictures import attach
from inglenook.errors import InglenookError
from inglenook.gateway.wire import ToolCall
from inglenook.logs import explain
from inglenook.store.parts import ToolState, ToolUse
from inglenook.tools.tool import MAX_CALLS, Decision, Tool, ToolRequest

_MOST_CHARACTERS, _FEWEST_CHARACTERS = 6000, 400  # of a result
_LAST = "\n\nThat was the last use of this tool. Answer now."
_CUT = "\n\n(The rest of this result was cut, because it is too long.)"


async def use_tool(setup: Setup, answer: LiveAnswer, call: ToolCall, free_tokens: int) -> bool:
    """False once the model has gone past a limit, and must answer without tools."""
    earlier = answer.message.tool_uses
    tool = next((tool for tool in setup.tools if tool.name == call.name), None)
    left = MAX_CALLS - len(earlier)
    if tool:
        left = min(left, tool.max_calls - sum(use.name == tool.name for use in earlier))
    label = tool.label if tool else call.name
    use = ToolUse(call.name, call.arguments, f"Could not use {label}", ToolState.FAILED)
    if left <= 0:
        title = f"Did not use {label} again: that is the limit for one answer"
        answer.add_part(replace(use, title=title, result="No uses are left. Answer now."))
        return False
    if tool is None:
        names = ", ".join(tool.name for tool in setup.tools)
        answer.add_part(replace(use, result=f"There is no such tool. The tools are: {names}."))
    elif missing := [key for key in tool.schema.get("required", ()) if key not in call.arguments]:
        answer.add_part(replace(use, result=f"Error: {', '.join(missing)} must be given."))
    else:
        # A third of the tokens that are left, at about three characters each.
        room = max(min(free_tokens, _MOST_CHARACTERS), _FEWEST_CHARACTERS)
        cited = len(answer.message.citations)
        request = ToolRequest(setup.tool_chat, answer.message, call.arguments, room, cited + 1)
        use = await _run(tool, request, use, answer, setup.options)
        result = use.result[:room] + _CUT * (len(use.result) > room) + _LAST * (left == 1)
        answer.add_part(replace(use, result=result), instead_of_last=True)
    return True


async def _run(
    tool: Tool, request: ToolRequest, failed: ToolUse, answer: LiveAnswer, options: TurnOptions
) -> ToolUse:
    # Shown first: what it sends has left the machine even if the user stops it.
    use = replace(failed, title=tool.title(request.arguments), state=ToolState.RUNNING)
    answer.doing("")
    must_ask = tool.needs_approval and not (
        tool.server in options.allowed_servers or tool.is_always_allowed(request.chat)
    )
    if must_ask:
        answer.add_part(replace(use, title=f"Asked to use {tool.label}", state=ToolState.ASKING))
        decision = await answer.approval() if options.can_approve else Decision.NO
        if decision is Decision.NO:
            title, result = f"Did not use {tool.label}", "The user did not allow this."
            return replace(use, title=title, state=ToolState.DECLINED, result=result)
        if decision is Decision.ALWAYS:
            with suppress(InglenookError):  # on a full disk, it holds for this once
                tool.allow_always(request.chat)
    answer.add_part(use, instead_of_last=must_ask)
    try:
        done = await tool.call(request)
        pictures, unread = await attach(request.chat.store, answer, done.pictures)
    except Exception as error:  # noqa: BLE001  (the model is told, and a bug is logged)
        return replace(failed, result=f"Error: {explain(error).text}")
    state = ToolState.FAILED if done.failed else ToolState.DONE
    return replace(
        use,
        title=done.title,
        state=state,
        result="\n".join([done.text, *unread]),
        citations=done.citations,
        table=done.table,
        pictures=pictures,
    )
