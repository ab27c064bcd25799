"""A selection that can run from one message into others, and outlasts their widgets."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, QRect, QTimer, Signal
from PySide6.QtWidgets import QAbstractScrollArea
from shiboken6 import isValid

from inglenook.common.translation import tr
from inglenook.markdown.excerpts import END, START, Mark, between
from inglenook.markdown.pieces import Pieces
from inglenook.ui.look import theme
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.transcript.rows import Item, Row
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.highlight import clear_of, selected_lines


class _End(NamedTuple):
    item: int
    text: int  # among its message's
    position: int  # in that text's document
    mark: Mark


class Selection(QObject):
    """Within one text it is Qt's own."""

    quoted = Signal(str)

    def __init__(
        self,
        area: QAbstractScrollArea,
        items: Sequence[Item],
        rows: Mapping[str, Row],
        in_view: Callable[[], range],
    ) -> None:
        super().__init__(area)
        self._area = area
        self._items = items
        self._rows = rows
        self._in_view = in_view
        self._origin: RichText | None = None
        self._ends: tuple[_End, _End] | None = None  # where it began, and where it has got to
        self._pointer = QPoint()
        self._scrolling = QTimer(self, interval=30)
        self._scrolling.timeout.connect(self._scroll)
        self.quote_button: Button | None = None

    @property
    def pieces(self) -> Pieces:
        if self._ends is None:
            texts = (text for row in self._rows.values() for text in row.findChildren(RichText))
            return next(filter(None, (text.selected for text in texts)), ())
        first, last = sorted(self._ends)
        return tuple(
            piece
            for index in range(first.item, last.item + 1)
            for number, pieces in enumerate(self._items[index].texts)
            if first[:2] <= (index, number) <= last[:2]
            for piece in between(
                pieces,
                first.mark if (index, number) == first[:2] else START,
                last.mark if (index, number) == last[:2] else END,
            )
        )

    def clear(self, but: RichText | None = None) -> None:
        self._ends = None
        self.hide_quote_button()
        for row in self._rows.values():
            for text in row.findChildren(RichText):
                if text is not but and text.textCursor().hasSelection():
                    text.select(0, 0)

    def shift(self, by: int) -> None:
        """So many messages have been put before the others."""
        if self._ends:
            one, other = (end._replace(item=end.item + by) for end in self._ends)
            self._ends = one, other

    def begin(self, text: RichText) -> None:
        self.clear(but=text)
        self._origin = text

    def begin_beside(self, place: QPoint) -> None:
        """In the margin, at the nearest words."""
        self.clear()
        if start := self._end_near(place):
            self._origin = self._rows[self._items[start.item].message.id].texts[start.text]
            self._origin.select(start.position, start.position)

    def drag_from_beside(self, place: QPoint) -> None:
        origin = self._origin
        if not self.drag_to(place) and origin and isValid(origin) and (to := self._end_near(place)):
            origin.select(origin.textCursor().anchor(), to.position)
            self._area.setFocus()  # for Ctrl+C

    def drag_to(self, place: QPoint) -> bool:
        """False while it is within the text where it began."""
        self._pointer, origin = place, self._origin
        if origin is None or not isValid(origin):
            return False
        self._scrolling.start() if self._overshoot() else self._scrolling.stop()
        anchor = self._ends[0] if self._ends else self._end_in(origin, origin.textCursor().anchor())
        if anchor is None or (head := self._end_near(place)) is None:
            return self._ends is not None
        if head[:2] == anchor[:2]:
            if self._ends:
                self.clear()
                origin.select(anchor.position, head.position)
            return False
        self._ends = anchor, head
        for index in self._in_view():
            self.show_in(index)
        return True

    def end(self, place: QPoint) -> None:
        self._scrolling.stop()
        self._origin = None
        if self.pieces:
            self._offer_quote(self._area.mapFromGlobal(place).x())

    def show_in(self, index: int) -> None:
        if self._ends is None or (row := self._rows.get(self._items[index].message.id)) is None:
            return
        (first, last), backwards = sorted(self._ends), self._ends[1] < self._ends[0]
        for number, text in enumerate(row.texts):
            start = first.position if (index, number) == first[:2] else 0
            end = last.position if (index, number) == last[:2] else sys.maxsize
            is_inside = first[:2] <= (index, number) <= last[:2]
            text.select(*((end, start) if backwards else (start, end)) if is_inside else (0, 0))

    def quote(self) -> None:
        from inglenook.markdown.plain_text import as_plain_text

        if pieces := self.pieces:
            self.clear()
            self.quoted.emit(as_plain_text(pieces))

    def hide_quote_button(self) -> None:
        if self.quote_button:
            self.quote_button.hide()

    def _offer_quote(self, x: int) -> None:
        if self.quote_button is None:
            tip = tr("Put this in your next message")
            self.quote_button = Button(
                tr("Quote"), "chat", tip, self.quote, look=Look.OUTLINED, size=theme.SMALL
            )
            self.quote_button.setParent(self._area)
            self.quote_button.resize(self.quote_button.sizeHint())
        button, room = self.quote_button, self._area.size() - self.quote_button.size()
        texts = (text for row in self._rows.values() for text in row.findChildren(RichText))
        lines = [
            selected_lines(text, self._area) for text in texts if text.textCursor().hasSelection()
        ]
        top = clear_of(reduce(QRect.united, lines, QRect()), button.height(), room.height())
        button.move(max(min(x, room.width()), 0), top)
        button.show()
        button.raise_()

    def _overshoot(self) -> int:
        y = self._area.viewport().mapFromGlobal(self._pointer).y()
        return min(y, 0) + max(y - self._area.viewport().height(), 0)

    def _scroll(self) -> None:
        bar = self._area.verticalScrollBar()
        bar.setValue(bar.value() + max(min(self._overshoot(), 60), -60))
        self.drag_to(self._pointer)

    def _texts_in_view(self) -> list[tuple[int, int, RichText]]:
        rows = ((index, self._rows[self._items[index].message.id]) for index in self._in_view())
        return [
            (i, n, text) for i, row in rows for n, text in enumerate(row.texts) if text.height()
        ]

    def _end_in(self, text: RichText, position: int) -> _End | None:
        for index, number, each in self._texts_in_view():
            if each is text:
                return _End(index, number, position, text.mark_at(position))
        return None

    def _end_near(self, place: QPoint) -> _End | None:
        def distance(text: RichText) -> int:
            y = text.mapFromGlobal(place).y()
            return max(-y, y - text.height(), 0)

        texts = (text for _, _, text in self._texts_in_view() if text.isVisible())
        if (text := min(texts, key=distance, default=None)) is None:
            return None
        inside, last = text.mapFromGlobal(place), text.document().characterCount() - 1
        if not 0 <= inside.y() <= text.height():
            return self._end_in(text, 0 if inside.y() < 0 else last)
        return self._end_in(text, text.cursorForPosition(inside).position())
