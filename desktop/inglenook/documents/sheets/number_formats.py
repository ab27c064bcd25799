"""A number as Excel shows it in a format such as #,##0.00 or d mmm yyyy."""

import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial

from inglenook.documents.sheets.date_formats import as_date, is_date

Show = Callable[[float], str]
NUMBER_MARK = "\ufdd0"  # before a cell's stored number, whose point is always a decimal one
CURRENCY_SIGN = "[$€£¥₹₩₽₺₪฿₫₴₦₱]"
# Those that depend on the reader's country are given in a form that none can mistake.
BUILT_IN = {
    **dict(enumerate(["0", "0.00", "#,##0", "#,##0.00", *["#,##0"] * 2, *["#,##0.00"] * 2], 1)),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd"], 9)),
    **dict(enumerate(["d-mmm-yy", "d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm"], 15)),
    **dict(enumerate(["h:mm:ss", "yyyy-mm-dd h:mm"], 21)),
    **dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd"),
    **dict.fromkeys([37, 38, 41, 42], "#,##0;(#,##0)"),
    **dict.fromkeys([39, 40, 43, 44], "#,##0.00;(#,##0.00)"),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0"], 45)),
}
_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[([<>=]+)(-?[\d.]+)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def general(value: float) -> str:
    return f"{value:.15g}"


@lru_cache(maxsize=1024)
def shown_as(code: str, *, from_1904: bool = False) -> Show:
    if code.lower() in ("", "general", "@"):
        return general
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255]):
        sections.append([]) if token == ";" else sections[-1].append(token)
    sections = [each for each in sections if "@" not in each][:3] or [["General"]]
    shows = [
        as_date(each, from_1904, literal) if is_date(each) else _as_number(each)
        for each in sections
    ]
    conditions = [_CONDITION.search("".join(each)) for each in sections]

    def show(value: float) -> str:
        if any(conditions):
            holds = (
                not c or _COMPARE.get(c[1], operator.eq)(value, float(c[2])) for c in conditions
            )
            place = next((n for n, true in enumerate(holds) if true), 0)
        else:
            place = 1 if value < 0 else 2 if value == 0 else 0
            place = place if place < len(shows) else 0
        text = shows[place](abs(value)).strip()
        # A colour can be a section's only sign of a loss, and text has none.
        has_sign = place == 1 and re.search(r"[-−(]|[A-Za-z]$|▲|△", text)
        return f"-{text}" if value < 0 and text and not has_sign else text

    return show


@lru_cache(maxsize=1024)
def value_in(code: str, *, from_1904: bool = False) -> Show:
    """The whole value, of which the format keeps only the kind: a date, a percentage, money."""
    tokens, show = _TOKEN.findall(code[:255].partition(";")[0]), shown_as(code, from_1904=from_1904)
    if re.fullmatch(r"0[-0\\ ]*0", code):  # such as a postcode
        return show
    if not is_date(tokens):
        sign = re.search(CURRENCY_SIGN, show(1.0))
        return partial(marked_number, unit="%" if "%" in tokens else sign[0] if sign else "")
    letters = {token.lower()[0] for token in tokens if token[0].isalpha()}
    has_time = letters & {"h", "s"} or any(token.lower().startswith("[h") for token in tokens)
    if has_time and not letters & {"y", "d"}:
        return shown_as("[hh]:mm:ss")
    day, moment = (shown_as(f"yyyy-mm-dd{t}", from_1904=from_1904) for t in ("", " hh:mm:ss"))
    return lambda value: moment(value) if value % 1 else day(value)


def marked_number(value: float, unit: str = "") -> str:
    digits = general(value * 100 if unit == "%" else value)
    return f"{NUMBER_MARK}{digits}{unit}"


def literal(token: str) -> str:
    if token.startswith("["):
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return {'"': token.strip('"'), "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _as_number(tokens: list[str]) -> Show:
    places = [n for n, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return lambda value: "".join(
            general(value) if t.lower() == "general" else literal(t) for t in tokens
        )
    start, end = places[0] - (tokens[places[0] - 1 : places[0]] == ["."]), places[-1] + 1
    while end < len(tokens) and (tokens[end] == "," or ("/" in tokens and tokens[end].isdecimal())):
        end += 1
    if tokens[end : end + 1] == ["/"]:  # of a fixed denominator
        end += 1 + len(re.match(r"\d*", "".join(tokens[end + 1 :]))[0])  # type: ignore[index]
    before, after = ("".join(map(literal, part)) for part in (tokens[:start], tokens[end:]))
    middle = tokens[start:end]
    pattern = "".join(middle)
    scale = 2 * tokens.count("%") - 3 * (len(pattern) - len(pattern.rstrip(",")))
    if "/" in middle:
        show = _as_fraction(pattern)
    elif "e+" in pattern.lower() or "e-" in pattern.lower():
        decimals = len(re.split("[eE]", pattern)[0].partition(".")[2])
        show = f"{{:.{decimals}E}}".format
    else:
        show = _as_decimal(middle, scale)
    return lambda value: before + show(value) + after


def _as_decimal(tokens: list[str], scale: int) -> Show:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, decimals = tokens[:point], [t for t in tokens[point:] if t in _DIGITS]
    step, least, zeros = Decimal(1).scaleb(-len(decimals)), decimals.count("0"), whole.count("0")
    grouping = "," if "," in "".join(whole).rstrip(",") else ""
    between = [token for token in whole if token != ","] if set(whole) - {*_DIGITS, ","} else []

    def show(value: float) -> str:
        exact = Decimal(general(value)).scaleb(scale).quantize(step, context=_EXACT)
        digits, _, fraction = format(exact, f"{grouping}f").partition(".")
        digits = digits.lstrip("0").zfill(zeros)
        fraction = fraction.rstrip("0").ljust(least, "0")
        digits = _spread(digits.replace(",", ""), between) if between else digits
        return f"{digits}.{fraction}" if fraction else digits

    return show


def _spread(digits: str, tokens: list[str]) -> str:
    """As in a telephone number's 000-0000."""
    written = ""
    for token in reversed(tokens):
        if token in _DIGITS:
            written, digits = digits[-1:] + written, digits[:-1]
        else:
            written = literal(token) + written
    return digits + written


def _as_fraction(pattern: str) -> Show:
    above, _, below = pattern.partition("/")

    def show(value: float) -> str:
        if below.isdecimal() and int(below):
            numerator, denominator = round(value * int(below)), int(below)
        else:
            numerator, denominator = (
                Fraction(value).limit_denominator(10 ** max(len(below), 1) - 1).as_integer_ratio()
            )
        whole, rest = divmod(numerator, denominator) if " " in above else (0, numerator)
        return f"{whole or ''} {rest}/{denominator}".strip() if rest else str(whole)

    return show
