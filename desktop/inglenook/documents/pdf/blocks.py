"""Blocks side by side, such as an invoice's addresses, whose lines only happen to be level."""

from collections.abc import Sequence
from itertools import pairwise

from inglenook.documents.pdf.headings import Span
from inglenook.documents.pdf.lines import Line, is_figure
from inglenook.documents.pdf.rows import LEADING

_MOST_LINES = 10


def blocks_in(lines: list[Line], columns: Sequence[Span]) -> list[list[Line]]:
    """From the left. None if the lines are the rows of one table."""
    if len(lines) > _MOST_LINES or len(columns) > 4:
        return []
    for start, _ in columns[1:]:
        gutter = start - 0.2
        if any(p.left < gutter < p.right for line in lines for p in line):
            continue
        left = [part for line in lines if (part := [p for p in line if p.right <= gutter])]
        right = [part for line in lines if (part := [p for p in line if p.right > gutter])]
        if left and right and _are_apart(left, right):
            return [left, right]
    return []


def _are_apart(left: list[Line], right: list[Line]) -> bool:
    sides = left, right
    if not all(len(side) > 1 and _is_unbroken(side) for side in sides):
        return False
    if any(2 * sum(is_figure(line[0].text) for line in side) >= len(side) for side in sides):
        return False
    if 2 * sum(line[-1].text.endswith(":") for line in left) > len(left):  # labels, then values
        return False
    addresses = [_are_addresses(side) for side in sides]
    first, second = sorted([p.order for line in side for p in line] for side in sides)
    signs = (
        max(first) < min(second),  # the file has one, and then the other
        len(left) != len(right),
        any(addresses) and any(min(map(len, side)) > 1 for side in sides),
        len(left) != len(right) and all(side[0][0].font != side[1][0].font for side in sides),
    )
    return all(addresses) or sum(signs) >= (2 if any(addresses) else 3)


def _is_unbroken(side: list[Line]) -> bool:
    """Its first line may be a heading, with more room under it."""
    gaps = [(a[0].base - b[0].base) / b[0].size for a, b in pairwise(side)]
    return gaps[0] < 2.2 and all(gap < LEADING + 0.1 for gap in gaps[1:])


def _are_addresses(side: list[Line]) -> bool:
    stacks = (
        [p.text for line in side for p in line if p.left < head.right and head.left < p.right]
        for head in side[0]
    )
    return max(map(len, side)) == len(side[0]) and all(map(is_an_address, stacks))


def is_an_address(texts: list[str]) -> bool:
    """Names, and then lines with both words and numbers, which are not all built alike."""
    if len(texts) < 3:
        return False
    numbered = [text for text in texts if any(map(str.isdigit, text)) and not is_figure(text)]
    openings = {text.split()[0] for text in numbered}
    return len(openings) >= 2 and not any(map(str.isdigit, texts[0] + texts[1] * (len(texts) > 3)))
