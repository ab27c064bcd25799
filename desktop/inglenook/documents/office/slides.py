"""What the kinds of presentation share."""

import re

_OPENING = re.compile(r"(?m)^.*\ufdd8(\d+)(h?)\ufdd9.*$")
_LENGTH = re.compile(r"(-?\d*\.?\d+)(\w*)")
_UNITS = {"cm": 360_000, "mm": 36_000, "in": 914_400, "pt": 12_700, "pc": 152_400, "px": 9525}


def length(written: str | None) -> float:
    """In Office's unit, which needs no name."""
    found = _LENGTH.match(written or "")
    return float(found[1]) * _UNITS.get(found[2], 1) if found else 0


def opening(number: int, *, hidden: bool = False) -> str:
    """Put on a slide, since anydoc does not say where one ends."""
    return f"\ufdd8{number}{'h' * hidden}\ufdd9"


def tidied(text: str) -> str:
    return _OPENING.sub(lambda found: f"[slide {found[1]}]" + "\n(hidden)" * bool(found[2]), text)
