"""Cutting a page into bands, for a model that sees too few pixels for its print."""

import math
from itertools import pairwise
from statistics import median

from PIL.Image import Image

from inglenook.media.ocr.printed import PrintedPage

_LEGIBLE = 22  # pixels, for a line's height
_MOST_BANDS, _FEWEST_LINES = 8, 4  # in each


def count_of_bands(printed: PrintedPage, pixels_seen: int) -> int:
    height = median([line.strip.height for line in printed.lines] or [math.inf])
    wanted = printed.width * printed.height * min(_LEGIBLE / height, 1) ** 2 / pixels_seen
    return max(min(math.ceil(wanted), _MOST_BANDS, len(printed.lines) // _FEWEST_LINES), 1)


def bands_of(picture: Image, printed: PrintedPage, pixels_seen: int) -> list[Image]:
    """From the top, cut between lines."""
    count, quarters = count_of_bands(printed, pixels_seen), round(printed.angle / (math.pi / 2)) % 4
    picture = picture.rotate(90 * quarters, expand=True)

    def down(x: float, y: float) -> float:
        return (y, printed.width - x, printed.height - y, x)[quarters]

    edges = ([down(*corner) for corner in line.strip.corners()] for line in printed.lines)
    spans, reach = [(min(each), max(each)) for each in edges], picture.height // count // 4

    def cut_near(place: int) -> int:
        def harm(y: int) -> float:
            return sum(max(min(y - top, bottom - y), 0) for top, bottom in spans)

        return min(range(place - reach, place + reach + 1), key=lambda y: (harm(y), abs(y - place)))

    cuts = [0, *(cut_near(picture.height * n // count) for n in range(1, count)), picture.height]
    return [picture.crop((0, top, picture.width, bottom)) for top, bottom in pairwise(cuts)]
