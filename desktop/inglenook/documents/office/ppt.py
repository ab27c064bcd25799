"""PowerPoint 97 to 2003. Its records point at each other, so each change keeps their lengths."""

import io
import struct

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import ppt_records as records
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.ppt_records import Record, all_records, records_in
from inglenook.documents.office.reading_order import Frame, Shape, in_reading_order
from inglenook.documents.reading import Reading

_STREAM = "PowerPoint Document"
_GROUP, _PLACE_IN_GROUP, _PLACE_ON_SLIDE = 0xF003, 0xF00F, 0xF010
_TITLES = (0, 6)  # among the kinds of text
_LONGEST_RAISED = 30  # characters; more is a line that was only nudged
_STAND_INS = [chr(code) for code in range(0xFF, 0xA0, -1) if code != 0xAD]


def recognises(file: File) -> bool:
    return _STREAM in file.streams


def read(file: File) -> Reading:
    import olefile

    reading, data = Reading(notes=[Say.ONLY_WORDS_READ()]), bytearray(file.stream(_STREAM))
    meanings = _stand_in_for_shifted_letters(data)
    groups = [each for each in all_records(data, 0, len(data)) if each.kind == _GROUP]
    for group in reversed(groups):  # the inner ones first, while they are still in place
        _put_in_reading_order(data, group)
    copy = io.BytesIO(file.data)
    olefile.OleFileIO(copy, write_mode=True).write_stream(_STREAM, bytes(data))
    text = converted(file, copy.getvalue(), "ppt", reading)
    reading.text = notation.finished(text.translate(str.maketrans(meanings)))
    return reading


def _stand_in_for_shifted_letters(data: bytearray) -> dict[str, str]:
    """With letters that the slides do not use, since anydoc drops what is said of positions."""
    found = list(all_records(data, 0, len(data)))
    used = {letter for record in found for letter in records.text_of(data, record)}
    spare = [letter for letter in _STAND_INS if letter not in used]
    stand_ins: dict[str, str] = {}
    text = None
    for record in found:
        if record.kind in (records.TEXT_KIND, records.WIDE_TEXT, records.NARROW_TEXT):
            text = None if record.kind == records.TEXT_KIND else record
        elif record.kind == records.TEXT_STYLES and text:
            width = 2 if text.kind == records.WIDE_TEXT else 1
            length, styles = (text.end - text.start) // width, data[record.start : record.end]
            shifted = list(records.shifted_letters(bytes(styles), length))
            for place, shift in [] if len(shifted) == length > _LONGEST_RAISED else shifted:
                at = slice(text.start + width * place, text.start + width * (place + 1))
                letter = chr(int.from_bytes(data[at], "little"))
                meaning = (notation.RAISED if shift > 0 else notation.LOWERED).format(letter)
                if letter.isprintable() and (meaning in stand_ins or spare):
                    stand_ins[meaning] = stand_ins.get(meaning) or spare.pop()
                    data[at] = ord(stand_ins[meaning]).to_bytes(width, "little")
    return {letter: meaning for meaning, letter in stand_ins.items()}


def _put_in_reading_order(data: bytearray, group: Record) -> None:
    """Its first record describes the group itself."""
    if members := list(records_in(data, group.start, group.end))[1:]:
        order = in_reading_order([_shape(data, each) for each in members])
        moved = (data[members[n].start - 8 : members[n].end] for n in order)
        data[members[0].start - 8 : members[-1].end] = b"".join(moved)


def _shape(data: bytearray, member: Record) -> Shape:
    inside, frame = list(all_records(data, member.start, member.end)), None
    place = next((r for r in inside if r.kind in (_PLACE_IN_GROUP, _PLACE_ON_SLIDE)), None)
    if place and (size := place.end - place.start) in (8, 16):
        left, top, right, bottom = struct.unpack_from(
            "<4h" if size == 8 else "<4i", data, place.start
        )
        if place.kind == _PLACE_ON_SLIDE:
            left, top = top, left
        frame = Frame(left, top, right - left, bottom - top)
    kinds = [data[r.start] for r in inside if r.kind == records.TEXT_KIND and r.end > r.start]
    text = "".join(records.text_of(data, each) for each in inside)
    return Shape(frame, text, is_title=len(kinds) == 1 and kinds[0] in _TITLES)
