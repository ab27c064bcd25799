"""Offering to quote what is selected in one of a view's text boxes."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from inglenook.common.translation import tr
from inglenook.ui.side_pane.view import View
from inglenook.ui.widgets.highlight import selected_lines
from inglenook.ui.widgets.menus import add_item, new_menu

TextBox = QPlainTextEdit | QTextEdit


def selected_in(box: TextBox) -> str:
    return box.textCursor().selection().toPlainText()


class Quoting(QObject):
    def __init__(self, view: View, box: TextBox) -> None:
        super().__init__(box)
        self._view, self._box = view, box
        box.viewport().installEventFilter(self)
        box.copyAvailable.connect(self._follow_selection)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if not self._view.can_quote:
            return False
        if event.type() is QEvent.Type.MouseButtonRelease and isinstance(event, QMouseEvent):
            if event.button() is Qt.MouseButton.LeftButton and self._can_quote():
                lines = selected_lines(self._box, self._view)
                self._view.show_offer(event.globalPosition().toPoint(), lines=lines)
        elif isinstance(event, QContextMenuEvent) and self._box.isReadOnly():
            menu, has_words = new_menu(self._view), self._can_quote()
            add_item(menu, tr("Copy"), self._box.copy if has_words else None)
            add_item(
                menu, tr("Quote in your next message"), self._view.quote if has_words else None
            )
            add_item(menu, tr("Select all"), self._box.selectAll)
            menu.popup(event.globalPos())
            return True
        return False

    def _can_quote(self) -> bool:
        return self._box.isReadOnly() and self._box.textCursor().hasSelection()

    def _follow_selection(self, has_one: bool) -> None:
        if not has_one:
            self._view.offer.hide()
