"""The bar that shows for as long as a spoken conversation holds the microphone."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFrame, QWidget

from inglenook.common.translation import tr, tr_as
from inglenook.talking.updates import TalkState
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label, keys_label

_BARS, _SIDE = 5, 36
_MOST_SHOWN = 200  # characters of what is being said
_WORDS = {
    None: (tr("Getting ready"), tr("The microphone is not on yet.")),
    TalkState.LISTENING: (tr("Listening"), tr("The microphone is on. Say something.")),
    TalkState.THINKING: (tr_as("what the model is doing", "Thinking"), tr("The microphone is on.")),
    TalkState.SPEAKING: (tr("Speaking"), tr("The microphone is on.")),
}


class _Meter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(_SIDE, _SIDE)
        self.levels = deque([0.0] * _BARS, _BARS)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent if self.isEnabled() else colours.secondary))
            painter.drawEllipse(self.rect())
            painter.setBrush(QColor(colours.background))
            for number, level in enumerate(self.levels):
                height = 3 + 17 * level
                painter.drawRoundedRect(
                    QRectF(9 + 4 * number, (_SIDE - height) / 2, 2, height), 1, 1
                )


class TalkBar(QFrame):
    def __init__(self, skip: Callable[[], None], end: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._meter = _Meter()
        self.state = Label(bold=True)
        self.words = Label(size=theme.SMALL, tone="secondary", wrap=True)
        self.skip = Button(tr("Skip"), tip=tr("Stop this answer, and listen"), on_click=skip)
        QShortcut(QKeySequence("Esc"), self, end)  # wherever the focus is
        self.end = Button(
            tr("End"),
            "",
            tr("End the conversation ({keys})", keys=keys_label("Esc")),
            end,
            look=Look.OUTLINED,
        )
        words = column(self.state, self.words, spacing=0)
        box = row(self._meter, 8, words, self.skip, self.end, margins=(10, 8, 8, 8))
        box.setStretchFactor(words, 1)
        self.setLayout(box)

    def show_state(self, state: TalkState | None, words: str = "") -> None:
        name, hint = _WORDS[state]
        if self.isHidden():  # later on, a screen reader's voice would be taken for the user's
            announce(self, name)
        self.state.setText(name)
        self.words.setText("…" * (len(words) > _MOST_SHOWN) + words[-_MOST_SHOWN:] or hint)
        self.skip.setVisible(state in (TalkState.THINKING, TalkState.SPEAKING))
        self._meter.setEnabled(state is not None)
        self.show()

    def show_level(self, level: float) -> None:
        self._meter.levels.append(level)
        self._meter.update()
