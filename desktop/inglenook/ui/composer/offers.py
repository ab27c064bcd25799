"""What a drop or a paste holds that can be attached."""

import base64
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage, QImageWriter

from inglenook.common.stored_names import PASTED_TEXT
from inglenook.common.translation import tr

LONG_PASTE_LINES = 200
LONG_PASTE_CHARACTERS = 20_000
_DATA_URL = re.compile(r"data:image/[\w.+-]+;base64,")
_ADDRESS = re.compile(r"(https?|blob|data|file):\S+")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/webp", "image/heic", "image/avif")


@dataclass(frozen=True, slots=True)
class PastedMedia:
    name: str
    content: bytes | QImage

    def encoded(self) -> bytes:
        """Slow for a large screenshot: call it on a worker."""
        if isinstance(self.content, bytes):
            return self.content
        buffer = QBuffer()
        writer = QImageWriter(buffer, b"png")
        writer.setCompression(20)
        writer.write(self.content)
        return bytes(buffer.data().data())


@dataclass(frozen=True, slots=True)
class PastedText:
    name: str
    text: str

    def encoded(self) -> bytes:
        """Without the control codes of a terminal's log, which would make it look like no text."""
        return _CONTROLS.sub("", self.text).encode(errors="replace")


Offer = Path | PastedMedia | PastedText


def offers_in(data: QMimeData) -> list[Offer]:
    """Nothing for text that belongs in the draft. An address on the web is never fetched."""
    if files := [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]:
        return list(files)
    text = data.text()
    stamp = time.strftime("%H:%M:%S")
    # Office programs add a picture of the text that is copied; browsers, a picture's address.
    wordless = not text.strip() or _ADDRESS.fullmatch(text.strip())
    if wordless and (picture := _picture_in(data, text)) is not None:
        return [PastedMedia(tr("Pasted picture at {stamp}", stamp=stamp), picture)]
    if sounds := [kind for kind in data.formats() if kind.startswith("audio/")]:
        return [
            PastedMedia(
                tr("Pasted recording at {stamp}", stamp=stamp), bytes(data.data(sounds[0]).data())
            )
        ]
    if len(text) > LONG_PASTE_CHARACTERS or text.count("\n") > LONG_PASTE_LINES:
        return [PastedText(f"{PASTED_TEXT} at {stamp}", text)]
    return []


def _picture_in(data: QMimeData, text: str) -> bytes | QImage | None:
    kinds = data.formats()
    own = [kind for kind in kinds if kind.startswith("application/octet-stream;name=")]  # Chromium
    for kind in [*(kind for kind in _PICTURE_TYPES if kind in kinds), *own]:
        if content := bytes(data.data(kind).data()):
            return content
    if data.hasImage():
        return QImage(data.imageData())
    if header := _DATA_URL.match(text):
        with suppress(ValueError):
            return base64.b64decode(text[header.end() :])
    return next((bytes(data.data(k).data()) for k in kinds if k.startswith("image/")), None)
