"""An attachment in small, which opens it in large."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, SignalInstance
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent, QPen, QTransform
from PySide6.QtWidgets import QWidget

from inglenook.common.stored_names import shown_name
from inglenook.store.records import Attachment, Kind
from inglenook.ui.look import theme
from inglenook.ui.look.icons import draw_icon
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.recording import RecordingHost

if TYPE_CHECKING:
    from inglenook.documents.about import About

SHOWN_APART = 10  # more attachments show as one, with their count
_MOST_CROPPED = 2  # times the tile's width or height


class AttachmentHost(RecordingHost, Protocol):
    async def thumbnail(self, attachment: Attachment) -> QImage: ...
    async def about(self, document: Attachment) -> "About": ...
    async def watch_reading(self, file: Attachment) -> None: ...
    def stop_reading(self, file: Attachment) -> None: ...
    @property
    def progressed(self) -> SignalInstance: ...


def list_files(
    window: QWidget,
    host: AttachmentHost,
    files: Sequence[Attachment],
    on_removed: Callable[[list[Attachment]], None] | None = None,
) -> None:
    from inglenook.ui.widgets.file_list import FileListDialog

    FileListDialog(window, files, host.open_attachment, on_removed).open()


class Thumbnail(Button):
    def __init__(
        self, attachment: Attachment, size: QSize, host: AttachmentHost, radius: int = 12
    ) -> None:
        super().__init__(tip=shown_name(attachment.name))
        self.setFixedSize(size)
        self.image = QImage()
        self._radius = radius
        self.clicked.connect(lambda: host.open_attachment(attachment))
        if attachment.kind is Kind.PICTURE:
            loading = asyncio.ensure_future(self._fetch(host, attachment))
            self.destroyed.connect(lambda: loading.cancel())

    async def _fetch(self, host: AttachmentHost, attachment: Attachment) -> None:
        image, tile = await host.thumbnail(attachment), self.size() * self.devicePixelRatio()
        size = image.size().scaled(tile, Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        is_small = attachment.width < self.width() or attachment.height < self.height()
        if (
            is_small
            or max(size.width() / tile.width(), size.height() / tile.height()) > _MOST_CROPPED
        ):
            self.image = _whole_on(tile, image)
        else:
            self.image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, box = theme.colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        brush = QBrush(QColor(colours.selection))
        if not self.image.isNull():
            scale = max(self.width() / self.image.width(), self.height() / self.image.height())
            left = (self.width() - self.image.width() * scale) / 2
            top = (self.height() - self.image.height() * scale) / 2
            brush = QBrush(self.image)
            brush.setTransform(QTransform(scale, 0, 0, scale, round(left), round(top)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            focused = self.hasFocus()
            painter.setPen(QPen(QColor(colours.accent if focused else colours.line), 1 + focused))
            painter.setBrush(brush)
            painter.drawRoundedRect(box, self._radius, self._radius)
            if self.image.isNull():
                draw_icon(painter, "file", box, colours.secondary)


def _whole_on(tile: QSize, image: QImage) -> QImage:
    """Never enlarged. For such as a screenshot of one line."""
    if image.isNull():
        return image
    fitted = image.size().scaled(tile.boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio)
    place = QRect(QPoint(), fitted.expandedTo(QSize(1, 1)))
    whole = QImage(tile, QImage.Format.Format_ARGB32_Premultiplied)
    whole.fill(Qt.GlobalColor.transparent)
    place.moveCenter(whole.rect().center())
    with QPainter(whole) as painter:
        smooth = Qt.TransformationMode.SmoothTransformation
        painter.drawImage(place, image.scaled(place.size(), mode=smooth))
    return whole
