"""The box that a text is typed in, with the keys of a word processor."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QKeyEvent,
    QKeySequence,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextDocumentFragment,
)
from PySide6.QtWidgets import QTextEdit

from inglenook.chats.edited_texts import MAX_CHARACTERS, TOO_LONG
from inglenook.markdown.pieces import CodeLine, Paragraph, Pieces, Place, Span, spans_in
from inglenook.ui.look import theme
from inglenook.ui.text_editor import document
from inglenook.ui.text_editor.looks import Looks

_Key, _Keys, _Move = Qt.Key, QKeySequence.StandardKey, QTextCursor.MoveOperation
_TYPED_SHAPE = re.compile(r"(?P<heading>#{1,3})|(?P<bullet>[-*])|(?P<number>1\.)")
_MOST_HTML = 20 * MAX_CHARACTERS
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
        self.setAccessibleName("Text")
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
                    self._reshape(cursor, shape)
                block = block.next()

    def toggle_bold(self) -> None:
        is_bold = self.fontWeight() >= QFont.Weight.DemiBold.value
        self.setFontWeight((QFont.Weight.Normal if is_bold else QFont.Weight.Bold).value)

    def toggle_italic(self) -> None:
        self.setFontItalic(not self.fontItalic())

    def insert(self, pieces: Pieces) -> None:
        with self._one_step() as cursor:
            cursor.removeSelectedText()
            only = pieces[0] if len(pieces) == 1 else None
            if cursor.currentTable() or (isinstance(only, Paragraph) and not only.marker):
                lines = (span for each in pieces for span in (Span("\n"), *spans_in((each,))))
                document.write_spans(cursor, tuple(lines)[1:])
            elif pieces:
                if not cursor.atBlockEnd():
                    cursor.insertBlock()
                    cursor.movePosition(_Move.PreviousCharacter)
                if cursor.block().text():
                    cursor.insertBlock(document.block_format(PLAIN))
                self._reshape(cursor, PLAIN)
                document.write(cursor, pieces)
        self.setTextCursor(cursor)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        return source.hasText() or source.hasHtml()

    def insertFromMimeData(self, source: QMimeData) -> None:
        """Only what a text can hold comes along: no colours, fonts or pictures."""
        room = MAX_CHARACTERS - self.document().characterCount()
        if len(source.text()) > room + len(self.textCursor().selectedText()):
            self.refused.emit(TOO_LONG)
        elif source.hasHtml() and len(source.html()) < _MOST_HTML and not self._is_in_code():
            (pasted := QTextDocument()).setHtml(source.html())
            self.insert(document.read(pasted).pieces)
        else:
            self.insertPlainText(source.text())
        self.ensureCursorVisible()

    def createMimeDataFromSelection(self) -> QMimeData:
        from inglenook.ui.transcript.clipboard import as_mime_data

        copied = QTextDocument()
        QTextCursor(copied).insertFragment(QTextDocumentFragment(self.textCursor()))
        return as_mime_data(document.read(copied).pieces)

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
        if isinstance(piece, CodeLine) and is_enter:
            cursor.insertBlock(document.block_format(replace(piece, language=None)))
        elif isinstance(piece, CodeLine) and words:
            return False
        elif has_shape and (is_at_start or (is_enter and not words)):
            self.set_shape(PLAIN)
        elif is_enter:
            ends_heading = cursor.blockFormat().headingLevel() and cursor.atBlockEnd()
            cursor.insertBlock(
                document.block_format(PLAIN) if ends_heading else cursor.blockFormat()
            )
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
        """From cell to cell, or in and out at an item's start. Elsewhere it moves the focus."""
        cursor, is_back = self.textCursor(), event.key() == _Key.Key_Backtab
        if cursor.currentTable():
            if has_moved := cursor.movePosition(_Move.PreviousCell if is_back else _Move.NextCell):
                self.setTextCursor(cursor)
            return has_moved
        item = document.piece_in(cursor.block())
        if not (isinstance(item, Paragraph) and item.marker and cursor.atBlockStart()):
            return False
        above = cursor.block().previous().textList()
        depth = item.place.lists + (-1 if is_back else 1)
        if not 0 < depth <= min(above.format().indent() + 1 if above else 1, _DEEPEST):
            return False
        kind = NUMBERED if item.marker[0].isdigit() else BULLETED
        self.set_shape(replace(kind, place=replace(item.place, lists=depth)))
        return True

    def _reshape(self, cursor: QTextCursor, shape: Paragraph) -> None:
        if listed := cursor.currentList():
            listed.remove(cursor.block())
        cursor.setBlockFormat(document.block_format(shape))
        if shape.marker:
            block, depth = cursor.block().previous(), shape.place.lists
            while (above := block.textList()) and above.format().indent() > depth:
                block = block.previous()
            is_numbered = shape.marker[0].isdigit()
            if above and (above.format().indent(), document.is_numbered(above)) == (
                depth,
                is_numbered,
            ):
                above.add(cursor.block())
            else:
                document.join_list(cursor, shape, None)

    def _is_in_code(self) -> bool:
        return isinstance(document.piece_in(self.textCursor().block()), CodeLine)

    @contextmanager
    def _one_step(self) -> Iterator[QTextCursor]:
        (cursor := self.textCursor()).beginEditBlock()
        try:
            yield cursor
        finally:
            cursor.endEditBlock()
