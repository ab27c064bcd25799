"""Finding the lines of print in a picture, whichever way they run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inglenook.media.ocr.networks import Chances, Networks
from inglenook.media.ocr.printed import Strip

_TILE, _OVERLAP, _STEP = 1152, 64, 32  # pixels. In tiles, a large picture takes no more memory
_CORE, _SURE = 0.3, 0.55
_FEWEST_PIXELS = 10
_MARGIN = 1.6  # round a core, in its area over its outline: the network was trained so
_LONG = 2.5  # times its height: only then does a line's shape say which way it runs
_MOST_LINES = 3000

Points = NDArray[np.float64]


def strips_in(networks: Networks, picture: Image.Image, scale: float) -> tuple[list[Strip], float]:
    """With the angle of most of them. That may be upside down, as may each."""
    chances = _chances_in(networks, picture, scale)
    back = np.divide(picture.size, chances.shape[::-1])
    cores = [
        (core + 0.5) * back
        for core in _patches(chances > _CORE)
        if len(core) >= _FEWEST_PIXELS and chances[core[:, 1], core[:, 0]].mean() >= _SURE
    ]
    cores = sorted(cores, key=len)[-_MOST_LINES:]
    own = [_around(core, _longest_axis(core), back[0]) for core in cores]
    angle = _usual_angle([strip for strip in own if strip.length > _LONG * strip.height])
    strips = (
        strip.turned(math.pi * (math.cos(strip.angle - angle) < 0))
        if strip.length > _LONG * strip.height
        else _around(core, angle, back[0])
        for core, strip in zip(cores, own, strict=True)
    )
    return _joined(strips, angle), angle


def _joined(strips: Iterable[Strip], angle: float) -> list[Strip]:
    """Where two parts of a line overlap, the letters there would be read twice."""
    joined: list[Strip] = []
    for strip in sorted(strips, key=lambda s: s.x * math.cos(angle) + s.y * math.sin(angle)):
        height, back = strip.height, strip.length / 2 - strip.height / 3  # to its first letter
        x, y = strip.x - back * math.cos(strip.angle), strip.y - back * math.sin(strip.angle)
        before = next((each for each in joined if each.holds(x, y)), None)
        if (
            before
            and math.cos(before.angle - strip.angle) > 0.99
            and abs(before.offset_of(strip.x, strip.y)[1]) < min(height, before.height) / 4
        ):
            joined.remove(before)
            strip = _around(np.array([*before.corners(), *strip.corners()]), before.angle, 0, 0)
        joined.append(strip)
    return joined


def _chances_in(networks: Networks, picture: Image.Image, scale: float) -> Chances:
    width, height = (max(round(side * scale / _STEP), 1) * _STEP for side in picture.size)
    scaled = picture.resize((width, height), Image.Resampling.BILINEAR)
    chances = np.zeros((height, width), np.float32)
    for (left, right), (top, bottom) in product(_spans(width), _spans(height)):
        found = networks.print_in(scaled.crop((left, top, right, bottom)))
        x, y = (_OVERLAP // 2 * bool(edge) for edge in (left, top))
        chances[top + y : bottom, left + x : right] = found[y:, x:]
    return chances


def _spans(length: int) -> list[tuple[int, int]]:
    count = max(math.ceil((length - _OVERLAP) / (_TILE - _OVERLAP)), 1)
    stride = math.ceil((length - _OVERLAP) / count / _STEP) * _STEP
    return [(n * stride, min((n + 1) * stride + _OVERLAP, length)) for n in range(count)]


def _patches(mask: NDArray[np.bool_]) -> Iterator[NDArray[np.intp]]:
    """The pixels of each part that hangs together, found from its runs along the rows."""
    edges = np.diff(mask.astype(np.int8), axis=1, prepend=0, append=0)
    (rows, starts), ends = np.nonzero(edges == 1), np.nonzero(edges == -1)[1]
    width = edges.shape[1]
    firsts = np.searchsorted(rows * width + ends, (rows - 1) * width + starts).tolist()
    stops = np.searchsorted(rows * width + starts, (rows - 1) * width + ends, "right").tolist()
    parents = list(range(len(rows)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, above in enumerate(map(range, firsts, stops)):
        for other in above:
            parents[root(other)] = root(run)
    patches = defaultdict[int, list[int]](list)
    for run in range(len(rows)):
        patches[root(run)].append(run)
    for runs in patches.values():
        xs = np.concatenate([np.arange(starts[run], ends[run]) for run in runs])
        yield np.column_stack([xs, rows[runs].repeat(ends[runs] - starts[runs])])


def _longest_axis(core: Points) -> float:
    (xx, xy), (_, yy) = np.cov(core.T)
    return math.atan2(2 * xy, xx - yy) / 2


def _usual_angle(strips: list[Strip]) -> float:
    if not strips:
        return 0
    angles, weights = np.array([(each.angle, each.length**2) for each in strips]).T
    rough = angles[np.argmax([weights @ (np.cos(2 * (angles - a)) > 0.97) for a in angles])]
    near = weights * (np.cos(2 * (angles - rough)) > 0.97)
    return float(np.angle(near @ np.exp(2j * angles))) / 2


def _around(core: Points, angle: float, pixel: float, margin: float = _MARGIN) -> Strip:
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    upright = core @ axes
    low, high = upright.min(axis=0), upright.max(axis=0)
    (x, y), (length, height) = axes @ (low + high) / 2, high - low + pixel
    margin *= length * height / (length + height)
    return Strip(float(x), float(y), angle, float(length + margin), float(height + margin))
