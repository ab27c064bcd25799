"""A sum as people and models write it, rewritten in Python's syntax."""

import re

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.sheets.date_formats import MONTHS
from inglenook.tools.calculator.meaning import Reader
from inglenook.tools.calculator.numerals import GAP

MAX_CHARACTERS = 2000  # there are no loops, so this also limits the steps
_MONTH = rf"({'|'.join(name[:3] for name in MONTHS)})(?:[a-z]{{0,6}})\.?".lower()
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_N = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SIGNS = {"×": "*", "·": "*", "⋅": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "π": "pi"}
_SIGNS |= {"²": "**2", "³": "**3", "\u00a0": " ", "\u202f": " "}
_TAKES_SEVERAL = re.compile(r"(min|max|sum|mean|average|avg|median|pow|gcd|lcm|date|datetime)$")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?")
_MOST_COMMAS = 5  # in one number
_SCALES = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_PHRASES = (
    (r"^(what is|what's|calculate) |(?m:^(import|from) .*$)|\s*=\s*\??$|\?$", ""),
    (r"(?<![\w.])((math|np|numpy|statistics|datetime|date)\.)+(?=[a-z])", ""),
    (r"[$€£¥₹]|\b(usd|eur|gbp|dollars?|euros?)\b", ""),
    (r"\bmultiplied by\b|\btimes\b|(?<=[\d)%]) ?x ?(?=[\d(])", "*"),
    (r"\bdivided by\b", "/"),
    (r"\bplus\b", "+"),
    (r"\bminus\b", "-"),
    (r"\bto the power of\b", "**"),
    (r" ?\bsquared\b", "**2"),
    (r" ?\bper ?cent\b", "%"),
)
_FORMS = (
    (rf"(?:√|square root of) ?({_N})", r"sqrt(\1)"),
    ("√", "sqrt"),
    (r"\b(\d+)!(?!=)", r"factorial(\1)"),
    (rf"({_N}) ?% ?off (.+)", r"(\2) - percent(\1)"),
    (rf"({_N}) ?% ?of\b", r"percent(\1) *"),
    (rf"({_N}) ?%(?! ?[\w(])", r"percent(\1)"),
    (r"\bmod\b(?!\()", "%"),
    (r"\bof\b", "*"),
    (rf"({_N}) ?(minute|hour|day|week|month|year)s?\b", r"\2s(\1)"),
    (r"^(?:number \* )?days (?:between|from) (.+) (?:and|to|until) (.+)", r"(\2) - (\1)"),
    (r"^days (?:until|till|to) (.+)", r"(\1) - today"),
    (r"^days since (.+)", r"today - (\1)"),
    (r"^(.+) (?:from|after) (.+)", r"(\2) + (\1)"),
    (r"^(.+) before (.+)", r"(\2) - (\1)"),
    (r"^(.+) ago$", r"today - (\1)"),
    (r"(?<![\w.])0+(?=\d)", ""),
    (r"(?<![\w.])(\d+\.?\d*) ?(?=\(|pi\b|sqrt)", r"\1*"),
    (r"\) ?\(", ")*("),
)


def as_python(expression: str) -> str:
    text = expression.strip().strip("`").lower().translate(str.maketrans(_SIGNS))
    for pattern, replacement in _PHRASES:
        text = re.sub(pattern, replacement, text).strip()
    text = _with_dates(text)
    text = re.sub(rf"({_N}) ?({'|'.join(_SCALES)})\b", lambda m: f"{m[1]}e{_SCALES[m[2]]}", text)
    for pattern, replacement in _FORMS:
        text = re.sub(pattern, replacement, text)
    return re.sub(r"(?m)^[ ;]+", "", text)


def _with_dates(text: str) -> str:
    def named(year: str | None, month: str, day: str) -> str:
        number = [name[:3].lower() for name in MONTHS].index(month) + 1
        return f"date({year or 'today.year'}, {number}, {day})"

    def either_order(found: re.Match[str]) -> str:
        day, month = sorted((int(found[1]), int(found[3])), reverse=True)
        if month != day <= 12:
            raise InglenookError(
                tr("{found} could be two dates. Write it as YYYY-MM-DD.", found=found[0])
            )
        return f"date({found[4]}, {month}, {day})"

    def iso(found: re.Match[str]) -> str:
        parts = [found[1], *filter(None, found.groups()[2:])]
        return f"{'datetime' if found[5] else 'date'}({', '.join(parts)})"

    for pattern, written in (
        (r"(\d{4})([-/])(\d\d?)\2(\d\d?)(?:[t ](\d\d?):(\d\d)(?::(\d\d))?)?", iso),
        (r"(\d\d?)([-/.])(\d\d?)\2((?:19|20)\d\d)", either_order),
        (rf"{_DAY} (?:of )?{_MONTH}(?:,? (\d{{4}}))?", lambda m: named(m[3], m[2], m[1])),
        (rf"{_MONTH} {_DAY}(?:,? (\d{{4}}))?", lambda m: named(m[3], m[1], m[2])),
    ):
        text = re.sub(rf"""["']?(?<![\w.]){pattern}(?!\w|\.\d)["']?""", written, text)
    return text


def with_plain_numbers(expression: str, reader: Reader) -> str:
    """A comma groups thousands, or marks decimals, or parts a function's arguments."""
    if len(expression) > MAX_CHARACTERS:
        raise InglenookError(
            tr("An expression can have up to {most:,} characters.", most=MAX_CHARACTERS)
        )
    text = re.sub(rf"(?<=\d){GAP}(?=\d{{3}}\b)", "", expression)

    def plain(found: re.Match[str]) -> str:
        run, before = found[0], text[: found.start()].lower()
        if re.search(rf"\b{_MONTH} $", before):  # May 1,2030
            return run.replace(",", ", ")
        call = _call_around(before, text)
        numerals = _arguments_in(run, *call, reader) if call else [run]
        return ", ".join(map(reader.read, numerals))

    return re.sub(r"(?<![\d.])\d+(?:[.,]\d+)*", plain, text)


def _arguments_in(run: str, name: str, arguments: str, reader: Reader) -> list[str]:
    """`run` is digits, points and commas, in a call or a list."""
    takes_several = not name or bool(_TAKES_SEVERAL.search(name))
    has_others = ", " in arguments
    if (has_others or not takes_several) and (_GROUPED.fullmatch(run) or reader.was_typed(run)):
        return [run]
    parts, numerals = run.split(","), list[str]()
    while parts:  # a number that the user typed stays whole, unless it would be the only one
        most = min(len(parts) - (not numerals), _MOST_COMMAS + 1)
        size = next((n for n in range(most, 1, -1) if reader.was_typed(",".join(parts[:n]))), 1)
        numerals.append(",".join(parts[:size]))
        del parts[:size]
    if takes_several and any(re.match(r"0\d\d", each) for each in numerals[1:]):
        raise InglenookError(tr("Write the numbers without thousands separators."))
    return numerals


def _call_around(before: str, text: str) -> tuple[str, str] | None:
    """The name of the call that is open after `before` (none for a list), and its arguments."""
    opened: list[re.Match[str]] = []
    for found in re.finditer(r"(?:(?<![a-z_])([a-z_]\w*+))?([(\[])|[)\]]", before):
        opened = [*opened, found] if found[2] else opened[:-1]
    if not opened or not (opened[-1][1] or opened[-1][2] == "["):
        return None
    return opened[-1][1] or "", re.split(r"[()\]]", text[opened[-1].end() :])[0]
