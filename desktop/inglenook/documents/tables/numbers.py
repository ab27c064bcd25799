"""Numbers as people write them. A cell is judged by its shape: its text, with 9 for each digit."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from inglenook.common.translation import local_number
from inglenook.documents.sheets.number_formats import CURRENCY_SIGN, NUMBER_MARK

DIGITS, NINES = "012345678", "999999999"
_CODES = (
    "USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|BRL|MXN|ZAR|RUB|TRY"
    "|KRW|HKD|SGD|AED|ILS|UAH"
)
_MONEY = rf"[A-Z]{{0,2}}{CURRENCY_SIGN}|{_CODES}|[kK]r\.?|zł|Kč|Ft|lei|S?Fr\.|Rs\.?|円|元|руб\.?"
_WRITTEN = re.compile(
    rf"(?P<before>['(+\-−–▲△ ]*(?P<prefix>{_MONEY})?[(+\-−– ]*)"
    r"(?P<digits>[.,]?9(?:[9.,'’ ]*9)?\.?)(?P<exponent>[eE][-+]?99{0,2})?(?:[.,]-(?!\)))?"
    rf"(?P<after>[)\-− ]*(?P<suffix>%|{_MONEY}|kg|km|kWh|lbs?|g|h|l|ml|cm|mm|°C|°F)?[)\-− ]*)"
)
_WITH_MARK = {
    mark: re.compile(
        rf"(9*|9{{1,3}}([{other}'’ ])(?:99\2)*999(?:\2(?:999))*)(?:[{mark}](?P<decimals>9*))?"
    )
    for mark, other in (".,", ",.")
}
# One letter may be a grade or a seat, so it counts only after an amount with its pence.
_SIDE = re.compile(
    r"(?i:^(CR|DR|DB)\.? ?(?=.*9)|(?<=[^a-z]) ?\(?(CR|DR|DB)\.?\)?$)|(?<=[.,]99) ?([CDSH])$"
)
_SHAPES = str.maketrans(f"{DIGITS}\u00a0\u202f\u2009", f"{NINES}   ")
_MOST_WHOLE_DIGITS = _MOST_DECIMALS = 18


class Shape(NamedTuple):
    text: str
    begins_with_zero: bool
    cells: int
    example: str


class Form(NamedTuple):
    """What a shape says of its numbers."""

    marks: str  # the decimal marks that it can be read with
    digits: str
    unit: str
    is_negative: bool
    has_exponent: bool
    side: str = ""  # such as CR

    @property
    def is_credit(self) -> bool:
        return self.side in ("CR", "C", "H")

    @property
    def is_ambiguous(self) -> bool:
        return len(self.marks) == 2 and bool(re.search("[.,]", self.digits))


def shape_of(cell: str) -> str:
    return cell.translate(_SHAPES)


def is_number(shape: str) -> bool:
    return form_of(shape) is not None


@lru_cache(maxsize=4096)
def form_of(shape: str, begins_with_zero: bool = False) -> Form | None:
    side = ""
    if len(shape) < 60 and (marked := _SIDE.search(shape)):
        side = marked[marked.lastindex or 0].upper()
        shape = (shape[: marked.start()] + shape[marked.end() :]).strip()
    found = len(shape) < 60 and _WRITTEN.fullmatch(shape_of(shape).removeprefix(NUMBER_MARK))
    if not found or shape.count("(") != shape.count(")"):
        return None
    digits, signs = found["digits"], found["before"] + found["after"]
    marks = "".join(mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(digits))
    if shape.startswith(NUMBER_MARK):
        marks = "."
    elif len(marks) == 2 and (begins_with_zero or found["exponent"]):  # 0,125 has no thousands
        marks = "".join(mark for mark in marks if mark in digits) or marks
    unit, is_negative = found["suffix"] or found["prefix"] or "", bool(re.search("[-−–(▲△]", signs))
    return Form(marks, digits, unit, is_negative, bool(found["exponent"]), side) if marks else None


def forms_of(shapes: Sequence[Shape]) -> dict[Shape, Form]:
    found = {shape: form_of(shape.text, shape.begins_with_zero) for shape in shapes}
    return {shape: form for shape, form in found.items() if form}


def with_signs(forms: dict[Shape, Form]) -> tuple[dict[Shape, Form], Form | None]:
    """Debits are negative, unless only credits are marked. Also gives one that became so."""
    marked = sorted((form for form in forms.values() if form.side), key=lambda f: f.is_credit)
    if not marked or len({form.side for form in forms.values()}) == 1:
        return forms, None
    return {
        shape: form._replace(is_negative=True)
        if form.side and form.is_credit == marked[0].is_credit
        else form
        for shape, form in forms.items()
    }, marked[0]


def marks_shown(forms: dict[Shape, Form]) -> Counter[str]:
    """How many cells can be read with only one decimal mark or the other."""
    counts = Counter[str]()
    for shape, form in forms.items():
        if len(form.marks) == 1 and not shape.text.startswith(NUMBER_MARK):
            counts[form.marks] += shape.cells
    return counts


def are_codes(forms: dict[Shape, Form]) -> bool:
    """Such as postcodes, and the numbers of telephones and accounts."""
    return any(
        (shape.begins_with_zero and re.fullmatch(r"'?9[9 ]+", shape.text))
        or re.fullmatch(rf"\+[9 ]{{10,}}|'?9{{{_MOST_WHOLE_DIGITS + 1},}}", shape.text)
        for shape in forms
    )


def type_of(forms: dict[Shape, Form], mark: str) -> str:
    whole = decimals = 0
    for form in forms.values():
        before, _, after = form.digits.partition(_mark_for(form, mark))
        whole = max(whole, before.count("9"))
        decimals = max(decimals, len(after) + 2 * (form.unit == "%"))
    has_exponent = any(form.has_exponent for form in forms.values())
    if has_exponent or whole > _MOST_WHOLE_DIGITS or decimals > _MOST_DECIMALS:
        return "DOUBLE"
    return f"DECIMAL(38, {decimals})" if decimals else "BIGINT"


def conversion(cell: str, form: Form, mark: str, kind: str) -> str:
    """SQL for the value of the cells of one form."""
    # The point of "Rs.5" is not a decimal one.
    start = "" if form.digits.startswith("9") else "[.,]"
    digits = rf"regexp_extract({cell}, '{start}\d(.*\d)?')"
    if not form.has_exponent:
        digits = f"regexp_replace({digits}, '[^0-9{_mark_for(form, mark)}]', '', 'g')"
    value = f"replace({digits}, ',', '.')::{kind}"
    return f"({'-' * form.is_negative}{value}{' * 0.01' * (form.unit == '%')})::{kind}"


def is_plain(shape: Shape, form: Form, mark: str) -> bool:
    """Whether DuckDB reads it as it is."""
    is_bare = re.fullmatch(rf"{NUMBER_MARK}?-?9+(\.9+)?", shape.text)
    return bool(is_bare) and ("." not in shape.text or _mark_for(form, mark) == ".")


def written(value: float) -> str:
    """For a note."""
    text = f"{value + 0.0:.6f}".rstrip("0")
    text = f"{value:.2f}" if abs(value) > 1e8 or text[-2] == "." else text
    return local_number(text.removesuffix(".00").removesuffix("."))


def _mark_for(form: Form, usual: str) -> str:
    return usual if usual in form.marks else form.marks
