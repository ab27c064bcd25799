"""What is printed on a page or in a picture, and where. Places are in its pixels."""

import json
import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from typing import NamedTuple

Point = tuple[float, float]
Corners = tuple[Point, Point, Point, Point]  # clockwise, from the top left as the print runs
_MOSTLY = 0.85


class Strip(NamedTuple):
    """The band that one line of print fills."""

    x: float  # of its middle
    y: float
    angle: float  # in radians, clockwise from left-to-right
    length: float
    height: float

    def corners(self, start: float = 0, end: float = 1) -> Corners:
        """Of the part between those shares of its length."""
        cos, sin, half = math.cos(self.angle), math.sin(self.angle), self.height / 2

        def at(share: float, down: float) -> Point:
            along = (share - 0.5) * self.length
            return self.x + along * cos - down * sin, self.y + along * sin + down * cos

        return at(start, -half), at(end, -half), at(end, half), at(start, half)

    def holds(self, x: float, y: float) -> bool:
        along, down = self.offset_of(x, y)
        return abs(along) <= self.length / 2 and abs(down) <= self.height / 2

    def offset_of(self, x: float, y: float) -> Point:
        """From its middle: along it, and down from it."""
        cos, sin, x, y = math.cos(self.angle), math.sin(self.angle), x - self.x, y - self.y
        return x * cos + y * sin, y * cos - x * sin

    def turned(self, by: float) -> "Strip":
        return self._replace(angle=(self.angle + by) % math.tau)


class PrintedWord(NamedTuple):
    text: str
    start: float  # a share of its line's length
    end: float


@dataclass(frozen=True, slots=True)
class PrintedLine:
    strip: Strip
    words: tuple[PrintedWord, ...]  # none if it cannot be read


@dataclass(frozen=True, slots=True)
class PrintedPage:
    width: int
    height: int
    angle: float = 0  # at which most of its lines run
    lines: tuple[PrintedLine, ...] = ()

    @property
    def share_read(self) -> float:
        """The rest is in a script that is not known, in handwriting, or too blurred."""
        read = sum(line.strip.length for line in self.lines if line.words)
        return read / sum(line.strip.length for line in self.lines) if self.lines else 1

    @property
    def is_legible(self) -> bool:
        return self.share_read >= _MOSTLY

    def is_level(self, line: PrintedLine) -> bool:
        return math.cos(line.strip.angle - self.angle) > 0.9

    def placed_words(self) -> Iterator[tuple[str, Corners]]:
        """From the top as it is read. Places are shares of its width and height."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        for line in sorted(self.lines, key=lambda each: each.strip.y * cos - each.strip.x * sin):
            for text, start, end in line.words:
                a, b, c, d = (
                    (x / self.width, y / self.height) for x, y in line.strip.corners(start, end)
                )
                yield text, (a, b, c, d)

    def as_json(self) -> str:
        return json.dumps(astuple(self), ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes) -> "PrintedPage":
        width, height, angle, stored = json.loads(text)
        lines = (
            PrintedLine(Strip(*strip), tuple(PrintedWord(*word) for word in words))
            for strip, words in stored
        )
        return cls(width, height, angle, tuple(lines))
