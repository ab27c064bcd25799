"""One message in the transcript: what all rows share, and the rows of questions."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from inglenook.chats.updates import Decision, Entry
from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.markdown.pieces import Pieces
from inglenook.store.records import Message
from inglenook.ui.look import theme
from inglenook.ui.sound.voice import Voice
from inglenook.ui.transcript.attachments import attachment_views, place_attachments
from inglenook.ui.transcript.controls import (
    BranchSwitch,
    RememberedMark,
    SpeakButton,
    SummaryMark,
    TimeLabel,
    more_button,
)
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.widgets.access import tab_stops
from inglenook.ui.widgets.buttons import Button, CopyButton
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import Label
from inglenook.ui.widgets.thumbnail import AttachmentHost

FOOTER_HEIGHT = 28


@dataclass(frozen=True, slots=True)
class Item:
    entry: Entry
    texts: tuple[Pieces, ...]  # for each of its text parts
    ends_summary: bool = False
    raw: bool = False  # not typeset yet: it is far from the view
    rivals: tuple["Item", ...] = ()  # for each of its entry's

    @property
    def message(self) -> Message:
        return self.entry.message

    @property
    def pieces(self) -> Pieces:
        return sum(self.texts, ())

    def of(self, message_id: str) -> "Item":
        """Itself, or one of its rivals."""
        return next((each for each in self.rivals if each.message.id == message_id), self)

    def having(self, newer: "Item") -> "Item":
        """With a newer state of itself, or of one of its rivals."""
        if not self.rivals:
            return newer
        rivals = tuple(newer if r.message.id == newer.message.id else r for r in self.rivals)
        own = newer if newer.message.id == self.message.id else self
        entry = replace(own.entry, rivals=tuple(each.entry for each in rivals))
        return replace(own, entry=entry, rivals=rivals)


class RowHost(Protocol):
    """What a row's controls ask for."""

    def edit(self, message: Message) -> None: ...
    def regenerate(self, answer: Message, model: str = "") -> None: ...
    def fill_other_models(self, answer: Message, menu: QMenu) -> None: ...
    def mend(self, answer: Message, problem: Problem, model: str = "") -> None: ...
    def decide(self, answer: Message, decision: Decision, entered: str = "") -> None: ...
    def open_cell(self, answer: Message, row: int, column: int) -> None: ...
    def correct_cell(self, answer: Message, row: int, column: int, typed: str) -> None: ...
    def switch_branch(self, thread_id: str, message_id: str) -> None: ...
    def fill_more(self, message: Message, menu: QMenu) -> None: ...
    def read_all(self, answer: Message) -> None: ...
    def resume(self, answer: Message) -> None: ...
    def as_it_stands(self, problem: Problem) -> Problem: ...
    def go_on_with(self, answer: Message) -> None: ...
    def forget(self, question: Message) -> None: ...
    def open_summary(self, message: Message) -> None: ...
    def follow_link(self, answer: Message, url: str) -> None: ...
    def read_aloud(self, item: Item) -> None: ...
    @property
    def attachments(self) -> AttachmentHost: ...
    @property
    def voice(self) -> Voice: ...


class Row(QWidget):
    """Lays itself out by hand: a layout would measure its text several times a frame."""

    resized = Signal(bool)  # true where the user's click caused it
    caret_moved = Signal()
    text: RichText  # of its first text part
    widest = theme.COLUMN

    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent)
        self.host = host
        self.item = item
        self._summary_mark: SummaryMark | None = None

    def show_item(self, item: Item) -> None:
        self.item = item
        if item.ends_summary and self._summary_mark is None:
            self._summary_mark = SummaryMark(
                self, lambda: self.host.open_summary(self.item.message)
            )
        if self._summary_mark:
            self._summary_mark.setVisible(item.ends_summary)

    def fit(self, width: int) -> int:
        height = self.place_parts(width)
        if self._summary_mark and self.item.ends_summary:
            self._summary_mark.setGeometry(0, height, width, 40)
            height += 48
        return height

    def place_parts(self, width: int) -> int:
        raise NotImplementedError

    def new_text(self, parent: QWidget, name: str, *, quiet: bool = False) -> RichText:
        text = RichText(parent, quiet=quiet)
        text.setAccessibleName(name)
        text.grew.connect(partial(self.resized.emit, False))
        text.caret_moved.connect(self.caret_moved)
        text.link_followed.connect(self.follow_link)
        return text

    def follow_link(self, url: str) -> None:
        self.host.follow_link(self.item.message, url)

    @property
    def texts(self) -> list[RichText]:
        return [self.text]

    def finish(self) -> None:
        for text in self.texts:
            text.finish()

    def mark(self, query: str, current: int | None) -> tuple[RichText, QRect] | None:
        """Colours each occurrence. Returns where the `current` one is."""
        found = None
        for text in self.texts:
            count = text.count(query) if text is not self.texts[-1] else sys.maxsize
            is_here = current is not None and 0 <= current < count
            if place := text.mark(query, current if is_here else None):
                found = text, place
            current = None if current is None else current - count
        return found

    def take_focus(self) -> None:
        target = self.text if self.item.pieces else next(tab_stops(self), self)
        target.setFocus(Qt.FocusReason.ShortcutFocusReason)


MakeRow = Callable[[QWidget, RowHost, Item], Row]


class QuestionRow(Row):
    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent, host, item)
        message = item.message
        self.attachments = attachment_views(self, host.attachments, message.attachments)
        self._bubble = QFrame(self)
        self._bubble.setObjectName("bubble")
        self._bubble.setVisible(bool(message.content))
        self.text = self.new_text(self._bubble, tr("Your message"))
        self.branches = BranchSwitch(partial(host.switch_branch, message.thread_id))
        self.edit_button = Button(icon="edit", tip=tr("Edit"), on_click=lambda: host.edit(message))
        self._footer = QWidget(self)
        copy = CopyButton(lambda: message.content)
        speak = SpeakButton(host.voice, message.id, lambda: host.read_aloud(self.item))
        self.more = more_button(partial(host.fill_more, message))
        self.time = TimeLabel(message.created_at, self)
        buttons = (speak, copy, self.edit_button, self.more)
        for button in buttons:
            button.shy_of = self
        self._controls = row(None, self.time, 6, *buttons, self.branches, spacing=0)
        self._footer.setLayout(self._controls)
        self.remembered: RememberedMark | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_item(self, item: Item) -> None:
        super().show_item(item)
        self.text.show_pieces(item.pieces)
        self.branches.show_entry(item.entry)
        if item.entry.remembered and self.remembered is None:
            self.remembered = RememberedMark(self, partial(self.host.forget, item.message))
            self._controls.insertWidget(self._controls.count() - 1, self.remembered)
        if self.remembered:
            self.remembered.show_facts(item.entry.remembered)

    def place_parts(self, width: int) -> int:
        top = place_attachments(self.attachments, 0, width, from_right=True)
        if self.item.message.content:
            text_width = self.text.natural_width(width * 85 // 100 - 28)
            text_height = self.text.fit(text_width)
            self.text.setGeometry(14, 10, text_width, text_height)
            self._bubble.setGeometry(
                width - text_width - 28, top, text_width + 28, text_height + 16
            )
            top += self._bubble.height()
        self._footer.setGeometry(0, top, width, FOOTER_HEIGHT)
        return top + FOOTER_HEIGHT


class DeletedRow(Row):
    """It takes no room, unless it is needed to reach the other versions."""

    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent, host, item)
        self.branches = BranchSwitch(partial(host.switch_branch, item.message.thread_id))
        self._line = QWidget(self)
        label = Label(tr("This version was deleted"), theme.SMALL, "secondary")
        self._line.setLayout(row(None, label, self.branches, None))

    @property
    def texts(self) -> list[RichText]:
        return []

    def show_item(self, item: Item) -> None:
        super().show_item(item)
        self.branches.show_entry(item.entry)
        self._line.setVisible(len(item.entry.siblings) > 1)

    def place_parts(self, width: int) -> int:
        self._line.setGeometry(0, 0, width, FOOTER_HEIGHT)
        return 0 if self._line.isHidden() else FOOTER_HEIGHT + 8


class SideQuestionRow(Row):
    """A side question, as a quiet line."""

    def __init__(self, parent: QWidget, host: RowHost, item: Item) -> None:
        super().__init__(parent, host, item)
        self.text = self.new_text(self, tr("Side question"), quiet=True)

    def show_item(self, item: Item) -> None:
        super().show_item(item)
        self.text.show_pieces(item.pieces)

    def place_parts(self, width: int) -> int:
        self.text.setGeometry(0, 0, width, self.text.fit(width))
        return self.text.height() + 4
