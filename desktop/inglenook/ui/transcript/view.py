"""A scrolling column of messages, with a widget only for those in view."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.transcript.clipboard import copy_pieces
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.transcript.row_kinds import chat_row
from inglenook.ui.transcript.rows import Item, MakeRow, Row, RowHost
from inglenook.ui.transcript.selection import Selection
from inglenook.ui.widgets.buttons import Button, Look

_PAD = 8
_WHEEL_NOTCH = 120


class Transcript(QAbstractScrollArea):
    """Rows are placed outwards from an anchor in view, never from the top.

    So a wrong guess at the height of a row that was never built moves only the scroll bar.
    """

    wants_earlier = Signal()
    arranged = Signal()
    zoomed = Signal(int)  # by this many steps
    passed_end = Signal()  # the keyboard has moved on from the last message

    def __init__(self, host: RowHost, make_row: MakeRow = chat_row, margin: int = 20) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setAccessibleName(tr("Messages"))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(24)
        self.items: list[Item] = []
        self.rows: dict[str, Row] = {}  # by message id
        self.following = True
        self._host = host
        self._make_row = make_row
        self._margin = margin
        self._heights: list[int] = []
        self._fitted: dict[str, int] = {}  # the width at which each row was last measured
        self._anchor = (0, 0)  # a row's index, and its top in the viewport
        self._tops: dict[int, int] = {}
        self._arranging = False
        self.latest = Button("", "latest", tr("Go to the latest"), self.follow, look=Look.OUTLINED)
        self.latest.setParent(self)
        self.latest.hide()
        self.selection = Selection(self, self.items, self.rows, lambda: self.in_view)
        self._query = ""
        self._current: tuple[str, int] = ("", 0)  # a message's id, and an occurrence in it
        self._wheeled = 0
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)

    @property
    def in_view(self) -> range:
        return range(min(self._tops), max(self._tops) + 1) if self._tops else range(0)

    @property
    def content_height(self) -> int:
        return sum(self._heights) + 2 * _PAD

    def replace_from(self, index: int, items: Sequence[Item], *, follow: bool) -> None:
        self.selection.clear()
        for item in self.items[index:]:
            self._drop_row(item.message.id)
        self.items[index:] = items
        self._heights[index:] = map(_guess_height, items)
        anchor, top = self._anchor
        while anchor > index:  # the new branch starts where the old one did
            anchor, top = anchor - 1, self._tops.get(anchor - 1, _PAD)
        self._anchor = (anchor, top)
        self.following = follow or anchor >= len(self.items)
        self._arrange()

    def prepend(self, items: Sequence[Item]) -> None:
        self.items[:0] = items
        self._heights[:0] = map(_guess_height, items)
        self._anchor = (self._anchor[0] + len(items), self._anchor[1])
        self.selection.shift(len(items))
        self._arrange()

    def update_item(self, index: int, item: Item, *, afresh: bool = False) -> None:
        old, self.items[index] = self.items[index], item
        needs_other_row = afresh or old.raw or len(old.rivals) != len(item.rivals)
        if needs_other_row and item.message.id in self.rows:
            self._drop_row(item.message.id)
            self._arrange()
        elif row := self.rows.get(item.message.id):
            row.show_item(item)
            self._row_resized(row, by_click=False)

    def follow(self) -> None:
        self.following = True
        self._arrange()

    @property
    def place(self) -> tuple[str, int] | None:
        """A message in view, and its top. None at the end of the chat."""
        index, top = self._anchor
        return None if self.following or not self.items else (self.items[index].message.id, top)

    def go_to(self, index: int, top: int) -> None:
        self._anchor, self.following = (index, top), False
        self._arrange()

    def reveal(self, index: int) -> Row:
        """Scrolls to a message, unless it is in view."""
        key = self.items[index].message.id
        for _ in range(2):  # a long one, once it is whole, has moved those around it
            if (
                index not in self._tops
                or not 0 <= self._tops[index] < self.viewport().height() - 80
            ):
                self._anchor, self.following = (index, self.viewport().height() // 4), False
                self._arrange()
            self.rows[key].finish()
        return self.rows[key]

    def mark(self, query: str, index: int | None = None, occurrence: int = 0) -> None:
        """Colours the query wherever it shows, and scrolls to one occurrence of it."""
        self._query = query
        self._current = ("" if index is None else self.items[index].message.id, occurrence)
        if index is not None and index not in self._tops:
            self.reveal(index)
        for row in list(self.rows.values()):
            if row.item.message.id == self._current[0]:
                row.finish()
            if place := self._mark(row):
                self._scroll_to(*place, margin=self.viewport().height() // 4)

    def step(self, by: int) -> None:
        """Moves the keyboard to another message. From outside, to the lowest in view."""
        focus = QApplication.focusWidget()
        inside = [key for key, row in self.rows.items() if focus and row.isAncestorOf(focus)]
        if not self.items or (by > 0 and not inside):
            return
        ids = [item.message.id for item in self.items]
        index = ids.index(inside[0]) + by if inside else self.in_view[-1]
        if index == len(ids):
            self.passed_end.emit()
        elif index >= 0:
            self.reveal(index).take_focus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        by = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if by and self._reading():
            self.step(by)
        elif event.matches(QKeySequence.StandardKey.Copy):
            if pieces := self.selection.pieces:
                copy_pieces(pieces)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:  # a text passes the others on
            self.selection.begin_beside(event.globalPosition().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.selection.drag_from_beside(event.globalPosition().toPoint())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self.selection.end(event.globalPosition().toPoint())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheeled += event.angleDelta().y()
            if steps := int(self._wheeled / _WHEEL_NOTCH):
                self._wheeled = 0
                self.zoomed.emit(steps)
        else:
            super().wheelEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if (text := self._reading()) and (holder := text.parentWidget()):
            in_bubble = not isinstance(holder, Row)
            ringed, reach = (holder, 2) if in_bubble else (text, 6)
            box = QRectF(QRect(ringed.mapTo(self.viewport(), QPoint()), ringed.size()))
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(theme.colours().accent), 2))
                radius = 18 if in_bubble else 8
                box.adjust(-reach, -min(reach, 3), reach, min(reach, 3))
                painter.drawRoundedRect(box, radius, radius)

    def _reading(self) -> RichText | None:
        """The text that the keyboard is in."""
        focus = QApplication.focusWidget()
        is_ours = isinstance(focus, RichText) and focus.has_caret and self.isAncestorOf(focus)
        return focus if is_ours and isinstance(focus, RichText) else None

    def _focus_moved(self, old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(old, RichText) or isinstance(new, RichText):
            self.viewport().update()
        is_ours = [bool(w and (w is self or self.isAncestorOf(w))) for w in (old, new)]
        if new and is_ours == [True, False] and new.window() is self.window():
            self.selection.clear()
        if old and isinstance(new, Button) and self.viewport().isAncestorOf(new):
            self._scroll_to(new, new.rect())

    def _follow_caret(self) -> None:
        if text := self._reading():
            self._scroll_to(text, text.cursorRect())

    def _scroll_to(self, widget: QWidget, place: QRect, margin: int = 24) -> None:
        top, view = widget.mapTo(self.viewport(), place.topLeft()).y(), self.viewport().height()
        if top < 0 or top + place.height() > view:
            wanted = margin if top < 0 else view - margin - place.height()
            self._anchor, self.following = (self._anchor[0], self._anchor[1] + wanted - top), False
            self._arrange()

    def _mark(self, row: Row) -> tuple[RichText, QRect] | None:
        key, occurrence = self._current
        return row.mark(self._query, occurrence if row.item.message.id == key else None)

    def scroll_pages(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def scrollContentsBy(self, _dx: int, dy: int) -> None:
        if self._arranging:
            return
        self.selection.hide_quote_button()
        bar = self.verticalScrollBar()
        self.following = bar.value() >= bar.maximum()
        if abs(dy) <= self.viewport().height() and bar.value() > 0:
            self._anchor = (self._anchor[0], self._anchor[1] + dy)
        else:
            tops = list(accumulate(self._heights[:-1], initial=_PAD))
            index = max(bisect_right(tops, bar.value()) - 1, 0)
            self._anchor = (index, tops[index] - bar.value())
        self._arrange()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        # In the margin, where it covers no words.
        margin = max((self.width() - theme.zoomed(theme.COLUMN)) // 2, self._margin)
        width, gap = min(margin, 32), min(max(margin - 44, 0), 12)
        self.latest.setGeometry(self.width() - margin + gap, self.height() - 40, width, 32)
        self._arrange()

    def _arrange(self) -> None:
        if self._arranging:
            return
        self._arranging = True
        try:
            self._tops = self._place() if self.items else {}
            self._keep_rows_in_view()
            self._update_scroll_bar()
        finally:
            self._arranging = False
        if self._reading():
            self.viewport().update()
        self.arranged.emit()
        if self.items and min(self._tops) < 4 and self.items[0].message.parent_id:
            self.wants_earlier.emit()

    def _place(self) -> dict[int, int]:
        """The top of each row in view, by index."""
        view, last = self.viewport().height(), len(self.items) - 1
        index, top = (last, view - _PAD - self._measure(last)) if self.following else self._anchor
        end, bottom = index, top + self._measure(index)
        while bottom < view and end < last:
            end += 1
            bottom += self._measure(end)
        if end == last:
            top += max(view - _PAD - bottom, 0)
        while top > 0 and index > 0:
            index -= 1
            top -= self._measure(index)
        top = min(top, _PAD)
        tops: dict[int, int] = {}
        while index <= last and (top < view or not tops):
            height = self._measure(index)
            if top + height > 0 or index == last:
                tops[index] = top
                # The lowest row, so that one that is still filling in grows away from the reader.
                self._anchor = (index, top)
            index, top = index + 1, top + height
        return tops

    def _measure(self, index: int) -> int:
        item = self.items[index]
        key = item.message.id
        if key not in self.rows:
            row = self.rows[key] = self._make_row(self.viewport(), self._host, item)
            row.resized.connect(lambda by_click: self._row_resized(row, by_click))
            row.caret_moved.connect(self._follow_caret)
            row.show_item(item)
            self.selection.show_in(index)
            if self._query:
                self._mark(row)
        if self._fitted.get(key) != (width := self._column(self.rows[key])[1]):
            self._heights[index], self._fitted[key] = self.rows[key].fit(width), width
        return self._heights[index]

    def _column(self, row: Row) -> tuple[int, int]:
        """Its left edge and width. It is centred on the whole widget, scroll bar included."""
        width = max(min(theme.zoomed(row.widest), self.width() - 2 * self._margin), 120)
        return (self.width() - width) // 2, width

    def _keep_rows_in_view(self) -> None:
        in_view = {self.items[index].message.id: index for index in self._tops}
        focus = QApplication.focusWidget()
        for key, row in list(self.rows.items()):
            left, width = self._column(row)
            if (index := in_view.get(key)) is not None:
                row.setGeometry(left, self._tops[index], width, self._heights[index])
                row.show()
            elif focus and row.isAncestorOf(focus):  # it may hold a selection
                row.move(left, -row.height() - 100)
            else:
                self._drop_row(key)

    def _update_scroll_bar(self) -> None:
        bar, view = self.verticalScrollBar(), self.viewport().height()
        index, top = self._anchor
        bar.setRange(0, max(self.content_height - view, 0))
        bar.setPageStep(max(view - 48, 24))
        bar.setValue(_PAD + sum(self._heights[:index]) - top)
        bar.setEnabled(bar.maximum() > 0)
        self.following = self.following or bar.maximum() == 0
        self.latest.setVisible(not self.following and bar.maximum() - bar.value() > 80)

    def _row_resized(self, row: Row, by_click: bool) -> None:
        key = row.item.message.id
        self._fitted.pop(key, None)
        if self._query:
            self._mark(row)
        if by_click:  # what was clicked stays under the pointer
            index = next(i for i, item in enumerate(self.items) if item.message.id == key)
            self._anchor, self.following = (index, row.y()), False
        self._arrange()

    def _drop_row(self, key: str) -> None:
        self._fitted.pop(key, None)
        if row := self.rows.pop(key, None):
            row.hide()
            row.deleteLater()


def _guess_height(item: Item) -> int:
    lines = len(item.pieces) + len(item.message.content) // 100
    return 56 + 22 * lines + 110 * bool(item.message.attachments)
