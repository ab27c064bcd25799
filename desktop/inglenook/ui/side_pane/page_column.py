"""Real pages in a column, each drawn when it comes into view."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme

_KEPT, _MARGIN = 6, 12
_EDGES = (1536, 2600, 4000)  # pixels, at which a page is drawn
_ZOOMS = (0.5, 0.75, 1, 1.5, 2, 3, 4)  # times the size that fits


class PageColumn(QAbstractScrollArea):
    drawn = Signal(int)  # a page, from 0
    scrolled = Signal()

    def __init__(
        self, count: int, tasks: Tasks, draw: Callable[[int, int], Awaitable[bytes]], *, whole: bool
    ) -> None:
        """`draw` takes a page's number and its pixels. Unless it shows `whole`, its width fits."""
        super().__init__()
        self.count, self.images = count, OrderedDict[int, QImage]()
        self.paint_over: Callable[[QPainter, int, QRectF], None] = lambda *_: None
        self._tasks, self._draw, self._is_whole = tasks, draw, whole
        self._edges: dict[int, int] = {}  # that each image was asked for at
        self._shape: float | None = None  # a page's height over its width, by the first one drawn
        self._zoom, self._is_drawing, self._step = 1.0, False, 1.0
        self.setObjectName("bare")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(40)

    @property
    def current(self) -> int:
        line = self.verticalScrollBar().value() + min(self.viewport().height() / 3, self._step / 2)
        return min(int(line // self._step), self.count - 1)

    def zoom(self, steps: int) -> None:
        index = min(max(_ZOOMS.index(self._zoom) + steps, 0), len(_ZOOMS) - 1)
        before, self._zoom = self._zoom, _ZOOMS[index] if steps else 1
        bars = (self.horizontalScrollBar(), self.verticalScrollBar())
        halves = (self.viewport().width() / 2, self.viewport().height() / 2)
        middles = [
            (bar.value() + half) * self._zoom / before
            for bar, half in zip(bars, halves, strict=True)
        ]
        self._arrange()
        for bar, middle, half in zip(bars, middles, halves, strict=True):
            bar.setValue(round(middle - half))

    def reveal(self, page: int, place: QPointF | None = None) -> None:
        """`place` is in shares of the page. Without one, it goes to the top."""
        box, room = self.box_of(page), self.viewport().size()
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        if place is None:
            down.setValue(round(page * self._step))
        else:
            x, y = box.left() + place.x() * box.width(), box.top() + place.y() * box.height()
            across.setValue(round(across.value() + x - room.width() / 3))
            down.setValue(round(down.value() + y - room.height() / 3))

    def box_of(self, page: int) -> QRectF:
        """In the viewport."""
        size, room = self._page_size(), self.viewport().size()
        left = max((room.width() - size.width()) / 2, _MARGIN) - self.horizontalScrollBar().value()
        box = QRectF(QPointF(left, page * self._step - self.verticalScrollBar().value() + 1), size)
        if (image := self.images.get(page)) and not image.isNull():
            middle = box.center()
            box.setSize(QSizeF(image.size()).scaled(size, Qt.AspectRatioMode.KeepAspectRatio))
            box.moveCenter(middle)
        return box

    def page_at(self, place: QPointF) -> int:
        page = int((place.y() + self.verticalScrollBar().value()) // self._step)
        return min(max(page, 0), self.count - 1)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def scrollContentsBy(self, _dx: int, _dy: int) -> None:
        self.viewport().update()
        self.scrolled.emit()

    def paintEvent(self, _event: QPaintEvent) -> None:
        first, last = (self.page_at(QPointF(0, y)) for y in (0, self.viewport().height()))
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for page in range(first, last + 1):
                box, image = self.box_of(page), self._image_of(page)
                if image and not image.isNull():
                    painter.drawImage(box, image)
                    self.paint_over(painter, page, box)
                painter.setPen(QColor(theme.colours().line))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)

    def _page_size(self) -> QSizeF:
        room, shape = self.viewport().size(), self._shape or 2**0.5
        width = max(room.width() - 2 * _MARGIN, 50)
        if self._is_whole and shape < 3:
            width = min(width, max(round((room.height() - _MARGIN) / shape), 50))
        return QSizeF(width, width * shape) * self._zoom

    def _arrange(self) -> None:
        size, room, bar = self._page_size(), self.viewport().size(), self.verticalScrollBar()
        pages, self._step = bar.value() / self._step, size.height() + _MARGIN
        bar.setRange(0, max(int(self.count * self._step) - room.height(), 0))
        bar.setPageStep(room.height())
        bar.setValue(round(pages * self._step))
        self.horizontalScrollBar().setRange(
            0, max(int(size.width()) + 2 * _MARGIN - room.width(), 0)
        )
        self.horizontalScrollBar().setPageStep(room.width())
        self.viewport().update()

    def _image_of(self, page: int) -> QImage | None:
        size = self._page_size() * self.devicePixelRatio()
        edge = next((e for e in _EDGES if e >= max(size.width(), size.height())), _EDGES[-1])
        if self._edges.get(page, 0) < edge and not self._is_drawing:
            self._is_drawing = True  # one at a time, so that pages scrolled past are never drawn
            self._edges[page] = edge  # a failure is not tried again
            self._tasks.start(self._load(page, edge))
        return self.images.get(page)

    async def _load(self, page: int, edge: int) -> None:
        try:
            image = await asyncio.to_thread(QImage.fromData, await self._draw(page + 1, edge))
        finally:
            self._is_drawing = False
        self.images[page] = image
        if self._shape is None:
            shape = image.height() / max(image.width(), 1)
            self._shape = min(max(shape, 0.3), 3) if self.count > 1 else shape or 1
            self._arrange()
        kept = max(_KEPT if edge == _EDGES[0] else 0, self.viewport().height() // self._step + 3)
        while len(self.images) > kept:
            del self._edges[self.images.popitem(last=False)[0]]
        self.viewport().update()
        self.drawn.emit(page)
