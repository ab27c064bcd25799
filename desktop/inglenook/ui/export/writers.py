"""Writing a chat's page as HTML or PDF, or to a printer. These calls block, on a worker."""

import base64
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QUrl
from PySide6.QtGui import QImage, QPagedPaintDevice, QPageSize, QPdfWriter, QTextDocument

from inglenook.markdown.pieces import Drawing, Pieces
from inglenook.store.files import write_atomically
from inglenook.transfer.chat_page import ChatPage
from inglenook.ui.export.page import html_of
from inglenook.ui.look.icons import svg_image
from inglenook.ui.look.theme import LIGHT

Texts = Sequence[tuple[Pieces, ...]]
_SHARPNESS, _MOST_PIXELS = 4, 3000  # of a formula or a diagram, on paper


def write_html(path: Path, page: ChatPage, texts: Texts) -> None:
    def address_of(picture: Drawing | bytes) -> str:
        data = picture if isinstance(picture, bytes) else _inked(picture).encode()
        kind = "png" if data.startswith(b"\x89PNG") else "jpeg" if data is picture else "svg+xml"
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    html = html_of(page, texts, address_of, for_browser=True)
    write_atomically(path, html.encode(errors="replace"), private=False)


def write_pdf(path: Path, page: ChatPage, texts: Texts) -> None:
    (buffer := QBuffer()).open(QIODevice.OpenModeFlag.WriteOnly)  # Qt would hide a full disk
    writer, sizes = QPdfWriter(buffer), QPageSize.PageSizeId
    is_us = QLocale.system().measurementSystem() is QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize(sizes.Letter if is_us else sizes.A4))
    writer.setPageMargins(QMarginsF())  # the document then adds its own, and page numbers
    writer.setTitle(page.thread.title)
    writer.setCreator("Inglenook")
    write_pages(writer, page, texts)
    write_atomically(path, bytes(buffer.data().data()), private=False)


def write_pages(device: QPagedPaintDevice, page: ChatPage, texts: Texts) -> None:
    document, names = QTextDocument(), dict[Drawing | bytes, str]()

    def address_of(picture: Drawing | bytes) -> str:
        return names.setdefault(picture, f"picture:{len(names)}")

    document.setHtml(html_of(page, texts, address_of, for_browser=False))
    for picture, name in names.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), _image(picture))
    document.print_(device)


def _image(picture: Drawing | bytes) -> QImage:
    if isinstance(picture, bytes):
        return QImage.fromData(picture)
    scale = min(_SHARPNESS, _MOST_PIXELS / max(picture.width, picture.height))
    return svg_image(_inked(picture), round(picture.width * scale), round(picture.height * scale))


def _inked(drawing: Drawing) -> str:
    return drawing.svg.replace("currentColor", LIGHT.text)
