"""The small controls around a message."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.chats.updates import Entry
from inglenook.common.translation import tr
from inglenook.markdown.pieces import Pieces
from inglenook.ui.look import theme
from inglenook.ui.sound.voice import Voice
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton
from inglenook.ui.widgets.moments import recent_moment
from inglenook.ui.widgets.text import ElidedLabel, Label, as_tooltip


class BranchSwitch(QWidget):
    """‹ 2 / 2 ›. Most messages have no siblings, so its controls are made only if needed."""

    def __init__(self, switch_to: Callable[[str], None]) -> None:
        super().__init__()
        self._switch_to = switch_to
        self._siblings: tuple[str, ...] = ()
        self._index = 0

    def show_entry(self, entry: Entry) -> None:
        if len(entry.siblings) < 2 or entry.message.id not in entry.siblings:
            if self._siblings:
                self.hide()
            return
        if not self._siblings:
            self.earlier = Button(
                "", "left", tr("Earlier version"), lambda: self._step(-1), height=22
            )
            self.later = Button("", "right", tr("Later version"), lambda: self._step(1), height=22)
            self.count = Label(size=theme.SMALL, tone="secondary")
            self.setLayout(row(self.earlier, self.count, self.later, spacing=0))
        self._siblings, self._index = entry.siblings, entry.siblings.index(entry.message.id)
        self.count.setText(f"{self._index + 1} / {len(self._siblings)}")
        self.earlier.setEnabled(self._index > 0)
        self.later.setEnabled(self._index + 1 < len(self._siblings))

    def _step(self, by: int) -> None:
        self._switch_to(self._siblings[self._index + by])


class TimeLabel(ElidedLabel):
    """When a message was written. It shows while the pointer is over the message."""

    def __init__(self, moment: float, message_row: QWidget) -> None:
        super().__init__(recent_moment(moment), theme.SMALL, "secondary")
        self._row = message_row
        message_row.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._row.underMouse():
            super().paintEvent(event)


def more_button(fill: Callable[[QMenu], None]) -> MenuButton:
    return MenuButton(fill, icon="more", tip=tr("More"))


class SpeakButton(Button):
    def __init__(self, voice: Voice, message_id: str, on_click: Callable[[], None]) -> None:
        super().__init__(on_click=on_click)
        self._voice = voice
        self._message_id = message_id
        voice.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        reading = self._voice.message_id == self._message_id
        self.icon_name, self.look = ("stop", Look.ACCENT) if reading else ("speaker", Look.QUIET)
        self.set_tip(tr("Stop reading") if reading else tr("Read aloud"))
        self.update()


class Expander:
    """A heading that opens to show thinking or a step. Its text is built only when it is open."""

    def __init__(
        self, parent: QWidget, make_text: Callable[[], RichText], on_toggle: Callable[[], None]
    ) -> None:
        self._make_text = make_text
        self._on_toggle = on_toggle
        self._pieces: Callable[[], Pieces] = tuple
        self.text: RichText | None = None
        self.button = Button(on_click=self._toggle, size=theme.SMALL, height=24, chevron="down")
        self.button.set_tip(tr("Show"))
        self.button.padding = 2
        self.button.setParent(parent)
        self.button.show()
        self.note: ElidedLabel | None = None

    def show_progress(self, icon: str, note: str) -> None:
        if self.note is None:
            self.note = ElidedLabel(size=theme.SMALL, tone="secondary")
            self.note.setParent(self.button.parentWidget())
            self.note.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.note.show()
        self.note.setText(note)
        self.button.icon_name = icon
        self.button.look = Look.ACCENT if icon in ("play", "close") else Look.QUIET
        self.button.update()

    def show_text(self, title: str, pieces: Callable[[], Pieces]) -> None:
        self._pieces = pieces
        if title != self.button.label:
            self.button.set_label(title)
        if self.text:
            self.text.show_pieces(pieces())

    def hide(self) -> None:
        for widget in filter(None, [self.button, self.text, self.note]):
            widget.hide()

    def place(self, top: int, width: int) -> int:
        """Returns where the next thing goes."""
        noted = min(self.note.sizeHint().width() + 8, width * 2 // 5) if self.note else 0
        if self.note:
            self.note.setGeometry(width - noted, top, noted, 24)
        self.button.move(-2, top)
        self.button.resize(self.button.sizeHint().boundedTo(QSize(width - noted, 24)))
        top += 28
        if self.text:
            self.text.setGeometry(16, top, width - 16, self.text.fit(width - 16))
            top += self.text.height() + 8
        return top

    def _toggle(self) -> None:
        if self.text:
            self.text.deleteLater()
            self.text = None
        else:
            self.text = self._make_text()
            self.text.show_pieces(self._pieces())
            self.text.show()
        self.button.chevron = "up" if self.text else "down"
        self.button.set_tip(tr("Hide") if self.text else tr("Show"))
        self._on_toggle()


class SummaryMark(QWidget):
    def __init__(self, parent: QWidget, on_click: Callable[[], None]) -> None:
        super().__init__(parent)
        self.button = Button(
            tr("The model reads a summary of the above"),
            tip=tr("Read or correct the summary"),
            on_click=on_click,
            size=theme.SMALL,
            chevron="right",
        )
        self.setLayout(row(None, self.button, None))

    def paintEvent(self, _event: QPaintEvent) -> None:
        middle, gap, line = self.height() // 2, self.button.geometry(), theme.colours().line
        with QPainter(self) as painter:
            painter.fillRect(0, middle, gap.left() - 4, 1, line)
            painter.fillRect(gap.right() + 4, middle, self.width(), 1, line)


class RememberedMark(QWidget):
    def __init__(self, message_row: QWidget, on_undo: Callable[[], None]) -> None:
        super().__init__()
        self.label = Label(tr("Remembered"), theme.SMALL, "secondary")
        self.undo = Button(
            tr("Undo"), tip=tr("Forget this message"), on_click=on_undo, size=theme.SMALL
        )
        self.undo.shy_of = message_row
        self.setLayout(row(self.undo, self.label, spacing=0, margins=(0, 0, 4, 0)))

    def show_facts(self, facts: Sequence[str]) -> None:
        self.label.setToolTip(as_tooltip("\n".join([tr("Other chats can recall:"), *facts])))
        self.setVisible(bool(facts))
