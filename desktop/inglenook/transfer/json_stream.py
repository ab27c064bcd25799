"""The items of a JSON array, one at a time, however large the file.

Not ijson: exports hold halves of emoji, where a title was cut, and its C parser stops at those.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

MAX_ITEM_CHARACTERS = 300_000_000  # one chat, which can hold its pictures as text
_PIECE = 2**20
_BETWEEN = re.compile(r"[\s,]*")
_LONGEST_WORD = 16  # a fault this near the end of what has been read may be a cut "-Infinity"


def items(name: str, file: IO[bytes]) -> Iterator[Any]:
    """A file that holds no array counts as an array of what it does hold."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    reader = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield from _items(name, reader)
    except UnicodeDecodeError as error:
        raise InglenookError(tr("“{name}” is not saved as UTF-8 or UTF-16.", name=name)) from error
    except RecursionError as error:
        raise InglenookError(
            tr("“{name}” is too complex to be an export of chats.", name=name)
        ) from error
    finally:
        if not file.closed:
            reader.detach()  # the file is its opener's to close


def _items(name: str, reader: IO[str]) -> Iterator[Any]:
    decoder, held = json.JSONDecoder(), reader.read(_PIECE).lstrip()
    in_array = held.startswith("[")
    place = int(in_array)
    while True:
        place = _BETWEEN.match(held, place).end()  # type: ignore[union-attr]
        if len(held) - place < 4 * _LONGEST_WORD and (more := reader.read(_PIECE)):
            held, place = held[place:] + more, 0  # or a number could be cut in two
            continue
        if in_array and held.startswith("]", place):
            return
        try:
            item, place = decoder.raw_decode(held, place)
        except ValueError as error:
            if not _wants_more(error):
                raise InglenookError(tr("“{name}” is not valid JSON.", name=name)) from error
            held, place = held[place:], 0
            if len(held) > MAX_ITEM_CHARACTERS:
                limit = MAX_ITEM_CHARACTERS
                raise InglenookError(
                    tr(
                        "“{name}” holds a chat of over {limit:,} characters.",
                        name=name,
                        limit=limit,
                    )
                ) from error
            # Twice as much each time, or a large chat would be parsed over and over.
            if not (more := reader.read(max(len(held), _PIECE))):
                if not (held or in_array):
                    return
                raise InglenookError(
                    tr("“{name}” is cut short, or damaged at its end. Export it again.", name=name)
                ) from error
            held += more
        else:
            yield item


def _wants_more(error: ValueError) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or len(error.doc) - error.pos < _LONGEST_WORD
    )
