"""An e-mail with its attachments, or a web page that was saved as one file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents import text, web_page
from inglenook.documents.file import File
from inglenook.documents.pages import SCANNED
from inglenook.documents.reading import Picture, Reading, not_read

MAX_DEPTH = 8  # of e-mails inside e-mails
MAX_FILES = 100
_HEADER = re.compile(
    rb"(?im)^(from|to|subject|date|mime-version|received|message-id|content-type):"
)
_FIRST_LINE = re.compile(rb"(\xef\xbb\xbf)?(From \S+ .*\n)?(?=[\w-]+:)")


def recognises(file: File) -> bool:
    head = re.split(rb"\r?\n\r?\n", file.data[:100_000], maxsplit=1)[0]
    names = {name.lower() for name in _HEADER.findall(head)}
    return bool(_FIRST_LINE.match(head)) and b"from" in names and len(names) >= 3


def read(file: File) -> Reading:
    from email import message_from_bytes, policy

    reading, data = Reading(), file.data.removeprefix(b"\xef\xbb\xbf")
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    data = re.sub(rb"\n[ \t]+(?=\r?\n)", b"\n", data)  # or the headers would not seem to end
    # A mailbox holds several, each after such a line.
    several = re.split(rb"(?m)^From \S+ .*\d{4}.*\n", data)[1:] if data.startswith(b"From ") else []
    messages = (message_from_bytes(each, policy=policy.default) for each in several or [data])
    reading.text = "\n\n---\n\n".join(_message(file, message, reading) for message in messages)
    return reading


def _message(file: File, message: Any, reading: Reading) -> str:
    is_page = "Snapshot-Content-Location" in message
    headers = {name: str(message.get(name, "")) for name in ("From", "To", "Cc", "Date", "Subject")}
    bodies, files = [], []
    for part in _shown_parts(message):
        name, kind = part.get_filename() or "", part.get_content_type()
        if kind == "message/rfc822":
            files.append((name or "Forwarded message", part.get_payload(0).as_bytes()))
        elif kind in ("text/plain", "text/html") and not name:
            words = _decoded(part, reading)
            bodies.append(web_page.page_text(file, words, reading) if "html" in kind else words)
        elif kind != "text/css" and not (is_page and kind.startswith(("font/", "image/svg"))):
            files.append((name or kind, part.get_payload(decode=True) or b""))
    return letter(file, {} if is_page else headers, "\n\n".join(bodies), files, reading)


def _shown_parts(part: Any) -> Iterator[Any]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        versions = [
            each for each in part.get_payload() if each.get_content_type() != "text/calendar"
        ]
        for richest in versions[-1:]:
            yield from _shown_parts(richest)
        yield from (each for each in part.get_payload() if each not in versions)
    else:
        for each in part.get_payload():
            yield from _shown_parts(each)


def _decoded(part: Any, reading: Reading) -> str:
    data = part.get_payload(decode=True) or b""
    try:
        return str(data.decode(part.get_content_charset("ascii"))).replace("\r\n", "\n")
    except (UnicodeDecodeError, LookupError):  # it is not what it says it is
        return text.decoded(data, reading)


def letter(
    file: File,
    headers: Mapping[str, str],
    body: str,
    files: Iterable[tuple[str, bytes]],
    reading: Reading,
) -> str:
    lines = [f"{name}: {' '.join(value.split())}" for name, value in headers.items() if value]
    attached = (
        _attached(file, " ".join(name.split()), data, reading, allowed=number < MAX_FILES)
        for number, (name, data) in enumerate(files)
    )
    return "\n\n".join(filter(None, ["\n".join(lines), body.strip(), *attached]))


def _attached(file: File, name: str, data: bytes, reading: Reading, *, allowed: bool) -> str:
    from inglenook.media.pictures import is_picture

    if is_picture(data) and not text.begins(data[:4096]):
        return reading.add_picture(lambda: data, name)
    try:
        if file.depth >= MAX_DEPTH or not allowed:
            raise InglenookError(
                tr("“{name}” is one attachment too many. Attach it by itself.", name=name)
            )
        if not data:  # such as one of Outlook's own messages
            raise InglenookError(tr("Save “{name}”, and attach it by itself.", name=name))
        inner = file.read_inner(name, data)
    except InglenookError as error:
        reading.note(Say.ATTACHMENT_UNREAD(why=str(error)))
        return not_read(f"attachment {name}")
    reading.pictures += [Picture(f"{each.label} in {name}", each.load) for each in inner.pictures]
    reading.notes += [Say.OF_ATTACHMENT(name=name, note=note) for note in inner.notes]
    if SCANNED in inner.text:
        reading.note(Say.ATTACHMENT_HAS_SCANS(name=name))
    words = inner.text.replace(SCANNED, not_read("scanned page"))
    return f"[attachment: {name}]\n\n{words}"
