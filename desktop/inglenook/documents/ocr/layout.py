"""From the print that was found to text, with columns and tables as in a PDF."""

import math
import re
from collections.abc import Iterator
from itertools import chain
from statistics import median

from inglenook.documents import notation
from inglenook.documents.pages import UNREADABLE
from inglenook.documents.pdf import layout
from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.headings import EarlierTables
from inglenook.documents.pdf.words import Word
from inglenook.media.ocr.printed import PrintedLine, PrintedPage, PrintedWord

_USUAL_SIZE, _LINE_TO_SIZE = 10, 1.2  # in points, as a PDF's layout is judged
_PARTED_AMOUNT = re.compile(r"(?<=\d\.) (?=\d\d(?: \||$))", re.MULTILINE)  # by a till's wide point


def text_of_print(page: PrintedPage, earlier: EarlierTables | None = None) -> str:
    level = [each for each in page.lines if page.is_level(each)]
    others = (each for each in page.lines if not page.is_level(each))
    usual = median([each.strip.height for each in level] or [1])
    lines = sorted(
        (list(_words(line, page.angle, usual)) for line in level),
        key=lambda words: (-round(words[0].base / _USUAL_SIZE), words[0].left),
    )
    text = layout.text_of([*chain(*lines)], Drawings(), earlier or EarlierTables())
    across = (" ".join(word.text for word in line.words) for line in others)
    return _PARTED_AMOUNT.sub("", notation.all_level("\n".join(filter(None, [text, *across]))))


def _words(line: PrintedLine, angle: float, usual: float) -> Iterator[Word]:
    strip, scale = line.strip, _USUAL_SIZE * _LINE_TO_SIZE / usual
    cos, sin = math.cos(angle), math.sin(angle)
    left = strip.x * cos + strip.y * sin - strip.length / 2
    # A line's height depends on its letters, and must not make it seem raised or lowered.
    size = _USUAL_SIZE * (1 if 0.6 < strip.height / usual < 1.6 else strip.height / usual)
    base = (strip.x * sin - strip.y * cos) * scale - 0.3 * size
    for text, start, end in line.words or [PrintedWord(UNREADABLE, 0, 1)]:
        ends = ((left + share * strip.length) * scale for share in (start, end))
        yield Word(text, next(ends), next(ends), base, size)
