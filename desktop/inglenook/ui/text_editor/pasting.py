"""What is copied out of a text that is being edited, and how a paste joins what is around it."""

import re
from dataclasses import replace

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QTextCursor, QTextDocument, QTextTable

from inglenook.chats.edited_texts import MAX_CHARACTERS
from inglenook.markdown.pieces import CodeLine, Paragraph, Piece, Pieces, Span, Table
from inglenook.markdown.replacing import in_one_line
from inglenook.markdown.round_trip import as_markdown, from_markdown
from inglenook.ui.text_editor import document
from inglenook.ui.transcript.clipboard import as_mime_data

_OWN = "application/x-inglenook-text"  # Markdown. HTML would lose spaces, ticks and empty lines
_MOST_HTML = 20 * MAX_CHARACTERS
_NO_WRAP = re.compile(r"white-space:\s*nowrap(?=[^<>]{0,2000}>)")  # which Qt reads as code
_EMPTY = Paragraph(())


def copied(cursor: QTextCursor) -> QMimeData:
    data = as_mime_data(pieces := document.selected(cursor))
    data.setData(_OWN, as_markdown(pieces).encode())
    return data


def pieces_in(source: QMimeData, cursor: QTextCursor) -> Pieces:
    """Only what a text can hold comes along: no colours, fonts or pictures."""
    here = document.piece_in(cursor.block())
    if source.hasFormat(_OWN) and not isinstance(here, CodeLine):
        return from_markdown(bytes(source.data(_OWN).data()).decode(errors="replace"))
    if not source.hasHtml() or len(source.html()) > _MOST_HTML or isinstance(here, CodeLine):
        return _lines(source.text(), here)
    (pasted := QTextDocument()).setHtml(_NO_WRAP.sub("", source.html()))
    match pieces := document.read(pasted).pieces:
        case [Paragraph(spans, marker="")] if cursor.block().text():
            return (Paragraph(spans),)
        case [*_, last] if not (_is_plain(last) or cursor.atBlockEnd() or cursor.currentTable()):
            return (*pieces, _EMPTY)  # or the words after the caret would take its shape
    return pieces


def insert(cursor: QTextCursor, pieces: Pieces) -> None:
    """The words before the caret join its first paragraph, and those after it join its last."""
    start, only = cursor.selectionStart(), pieces[0] if len(pieces) == 1 else None
    is_cells = cursor.hasComplexSelection()
    cursor.removeSelectedText()
    if is_cells:
        cursor.setPosition(start)
    table = cursor.currentTable()
    if table and isinstance(only, Table) and len(only.rows) * len(only.alignments) > 1:
        _fill_cells(table, cursor, only)
    elif table or (only and _is_plain(only)):
        document.write_spans(cursor, in_one_line(pieces))
    else:
        _insert_paragraphs(cursor, pieces)


def _insert_paragraphs(cursor: QTextCursor, pieces: Pieces) -> None:
    cursor.insertBlock()
    around = cursor.currentList()
    cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter)
    is_free, first = not cursor.block().text(), pieces[0]
    is_code = isinstance(document.piece_in(cursor.block()), CodeLine)
    if isinstance(first, Paragraph) and _is_plain(first) and (is_code or not is_free):
        document.write_spans(cursor, first.spans)
        pieces, is_free = pieces[1:], False
    for piece in pieces:
        if not is_free:
            cursor.insertBlock()
        if isinstance(piece, Paragraph):
            document.reshape(cursor, piece, around)
            document.write_spans(cursor, piece.spans)
        else:
            document.reshape(cursor, _EMPTY)
            document.write(cursor, (piece,))
        is_free = isinstance(piece, Table)
    cursor.deleteChar()


def _fill_cells(table: QTextTable, cursor: QTextCursor, cells: Table) -> None:
    """Across and down from the caret's cell, as in a spreadsheet."""
    top, left = table.cellAt(cursor).row(), table.cellAt(cursor).column()
    table.appendRows(max(top + len(cells.rows) - table.rows(), 0))
    table.appendColumns(max(left + len(cells.alignments) - table.columns(), 0))
    for down, row in enumerate(cells.rows, top):
        for across, spans in enumerate(row, left):
            cell = table.cellAt(down, across)
            cursor.setPosition(cell.firstPosition())
            cursor.setPosition(cell.lastPosition(), QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
            document.write_spans(cursor, spans)


def _lines(text: str, here: Piece) -> Pieces:
    """More of the list or the code that they are pasted in."""
    like: Paragraph | CodeLine = _EMPTY
    if isinstance(here, CodeLine):
        like = replace(here, language=None)
    elif isinstance(here, Paragraph):
        like = replace(here, heading=0)
    first, *rest = ((Span(line),) * bool(line) for line in re.split("\r\n?|\n", text))
    opening = replace(here, spans=first) if isinstance(here, Paragraph) and not here.spans else None
    lines = (opening or Paragraph(first), *(replace(like, spans=each) for each in rest))
    return lines if text else ()


def _is_plain(piece: Piece) -> bool:
    return isinstance(piece, Paragraph) and piece == Paragraph(piece.spans)
