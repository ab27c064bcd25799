"""Changing values in the text of mcp.json, so that its comments and layout stay."""

import json
from collections.abc import Iterator
from contextlib import suppress

from inglenook.common.errors import InglenookError
from inglenook.tools.mcp.snippets import TOKEN, Entry, parse


def with_values_of(document: Entry, text: str) -> str | None:
    """None if more than values have changed."""
    with suppress(InglenookError, ValueError):
        values = zip(_leaves(parse(text)), _leaves(document), _places(text), strict=True)
        pieces, done = [], 0
        for old, new, (start, end) in values:
            if old != new:
                pieces += [text[done:start], json.dumps(new, ensure_ascii=False)]
                done = end
        if parse(changed := "".join([*pieces, text[done:]])) == document:
            return changed
    return None


def _leaves(value: object) -> Iterator[object]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _leaves(inner)
    else:
        yield value


def _places(text: str) -> list[tuple[int, int]]:
    """Where each of the leaves starts and ends."""
    places: list[tuple[int, int]] = []
    for token in TOKEN.finditer(text):
        if token[0] == ":":  # so that was a name
            places.pop()
        elif token.lastgroup != "gap" and token[0] not in "{}[],":
            goes_on = places and places[-1][1] == token.start()  # a number comes digit by digit
            places.append((places.pop()[0] if goes_on else token.start(), token.end()))
    return places
