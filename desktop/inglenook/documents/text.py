"""A plain text file, in whatever encoding it was saved."""

import json
import re

from inglenook.common.phrases import Say
from inglenook.documents.file import File
from inglenook.documents.reading import Layout, Reading

_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_LAYOUTS = {"csv": Layout.CSV, "tsv": Layout.CSV, "md": Layout.MARKDOWN}


def begins(head: bytes) -> bool:
    encoding = json.detect_encoding(head)
    start = head.decode(encoding, errors="replace")
    # Anything decodes as UTF-16, so that is believed only of a file that declares it.
    declared = encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32") or start.isascii()
    return declared and not _BINARY.search(start)


def recognises(file: File) -> bool:
    return begins(file.data[:4096])


def read(file: File) -> Reading:
    reading = Reading(layout=_LAYOUTS.get(file.name.rpartition(".")[2].lower(), Layout.PLAIN))
    reading.text = decoded(file.data, reading)
    return reading


def decoded(data: bytes, reading: Reading) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) or 1, prefer_superset=True)
    encoding = found["encoding"] or "utf-8"
    text = data.decode(encoding, errors="replace")
    if not (text.isascii() or encoding.lower().startswith("utf")):
        reading.note(Say.ENCODING_GUESSED(encoding=encoding))
    if "\ufffd" in text:
        reading.note(Say.LETTERS_LOST())
    return text.replace("\r\n", "\n").replace("\r", "\n")
