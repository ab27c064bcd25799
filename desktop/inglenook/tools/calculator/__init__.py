"""A calculator for exact arithmetic, percentages and dates, as a tool."""

import asyncio
import re

from inglenook.composer.auto import holds_code
from inglenook.threads.titles import one_line
from inglenook.tools.calculator.sources import NAME, recent_messages, sources_of
from inglenook.tools.tool import Arguments, Tool, ToolRequest, ToolResult

_NUMBER = r"\d+([.,:/-]\d+)*|\b(two|three|four|five|six|seven|eight|nine|ten|twelve|twenty)\b"
_SUM = re.compile(
    r"\d ?[-+*/×÷^x] ?[\d($€£]|\d ?[%!]|√|\b(calculat|comput|convert|multipl|divid"
    r"|subtract|percent)|\b(plus|minus|times|sum|total|average|root|squared|cubed|power|factorial|split|half"
    r"|how (many|much|long|old)|(days?|weeks?|months?|years?) (from|after|before|ago|until)"
    r"|(what|which) (day|date|weekday))\b",
    re.IGNORECASE,
)
_OF_NUMBERS_ABOVE = re.compile(r"(?i)\b(add (up|th\w+)|calculate|in total|altogether)\b")
_WRITING = re.compile(
    r"(?im)(^|[.!?:,] |please |you |me )(draft|(re)?write|compose|translate|proofread|reword"
    r"|plan|suggest|draw|(make|give me|create) an? (table|list|plan)) "
    r"(?!(down|out) )"
)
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
    distracts_small_models = True

    def seems_wanted(self, question: str) -> bool:
        if holds_code(question) or _WRITING.search(question):  # their numbers are no sum
            return bool(_OF_NUMBERS_ABOVE.search(question))
        counts_days = re.search(r"(?i)\bhow many (days|weeks)\b", question)
        has_two = len(re.findall(r"\d+(?:[.,:/-]\d+)*", question)) > 1  # in any language
        is_sum = re.search(_NUMBER, question) and _SUM.search(question)
        return bool(counts_days or has_two or is_sum or _OF_NUMBERS_ABOVE.search(question))

    def title(self, arguments: Arguments) -> str:
        return f"Calculating {one_line(str(arguments['expression']))}"

    async def call(self, request: ToolRequest) -> ToolResult:
        from inglenook.tools.calculator.wording import worked_out

        expression, recent = str(request.arguments["expression"]), recent_messages(request.chat)
        blobs = request.chat.store.blobs
        return await asyncio.to_thread(
            lambda: worked_out(expression, sources_of(request.answer, recent, blobs))
        )
