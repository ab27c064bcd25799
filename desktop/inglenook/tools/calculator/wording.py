"""A sum and its result in words, for the model and for the user. These calls block."""

import re
from datetime import date

from inglenook.chats.titles import one_line
from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Phrase, Say
from inglenook.common.translation import english, joined_words, tr_n
from inglenook.documents.sheets.date_formats import DAYS
from inglenook.tools.calculator.dates import Span
from inglenook.tools.calculator.evaluation import Result, calculate
from inglenook.tools.calculator.meaning import Choice, NumberInDoubtError, Reader, Sources
from inglenook.tools.calculator.miscopied_dates import require_given_dates
from inglenook.tools.calculator.notation import with_plain_numbers
from inglenook.tools.calculator.numerals import plain, values_of, with_decimal_mark
from inglenook.tools.tool import ToolResult

_MOST_CHOICES = 3  # that the user is shown


def worked_out(expression: str, sources: Sources) -> ToolResult:
    reader = Reader(expression, sources)
    try:
        as_read = with_plain_numbers(expression, reader)
        result = calculate(as_read)
        require_given_dates(as_read, sources)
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
    title = say(sum=asked, result=_in_own_language(result, shown), remarks=remarks)
    return ToolResult("\n".join([about + result.text, *map(_advice, choices)]), title)


def _in_own_language(result: Result, shown: str) -> str:
    match result.value:
        case date() as day if day.year > 999:
            return joined_words("{day:day}", day=day.isoformat())
        case Span(amount, unit):
            # Most languages count a fraction as they do many.
            count, number = int(amount) if amount == int(amount) else 5, shown.partition(" ")[0]
            spans = {
                "minutes": tr_n("{number} minute", "{number} minutes", abs(count), number=number),
                "hours": tr_n("{number} hour", "{number} hours", abs(count), number=number),
                "days": tr_n("{number} day", "{number} days", abs(count), number=number),
                "weeks": tr_n("{number} week", "{number} weeks", abs(count), number=number),
                "months": tr_n("{number} month", "{number} months", abs(count), number=number),
                "years": tr_n("{number} year", "{number} years", abs(count), number=number),
            }
            return spans[unit]
        case _ if shown in DAYS:
            return joined_words("{day:weekday}", day=DAYS.index(shown))
    return shown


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
