"""Two or three models' answers to one question: in columns, or stacked where those are narrow."""

from functools import partial

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QFrame, QWidget

from inglenook.common.translation import tr
from inglenook.store.records import Status
from inglenook.ui.look import theme
from inglenook.ui.transcript.answer_footer import speed_of
from inglenook.ui.transcript.answer_row import AnswerRow
from inglenook.ui.transcript.clipboard import as_mime_data
from inglenook.ui.transcript.controls import BranchSwitch, SpeakButton, more_button
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.transcript.rows import FOOTER_HEIGHT, Item, Row, RowHost
from inglenook.ui.widgets.buttons import Button, CopyButton, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import ElidedLabel, Label

_NARROWEST, _WIDEST = 260, 460  # a column
_GAP, _PADDING = 12, 14


class SideBySideRow(Row):
    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent, host, item)
        self.cards = [Card(self, host, rival) for rival in item.rivals]
        self.widest = len(self.cards) * _WIDEST
        for card in self.cards:
            card.answer.resized.connect(self.resized)
            card.answer.caret_moved.connect(self.caret_moved)
        self.branches = BranchSwitch(partial(host.switch_branch, item.message.thread_id))
        self._footer = QWidget(self)
        self._footer.setLayout(row(self.branches, None))

    @property
    def texts(self) -> list[RichText]:
        return self._chosen.texts

    def show_item(self, item: Item) -> None:
        super().show_item(item)
        for card, rival in zip(self.cards, item.rivals, strict=True):
            card.show_item(rival, is_chosen=rival.message.id == item.message.id)
            if rival.message.id == item.message.id:
                self._chosen, self.text = card.answer, card.answer.text
        if len(item.entry.siblings) > len(self.cards):
            self.branches.show_entry(item.entry)

    def place_parts(self, width: int) -> int:
        count = len(self.cards)
        each = (width - _GAP * (count - 1)) // count
        if each >= theme.zoomed(_NARROWEST):
            bottom = max(card.fit(each) for card in self.cards)
            for number, card in enumerate(self.cards):
                card.place(QRect(number * (each + _GAP), 0, each, bottom))
        else:
            bottom = -_GAP
            for card in self.cards:
                card.place(QRect(0, bottom + _GAP, width, card.fit(width)))
                bottom = card.geometry().bottom() + 1
        self._footer.setGeometry(0, bottom + 4, width, FOOTER_HEIGHT)
        return bottom + FOOTER_HEIGHT + 8


class _BareAnswer(AnswerRow):
    def _model_to_retry(self) -> str:
        return self.item.message.model

    def _show_footer(self, item: Item) -> None:
        """Its card has one."""

    def place_parts(self, width: int) -> int:
        return super().place_parts(width) - FOOTER_HEIGHT - 8


class Card(QFrame):
    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        model = item.message.model
        self.setAccessibleName(tr("The answer of {model}", model=model))
        self.answer = answer = _BareAnswer(self, host, item)
        self.speed = Label(size=theme.SMALL, tone="secondary")
        self._head, self._foot = QWidget(self), QWidget(self)
        self._head.setLayout(row(ElidedLabel(model, bold=True), None, self.speed, spacing=8))
        self.copy = CopyButton(lambda: as_mime_data(answer.item.pieces))
        self.speak = SpeakButton(host.voice, item.message.id, lambda: host.read_aloud(answer.item))
        self.pick = Button(
            on_click=lambda: host.go_on_with(answer.item.message),
            tip=tr("Your next question follows this answer"),
            size=theme.SMALL,
        )
        self.pick.set_subject(model)
        self.more = more_button(lambda menu: host.fill_more(answer.item.message, menu))
        self.again = Button(
            tr("Ask this model again"),
            on_click=partial(host.regenerate, item.message, model),
            look=Look.OUTLINED,
            size=theme.SMALL,
        )
        buttons = (self.copy, self.speak, self.more, None, self.again, self.pick)
        self._foot.setLayout(row(*buttons, spacing=0))
        self._is_shown = False

    def show_item(self, item: Item, *, is_chosen: bool) -> None:
        if item is not self.answer.item or not self._is_shown:
            self.answer.show_item(item)
        self._is_shown, message = True, item.message
        self.speed.setText(tr("Stopped") if message.status is Status.STOPPED else speed_of(message))
        for button in (self.copy, self.speak):
            button.setVisible(bool(message.content) and message.status is not Status.RUNNING)
        self.pick.setVisible(bool(message.content) or message.status is Status.RUNNING)
        self.again.setVisible(message.status is Status.STOPPED and not message.content)
        self.pick.icon_name = "check" if is_chosen else ""
        self.pick.look = Look.ACCENT if is_chosen else Look.OUTLINED
        self.pick.set_label(tr("Going on with this") if is_chosen else tr("Go on with this"))

    def fit(self, width: int) -> int:
        inner = width - 2 * _PADDING
        top = 8 + FOOTER_HEIGHT + 4
        self.answer.setGeometry(_PADDING, top, inner, self.answer.fit(inner))
        return top + self.answer.height() + FOOTER_HEIGHT + 10

    def place(self, box: QRect) -> None:
        self.setGeometry(box)
        self._head.setGeometry(_PADDING, 8, self.answer.width(), FOOTER_HEIGHT)
        self._foot.move(QPoint(8, box.height() - FOOTER_HEIGHT - 10))
        self._foot.resize(box.width() - 18, FOOTER_HEIGHT)
