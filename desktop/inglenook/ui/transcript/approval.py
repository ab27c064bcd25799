"""Asks the user whether a tool may be used, or long work begun."""

import json
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QBoxLayout, QFrame, QPlainTextEdit, QWidget

from inglenook.chats.updates import Ask, Decision
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_MOST_TYPED = 1000  # characters
_MOST_LINES = 12  # the rest is scrolled to
_SIDE, _TOP, _GAP, _FIELD_EDGE = 16, 12, 8, 10


def in_full(arguments: Mapping[str, object]) -> str:
    """What cannot be seen, or would turn the text round, is written as an escape."""
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items())
    return "\n".join(
        line
        if line.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
        for line in lines
    )


class Approval(QFrame):
    def __init__(self, parent: QWidget, decide: Callable[[Decision, str], None]) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self._decide = decide
        self._shown: Ask | None = None
        self.label = Label(bold=True, wrap=True)
        self.arguments = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.arguments.setObjectName("field")
        self.arguments.setAccessibleName(tr("What the tool would be given"))
        self.arguments.setFont(theme.code_font())
        self.arguments.document().setDocumentMargin(0)
        self.columns = line_edit(tr("Columns, with commas between them"))
        self.columns.setMaxLength(_MOST_TYPED)
        self.columns.returnPressed.connect(partial(self._choose, Decision.ONCE))
        self._columns = QWidget()
        self._columns.setObjectName("bare")
        self._columns.setLayout(row(Label(tr("Columns")), self.columns, spacing=12))
        self.button, self.always, self.no = buttons = [
            Button(label, on_click=partial(self._choose, decision), look=look)
            for label, decision, look in (
                (tr("Allow once"), Decision.ONCE, Look.FILLED),
                (tr("Always for this tool"), Decision.ALWAYS, Look.OUTLINED),
                (tr("No"), Decision.NO, Look.OUTLINED),
            )
        ]
        self.always.set_tip(tr("You can take this back in Settings, under Tools"))
        self._choices, margins = row(*buttons, None, spacing=_GAP), (_SIDE, _TOP, _SIDE, _TOP)
        self.setLayout(
            column(
                self.label,
                self.arguments,
                self._columns,
                self._choices,
                spacing=_GAP,
                margins=margins,
            )
        )

    def ask(self, ask: Ask) -> None:
        if ask is not self._shown or self.isHidden():
            self._shown = ask
            is_whole = ask.is_for_tool or ask.columns
            self.label.setText(ask.text if is_whole else Say.MAY_STOP(length=ask.text))
            self.arguments.setPlainText(in_full(ask.arguments or {}))
            self.arguments.setVisible(bool(ask.arguments))
            self.columns.setText(ask.columns)
            self._columns.setVisible(bool(ask.columns))
            self.button.set_label(tr("Allow once") if ask.is_for_tool else tr("Start"))
            self.no.set_label(tr("No") if ask.is_for_tool else tr("Not now"))
            self.always.setVisible(ask.is_for_tool)
            announce(self, self.label.text())
        self.show()

    def heightForWidth(self, width: int) -> int:
        inner = width - 2 * (_SIDE + self.frameWidth())
        height = 2 * (_TOP + self.frameWidth()) + self.label.heightForWidth(inner) + _GAP
        if not self.arguments.isHidden():
            height += self._arguments_height(inner - 2 * _FIELD_EDGE) + _GAP
        if not self._columns.isHidden():
            height += self._columns.sizeHint().height() + _GAP
        return height + self._choices_height(inner)

    def _choices_height(self, width: int) -> int:
        """Where they do not fit side by side, they stand one above the other."""
        sizes = [b.sizeHint() for b in (self.button, self.always, self.no) if not b.isHidden()]
        fits = sum(size.width() + _GAP for size in sizes) - _GAP <= width
        way = QBoxLayout.Direction
        self._choices.setDirection(way.LeftToRight if fits else way.TopToBottom)
        return (sizes[0].height() + _GAP) * (1 if fits else len(sizes)) - _GAP

    def _arguments_height(self, width: int) -> int:
        metrics = self.arguments.fontMetrics()
        columns = max(width // metrics.horizontalAdvance("0"), 1)
        lines = self.arguments.toPlainText().split("\n", _MOST_LINES)
        # A line that wraps breaks between words, so it may take one more than its length needs.
        rows = sum(1 if len(line) <= columns else len(line) // columns + 2 for line in lines)
        height = min(rows, _MOST_LINES) * (metrics.lineSpacing() + 1) + 14
        self.arguments.setFixedHeight(height)
        return height

    def _choose(self, decision: Decision) -> None:
        """The second half of a double click must not answer the next question unseen."""
        self._decide(decision, self.columns.text())
        self._enable_choices(False)
        pause = QGuiApplication.styleHints().mouseDoubleClickInterval()
        QTimer.singleShot(pause, self, lambda: self._enable_choices(True))

    def _enable_choices(self, enabled: bool) -> None:
        for button in (self.button, self.always, self.no):
            button.setEnabled(enabled)
