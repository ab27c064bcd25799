"""A page's charts as pictures. These calls block, on a worker."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QBuffer, QRectF
from PySide6.QtGui import QImage, QImageWriter, QPainter

from inglenook.transfer.page_blocks import Block, Chart, Picture
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart import ChartPainter
from inglenook.ui.transcript.chart_data import ChartData

_WIDTH, _HEIGHT, _SHARPNESS = 600, 260, 3


def with_charts(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if not isinstance(block, Chart):
            yield block
        elif data := ChartData.of(block.table):
            chart = ChartPainter(data, lines=data.suits_lines)
            image = QImage(_WIDTH * _SHARPNESS, _HEIGHT * _SHARPNESS, QImage.Format.Format_RGB32)
            image.fill("white")
            with QPainter(image) as painter:
                painter.scale(_SHARPNESS, _SHARPNESS)
                font = painter.font()
                font.setPixelSize(theme.SMALL)
                chart.paint(painter, QRectF(0, 0, _WIDTH, _HEIGHT), theme.LIGHT, font)
            yield Picture(as_png(image), chart.name, _WIDTH, _HEIGHT)


def as_png(image: QImage) -> bytes:
    QImageWriter(buffer := QBuffer(), b"png").write(image)
    return bytes(buffer.data().data())
