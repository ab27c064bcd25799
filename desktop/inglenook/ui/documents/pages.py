"""Real pages, each drawn when it comes into view."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme

Index = QModelIndex | QPersistentModelIndex
_PAGE = re.compile(r"\[p\. (?<![^\n]....)\d+\]\n")  # with ^ first, it would try every character
_KEPT = 6
_GAP = 28  # with the page's number in it


class PagesView(QListView):
    def __init__(
        self, text: str, passage: range, tasks: Tasks, draw: Callable[[int, str], Awaitable[bytes]]
    ) -> None:
        super().__init__()
        self.images: OrderedDict[int, QImage] = OrderedDict()
        self._text, self._passage, self._tasks, self._draw = text, passage, tasks, draw
        starts = [found.start() for found in _PAGE.finditer(text)]
        self._spans = list(map(range, starts, [*starts[1:], len(text)]))
        self._first = sum(start <= passage.start for start in starts[1:])
        self._shape = 2**0.5  # a page's height over its width, until one has been drawn
        self._is_drawing = False
        self.setAccessibleName("Pages")
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.verticalScrollBar().setSingleStep(40)
        self.setModel(_Pages(self, text, self._spans))
        self.setItemDelegate(_Painter(self))
        self._is_drawing = True
        tasks.start(self._begin())

    def page_size(self) -> QSize:
        width = self.viewport().width() - 4
        return QSize(width, round(width * self._shape) + _GAP)

    def image_of(self, index: int) -> QImage | None:
        if index not in self.images and not self._is_drawing:
            self._is_drawing = True  # one at a time, so that pages scrolled past are never drawn
            self._tasks.start(self._load(index))
        return self.images.get(index)

    async def _begin(self) -> None:
        image = await self._load(self._first)
        self._shape = min(max(image.height() / max(image.width(), 1), 0.3), 3)
        self.doItemsLayout()
        share = float(image.text("Passage") or 0)  # how far down the page it starts
        place = (self._first + share) * self.page_size().height() - 60 * bool(share)
        QTimer.singleShot(0, self, lambda: self.verticalScrollBar().setValue(round(place)))

    async def _load(self, index: int) -> QImage:
        span, self.images[index] = self._spans[index], QImage()  # a failure is not tried again
        words = self._text[
            max(span.start, self._passage.start) : min(span.stop, self._passage.stop)
        ]
        try:
            data = await self._draw(index + 1, words)
            self.images[index] = image = await asyncio.to_thread(QImage.fromData, data)
        finally:
            self._is_drawing = False
        if len(self.images) > max(_KEPT, self.height() // self.page_size().height() + 3):
            self.images.popitem(last=False)
        self.viewport().update()
        return image


class _Pages(QAbstractListModel):
    def __init__(self, view: PagesView, text: str, spans: list[range]) -> None:
        super().__init__(view)
        self._text, self._spans = text, spans

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._spans)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        span = self._spans[index.row()]
        return (
            self._text[span.start : span.stop]
            if role == Qt.ItemDataRole.AccessibleTextRole
            else None
        )


class _Painter(QStyledItemDelegate):
    def __init__(self, view: PagesView) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return self._view.page_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, room = theme.colours(), option.rect.adjusted(0, 0, -5, -_GAP)
        page, image = QRect(room), self._view.image_of(index.row())
        if image and not image.isNull():
            page.setSize(image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
            page.moveCenter(room.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(page, image)
        painter.setPen(QColor(colours.line))
        painter.drawRect(page)
        painter.setPen(QColor(colours.secondary))
        painter.setFont(theme.font(theme.SMALL))
        label = QRect(room.left(), room.bottom(), room.width(), _GAP)
        painter.drawText(
            label,
            Qt.AlignmentFlag.AlignCenter,
            f"{index.row() + 1:,} of {index.model().rowCount():,}",
        )
