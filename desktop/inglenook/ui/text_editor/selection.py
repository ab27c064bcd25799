"""The part of a text that a change is for. Its ends move with whatever is typed meanwhile."""

from typing import NamedTuple

from PySide6.QtGui import QTextCursor, QTextDocument

from inglenook.markdown import replacing
from inglenook.markdown.excerpts import Mark
from inglenook.markdown.pieces import Pieces
from inglenook.ui.text_editor import document

_BETWEEN_CELLS = "\ufdd0\ufdd1"


class Excerpt(NamedTuple):
    """As it was at one moment. With no marks it is the whole text."""

    whole: Pieces
    marks: tuple[Mark, Mark] | None = None

    @property
    def pieces(self) -> Pieces:
        return replacing.selected(self.whole, *self.marks) if self.marks else self.whole

    def whole_with(self, new: Pieces) -> Pieces:
        return replacing.with_replaced(self.whole, *self.marks, new) if self.marks else new


class Selection:
    def __init__(self, text: QTextDocument, cursor: QTextCursor | None = None) -> None:
        self._text = text
        self.ends: tuple[QTextCursor, QTextCursor] | None = None
        if cursor and cursor.hasComplexSelection():  # of cells
            table = cursor.currentTable()
            self.ends = table.firstCursorPosition(), table.lastCursorPosition()
        elif cursor and cursor.hasSelection():
            self.ends = self._fitted(cursor.selectionStart(), cursor.selectionEnd())

    @property
    def ends_in_mid_line(self) -> bool:
        return self.ends is not None and not self.ends[1].atBlockEnd()

    def excerpt(self) -> Excerpt | None:
        """None once there is nothing left of it."""
        whole, starts = document.read(self._text)
        if self.ends is None:
            return Excerpt(whole) if whole else None
        first, last = self._fitted(*(end.position() for end in self.ends))
        if first.position() >= last.position() or not whole:
            return None
        return Excerpt(whole, (document.mark_at(first, starts), document.mark_at(last, starts)))

    def _fitted(self, start: int, end: int) -> tuple[QTextCursor, QTextCursor]:
        """Without spaces at its ends. It takes whole lines of code, and a cell or a whole table."""
        while start < end and self._is_gap(start):
            start += 1
        while start < end and self._is_gap(end - 1):
            end -= 1
        first, last = QTextCursor(self._text), QTextCursor(self._text)
        first.setPosition(start)
        last.setPosition(end)
        table = first.currentTable()
        is_one_cell = table and start <= end <= table.cellAt(first).lastPosition()
        if table and not is_one_cell:
            first = table.firstCursorPosition()
        if last.currentTable() and not is_one_cell:
            last = last.currentTable().lastCursorPosition()
        if first.blockFormat().hasProperty(document.CODE):
            first.movePosition(QTextCursor.MoveOperation.StartOfBlock)
        if last.blockFormat().hasProperty(document.CODE):
            last.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        return first, last

    def _is_gap(self, position: int) -> bool:
        character = self._text.characterAt(position)
        return character.isspace() or character in _BETWEEN_CELLS
