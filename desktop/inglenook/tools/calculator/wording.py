"""A sum and its result in words, for the model and for the user. These calls block."""

import re
from datetime import date

from inglenook.chats.titles import one_line
from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Phrase, Say
from inglenook.common.translation import english, joined_words, tr_n
from inglenook.documents.sheets.date_formats import MONTHS
from inglenook.tools.calculator.evaluation import calculate
from inglenook.tools.calculator.meaning import Choice, NumberInDoubtError, Reader, Sources
from inglenook.tools.calculator.notation import with_plain_numbers
from inglenook.tools.calculator.numerals import plain, values_of, with_decimal_mark
from inglenook.tools.tool import ToolResult

_MOST_CHOICES = 3  # that the user is shown


def worked_out(expression: str, sources: Sources) -> ToolResult:
    reader = Reader(expression, sources)
    try:
        as_read = with_plain_numbers(expression, reader)
        result = calculate(as_read)
    except InglenookError as error:
        title = Say.NOT_CALCULATED(sum=_tidied(expression))
        is_in_doubt = isinstance(error, NumberInDoubtError)
        return ToolResult(
            f"Error: {english(error)}", title, failed=True, must_be_repeated=is_in_doubt
        )
    say, about = (Say.CALCULATED, "") if result.is_exact else (Say.CALCULATED_ROUGHLY, "About ")
    shown = result.text if len(result.text) <= 200 else f"{result.text[:200]}…"
    asked, shown = _tidied(_for_user(as_read, reader)), _for_user(shown, reader)
    remarks: list[str] = [*dict.fromkeys(map(_remark, choices := reader.choices))]
    remarks[_MOST_CHOICES:] = ["…"] * bool(remarks[_MOST_CHOICES:])
    title = say(sum=asked, result=_in_own_language(shown), remarks=remarks)
    return ToolResult("\n".join([about + result.text, *map(_advice, choices)]), title)


def _in_own_language(result: str) -> str:
    """A date, or a whole span of time."""
    match result.split():
        case [_, day, month, year] if month in MONTHS and f"{day}{year}".isdecimal():
            found = date(int(year), MONTHS.index(month) + 1, int(day))
            return joined_words("{day:day}", day=found.isoformat()) if found.year > 999 else result
        case [number, unit] if number.isdecimal():
            count = int(number)
            spans = {
                "day": tr_n("{count} day", "{count} days", count),
                "week": tr_n("{count} week", "{count} weeks", count),
                "month": tr_n("{count} month", "{count} months", count),
                "year": tr_n("{count} year", "{count} years", count),
                "hour": tr_n("{count} hour", "{count} hours", count),
                "minute": tr_n("{count} minute", "{count} minutes", count),
            }
            return spans.get(unit.removesuffix("s"), result)
    return result


def _tidied(expression: str) -> str:
    asked = re.sub(r" ?\* ?", " × ", one_line(expression, 2000).replace("**", "^"))
    return asked.rstrip("=? ") if len(asked) <= 60 else f"{asked[:59]}…"


def _for_user(text: str, reader: Reader) -> str:
    return with_decimal_mark(text, reader.marks) if "." in text else text


def _remark(choice: Choice) -> Phrase:
    if choice.value == (whole := max(values_of(choice.written).values())):
        return Say.READ_AS_WHOLE(written=choice.written, whole=str(whole))
    return Say.READ_AS_DECIMAL(written=choice.written, whole=str(whole))


def _advice(choice: Choice) -> str:
    return f"({choice.written} means {plain(choice.value)} here.)"
