"""The times of day in a sentence: 22:00, 10 p.m. and 22 Uhr alike."""

import re
from collections.abc import Iterator

from inglenook.answering.checks.figures import Figure, Form
from inglenook.answering.checks.sentences import Sentence

NOON = 12 * 60
_TIME = re.compile(r"(2[0-4]|[01]?\d)(?::(\d\d))?")
_AFTER = re.compile(r"\s?(?:([ap])\.? ?m\b|uhr\b|h\b|[時时点])", re.IGNORECASE)
_UNTIL = re.compile(r"\s?(?:[-–〜]|\w{1,5})\s?")  # as in “22 bis 6 Uhr”


def times_in(sentence: Sentence) -> Iterator[tuple[Figure, set[int]]]:
    """Each with the minutes after midnight that it may mean."""
    text, later = sentence.text, None
    for figure in reversed(sentence.figures):
        if not (time := _TIME.fullmatch(figure.text)):
            continue
        after = _AFTER.match(text, figure.end)
        begins_a_range = later is not None and _UNTIL.fullmatch(text, figure.end, later)
        if not (after or begins_a_range or figure.form is Form.CLOCK):
            continue
        hour, later = int(time[1]), figure.start
        morning = hour % 12 * 60 + int(time[2] or 0)
        half = (after[1] or "").lower() if after else ""
        if 12 < hour < 24 or half == "p":
            yield figure, {morning + NOON}
        else:
            yield figure, {morning} if half == "a" else {morning, morning + NOON}
