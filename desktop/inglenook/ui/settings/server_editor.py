"""The box in which an MCP server's settings are changed."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_ASKS_AGAIN = tr("If you change what it runs or is given, its tools ask for your permission again.")
_FEWEST_LINES, _MOST_LINES = 5, 13


class ServerEditor(QWidget):
    saving_wanted = Signal(str)
    closed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.text = text_box(tr("The settings of {name}", name=name))
        self.save = Button(tr("Save"), on_click=self._ask_to_save, look=Look.OUTLINED)
        self.cancel = Button(tr("Cancel"), on_click=self.end)
        for button in (self.save, self.cancel):
            button.set_subject(name)
        about = Label(_ASKS_AGAIN, theme.SMALL, "secondary", wrap=True)
        self.setLayout(column(self.text, about, row(self.save, self.cancel, None), spacing=8))

    @property
    def is_changed(self) -> bool:
        return not self.isHidden() and self.text.document().isModified()

    def open_with(self, text: str) -> None:
        self.text.setPlainText(text)
        self.text.document().setModified(False)
        lines = min(max(text.count("\n") + 1, _FEWEST_LINES), _MOST_LINES)
        self.text.setFixedHeight((lines + 3) * self.text.fontMetrics().lineSpacing())
        self.show()
        self.text.setFocus()

    def end(self) -> None:
        self.hide()
        self.text.clear()  # it holds secrets
        self.closed.emit()

    def _ask_to_save(self) -> None:
        self.saving_wanted.emit(self.text.toPlainText())
