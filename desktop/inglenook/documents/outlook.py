"""An e-mail that was dragged out of Outlook. The numbers are those of Microsoft's [MS-OXPROPS]."""

import struct
from datetime import UTC, datetime, timedelta

from inglenook.documents import mail, text, web_page
from inglenook.documents.file import File
from inglenook.documents.reading import Reading

_PROPERTIES, _VALUE = "__properties_version1.0", "__substg1.0_"
_HEADERS = {"From": "0C1A", "To": "0E04", "Cc": "0E03", "Subject": "0037"}
_SENT_AT = 0x00390040


def recognises(file: File) -> bool:
    return _PROPERTIES in file.streams


def read(file: File) -> Reading:
    reading = Reading()

    def words(number: str, folder: str = "") -> str:
        path = f"{folder}{_VALUE}{number}"
        wide = file.stream(f"{path}001F").decode("utf-16-le", "replace")
        narrow = file.stream(f"{path}001E") or file.stream(f"{path}0102")
        return (wide or text.decoded(narrow, reading)).rstrip("\0").replace("\r\n", "\n")

    headers = {name: words(number) for name, number in _HEADERS.items()}
    for tag, _, ticks in struct.iter_unpack("<IIQ", file.stream(_PROPERTIES)[32:]):
        if tag == _SENT_AT:
            sent = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
            headers["Date"] = f"{sent:%Y-%m-%d %H:%M} UTC"
    body = web_page.page_text(file, page, reading) if (page := words("1013")) else words("1000")
    folders = {f"{path.partition('/')[0]}/" for path in file.streams if path.startswith("__attach")}
    files = (
        (words("3707", each) or words("3001", each), file.stream(f"{each}{_VALUE}37010102"))
        for each in sorted(folders)
    )
    reading.text = mail.letter(file, headers, body, files, reading)
    return reading
