"""Shows the draft's quoted lines with a bar in place of their “>”."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QTextEdit

from inglenook.ui.look import theme
from inglenook.ui.widgets.text import utf16_place


def _is_quote(line: str) -> bool:
    return line.startswith("> ") or line == ">"


class QuoteLines(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if _is_quote(text):
            self.setFormat(0, 1, QColor(Qt.GlobalColor.transparent))
            self.setFormat(1, utf16_place(text, len(text)), QColor(theme.colours().secondary))


def paint_bars(box: QTextEdit) -> None:
    layout, view = box.document().documentLayout(), box.viewport()
    block = box.cursorForPosition(view.rect().topLeft()).block()
    with QPainter(view) as painter:
        while (
            block.isValid() and (start := box.cursorRect(QTextCursor(block))).top() < view.height()
        ):
            if _is_quote(block.text()):
                bar = QRectF(start.left(), start.top(), 3, layout.blockBoundingRect(block).height())
                painter.fillRect(bar, QColor(theme.colours().accent))
            block = block.next()
