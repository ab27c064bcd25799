"""Where sentences end, by their form alone."""

import re
from collections.abc import Iterator

_CLOSING = "[\"'”’»)\\]」』）*]*"
_END = re.compile(
    rf"[。！？।؟]+{_CLOSING}|(?P<stop>[.!?…]){_CLOSING}(?:\[\d+\])*(?=\s+(?P<next>\S))|(?=\n\n)"
)
# An initial, a title such as Dr. or Mrs., or the number of an item or a day.
_SHORTENED = re.compile(r"(?<![\w,])(?:[^\W\d]|[A-Z][a-z]|[A-Z][b-df-hj-np-tv-xz]{2}|\d\d?)\Z")
_SEEN_AFTER = 8  # characters, to find what comes next


def sentence_ends(text: str, start: int, stop: int) -> Iterator[int]:
    """Those after `start`, up to and at `stop`."""
    for end in _END.finditer(text, start, stop + _SEEN_AFTER):
        at = end.start()
        goes_on = end["stop"] and (
            end["next"].islower()
            or (end["stop"] == "." and _SHORTENED.search(text, max(at - 3, 0), at))
        )
        if start < end.end() <= stop and not goes_on:
            yield end.end()
