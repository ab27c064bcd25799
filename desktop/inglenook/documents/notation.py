"""How every reader writes what plain text has no way to show."""

import re
from collections.abc import Iterable, Sequence

# Readers wrap each run of text in these, and `finished` joins the runs that touch.
RAISED, LOWERED, STRUCK = "\ufdd2{}\ufdd3", "\ufdd4{}\ufdd5", "\ufdd6{}\ufdd7"
_TOUCHING = re.compile("\ufdd3\ufdd2|\ufdd5\ufdd4|\ufdd7( ?)\ufdd6")
_RAISED, _LOWERED, _STRUCK = (
    re.compile(form.format(f"(\\s*)([^{form[0]}{form[-1]}]*)"))
    for form in (RAISED, LOWERED, STRUCK)
)
_LEFT_OVER = re.compile("[\ufdd2-\ufdd7]")
_SMALL = "0123456789+-−=()"
_UP = str.maketrans(f"{_SMALL}n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿ")
_DOWN = str.maketrans(_SMALL, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_INSIDE = r"(?:[^\[\]]|\[[^\[\]]*\])*+"
_REMARK = re.compile(
    rf" ?\[Comment(?: by [^\]]*?)?: {_INSIDE}\]|\[(?:deleted|moved away): {_INSIDE}\]"
    r"|^\[(?:Header|Footer|Header or footer): .*\]$|(?<=\| )(?:[^|\n]|\\\|)* \(merged\)(?= \|)",
    re.MULTILINE,
)
_INSERTED = re.compile(rf"\[(?:inserted|moved here): ({_INSIDE})\]")
_AS_IT_IS = re.compile(r"st|nd|rd|th|ère|er|ème|[®™©°*†‡]+|\[\w+\]")  # 1st, a mark, [12]


def finished(text: str) -> str:
    if text.isascii() or not any(form[0] in text for form in (RAISED, LOWERED, STRUCK)):
        return text
    text = _TOUCHING.sub(lambda match: match[1] or "", text)
    text = _RAISED.sub(lambda match: _shifted(match, _UP, "^"), text)
    text = _LOWERED.sub(lambda match: _shifted(match, _DOWN, "_"), text)
    return _LEFT_OVER.sub("", _STRUCK.sub(lambda match: wrapped(match[1] + match[2], "~~"), text))


def all_level(text: str) -> str:
    """In place of `finished`, where sizes are too rough to tell what is raised or lowered."""
    return _LEFT_OVER.sub("", text)


def _shifted(match: re.Match[str], small: dict[int, int], sign: str) -> str:
    words = match[2].rstrip()
    after = match[2][len(words) :]
    if all(ord(character) in small for character in words):
        words = words.translate(small)
    elif not _AS_IT_IS.fullmatch(words):
        words = f"{sign}({words})"
    return match[1] + words + after


def wrapped(text: str, mark: str) -> str:
    """Markdown wants the spaces outside."""
    words = text.strip()
    return text.replace(words, f"{mark}{words}{mark}", 1) if words else text


def comment(words: str, author: str = "") -> str:
    return f" [Comment{f' by {author}' * bool(author)}: {' '.join(words.split())}]"


def labelled(label: str, texts: Iterable[str]) -> list[str]:
    """Such as the different headers of a document, each once."""
    lines = dict.fromkeys(" ".join(text.split()) for text in texts)
    return [f"[{label}: {line}]" for line in lines if line and not line.isdecimal()]


def merged(text: str) -> str:
    """For each further place that a merged cell covers. Marked, or a sum would count it twice."""
    return text and f"{text[:200]} (merged)"


def without_remarks(text: str) -> str:
    """As its author would send it: changes accepted, and no comments, headers or footers."""
    return _INSERTED.sub(r"\1", _REMARK.sub("", text))


def table_cell(text: str) -> str:
    return "<br>".join(filter(None, map(str.strip, text.splitlines()))).replace("|", "\\|")


def table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = [table_line(map(table_cell, row)) for row in rows if any(row)]
    return "\n".join([*lines[:1], table_line(["---"] * len(rows[0])), *lines[1:]]) if lines else ""
