"""Rich Text Format."""

import re

from inglenook.common.phrases import Say
from inglenook.documents.file import File
from inglenook.documents.office import symbols
from inglenook.documents.office.conversion import converted
from inglenook.documents.reading import Reading

# anydoc keeps bold and italic, so those are made to stand for raised and lowered.
_INSTEAD = {
    b"b": rb"\outl0",
    b"i": rb"\outl0",
    b"super": rb"\b\i0",
    b"sub": rb"\b0\i1",
    b"up": rb"\b\i0",
    b"dn": rb"\b0\i1",
    b"nosupersub": rb"\b0\i0",
    b"v": rb"\b\i1",
    b"deleted": rb"\strike1",
}
_OFF = {
    b"up": rb"\b0",
    b"dn": rb"\i0",
    b"v": rb"\b0\i0",
    b"super": rb"\b0",
    b"sub": rb"\i0",
    b"deleted": rb"\strike0",
}
_CONTROL = re.compile(rb"\\\\|\\(%s)(-?\d+|(?![a-z]))" % b"|".join(_INSTEAD))
_MARGIN = re.compile(rb"\{\\(header|footer)[lrf]?(?![a-z])")
_COMMENT = re.compile(rb"\{\\\*\\annotation(?![a-z])")


def recognises(file: File) -> bool:
    return file.data.lstrip(b"\xef\xbb\xbf \r\n").startswith(rb"{\rtf")


def read(file: File) -> Reading:
    data, reading = _CONTROL.sub(_swapped, file.data[file.data.index(b"{") :]), Reading()
    data = _MARGIN.sub(lambda found: rb"{\pard\plain %s: " % found[1].title(), data)
    data = _COMMENT.sub(rb"{\\footnote Comment: ", data)
    if re.search(rb"FORM(CHECKBOX|DROPDOWN)", data):
        reading.note(Say.TICK_BOXES_UNREAD())
    text = converted(file, _with_symbols(data), "rtf", reading, styles_mean_position=True)
    reading.text = re.sub(r"(?m)^(Header|Footer):\s*?$\n*", "", text)
    return reading


def _swapped(found: re.Match[bytes]) -> bytes:
    if not found[1]:
        return found[0]
    return _OFF.get(found[1], _INSTEAD[found[1]]) if found[2] == b"0" else _INSTEAD[found[1]]


def _with_symbols(data: bytes) -> bytes:
    def greek(found: re.Match[bytes]) -> bytes:
        letters = symbols.letters("Symbol", found[2].decode())
        return found[1] + b"{\\uc0%s}" % b"".join(b"\\u%d " % ord(each) for each in letters)

    for number in re.findall(rb"\{\\f(\d+)[^;]{0,200}?[ }]Symbol[;{]", data[:100_000]):
        data = re.sub(
            rb"(\\f%s(?!\d)(?:\\[a-eg-z][a-z]*+-?\d*+|\\fs\d+|\s)*+)([A-Za-z]+)(?=[}\s])" % number,
            greek,
            data,
        )
    return data
