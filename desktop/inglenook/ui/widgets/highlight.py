"""Colouring words in a text without selecting them, and keeping clear of those that are."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QColor, QTextCursor, QTextDocument
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from inglenook.ui.look import theme


def highlighted(document: QTextDocument, start: int, end: int) -> QTextEdit.ExtraSelection:
    mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    mark.cursor = cursor
    mark.format.setBackground(QColor(theme.colours().highlight))
    return mark


def selected_lines(box: QTextEdit | QPlainTextEdit, within: QWidget) -> QRect:
    (first := box.textCursor()).setPosition(first.anchor())
    lines = box.cursorRect(first).united(box.cursorRect())
    return lines.translated(box.viewport().mapTo(within, QPoint()))


def clear_of(lines: QRect, height: int, lowest: int) -> int:
    """The top of a button that covers none of them: above if there is room, or else below."""
    above = lines.top() - height - 2
    return min(above if above >= 0 else max(lines.bottom() + 2, 0), lowest)
