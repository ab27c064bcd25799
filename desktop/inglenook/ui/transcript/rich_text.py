"""Selectable, formatted text that is as tall as its content."""

import math
import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from operator import attrgetter
from typing import Protocol

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, QRectF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDesktopServices,
    QFocusEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCursor,
    QTextOption,
    QWheelEvent,
)
from PySide6.QtWidgets import QTextBrowser, QTextEdit, QWidget

from inglenook.common.translation import tr
from inglenook.markdown.excerpts import START, Mark, between, table_around
from inglenook.markdown.pieces import CodeLine, Pieces, Rule, Table, runs_leftwards
from inglenook.ui.look import theme
from inglenook.ui.transcript import table_bars, writer
from inglenook.ui.transcript.clipboard import as_mime_data, copy_pieces
from inglenook.ui.transcript.code_buttons import CodeButtons
from inglenook.ui.transcript.table_bars import TableBars
from inglenook.ui.transcript.table_saving import add_table_items
from inglenook.ui.transcript.writer import DocumentWriter, Run
from inglenook.ui.widgets.menus import add_item, new_menu
from inglenook.ui.widgets.text import utf16_place

_SAFE_SCHEMES = ("http", "https", "mailto")
_OWN_SCHEMES = ("attachment", "moment", "put-in", "put-back", "corrected")
_WRITING_SECONDS = 0.004  # in one frame; laying it out takes about as long again
_WRITING_WEIGHT = 3000  # in one frame, since plain text is quick to write but not to lay out
_LONG_WEIGHT = 15_000  # too much to lay out again in one frame
_PAGE_KEYS = (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_LINE_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down)
_RETURNING = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
_MAX_MARKS = 500
_MANY_RUNS = 12


class Selector(Protocol):
    """Carries a selection on from one text into others."""

    @property
    def pieces(self) -> Pieces: ...
    def begin(self, text: "RichText") -> None: ...
    def drag_to(self, place: QPoint) -> bool: ...
    def end(self, place: QPoint) -> None: ...
    def quote(self) -> None: ...


class RichText(QTextBrowser):
    grew = Signal()  # in a later frame than `show_pieces`
    caret_moved = Signal()
    link_followed = Signal(str)  # one of the app's own

    def __init__(self, parent: QWidget | None = None, *, quiet: bool = False) -> None:
        super().__init__(parent)
        self.setObjectName("bare")
        self.setOpenLinks(False)
        self.setUndoRedoEnabled(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        # A fixed width, set by `fit`: otherwise each change of height lays everything out again.
        self.setLineWrapMode(QTextBrowser.LineWrapMode.FixedPixelWidth)
        self.setLineWrapColumnOrWidth(theme.COLUMN)
        self.setTabStopDistance(32)
        self.anchorClicked.connect(self._open_link)
        self._quiet = quiet
        self._pieces: Pieces = ()
        self.code_buttons: dict[int, CodeButtons] = {}  # by the number of the run
        self.table_bars = TableBars(self.viewport(), self.document())
        self._buttons_placed_for: object = None
        self._resuming = False
        self._height = 0
        self.has_caret = False  # only when the keyboard brought the focus here
        self._begin()

    def show_pieces(self, pieces: Pieces) -> None:
        self._pieces = pieces
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if pieces else Qt.FocusPolicy.NoFocus)
        cursor = self.textCursor()
        selected = (cursor.anchor(), cursor.position()) if cursor.hasSelection() else None
        deadline, room = time.perf_counter() + _WRITING_SECONDS, _WRITING_WEIGHT
        with closing(self._writer.update(pieces)) as steps:
            for written in steps:
                room -= written
                if room < 0 or time.perf_counter() > deadline:
                    break
        if selected:
            self.select(*selected)
        if len(self._writer.pieces) < len(pieces) and not self._resuming:
            self._resuming = True
            QTimer.singleShot(0, self, self._resume)

    def finish(self) -> None:
        """Writes what is left at once."""
        if self._resuming:
            for _ in self._writer.update(self._pieces):
                pass
            self.grew.emit()

    def count(self, query: str) -> int:
        return len(_occurrences(self.document().toRawText(), query))

    def mark(self, query: str, current: int | None) -> QRect | None:
        """Colours each occurrence. Returns where the `current` one is."""
        text = self.document().toRawText() if query else ""
        found, marks, place = _occurrences(text, query), [], None
        chosen = -1 if current is None else min(current, len(found) - 1)
        first = max(chosen - _MAX_MARKS // 2, 0)
        for number, (start, end) in enumerate(found[first : first + _MAX_MARKS], start=first):
            mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(self.document())
            cursor.setPosition(utf16_place(text, start))
            cursor.setPosition(utf16_place(text, end), QTextCursor.MoveMode.KeepAnchor)
            mark.cursor = cursor
            mark.format.setBackground(QColor(self._colours.highlight))
            if number == chosen:
                mark.format.setBackground(QColor(self._colours.accent))
                mark.format.setForeground(QColor(self._colours.background))
                self.table_bars.reveal(self.cursorRect(cursor))
                place = self.cursorRect(cursor)
            marks.append(mark)
        self.setExtraSelections(marks)
        return place

    def fit(self, width: int) -> int:
        """Lays the text out at `width`, and returns its height."""
        if width != self.lineWrapColumnOrWidth():
            shrinks = min(width, self.lineWrapColumnOrWidth()) < self._writer.widest_diagram
            if rewrites := shrinks or self._is_long():
                self._begin()
            self.setLineWrapColumnOrWidth(width)
            self._writer.set_width(width)
            if rewrites:
                self.show_pieces(self._pieces)
        written = self._writer.pieces
        foot = writer.CODE_FOOT + 1 if written and isinstance(written[-1], CodeLine) else 0
        if tables := self._writer.tables.tables:
            foot += table_bars.HEIGHT * (isinstance(written[-1], Table) and tables[-1].overflow > 0)
        height = math.ceil(self.document().size().height()) + foot if written else 0
        self.table_bars.place(self._writer.tables, width)  # now that all of it is laid out
        self._place_code_buttons()
        # While it is being written again, the reader keeps their place.
        self._height = height if len(written) == len(self._pieces) else max(height, self._height)
        return self._height

    def natural_width(self, limit: int) -> int:
        self.fit(limit)
        fills = self._writer.runs or self._resuming or self._is_long()
        if fills or any(getattr(piece, "centred", False) for piece in self._pieces):
            return limit
        return min(limit, math.ceil(self.document().idealWidth()) + 1)

    def loadResource(self, _kind: int, _name: QUrl | str) -> object:
        """Formulas are added to the document beforehand. Nothing else may load."""
        return None

    def mark_at(self, position: int) -> Mark:
        return self._writer.mark_at(position) if self._writer.pieces else START

    @property
    def selected(self) -> Pieces:
        cursor = self.textCursor()
        if not cursor.hasSelection():
            return ()
        ends = sorted(map(self.mark_at, (cursor.anchor(), cursor.position())))
        return between(self._pieces, *ends)

    def select(self, anchor: int, position: int) -> None:
        cursor, last = self.textCursor(), self.document().characterCount() - 1
        anchor, position = min(anchor, last), min(position, last)
        if (cursor.anchor(), cursor.position()) != (anchor, position):
            cursor.setPosition(anchor)
            cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def createMimeDataFromSelection(self) -> QMimeData:
        selector = self._selector()
        return as_mime_data(selector.pieces if selector else self.selected)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and (selector := self._selector()):
            selector.begin(self)
            if not event.modifiers():  # or else Qt would begin to drag the selected text
                self.select(*[self.textCursor().position()] * 2)
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        selector = self._selector() if event.buttons() & Qt.MouseButton.LeftButton else None
        if not (selector and selector.drag_to(event.globalPosition().toPoint())):
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and (selector := self._selector()):
            selector.end(event.globalPosition().toPoint())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, selector = new_menu(self.window()), self._selector()
        pieces = selector.pieces if selector else self.selected
        add_item(menu, tr("Copy"), partial(copy_pieces, pieces) if pieces else None)
        if selector:
            add_item(menu, tr("Quote in your next message"), selector.quote if pieces else None)
        if (link := self.anchorAt(event.pos())) and QUrl(link).scheme() not in _OWN_SCHEMES:
            add_item(menu, tr("Copy the link"), partial(QGuiApplication.clipboard().setText, link))
        if table := table_around(self._pieces, self._piece_at(event.pos())):
            add_table_items(menu, self.window(), table)
        add_item(menu, tr("Select all"), self.selectAll)
        menu.popup(event.globalPos())

    def scrollContentsBy(self, _dx: int, _dy: int) -> None:
        self.verticalScrollBar().setValue(0)
        self.horizontalScrollBar().setValue(0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn, bar = event.angleDelta(), self.table_bars.at(round(event.position().y()))
        is_shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if bar and (is_shifted or abs(turn.x()) > abs(turn.y())):
            bar.setValue(bar.value() - (turn.x() or turn.y()) // 2)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() not in _RETURNING:
            self.has_caret = event.reason() is not Qt.FocusReason.MouseFocusReason
            flags = Qt.TextInteractionFlag.TextBrowserInteraction
            if self.has_caret:
                flags |= Qt.TextInteractionFlag.TextSelectableByKeyboard
                self.moveCursor(QTextCursor.MoveOperation.Start)
            self.setTextInteractionFlags(flags)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, before = event.key(), self.textCursor().position()
        is_for_the_transcript = event.matches(QKeySequence.StandardKey.Copy) and self._selector()
        if is_for_the_transcript or key in _PAGE_KEYS or (key in _LINE_KEYS and not self.has_caret):
            event.ignore()
            return
        super().keyPressEvent(event)
        if self.textCursor().position() != before:
            self.table_bars.reveal(self.cursorRect())
            self.caret_moved.emit()
        elif key in _LINE_KEYS:  # at its edge: on to the next message
            event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        stale = getattr(self, "_look", None) not in (None, (theme.colours(), theme.zoomed(100)))
        if event.type() is QEvent.Type.StyleChange and stale:
            self._begin()
            self._resume()

    def paintEvent(self, event: QPaintEvent) -> None:
        if len(self._writer.runs) > _MANY_RUNS:  # it may have been scrolled
            QTimer.singleShot(0, self, self._place_code_buttons)
        if self._writer.runs:
            with QPainter(self.viewport()) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                for _, run, box in self._runs_in(event.rect()):
                    self._paint_run(painter, run, box, QRectF(event.rect()))
        super().paintEvent(event)

    def _open_link(self, url: QUrl) -> None:
        self.select(*[self.textCursor().position()] * 2)  # Qt has selected the link
        if url.scheme() in _SAFE_SCHEMES:
            QDesktopServices.openUrl(url)
        else:
            self.link_followed.emit(url.toString())

    def _piece_at(self, place: QPoint) -> int:
        return self.mark_at(self.cursorForPosition(place).position())[0]

    def _is_long(self) -> bool:
        return self._writer.weight > _LONG_WEIGHT

    def _begin(self) -> None:
        self._colours = theme.colours()
        self._look = (self._colours, theme.zoomed(100))
        self.setFont(theme.reading_font())
        self.document().clear()
        self.document().setDocumentMargin(0)
        ink = self._colours.secondary if self._quiet else self._colours.text
        self._writer = DocumentWriter(self.document(), self.devicePixelRatio(), ink)
        self._writer.set_width(self.lineWrapColumnOrWidth())

    def _resume(self) -> None:
        self._resuming = False
        self.show_pieces(self._pieces)
        self.grew.emit()

    def _runs_in(self, area: QRect) -> Iterator[tuple[int, Run, QRectF]]:
        runs, width = self._writer.runs, self.lineWrapColumnOrWidth()
        piece = self._piece_at(QPoint(0, area.top())) if runs else 0
        # From one earlier, since a run's ground reaches past its last line.
        first = max(bisect_left(runs, piece, key=attrgetter("last")) - 1, 0)
        for number in range(first, len(runs)):
            if (box := self._box_of(runs[number], width)).top() > area.bottom() + 1:
                return
            if box.bottom() >= area.top():
                yield number, runs[number], box

    def _box_of(self, run: Run, width: int) -> QRectF:
        document, first = self.document(), self._writer.pieces[run.first]
        top, bottom = (
            document.documentLayout().blockBoundingRect(
                document.findBlock(self._writer.position_of(index))
            )
            for index in (run.first, run.last)
        )
        left = writer.indent_of(first.place)
        box = QRectF(left, top.top(), width - left, bottom.bottom() - top.top())
        if runs_leftwards(first):
            return box.adjusted(-left, 0, writer.QUOTE_INDENT - left, 0)
        if isinstance(first, CodeLine):
            return box.adjusted(0, -writer.CODE_HEADER, 0, writer.CODE_FOOT)
        return box.adjusted(-writer.QUOTE_INDENT * bool(first.place.quotes), 0, 0, 0)

    def _paint_run(self, painter: QPainter, run: Run, box: QRectF, exposed: QRectF) -> None:
        colours, first = self._colours, self._writer.pieces[run.first]
        if isinstance(first, Rule):
            painter.fillRect(QRectF(box.x(), int(box.center().y()), box.width(), 1), colours.line)
        elif isinstance(first, CodeLine):
            painter.setPen(QColor(colours.line))
            painter.setBrush(QColor(colours.sidebar))
            # Filling a tall rounded shape is slow, so only what shows is drawn.
            near = box.intersected(
                QRectF(box.x(), exposed.y() - 16, box.width(), exposed.height() + 32)
            )
            painter.drawRoundedRect(QRectF(near.toRect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            painter.setPen(QColor(colours.secondary))
            painter.setFont(theme.font(theme.SMALL))
            header = QRectF(box.x() + writer.CODE_SIDE, box.y() + 4, box.width() / 2, 28)
            painter.drawText(header, Qt.AlignmentFlag.AlignVCenter, first.language or "")
        else:
            edge = box.right() - 3 if runs_leftwards(first) else box.x()
            painter.fillRect(QRectF(edge, box.y(), 3, box.height()), colours.line)

    def _code(self, number: int) -> Pieces:
        run = self._writer.runs[number]
        return tuple(self._writer.pieces[run.first : run.last + 1])

    def _place_code_buttons(self) -> None:
        """With more than a few blocks of code, only on those in view."""
        area = QRect(0, 0, 1, 2**30)
        if len(self._writer.runs) > _MANY_RUNS:
            area = self.viewport().visibleRegion().boundingRect()
        pieces, width = self._writer.pieces, self.lineWrapColumnOrWidth()
        layout = (area, width, self.document().size(), len(self._writer.runs))
        if layout == self._buttons_placed_for:
            return
        self._buttons_placed_for = layout
        tops = {
            number: round(box.top())
            for number, run, box in self._runs_in(area)
            if isinstance(pieces[run.first], CodeLine)
        }
        for number in self.code_buttons.keys() - tops.keys():
            self.code_buttons.pop(number).remove()
        for number, top in tops.items():
            if number not in self.code_buttons:
                self.code_buttons[number] = CodeButtons(
                    self.viewport(), partial(self._code, number)
                )
            self.code_buttons[number].place(width - 6, top + 4)

    def _selector(self) -> Selector | None:
        widget = self.parentWidget()
        while widget and not hasattr(widget, "selection"):
            widget = widget.parentWidget()
        return getattr(widget, "selection", None)


def _occurrences(text: str, query: str) -> list[tuple[int, int]]:
    from inglenook.search.matching import occurrences  # its patterns are slow to compile

    return occurrences(text, query)
