"""The line of buttons under an answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.translation import tr
from inglenook.store.records import Message, Status
from inglenook.ui.look import theme
from inglenook.ui.transcript.clipboard import as_mime_data
from inglenook.ui.transcript.controls import BranchSwitch, SpeakButton, TimeLabel, more_button
from inglenook.ui.transcript.rows import Item, RowHost
from inglenook.ui.transcript.table_saving import add_table_items, tables_in
from inglenook.ui.widgets.buttons import Button, CopyButton, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton
from inglenook.ui.widgets.text import ElidedLabel, speed_label


class AnswerFooter(QWidget):
    def __init__(self, parent: QWidget, host: RowHost, item: Callable[[], Item]) -> None:
        super().__init__(parent)
        message = item().message
        self.speak = SpeakButton(host.voice, message.id, lambda: host.read_aloud(item()))
        self.copy = CopyButton(lambda: as_mime_data(item().pieces))
        self.again = Button("", "again", tr("Regenerate"), partial(host.regenerate, message))
        self.again_with = MenuButton(
            partial(host.fill_other_models, message), icon="down", tip=tr("Regenerate with…")
        )
        self.again_with.setFixedWidth(18)
        self.edit = Button(
            "", "edit", tr("Edit beside the chat"), lambda: host.edit(item().message)
        )
        self.more = more_button(partial(host.fill_more, message))
        resume = partial(host.resume, message)
        self.go_on = Button(tr("Continue"), on_click=resume, look=Look.ACCENT, size=theme.SMALL)
        read_all = partial(host.read_all, message)
        self.read_all = Button(
            tr("Read all of it"), on_click=read_all, look=Look.ACCENT, size=theme.SMALL
        )
        self.branches = BranchSwitch(partial(host.switch_branch, message.thread_id))
        self.time = TimeLabel(message.created_at, parent)
        self.badge = ElidedLabel(badge_of(message), theme.SMALL, "secondary")
        self.badge.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        buttons = [self.copy, self.edit, self.again, self.again_with, self.speak]
        buttons += [self.more, self.go_on]
        self.tables: MenuButton | None = None
        if tables_in(item().pieces):
            fill, tip = partial(self._fill_tables, item), tr("Copy or save the table")
            self.tables = MenuButton(fill, tr("Table"), tip=tip, size=theme.SMALL)
            buttons.insert(-2, self.tables)
        box = row(*buttons, self.read_all, self.branches, 6, self.time, 12, self.badge, spacing=0)
        box.setStretchFactor(self.badge, 1)
        self.setLayout(box)
        for button in (self.copy, self.speak):
            button.setVisible(any(each.text for each in message.texts))
        self.edit.setVisible(bool(message.content))
        self.again_with.setVisible(not message.is_transcript)  # a transcript has no other model
        self.go_on.setVisible(message.can_continue and message.status is not Status.DONE)
        self.read_all.setVisible(message.read_only_a_part and message.status is Status.DONE)

    def _fill_tables(self, item: Callable[[], Item], menu: QMenu) -> None:
        for number, table in enumerate(tables := tables_in(item().pieces), start=1):
            own = menu.addMenu(tr("Table {number}", number=number)) if len(tables) > 1 else menu
            add_table_items(own, self.window(), table)


def badge_of(message: Message) -> str:
    parts = [
        tr("Stopped") if message.status is Status.STOPPED else "",
        tr("Auto chose {model}: {reason}", model=message.model, reason=message.reason)
        if message.reason
        else message.model,
        speed_of(message),
    ]
    return " · ".join(filter(None, parts))


def speed_of(message: Message) -> str:
    return speed_label(message.tokens_per_second)
