"""Word 97 to 2003. The offsets are those of Microsoft's [MS-DOC]."""

import io
import re
import struct
from collections.abc import Iterator
from itertools import accumulate, pairwise

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office.conversion import converted
from inglenook.documents.reading import Reading

_STORY_LENGTHS, _PLACES = 0x4C, 0x9A  # in the file's header
_STYLES, _RUN_PAGES, _FONTS, _PIECES = 1, 12, 15, 33  # among its places
_PAGE = 512
# Three bytes each, so that one can take another's place.
_BOLD, _ITALIC, _STRUCK, _NOTHING = b"\x35\x08\x01", b"\x36\x08\x01", b"\x37\x08\x01", b"\x39\x08\0"
_LOOK = re.compile(
    rb"[\x35\x36\x3c\x00]\x08[\x01\x81]|\x48\x2a[\x01\x02]|\x53\x2a\x01|\x45\x48..", re.S
)
_INSTEAD = {b"\x48\x2a\x01": _BOLD, b"\x48\x2a\x02": _ITALIC}
_MOVED, _FONT, _SYMBOL = b"\x45\x48", b"\x4f\x4a", b"\x09\x6a"
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]|[\0-\x06\x08\x15]")


def recognises(file: File) -> bool:
    return "WordDocument" in file.streams


def read(file: File) -> Reading:
    reading, main = Reading(), file.stream("WordDocument")
    version, flags = struct.unpack_from("<H6xH", main, 2)
    if version < 0xC0 or flags & 0x100:  # older, or locked: anydoc says which
        return Reading(converted(file, file.data, "doc", reading))
    table_name = "1Table" if flags & 0x200 else "0Table"
    table = file.stream(table_name)
    data = _with_positions_as_styles(file, main, table_name)
    body = converted(file, data, "doc", reading, styles_mean_position=True)
    story, _, margins, _, comments, _, boxes, margin_boxes = _stories(main, table)
    blocks = [
        *notation.labelled("Header or footer", _paragraphs(margins + margin_boxes)),
        body,
        *notation.labelled("Text box", _paragraphs(boxes)),
        *notation.labelled("Comment", (" ".join(_paragraphs(c)) for c in comments.split("\x05"))),
    ]
    if any(path.startswith("ObjectPool/") for path in file.streams):
        reading.note(Say.DRAWING_UNREAD())
        blocks.append("[Equations or charts in this document were not read.]")
    if "FORMCHECKBOX" in story or "FORMDROPDOWN" in story:
        reading.note(Say.TICK_BOXES_UNREAD())
    if _uses_symbol_font(main, table):
        reading.note(Say.SYMBOL_FONT())
    reading.text = "\n\n".join(blocks)
    return reading


def _place(main: bytes, number: int) -> slice:
    start, length = struct.unpack_from("<II", main, _PLACES + 8 * number)
    return slice(start, start + length)


def _with_positions_as_styles(file: File, main: bytes, table_name: str) -> bytes:
    """anydoc keeps bold and italic, so those are made to stand for raised and lowered."""
    import olefile

    text, table = bytearray(main), bytearray(file.stream(table_name))
    styles = _place(main, _STYLES)
    table[styles] = re.sub(rb"[\x35\x36]\x08[\x01\x81]", _NOTHING, table[styles])
    for at, looks in _looks_of_runs(main, bytes(table)):
        changed = _LOOK.sub(_instead, looks)
        text[at : at + 1 + len(changed)] = bytes([len(changed)]) + changed
    copy = io.BytesIO(file.data)
    ole = olefile.OleFileIO(copy, write_mode=True)
    ole.write_stream("WordDocument", bytes(text))
    ole.write_stream(table_name, bytes(table))
    return copy.getvalue()


def _instead(found: re.Match[bytes]) -> bytes:
    if (look := found[0]).startswith(_MOVED):
        (half_points,) = struct.unpack("<h", look[2:])
        return _BOLD if 2 <= half_points < 50 else _ITALIC if -50 < half_points <= -2 else look
    # What is deleted, hidden or struck twice has to pass for struck.
    return _INSTEAD.get(look, _NOTHING if look[0] in (0x35, 0x36) else _STRUCK)


def _looks_of_runs(main: bytes, table: bytes) -> Iterator[tuple[int, bytes]]:
    """Each with its place, where a byte gives its length."""
    pages = table[_place(main, _RUN_PAGES)]
    for (number,) in struct.iter_unpack("<I", pages[len(pages) // 2 + 2 :]):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        for half in set(page[4 * (page[-1] + 1) :][: page[-1]]) - {0}:
            yield number * _PAGE + 2 * half, page[2 * half + 1 :][: page[2 * half]]


def _uses_symbol_font(main: bytes, table: bytes) -> bool:
    fonts, signs = table[_place(main, _FONTS)][4:], [_SYMBOL]
    for number in range(2**15):
        if not fonts:
            break
        if fonts[40:].startswith("Symbol\0".encode("utf-16-le")):
            signs.append(_FONT + struct.pack("<H", number))
        fonts = fonts[fonts[0] + 1 :]
    return any(sign in looks for _, looks in _looks_of_runs(main, table) for sign in signs)


def _stories(main: bytes, table: bytes) -> list[str]:
    """The body, footnotes, headers, macros, comments, endnotes, and two kinds of text box."""
    pieces = table[_place(main, _PIECES)]
    while pieces[0] == 1:
        pieces = pieces[3 + struct.unpack_from("<H", pieces, 1)[0] :]
    count = (struct.unpack_from("<I", pieces, 1)[0] - 4) // 12
    bounds, units = struct.unpack_from(f"<{count + 1}I", pieces, 5), bytearray()
    for number, (start, end) in enumerate(pairwise(bounds)):
        (place,) = struct.unpack_from("<I", pieces, 5 + 4 * (count + 1) + 8 * number + 2)
        if place & 2**30:
            narrow = main[(place - 2**30) // 2 :][: end - start]
            units += narrow.decode("cp1252", "replace").encode("utf-16-le")
        else:
            units += main[place : place + 2 * (end - start)]
        if len(units) > 2 * len(main):
            raise ValueError("Its pieces overlap")
    ends = accumulate(struct.unpack_from("<8I", main, _STORY_LENGTHS), initial=0)
    return [units[2 * a : 2 * b].decode("utf-16-le", "replace") for a, b in pairwise(ends)]


def _paragraphs(story: str) -> list[str]:
    return re.split("[\r\x07]", _FIELD_CODE.sub("", story))
