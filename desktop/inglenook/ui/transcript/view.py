"""A scrolling column of messages, with a widget only for those in view."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication

from inglenook.ui import theme
from inglenook.ui.transcript.rows import Item, MakeRow, Row, RowHost, chat_row
from inglenook.ui.widgets.buttons import Button, Look

_PAD = 4


class Transcript(QAbstractScrollArea):
    """Rows are placed outwards from an anchor in view, never from the top.

    So a wrong guess at the height of a row that was never built moves only the scroll bar.
    """

    wants_earlier = Signal()
    arranged = Signal()

    def __init__(self, host: RowHost, make_row: MakeRow = chat_row, margin: int = 20) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setAccessibleName("Messages")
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
        self.latest = Button("", "latest", "Go to the latest", self.follow, look=Look.OUTLINED)
        self.latest.setParent(self)
        self.latest.resize(32, 32)
        self.latest.hide()

    @property
    def content_height(self) -> int:
        return sum(self._heights) + 2 * _PAD

    def replace_from(self, index: int, items: Sequence[Item], *, follow: bool) -> None:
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
        self._arrange()

    def update_item(self, index: int, item: Item) -> None:
        self.items[index] = item
        if row := self.rows.get(item.message.id):
            row.show_item(item)
            self._row_resized(row, by_click=False)

    def follow(self) -> None:
        self.following = True
        self._arrange()

    def scroll_pages(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def scrollContentsBy(self, _dx: int, dy: int) -> None:
        if self._arranging:
            return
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
        self.latest.move(self.width() // 2 - 16, self.height() - 40)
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
        item, width = self.items[index], self._column()[1]
        key = item.message.id
        if key not in self.rows:
            row = self.rows[key] = self._make_row(self.viewport(), self._host, item)
            row.resized.connect(lambda by_click: self._row_resized(row, by_click))
            row.show_item(item)
        if self._fitted.get(key) != width:
            self._heights[index], self._fitted[key] = self.rows[key].fit(width), width
        return self._heights[index]

    def _column(self) -> tuple[int, int]:
        """Its left edge and width. It is centred on the whole widget, scroll bar included."""
        width = max(min(theme.COLUMN, self.width() - 2 * self._margin), 120)
        return (self.width() - width) // 2, width

    def _keep_rows_in_view(self) -> None:
        left, width = self._column()
        in_view = {self.items[index].message.id: index for index in self._tops}
        focus = QApplication.focusWidget()
        for key, row in list(self.rows.items()):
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
