"""Reading a whole page or picture. These calls block."""

import math
import re
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from statistics import median
from threading import Event

from PIL import Image

from inglenook.media.ocr.letters import Read, read_line
from inglenook.media.ocr.networks import THREADS, Networks
from inglenook.media.ocr.printed import PrintedLine, PrintedPage, Strip
from inglenook.media.ocr.strips import strips_in

_A_GLANCE, _A_LOOK, _CLOSEST = 250_000, 700_000, 5_000_000  # pixels
_SMALLEST, _BEST_FOUND = 11, 16  # a line's height, in pixels as the network gets it
_SURE = 0.75
_SAMPLES = 4
# In a line's own heights. What is shorter and cannot be read is as likely an icon, or an edge.
_A_SPECK, _A_LONE_LINE, _A_SAMPLE = 2, 8, 8
_A_WORD = re.compile("[A-Za-z]{3,}")
_ALSO_CYRILLIC = frozenset("ABCEHKMNOPTXYacekmnoprtuxy")  # as КАССА passes for KACCA

_Found = list[tuple[Strip, Read]]


def seems_to_have_print(networks: Networks, picture: Image.Image) -> bool:
    """At a glance, so that a photo with none is not kept waiting."""
    strips, _ = strips_in(networks, picture, _scale(picture, _A_GLANCE))
    return any(each.length > _A_SPECK * each.height for each in strips)


def read_page(
    networks: Networks, picture: Image.Image, stop: Event, most_lines: int | None = None
) -> PrintedPage:
    """The picture may lie any way up. With `most_lines`, only the longest are read."""
    with ThreadPoolExecutor(THREADS, "OCR") as pool:
        found, angle = _Reader(networks, picture, stop, pool).read(most_lines)
    is_garbled = _is_garbled([its for _, its in found])
    shortest = _A_SPECK if len(found) > 2 else _A_LONE_LINE
    lines = (
        PrintedLine(_rounded(strip), () if is_garbled else its.words)
        for strip, its in found
        if (its.words and not is_garbled) or strip.length > shortest * strip.height
    )
    return PrintedPage(*picture.size, round(angle, 4), tuple(lines))


@dataclass(frozen=True, slots=True)
class _Reader:
    networks: Networks
    picture: Image.Image
    stop: Event
    pool: Executor

    def read(self, most_lines: int | None) -> tuple[_Found, float]:
        strips, angle, scale = _strips(self.networks, self.picture)
        if abs(angle) > math.pi / 3:  # lines are found more exactly when they are level
            turned = self.picture.transpose(Image.Transpose.ROTATE_90)
            level, angle, scale = _strips(self.networks, turned)
            width, angle = self.picture.width, angle + math.pi / 2
            strips = [s._replace(x=width - s.y, y=s.x).turned(math.pi / 2) for s in level]
        strips.sort(key=lambda each: -each.length / each.height)
        if self._are_upside_down([s for s in strips if math.cos(s.angle - angle) > 0.9][:_SAMPLES]):
            strips, angle = [each.turned(math.pi) for each in strips], (angle + math.pi) % math.tau
        found = list(self.pool.map(partial(self._either_way, angle), strips[:most_lines]))
        return self._with_closer_look(found, angle, scale) if not most_lines else found, angle

    def _line(self, strip: Strip) -> Read:
        if self.stop.is_set():
            raise CancelledError
        return read_line(self.networks, self.picture, strip)

    def _are_upside_down(self, strips: list[Strip]) -> bool:
        def surety(some: list[Strip]) -> float:
            return sum(each.surety for each in self.pool.map(self._line, some))

        samples = [s._replace(length=min(s.length, _A_SAMPLE * s.height)) for s in strips]
        as_they_are = surety(samples)
        is_full = as_they_are > 2 * sum(each.length / each.height for each in samples)
        return not is_full and surety([each.turned(math.pi) for each in samples]) > as_they_are

    def _either_way(self, angle: float, strip: Strip) -> tuple[Strip, Read]:
        """A line across the others may run up or down."""
        if (alike := math.cos(strip.angle - angle)) < -0.5:
            strip = strip.turned(math.pi)
        ways = [strip, strip.turned(math.pi)] if abs(alike) < 0.5 else [strip]
        return max(((way, self._line(way)) for way in ways), key=lambda each: each[1].surety)

    def _with_closer_look(self, found: _Found, angle: float, scale: float) -> _Found:
        """From afar, several lines of small print look like one that cannot be read."""
        unread = [s for s, its in found if not its.words and s.length > _A_SPECK * s.height]
        if not unread or scale > 0.5:
            return found
        wider = (s._replace(length=s.length + 4 * s.height, height=2 * s.height) for s in unread)
        xs, ys = zip(*(corner for each in wider for corner in each.corners()), strict=True)
        left, top = max(int(min(xs)), 0), max(int(min(ys)), 0)
        right, bottom = min(max(xs), self.picture.width), min(max(ys), self.picture.height)
        part = self.picture.crop((left, top, right + 1, bottom + 1))
        strips, _ = strips_in(self.networks, part, min(2.5 * scale, _scale(part, 2 * _A_LOOK)))
        moved = (each._replace(x=each.x + left, y=each.y + top) for each in strips)
        read = [(strip, its) for strip, its in found if its.words]
        known = [strip for strip, _ in read]
        new = [s for s in moved if not any(other.holds(s.x, s.y) for other in known)]
        closer = list(self.pool.map(partial(self._either_way, angle), new))
        if not any(its.words for _, its in closer):
            return found
        return [each for each in read if not any(s.holds(*each[0][:2]) for s in new)] + closer


def _strips(networks: Networks, picture: Image.Image) -> tuple[list[Strip], float, float]:
    """With their usual angle, and the scale that they were found at."""
    screens = max(max(picture.size) // min(picture.size) // 2, 1)  # in a long screenshot
    scale, closest = _scale(picture, _A_LOOK * screens), _scale(picture, _CLOSEST * screens)
    strips, angle = strips_in(networks, picture, scale)
    heights = [each.height for each in strips if each.length > _A_SPECK * each.height]
    if heights and median(heights) * scale < _SMALLEST and scale < closest:
        scale = min(_BEST_FOUND / median(heights), closest)
        strips, angle = strips_in(networks, picture, scale)
    return strips, angle, scale


def _scale(picture: Image.Image, pixels: int) -> float:
    return min(math.sqrt(pixels / (picture.width * picture.height)), 1)


def _is_garbled(lines: list[Read]) -> bool:
    """Some lines of an unknown script pass for known letters, but not a page of them."""
    is_unsure = sum(each.surety for each in lines) < _SURE * sum(each.letters for each in lines)
    words = [word.text for each in lines for word in each.words if _A_WORD.fullmatch(word.text)]
    alike = sum(map(_ALSO_CYRILLIC.issuperset, words))
    is_cyrillic = alike > max(len(words) / 2, 1) and not all(each.words for each in lines)
    return is_unsure or is_cyrillic or sum(each.lacks_accents for each in lines) > len(lines) / 5


def _rounded(strip: Strip) -> Strip:
    return Strip(*(round(each, 1) for each in strip))._replace(angle=round(strip.angle, 4))
