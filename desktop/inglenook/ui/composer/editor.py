"""The text box. It grows with its text, and Enter sends."""

import math
from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import (
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QSyntaxHighlighter,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from inglenook.common.translation import tr
from inglenook.ui.look import theme

MAX_LINES = 10
PLACEHOLDER = tr("Ask anything, drop a file, or type /")


def may_hold_offers(data: QMimeData) -> bool:
    """Reads none of the content, so it suits a drag that is still under way."""
    media = any(kind.startswith(("image/", "audio/")) for kind in data.formats())
    return media or data.hasUrls() or data.hasImage() or data.hasText()


class Editor(QTextEdit):
    submitted = Signal()
    offered = Signal(list)  # of Offer
    paged = Signal(int)
    focused = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setAccessibleName(tr("Message"))
        self.setPlaceholderText(PLACEHOLDER)
        self._take_font()
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # the whole pane takes them
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(2)
        self.document().documentLayout().documentSizeChanged.connect(self._grow)
        self.intercept: Callable[[QKeyEvent], bool] = lambda _: False
        self._composing = False
        self._quotes: QSyntaxHighlighter | None = None
        self._grow()

    def set_text(self, text: str) -> None:
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.focused.emit(event.type() is QEvent.Type.FocusIn)
        elif event.type() is QEvent.Type.StyleChange and self.font() != theme.reading_font():
            QTimer.singleShot(0, self, self._take_font)
        elif self._has_nothing_to_undo(event):
            return False  # so that the window can undo a deletion
        # Here, because Tab moves the focus before keyPressEvent would see it.
        is_key = event.type() is QEvent.Type.KeyPress and isinstance(event, QKeyEvent)
        if is_key and not self._composing and self.intercept(cast(QKeyEvent, event)):
            return True
        return super().event(event)

    def _has_nothing_to_undo(self, event: QEvent) -> bool:
        return (
            event.type() is QEvent.Type.ShortcutOverride
            and cast(QKeyEvent, event).matches(QKeySequence.StandardKey.Undo)
            and not self.document().isUndoAvailable()
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._composing:  # this Enter confirms the input method's candidate
                return
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.insertPlainText("\n")
                self.ensureCursorVisible()
            else:
                self.submitted.emit()
        elif key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.paged.emit(1 if key == Qt.Key.Key_PageDown else -1)
        else:
            super().keyPressEvent(event)

    def show_quotes(self) -> None:
        """The first frame does without."""
        from inglenook.ui.composer.quote_lines import QuoteLines

        if self._quotes is None and not self.document().find("> ").isNull():
            self._quotes = QuoteLines(self.document())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._quotes:
            from inglenook.ui.composer.quote_lines import paint_bars

            paint_bars(self)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = bool(event.preeditString())
        super().inputMethodEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return may_hold_offers(source)

    def insertFromMimeData(self, source: QMimeData) -> None:
        from inglenook.ui.composer.offers import offers_in  # not needed for the first frame

        if offers := offers_in(source):
            self.offered.emit(offers)
        else:
            self.insertPlainText(source.text())
            self.ensureCursorVisible()

    def _take_font(self) -> None:
        self.setFont(theme.reading_font())

    def _grow(self) -> None:
        line = self.fontMetrics().lineSpacing()
        wanted = max(math.ceil(self.document().size().height()), line + 6)
        full = wanted > line * MAX_LINES + 6
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if full else policy.ScrollBarAlwaysOff
        )
        self.setFixedHeight(min(wanted, line * MAX_LINES + 6))
