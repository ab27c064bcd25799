"""The records of a PowerPoint 97 file. The numbers are those of Microsoft's [MS-PPT]."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

TEXT_KIND, WIDE_TEXT, TEXT_STYLES, NARROW_TEXT = 3999, 4000, 4001, 4008
_DEEPEST = 30
# Which bits of a mask announce a field, and its bytes. They come in this order.
_PARAGRAPH_FIELDS = [
    *((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2), (0x1000, 2)),
    *((0x2000, 2), (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2)),
]
_TABS, _AFTER_TABS = 0x100000, [(0x10000, 2), (0xE0000, 2), (0x200000, 2)]
_LETTER_FIELDS = [
    *((0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2)),
    *((0x20000, 2), (0x40000, 4)),
]
_POSITION = 0x80000


class Record(NamedTuple):
    kind: int
    start: int  # of what it holds, after its header of 8 bytes
    end: int
    holds_others: bool


def records_in(data: bytes | bytearray, start: int, end: int) -> Iterator[Record]:
    while start + 8 <= end:
        version, kind, length = struct.unpack_from("<HHI", data, start)
        if start + 8 + length > end:
            return
        yield Record(kind, start + 8, start := start + 8 + length, version & 15 == 15)


def all_records(data: bytes | bytearray, start: int, end: int, depth: int = 0) -> Iterator[Record]:
    for record in records_in(data, start, end):
        yield record
        if record.holds_others and depth < _DEEPEST:
            yield from all_records(data, record.start, record.end, depth + 1)


def text_of(data: bytes | bytearray, record: Record) -> str:
    encoding = {WIDE_TEXT: "utf-16-le", NARROW_TEXT: "latin-1"}.get(record.kind)
    return data[record.start : record.end].decode(encoding, "replace") if encoding else ""


def shifted_letters(styles: bytes, length: int) -> Iterator[tuple[int, int]]:
    """The place of each one in a text of that length, and how far it is raised."""

    def size(mask: int, fields: list[tuple[int, int]]) -> int:
        return sum(count for bits, count in fields if mask & bits)

    at = done = 0
    while done <= length and at + 10 <= len(styles):
        count, _, mask = struct.unpack_from("<IHI", styles, at)
        at, done = at + 10 + size(mask, _PARAGRAPH_FIELDS), done + count
        at += 2 + 4 * int.from_bytes(styles[at : at + 2], "little") if mask & _TABS else 0
        at += size(mask, _AFTER_TABS)
    done = 0
    while done < length and at + 8 <= len(styles):
        count, mask = struct.unpack_from("<II", styles, at)
        at += 8 + size(mask, _LETTER_FIELDS)
        if mask & _POSITION:
            if shift := int.from_bytes(styles[at : at + 2], "little", signed=True):
                yield from ((n, shift) for n in range(done, min(done + count, length)))
            at += 2
        done += count
