"""Which tools a question seems to have a job for."""

import re

from inglenook.answering.intent.difficulty import CODE
from inglenook.common.intent import Job
from inglenook.tools.web.page import links_in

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
_ABOUT_DATA = re.compile(
    r"\b(total|sum|average|mean|median|count|how (many|much)|most|least|top|\w{3,}est|max|min\b"
    r"|per|each|by|which|who|when|list|show|compare|trend|chart|plot|graph|rows?|columns?|table"
    r"|sheet|file|data|csv|and (in|for)|what (about|was|were|did))|\d",
    re.IGNORECASE,
)
_WANTS_THE_WEB = re.compile(
    r"\b(search|look( \w+)? up|find|google|web|online|latest|news|today|tonight|tomorrow|now"
    r"|current(ly)?|recent(ly)?|weather|prices?|who|when|where|20\d\d)\b",
    re.IGNORECASE,
)


def jobs_in(question: str) -> frozenset[Job]:
    """Never a search of the files: the passages that match the question go with it anyway."""
    wanted = {
        Job.CALCULATE: _is_sum(question),
        Job.QUERY_TABLES: _ABOUT_DATA.search(question),
        Job.SEARCH_WEB: _WANTS_THE_WEB.search(question),
        Job.READ_PAGE: links_in(question),
    }
    return frozenset(filter(wanted.get, wanted))


def _is_sum(question: str) -> bool:
    if CODE.search(question) or _WRITING.search(question):  # their numbers are no sum
        return bool(_OF_NUMBERS_ABOVE.search(question))
    counts_days = re.search(r"(?i)\bhow many (days|weeks)\b", question)
    has_two = len(re.findall(r"\d+(?:[.,:/-]\d+)*", question)) > 1  # in any language
    is_sum = re.search(_NUMBER, question) and _SUM.search(question)
    return bool(counts_days or has_two or is_sum or _OF_NUMBERS_ABOVE.search(question))
