"""The box that a text is typed in, with the keys of a word processor."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QKeyEvent,
    QKeySequence,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QTextEdit

from inglenook.chats.edited_texts import MAX_CHARACTERS, TOO_LONG
from inglenook.common.translation import tr
from inglenook.markdown.pieces import CodeLine, Paragraph, Pieces, Place
from inglenook.ui.look import theme
from inglenook.ui.text_editor import document, pasting
from inglenook.ui.text_editor.looks import Looks

_Key, _Keys, _Move = Qt.Key, QKeySequence.StandardKey, QTextCursor.MoveOperation
_TYPED_SHAPE = re.compile(r"(?P<heading>#{1,3})|(?P<bullet>[-*])|(?P<number>1\.)")
_DEEPEST = 6  # levels of a list
PLAIN = Paragraph(())
BULLETED, NUMBERED = Paragraph((), Place(1), "•"), Paragraph((), Place(1), "1.")


class TextBox(QTextEdit):
    undo_wanted = Signal()
    redo_wanted = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bare")
        self.setAccessibleName(tr("Text"))
        self.setTabChangesFocus(True)
        self.setFont(theme.reading_font())
        self.document().setDocumentMargin(16)
        self.document().setIndentWidth(26)
        self._looks = Looks(self.document())

    def load(self, pieces: Pieces) -> None:
        """Its own Undo starts afresh."""
        self.put(pieces)
        self.document().clearUndoRedoStacks()

    def put(self, pieces: Pieces) -> None:
        """In place of everything, as one step for Undo. The view stays where it is."""
        bar, caret = self.verticalScrollBar(), self.textCursor()
        scrolled, position = bar.value(), caret.selectionStart()
        with self._one_step() as cursor:
            cursor.select(QTextCursor.SelectionType.Document)
            cursor.removeSelectedText()
            cursor.setBlockFormat(document.block_format(PLAIN))
            cursor.setBlockCharFormat(QTextCharFormat())
            document.write(cursor, pieces)
        caret.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(caret)
        self.document().documentLayout().documentSize()  # lays all of it out, for the scroll bar
        bar.setValue(scrolled)

    def set_shape(self, shape: Paragraph) -> None:
        """Of each selected paragraph: a heading, an item of a list, or neither."""
        first, last = self.textCursor().selectionStart(), self.textCursor().selectionEnd()
        with self._one_step():
            block = self.document().findBlock(first)
            while block.isValid() and block.position() <= last:
                if not (cursor := QTextCursor(block)).currentTable():
                    document.reshape(cursor, shape)
                block = block.next()

    def toggle_bold(self) -> None:
        is_bold = self.fontWeight() >= QFont.Weight.DemiBold.value
        self.setFontWeight((QFont.Weight.Normal if is_bold else QFont.Weight.Bold).value)

    def toggle_italic(self) -> None:
        self.setFontItalic(not self.fontItalic())

    def insert(self, pieces: Pieces) -> None:
        with self._one_step() as cursor:
            pasting.insert(cursor, pieces)
        self.setTextCursor(cursor)

    def states_to_redo(self) -> list[Pieces]:
        """With all that was undone redone, if there is any, and then as it stands."""
        text, states = self.document(), [document.read(self.document()).pieces]
        if text.isRedoAvailable():
            with QSignalBlocker(self):
                while text.isRedoAvailable():
                    text.redo()
                states.insert(0, document.read(text).pieces)
                while text.isUndoAvailable():
                    text.undo()
        return states

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() or source.hasHtml()

    def insertFromMimeData(self, source: QMimeData) -> None:
        room, words = MAX_CHARACTERS - self.document().characterCount(), source.text()
        if len(words) > room + len(self.textCursor().selectedText()):
            self.refused.emit(TOO_LONG)
        elif words and words.isprintable() and not source.hasHtml():
            self.insertPlainText(words)
        elif pieces := pasting.pieces_in(source, self.textCursor()):
            self.insert(pieces)
        else:
            self.refused.emit(tr("Copy some words first. A picture cannot be pasted here."))
        self.ensureCursorVisible()

    def createMimeDataFromSelection(self) -> QMimeData:
        return pasting.copied(self.textCursor())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            is_own = any(map(event.matches, (_Keys.Bold, _Keys.Italic, _Keys.Undo, _Keys.Redo)))
            if event.type() is QEvent.Type.ShortcutOverride and is_own:
                event.accept()  # the window has other uses for these keys
                return True
            # Here, because Tab moves the focus before keyPressEvent would see it.
            is_tab = event.key() in (_Key.Key_Tab, _Key.Key_Backtab)
            if event.type() is QEvent.Type.KeyPress and is_tab and self._take_tab(event):
                return True
        elif event.type() is QEvent.Type.StyleChange and hasattr(self, "_looks"):
            self.setFont(theme.reading_font())
            self._looks.rehighlight()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        for keys, act in (
            (_Keys.Bold, self.toggle_bold),
            (_Keys.Italic, self.toggle_italic),
            (_Keys.Undo, self.undo_wanted.emit),
            (_Keys.Redo, self.redo_wanted.emit),
        ):
            if event.matches(keys):
                act()
                return
        if event.text() and not self.textCursor().hasSelection():
            self._leave_link_or_code(event.text())
        if self._take_key(event):
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)

    def _take_key(self, event: QKeyEvent) -> bool:
        cursor = self.textCursor()
        if cursor.currentTable() or cursor.hasSelection():
            return False
        piece, words = document.piece_in(cursor.block()), cursor.block().text()
        has_shape = not isinstance(piece, Paragraph) or replace(piece, spans=()) != PLAIN
        is_enter = event.matches(_Keys.InsertParagraphSeparator)
        is_at_start = event.key() == _Key.Key_Backspace and cursor.atBlockStart()
        is_last = not cursor.block().next().blockFormat().hasProperty(document.CODE)
        if isinstance(piece, CodeLine) and is_enter and (words or not is_last):
            cursor.insertBlock(document.block_format(replace(piece, language=None)))
        elif isinstance(piece, CodeLine) and words:
            return False
        elif has_shape and (is_at_start or (is_enter and not words)):
            self.set_shape(PLAIN)
        elif is_enter:
            ends_heading = cursor.blockFormat().headingLevel() and cursor.atBlockEnd()
            shape = document.block_format(PLAIN) if ends_heading else cursor.blockFormat()
            if shape.marker() is shape.MarkerType.Checked and cursor.atBlockEnd():
                shape.setMarker(shape.MarkerType.Unchecked)
            cursor.insertBlock(shape)
        elif event.text() == " " and not has_shape and (typed := _TYPED_SHAPE.fullmatch(words)):
            heading = Paragraph((), heading=len(words))
            with self._one_step() as own:
                own.movePosition(_Move.StartOfBlock)
                own.movePosition(_Move.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
                own.removeSelectedText()
                self.set_shape(
                    heading if typed["heading"] else BULLETED if typed["bullet"] else NUMBERED
                )
        else:
            return False
        return True

    def _take_tab(self, event: QKeyEvent) -> bool:
        """From cell to cell, or an item in and out, or in code a tab. Else it moves the focus."""
        cursor, is_back = self.textCursor(), event.key() == _Key.Key_Backtab
        if table := cursor.currentTable():
            if not is_back and table.cellAt(cursor).lastPosition() == table.lastPosition():
                table.appendRows(1)
                cursor = table.cellAt(table.rows() - 2, table.columns() - 1).firstCursorPosition()
            if has_moved := cursor.movePosition(_Move.PreviousCell if is_back else _Move.NextCell):
                self.setTextCursor(cursor)
            return has_moved
        item = document.piece_in(cursor.block())
        if isinstance(item, CodeLine) and not (is_back or cursor.hasSelection()):
            self.insertPlainText("\t")
            return True
        if not (isinstance(item, Paragraph) and item.marker):
            return False
        above = cursor.block().previous().textList()
        depth = item.place.lists + (-1 if is_back else 1)
        if 0 < depth <= min(above.format().indent() + 1 if above else 1, _DEEPEST):
            kind = NUMBERED if item.marker[0].isdigit() else replace(BULLETED, marker=item.marker)
            self.set_shape(replace(kind, place=replace(item.place, lists=depth)))
        return depth > 0

    def _leave_link_or_code(self, typed: str) -> None:
        """Whatever is typed after a link is not part of it. A space ends code within a line."""
        after, look = self.textCursor(), self.currentCharFormat()
        is_at_end = after.atBlockEnd()
        after.movePosition(_Move.NextCharacter)
        following = QTextCharFormat() if is_at_end else after.charFormat()
        if look.isAnchor() and look.anchorHref() != following.anchorHref():
            look.setAnchor(False)
            look.setAnchorHref("")
            self.setCurrentCharFormat(look)
        if look.fontFixedPitch() and typed.isspace() and not following.fontFixedPitch():
            look.setFontFixedPitch(False)
            self.setCurrentCharFormat(look)

    @contextmanager
    def _one_step(self) -> Iterator[QTextCursor]:
        (cursor := self.textCursor()).beginEditBlock()
        try:
            yield cursor
        finally:
            cursor.endEditBlock()
