"""What the two kinds of presentation share."""

import re

_OPENING = re.compile(r"(?m)^.*\ufdd8(\d+)(h?)\ufdd9.*$")


def opening(number: int, *, hidden: bool = False) -> str:
    """Put on a slide, since anydoc does not say where one ends."""
    return f"\ufdd8{number}{'h' * hidden}\ufdd9"


def tidied(text: str) -> str:
    return _OPENING.sub(lambda found: f"[slide {found[1]}]" + "\n(hidden)" * bool(found[2]), text)
