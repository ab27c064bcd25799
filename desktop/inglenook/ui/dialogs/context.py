"""Exactly what the model will be sent."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.chats.updates import ContextReport
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Attachment
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.dialog import MARGINS, Dialog, text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import Label

_SPEAKERS = {"system": tr("System prompt"), "user": tr("You"), "assistant": tr("Model")}
_CHARACTERS_SHOWN = 1_000_000


class ContextDialog(Dialog):
    awareness_chosen = Signal(bool)
    looked_again = Signal(object)  # an Attachment

    def __init__(self, parent: QWidget, report: ContextReport, picture_aware: bool) -> None:
        super().__init__(parent, tr("What the model will be sent"), 680, 600)
        self._report = report
        self.usage = Label(size=theme.BODY, bold=True, wrap=True)
        self.outlook = Label(tone="secondary", wrap=True)
        self.text = text_box(tr("The prompt"), read_only=True)
        self.aware = Switch(tr("Keep pictures attached for follow-up questions"))
        self.aware.setChecked(picture_aware)
        self.aware.toggled.connect(self.awareness_chosen)
        self.look_again = MenuButton(self._fill_pictures, tr("Look again"), look=Look.OUTLINED)
        close = Button(tr("Close"), on_click=self.reject, look=Look.OUTLINED)
        foot = row(
            self.aware,
            Label(tr("Keep looking at pictures")),
            None,
            self.look_again,
            close,
            spacing=8,
        )
        self.setLayout(column(self.usage, self.outlook, 8, self.text, 8, foot, margins=MARGINS))
        self.show_report(report)

    def show_report(self, report: ContextReport) -> None:
        self._report = report
        self.usage.setText(
            tr(
                "About {used:,} of {context_length:,} tokens, for {model}",
                used=report.used,
                context_length=report.context_length,
                model=report.model,
            )
        )
        if report.used > report.limit:
            outlook = tr(
                "This is too much, so older messages will be summarised before the answer."
            )
        else:
            outlook = tr(
                "Past {threshold:,}, older messages are summarised.", threshold=report.threshold
            )
        self.outlook.setText(outlook)
        self.look_again.setVisible(bool(report.standing_in))
        heading = QTextCharFormat()
        heading.setFont(theme.font(theme.SMALL, bold=True))
        heading.setForeground(QColor(theme.colours().accent))
        self.text.clear()
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for message in report.messages:
            pictures = "".join(f" · {picture.name}" for picture in message.pictures)
            speaker = _SPEAKERS[message.role]
            tokens = tr_n("{count:,} token", "{count:,} tokens", message.tokens)
            cursor.insertText(f"{speaker} · {tokens}{pictures}\n", heading)
            cursor.insertText(f"{message.text[:_CHARACTERS_SHOWN]}\n\n", QTextCharFormat())
        cursor.endEditBlock()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)

    def _fill_pictures(self, menu: QMenu) -> None:
        for picture in self._report.standing_in:
            add_item(menu, picture.name, partial(self._look_again, picture))

    def _look_again(self, picture: Attachment) -> None:
        self.looked_again.emit(picture)
        self.accept()
