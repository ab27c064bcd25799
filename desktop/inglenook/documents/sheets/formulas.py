"""Whether a formula makes its cell from other rows of its own column, as a total does."""

import re

# In a cell's value, for whatever calculates with it.
SUM_MARK, DERIVED_MARK = "\ufdd8", "\ufdd9"  # the second is for an average, or a difference
_CELL = re.compile(r"\$?\b([A-Z]{1,3})\$?\d+\b(?!\()")
_OPEN_CELL = re.compile(r"\[\.([$\w]+)(?:(:)\.([$\w]+))?\]")  # as LibreOffice writes one
_TABLE_COLUMN = re.compile(r"SUBTOTAL\((\d+),[\w.]*\[[^\[\]@]+\]\)+")
_ROUNDED = re.compile(r"ROUND\((.*),\d\)")
_RANGES = r"@(?:[:,+]@)*"
_SUMMED = rf"(?:SUM\(|SUBTOTAL\((?:9|109),|AGGREGATE\(9,\d,){_RANGES}\)"
_SUM = re.compile(rf"{_SUMMED}|(?:@|{_SUMMED})(?:\+(?:@|{_SUMMED}))+")
_DERIVED = re.compile(
    rf"(?:(?:AVERAGE|MEDIAN|MIN|MAX|COUNTA?)\(|SUBTOTAL\(\d+,){_RANGES}\)"
    rf"|(?:@|{_SUMMED})(?:[-+](?:@|{_SUMMED}))+"
)


def mark_for(formula: str, column: int) -> str:
    """Empty for any other formula. The first column is 0."""
    formula = _OPEN_CELL.sub(r"\1\2\3", formula[:2000].removeprefix("of:"))
    formula = formula.upper().replace(" ", "").replace(";", ",").lstrip("=+")
    if rounded := _ROUNDED.fullmatch(formula):
        formula = rounded[1]
    if whole := _TABLE_COLUMN.fullmatch(formula):
        return SUM_MARK if whole[1] in ("9", "109") else DERIVED_MARK
    if set(_CELL.findall(formula)) != {_letters(column)}:
        return ""
    form = _CELL.sub("@", formula)
    return SUM_MARK if _SUM.fullmatch(form) else DERIVED_MARK if _DERIVED.fullmatch(form) else ""


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column > 25 else "") + chr(65 + column % 26)
