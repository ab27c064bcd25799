"""The line above a text: headings, lists, tables, bold and italic, Undo and Redo."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QFont, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.translation import tr, tr_as
from inglenook.markdown.pieces import Paragraph, Table
from inglenook.ui.look import theme
from inglenook.ui.text_editor.box import BULLETED, NUMBERED, PLAIN, TextBox
from inglenook.ui.text_editor.document import piece_in
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import keys_label

_SHAPES = {
    PLAIN: tr_as("a kind of paragraph", "Text"),
    Paragraph((), heading=1): tr("Large heading"),
    Paragraph((), heading=2): tr("Heading"),
    Paragraph((), heading=3): tr("Small heading"),
    BULLETED: tr("Bulleted list"),
    NUMBERED: tr("Numbered list"),
}
_NEW_TABLE = Table((((),) * 3,) * 3, ("",) * 3)


class FormatBar(QWidget):
    def __init__(self, box: TextBox) -> None:
        super().__init__()
        self._box = box
        self.shape = MenuButton(self._fill_shapes, _SHAPES[PLAIN], size=theme.SMALL)
        self.shape.set_subject(tr("Kind of paragraph"))
        self.bold = Button(
            "", "bold", tr("Bold ({keys})", keys=keys_label("Ctrl+B")), box.toggle_bold
        )
        self.italic = Button(
            "", "italic", tr("Italic ({keys})", keys=keys_label("Ctrl+I")), box.toggle_italic
        )
        self.table = MenuButton(self._fill_table, icon="table", tip=tr("Table"))
        redo_keys = QKeySequence(QKeySequence.StandardKey.Redo).toString()
        self.undo = Button(
            "", "undo", tr("Undo ({keys})", keys=keys_label("Ctrl+Z")), box.undo_wanted.emit
        )
        self.redo = Button(
            "", "redo", tr("Redo ({keys})", keys=keys_label(redo_keys)), box.redo_wanted.emit
        )
        for button in (self.bold, self.italic):
            button.setCheckable(True)
        buttons = (self.shape, None, self.bold, self.italic, self.table, 8, self.undo, self.redo)
        self.setLayout(row(*buttons, spacing=2, margins=(8, 0, 12, 4)))
        box.currentCharFormatChanged.connect(self._follow_caret)
        box.cursorPositionChanged.connect(self._follow_caret)
        box.textChanged.connect(self._follow_caret)

    def _shape_at_caret(self) -> Paragraph:
        piece = piece_in(self._box.textCursor().block())
        if not isinstance(piece, Paragraph):
            return PLAIN
        if piece.marker:
            return NUMBERED if piece.marker[0].isdigit() else BULLETED
        return Paragraph((), heading=min(piece.heading, 3))

    def _follow_caret(self) -> None:
        self.bold.setChecked(self._box.fontWeight() >= QFont.Weight.DemiBold.value)
        self.italic.setChecked(self._box.fontItalic())
        self.shape.show_label(_SHAPES[self._shape_at_caret()])
        self.shape.setEnabled(not self._box.textCursor().currentTable())

    def _fill_shapes(self, menu: QMenu) -> None:
        for shape, name in _SHAPES.items():
            choose = partial(self._do, partial(self._box.set_shape, shape))
            add_item(menu, name, choose, checked=shape == self._shape_at_caret())

    def _fill_table(self, menu: QMenu) -> None:
        cursor = self._box.textCursor()
        if not (table := cursor.currentTable()):
            add_item(menu, tr("Add a table"), partial(self._do, self._add_table))
            return
        down, across = table.cellAt(cursor).row(), table.cellAt(cursor).column()
        for name, change in {
            tr("Add a row below"): partial(table.insertRows, down + 1, 1),
            tr("Add a column to the right"): partial(table.insertColumns, across + 1, 1),
            tr("Remove this row"): partial(table.removeRows, down, 1),
            tr("Remove this column"): partial(table.removeColumns, across, 1),
            tr("Remove the table"): partial(table.removeRows, 0, table.rows()),
        }.items():
            add_item(menu, name, partial(self._do, change))

    def _add_table(self) -> None:
        self._box.insert((_NEW_TABLE,))
        (cursor := self._box.textCursor()).movePosition(cursor.MoveOperation.PreviousCharacter)
        self._box.setTextCursor(cursor.currentTable().firstCursorPosition())

    def _do(self, change: Callable[[], object]) -> None:
        change()
        self._box.setFocus()
