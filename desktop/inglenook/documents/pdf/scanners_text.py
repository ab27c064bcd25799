"""Whether the text that a scanner put in a PDF can be trusted. It blocks."""

from collections.abc import Callable, Mapping
from threading import Event

from PIL import Image

from inglenook.media.ocr.networks import Networks
from inglenook.media.ocr.pages import read_page

_PAGES, _LINES = 3, 6  # that are sampled
_FEWEST_WORDS, _AGREEING = 3, 0.8


def are_garbled(layers: Mapping[int, str], draw: Callable[[int], Image.Image]) -> bool:
    """A few lines are read afresh. One scanner made all the pages, so they stand or fall as one."""
    networks, numbers = Networks(), sorted(layers)
    for number in {numbers[(len(numbers) - 1) * n // (_PAGES - 1)] for n in range(_PAGES)}:
        printed, theirs = read_page(networks, draw(number), Event(), _LINES), _bare(layers[number])
        words = (_bare(word.text) for line in printed.lines for word in line.words)
        ours = [word[n : n + 5] for word in words for n in range(0, len(word) - 2, 5)]
        is_judged = printed.is_legible and len(ours) >= _FEWEST_WORDS
        if is_judged and sum(each in theirs for each in ours) < _AGREEING * len(ours):
            return True
    return False


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
