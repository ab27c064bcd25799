"""A calculator for exact arithmetic, percentages and dates, as a tool."""

import asyncio

from inglenook.chats.titles import one_line
from inglenook.common.intent import Job
from inglenook.common.phrases import Phrase, Say
from inglenook.common.translation import tr
from inglenook.tools.calculator.sources import NAME, recent_messages, sources_of
from inglenook.tools.tool import Arguments, Tool, ToolRequest, ToolResult

_SCHEMA = {
    "type": "object",
    "properties": {
        "expression": {
            "type": "string",
            "description": "Such as 0.35 * 240, date(2030, 5, 1) - today or today + 9 days",
        }
    },
    "required": ["expression"],
}


class Calculator(Tool):
    name = NAME
    description = "Work out arithmetic, a percentage or a date exactly."
    schema = _SCHEMA
    job = Job.CALCULATE
    label = tr("Calculator")
    distracts_small_models = True

    def title(self, arguments: Arguments) -> Phrase:
        return Say.CALCULATING(sum=one_line(str(arguments["expression"])))

    async def call(self, request: ToolRequest) -> ToolResult:
        from inglenook.tools.calculator.wording import worked_out

        expression, recent = str(request.arguments["expression"]), recent_messages(request.chat)
        blobs = request.chat.store.blobs
        return await asyncio.to_thread(
            lambda: worked_out(expression, sources_of(request.answer, recent, blobs))
        )
