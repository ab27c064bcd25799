"""What every view in the side pane has."""

from PySide6.QtCore import QPoint, QRect, Signal
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.highlight import clear_of


class View(QWidget):
    moved = Signal(str)  # to this page or time
    quoted = Signal(str)

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text  # that Find looks in, and that spans are places in
        self.place = ""
        self.can_quote = False  # until it is beside a chat
        self.tools: list[QWidget] = []  # for the pane's foot
        self.offer = Button(on_click=self._take_offer, look=Look.OUTLINED, size=theme.SMALL)
        self.offer.setParent(self)
        self.offer.hide()

    def show_span(self, span: range) -> None:
        """Goes there, and highlights it."""
        raise NotImplementedError

    def selected_text(self) -> str:
        return ""

    def zoom(self, steps: int) -> bool:
        """False if it follows the window's text size instead."""
        return False

    def leave(self) -> None:
        """It is about to be deleted."""

    def quote(self) -> None:
        if words := self.selected_text().strip():
            self.offer.hide()
            self.quoted.emit(words)

    def show_offer(
        self, pointer: QPoint, label: str = tr("Quote"), lines: QRect | None = None
    ) -> None:
        """Beside the pointer, whose place is on the screen, but not over those lines."""
        button, place = self.offer, self.mapFromGlobal(pointer) + QPoint(8, 16)
        button.icon_name = "chat"
        button.set_label(label)
        button.resize(button.sizeHint())
        room = self.size() - button.size()
        top = clear_of(lines, button.height(), room.height()) if lines else place.y()
        button.move(max(min(place.x(), room.width()), 0), max(min(top, room.height()), 0))
        button.show()
        button.raise_()

    def move_to(self, place: str) -> None:
        if place != self.place:
            self.place = place
            self.moved.emit(place)

    def _take_offer(self) -> None:
        self.quote()
