"""Writing a page as HTML, PDF or Word, or to a printer. These calls block, on a worker."""

import base64
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QLocale, QMarginsF, QUrl
from PySide6.QtGui import QImage, QPagedPaintDevice, QPageSize, QPdfWriter, QTextDocument

from inglenook.markdown.pieces import Drawing
from inglenook.store.files import write_atomically
from inglenook.transfer.page_blocks import Block
from inglenook.ui.export.charts import as_png, with_charts
from inglenook.ui.export.page import html_of
from inglenook.ui.look.icons import svg_image
from inglenook.ui.look.theme import LIGHT

_SHARPNESS, _MOST_PIXELS = 4, 3000  # of a formula or a diagram, on paper


def write_html(path: Path, title: str, blocks: Iterable[Block]) -> None:
    def address_of(picture: Drawing | bytes) -> str:
        data = picture if isinstance(picture, bytes) else _inked(picture).encode()
        kind = "png" if data.startswith(b"\x89PNG") else "jpeg" if data is picture else "svg+xml"
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    html = html_of(title, with_charts(blocks), address_of, for_browser=True)
    write_atomically(path, html.encode(errors="replace"), private=False)


def write_pdf(path: Path, title: str, blocks: Iterable[Block]) -> None:
    (buffer := QBuffer()).open(QIODevice.OpenModeFlag.WriteOnly)  # Qt would hide a full disk
    writer, sizes = QPdfWriter(buffer), QPageSize.PageSizeId
    writer.setPageSize(QPageSize(sizes.Letter if _uses_letter_paper() else sizes.A4))
    writer.setPageMargins(QMarginsF())  # the document then adds its own, and page numbers
    writer.setTitle(title)
    writer.setCreator("Inglenook")
    write_pages(writer, title, blocks)
    write_atomically(path, bytes(buffer.data().data()), private=False)


def write_word(path: Path, title: str, blocks: Iterable[Block]) -> None:
    from inglenook.transfer.word import write_word

    def draw(drawing: Drawing) -> bytes:
        return as_png(_image(drawing))

    write_word(path, title, with_charts(blocks), draw, is_letter_size=_uses_letter_paper())


def write_pages(device: QPagedPaintDevice, title: str, blocks: Iterable[Block]) -> None:
    document, names = QTextDocument(), dict[Drawing | bytes, str]()

    def address_of(picture: Drawing | bytes) -> str:
        return names.setdefault(picture, f"picture:{len(names)}")

    document.setHtml(html_of(title, with_charts(blocks), address_of, for_browser=False))
    for picture, name in names.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), _image(picture))
    document.print_(device)


def _uses_letter_paper() -> bool:
    return QLocale.system().measurementSystem() is QLocale.MeasurementSystem.ImperialUSSystem


def _image(picture: Drawing | bytes) -> QImage:
    if isinstance(picture, bytes):
        return QImage.fromData(picture)
    scale = min(_SHARPNESS, _MOST_PIXELS / max(picture.width, picture.height))
    return svg_image(_inked(picture), round(picture.width * scale), round(picture.height * scale))


def _inked(drawing: Drawing) -> str:
    return drawing.svg.replace("currentColor", LIGHT.text)
