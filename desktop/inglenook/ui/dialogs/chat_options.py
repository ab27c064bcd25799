"""What one chat sets for itself, with no persona of its own."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from inglenook.answering.personas import Persona
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.database import scrub
from inglenook.store.records import ChatOptions
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog, labelled, line_edit, text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import Label

_MOST_CHARACTERS = 1_000_000


class _Number(NamedTuple):
    label: str
    about: str
    kind: type[int | float]
    least: int
    most: int

    def read(self, typed: str) -> float | None:
        if not (text := "".join(typed.split())):
            return None
        # Half the world writes 0,7, and 1.000 for a thousand.
        whole = re.sub(r"[.,](?=\d{3}\b)", "", text)
        with suppress(ValueError):
            value = self.kind(whole if self.kind is int else text.replace(",", "."))
            if self.least <= value <= self.most:
                return value
        limits = {"name": self.label, "least": self.least, "most": self.most}
        raise InglenookError(
            tr("Give {name} a whole number from {least} to {most:,}.", **limits)
            if self.kind is int
            else tr("Give {name} a number from {least} to {most:,}.", **limits)
        )


_NUMBERS = {
    "temperature": _Number(
        tr("Temperature"), tr("0 is steady. 1 and up is more varied."), float, 0, 2
    ),
    "top_p": _Number(
        "Top-p", tr("Lower it for more predictable words. 1 sets no limit."), float, 0, 1
    ),
    "seed": _Number(
        tr("Seed"), tr("Enter any number to get the same answer each time."), int, 0, 2**31 - 1
    ),
    "num_predict": _Number(
        tr("Longest answer"), tr("In tokens. 100 tokens are about 75 words."), int, 1, 1_000_000
    ),
}


class ChatOptionsDialog(Dialog):
    chosen = Signal(object)  # ChatOptions

    def __init__(self, parent: QWidget, options: ChatOptions, persona: Persona) -> None:
        super().__init__(parent, tr("Settings for this chat"), 520, 540)
        self.system = text_box(tr("System prompt"), options.system or "")
        self.system.setPlaceholderText(persona.system[:500])
        self.fields = {}
        lines = []
        for name, number in _NUMBERS.items():
            field = self.fields[name] = line_edit(
                number.label, str(persona.options.get(name, tr("Default")))
            )
            field.setText(str(options.chosen.get(name, "")))
            field.setFixedWidth(110)
            field.returnPressed.connect(self._save)
            lines.append(labelled(number.label, number.about, field))
        about = tr("For this chat only. What you leave empty comes from its persona.")
        self.notice = Notice()
        self.reset = Button(tr("Clear all"), on_click=self._clear)
        self.save = Button(tr("Save"), on_click=self._save, look=Look.FILLED)
        foot = row(
            self.reset, None, Button(tr("Cancel"), on_click=self.reject), self.save, spacing=8
        )
        top = (
            Label(about, theme.SMALL, "secondary", wrap=True),
            column(
                Label(tr("System prompt")),
                Label(
                    tr("Instructions that the model follows in every answer."),
                    theme.SMALL,
                    "secondary",
                ),
                self.system,
            ),
        )
        self.setLayout(column(*top, *lines, self.notice, foot, spacing=12, margins=MARGINS))

    def _clear(self) -> None:
        self.system.clear()
        for field in self.fields.values():
            field.clear()

    def _save(self) -> None:
        system = scrub(self.system.toPlainText()).strip()
        try:
            if len(system) > _MOST_CHARACTERS:
                raise InglenookError(
                    tr("Shorten the system prompt to {most:,} characters.", most=_MOST_CHARACTERS)
                )
            numbers: dict[str, Any] = {
                name: number.read(self.fields[name].text()) for name, number in _NUMBERS.items()
            }
        except InglenookError as error:
            self.notice.say(error.problem.text)
            return
        self.chosen.emit(ChatOptions(system or None, **numbers))
        self.accept()
