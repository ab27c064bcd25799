"""Colouring words in a text without selecting them."""

from PySide6.QtGui import QColor, QTextCursor, QTextDocument
from PySide6.QtWidgets import QTextEdit

from inglenook.ui.look import theme


def highlighted(document: QTextDocument, start: int, end: int) -> QTextEdit.ExtraSelection:
    mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(document)
    cursor.setPosition(start)
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    mark.cursor = cursor
    mark.format.setBackground(QColor(theme.colours().highlight))
    return mark
