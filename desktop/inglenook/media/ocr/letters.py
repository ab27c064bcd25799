"""Reading one line of print, and noticing when it is in a script that is not known."""

import re
from itertools import groupby, pairwise
from statistics import mean
from typing import NamedTuple

import numpy as np
from PIL import Image

from inglenook.media.ocr.networks import Networks
from inglenook.media.ocr.printed import PrintedWord, Strip

_HEIGHT, _STEP = 48, 8  # pixels, as the network takes a line and goes along it
_WIDEST = 4000
_SQUEEZED = 0.85  # it reads narrow letters as well, and sooner
_SURE = 0.75
_HALF_A_LETTER, _MOST_LOST = 0.65, 0.12  # of the line's height, and of its length
_GREEK = re.compile("[Α-ω]")
_VIETNAMESE = re.compile("[ươƯƠẠồ]")


class Letter(NamedTuple):
    text: str
    middle: float  # a share of its line's length
    chance: float


class Read(NamedTuple):
    words: tuple[PrintedWord, ...]  # none if it cannot be read
    surety: float = 0  # about how many letters it is sure of
    letters: int = 0
    lacks_accents: bool = False  # it is Vietnamese, of which the network has only some letters


def read_line(networks: Networks, picture: Image.Image, strip: Strip) -> Read:
    line = _cut_out(picture, strip)
    letters = _letters_in(networks, line)
    if not (inked := [each for each in letters if each.text.strip()]):
        return Read(())
    text, chances = "".join(each.text for each in inked), [each.chance for each in inked]
    # It has no accented Greek letters, and passes over them as over any that it does not know.
    is_greek = len(_GREEK.findall(text)) > max(3, len(text) // 3)
    if is_greek or mean(chances) < _SURE or _share_passed_over(line, inked) > _MOST_LOST:
        return Read(())
    words = _words(letters, strip.height / strip.length)
    surety = sum(each**4 for each in chances)
    return Read(words, surety, len(inked), bool(_VIETNAMESE.search(text)))


def _cut_out(picture: Image.Image, strip: Strip) -> Image.Image:
    top_left, top_right, bottom_right, bottom_left = strip.corners()
    line = picture.transform(
        (max(round(strip.length), 1), max(round(strip.height), 1)),
        Image.Transform.QUAD,
        (*top_left, *bottom_left, *bottom_right, *top_right),
        Image.Resampling.BILINEAR,
        fillcolor="white",
    )
    width = min(max(_SQUEEZED * _HEIGHT * strip.length / strip.height, _HEIGHT), _WIDEST)
    return line.resize((round(width / _STEP) * _STEP, _HEIGHT), Image.Resampling.BICUBIC)


def _letters_in(networks: Networks, line: Image.Image) -> list[Letter]:
    chances = networks.letters_in(line)
    best = chances.argmax(axis=1)
    surety, letters = chances[np.arange(len(best)), best].tolist(), []
    for number, run in groupby(range(len(best)), best.tolist().__getitem__):
        if number:
            steps = list(run)
            middle = (steps[0] + steps[-1] + 1) / 2 / len(best)
            letters.append(Letter(networks.letters[number], middle, max(surety[n] for n in steps)))
    return letters


def _share_passed_over(line: Image.Image, letters: list[Letter]) -> float:
    """Stretches with no letter, whose ink is too tall for a row of dots or a rule."""
    grey = np.asarray(line.convert("L"), np.float32)[_HEIGHT // 6 : -_HEIGHT // 6]
    contrast = np.abs(grey - np.median(grey))
    ink, reach, lost = contrast > contrast.max() / 2, round(_HALF_A_LETTER * _HEIGHT), 0
    middles = [round(each.middle * line.width) for each in letters]
    for before, after in pairwise([-reach // 2, *middles, line.width + reach // 2]):
        gap = ink[:, max(before + reach, 0) : max(after - reach, 0)]
        if gap.any(axis=1).mean() > 0.4 and gap.any(axis=0).sum() > _HEIGHT // 4:
            lost += gap.shape[1] + reach
    return lost / line.width


def _words(letters: list[Letter], height: float) -> tuple[PrintedWord, ...]:
    words = []
    for is_space, run in groupby(letters, lambda each: not each.text.strip()):
        if not is_space:
            own = list(run)
            first, last = own[0].middle, own[-1].middle
            half = (last - first) / (len(own) - 1) / 2 if own[1:] else height / 4
            start, end = round(max(first - half, 0), 3), round(min(last + half, 1), 3)
            words.append(PrintedWord("".join(each.text for each in own), start, end))
    return tuple(words)
