"""What is copied: formatting for a word processor, and plain text for everything else."""

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImageWriter

from inglenook.markdown.citations import without_marks_to_files
from inglenook.markdown.pieces import CodeLine, Drawing, Pieces, spans_in
from inglenook.ui.look.icons import svg_image


def as_mime_data(pieces: Pieces) -> QMimeData:
    from inglenook.markdown.html import HtmlWriter
    from inglenook.markdown.plain_text import as_plain_text

    data, pieces = QMimeData(), without_marks_to_files(pieces)
    data.setText(as_plain_text(pieces))
    is_code = all(isinstance(piece, CodeLine) for piece in pieces)
    if not is_code or any(span.formula for span in spans_in(pieces)):
        html = HtmlWriter(address_of_diagram=_as_png_address).write(pieces)
        data.setHtml(f'<meta charset="utf-8">{html}')
    return data


def copy_pieces(pieces: Pieces) -> None:
    QGuiApplication.clipboard().setMimeData(as_mime_data(pieces))


def _as_png_address(diagram: Drawing) -> str:
    scale, buffer = min(2, 1500 / max(diagram.width, diagram.height)), QBuffer()
    image = svg_image(diagram.svg, round(diagram.width * scale), round(diagram.height * scale))
    QImageWriter(buffer, b"png").write(image)
    return f"data:image/png;base64,{bytes(buffer.data().toBase64().data()).decode()}"
