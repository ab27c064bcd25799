"""A small editor for personas. Leaving one saves it."""

import json
from functools import partial
from itertools import count

from PySide6.QtWidgets import QListWidget, QWidget

from inglenook.answering.personas import Persona
from inglenook.common.errors import InglenookError, Problem
from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.choices import persona_description, persona_label
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog, line_edit, text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label


def read_options(temperature: str, others: str) -> dict[str, object]:
    """`others` has a `name = value` on each line, the value as in JSON."""
    lines = [f"temperature = {temperature}"] if temperature.strip() else []
    options: dict[str, object] = {}
    for line in filter(str.strip, [*lines, *others.splitlines()]):
        name, _, value = (part.strip() for part in line.partition("="))
        try:
            # Half the world writes 0,7.
            options[name] = json.loads(value if value[:1] in '["' else value.replace(",", "."))
        except ValueError as error:
            if name == "temperature":
                raise InglenookError(tr("Temperature is a number, such as 0.7.")) from error
            raise InglenookError(
                tr(
                    '“{line}” is not an option. Write, for example, top_p = 0.9 or stop = ["END"].',
                    line=line,
                )
            ) from error
    return options


class PersonasDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient, first: str) -> None:
        super().__init__(parent, tr("Personas"), 760, 560)
        self._client = client
        self._personas: list[Persona] = []
        self._shown: Persona | None = None
        self._as_shown: tuple[str, ...] = ()
        self.names = QListWidget()
        self.names.setAccessibleName(tr("Personas"))
        self.names.setFont(theme.font(theme.CONTROL))
        self.names.setFixedWidth(160)
        self.name, self.description = line_edit(tr("Name")), line_edit(tr("Description"))
        self.temperature = line_edit(tr("Temperature"), tr("The model's own"))
        self.system = text_box(tr("System prompt"))
        self.options = text_box(tr("Other options"))
        self.options.setPlaceholderText("top_p = 0.9")
        self.options.setFixedHeight(72)
        self.new = Button(tr("New persona"), "plus", on_click=lambda: self.tasks.start(self._add()))
        self.delete = Button(tr("Delete"), on_click=lambda: self.tasks.start(self._delete()))
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)

        form = column(spacing=4)
        for field in (self.name, self.description, self.system, self.temperature, self.options):
            form.addSpacing(6 if form.count() else 0)
            form.addWidget(Label(field.accessibleName(), theme.SMALL, "secondary"))
            form.addWidget(field)
        body, foot = row(self.names, form, spacing=20), row(self.new, None, self.delete, 4, done)
        self.setLayout(column(body, self.notice, foot, spacing=12, margins=MARGINS))
        self.names.currentRowChanged.connect(lambda index: self.tasks.start(self._move_to(index)))
        self.tasks.start(self._reload(first))

    def commit(self) -> None:
        self.tasks.start(self._save())

    def complain(self, problem: Problem) -> None:
        super().complain(problem)
        if self._shown and self._typed() != self._as_shown:
            self.notice.say(problem.text, tr("Discard changes"), partial(self._show, self._shown))

    def _typed(self) -> tuple[str, ...]:
        lines = (field.text().strip() for field in (self.name, self.description, self.temperature))
        return (*lines, self.system.toPlainText(), self.options.toPlainText())

    async def _save(self) -> None:
        old, typed = self._shown, self._typed()
        if old is None or typed == self._as_shown:
            return
        name, description, temperature, system, others = typed
        new = Persona(name, system, description, read_options(temperature, others), own=True)
        await self._client.call(ENGINE.save_persona, new, old.name)
        self._shown, self._as_shown = new, typed

    async def _move_to(self, index: int) -> None:
        wanted = self._personas[index].name
        try:
            await self._save()
        except InglenookError:
            self._select(self._shown.name if self._shown else wanted)
            raise
        await self._reload(wanted)

    async def _add(self) -> None:
        await self._save()
        taken = {p.name.casefold() for p in await self._client.call(ENGINE.personas.all)}
        name = next(n for i in count(1) if (n := tr("Persona {i}", i=i)).casefold() not in taken)
        persona = Persona(name, "You are a helpful assistant.")
        await self._client.call(ENGINE.save_persona, persona)
        await self._reload(name)
        self.name.setFocus()
        self.name.selectAll()

    async def _delete(self) -> None:
        if gone := self._shown:
            await self._client.call(ENGINE.remove_persona, gone.name)
            await self._reload(gone.name)
            self.notice.say(
                tr("Deleted your “{name}”.", name=gone.name),
                tr("Undo"),
                lambda: self.tasks.start(self._undo(gone)),
                calm=True,
            )

    async def _undo(self, persona: Persona) -> None:
        await self._client.call(ENGINE.save_persona, persona)
        await self._reload(persona.name)

    async def _reload(self, name: str) -> None:
        self._personas = await self._client.call(ENGINE.personas.all)
        self.names.blockSignals(True)
        self.names.clear()
        self.names.addItems([persona_label(persona.name) for persona in self._personas])
        self.names.blockSignals(False)
        self._show(self._personas[self._select(name)])

    def _select(self, name: str) -> int:
        names = [persona.name.casefold() for persona in self._personas]
        index = names.index(name.casefold()) if name.casefold() in names else 0
        self.names.blockSignals(True)
        self.names.setCurrentRow(index)
        self.names.blockSignals(False)
        return index

    def _show(self, persona: Persona) -> None:
        options = dict(persona.options)
        self.name.setText(persona.name)
        self.description.setText(persona_description(persona.description))
        self.system.setPlainText(persona.system)
        self.temperature.setText(str(options.pop("temperature", "")))
        self.options.setPlainText("\n".join(f"{k} = {json.dumps(v)}" for k, v in options.items()))
        # A faulty file holds the user's work, which saving from here would overwrite.
        for field in (self.name, self.description, self.system, self.temperature, self.options):
            field.setEnabled(not persona.fault)
        self.delete.setVisible(persona.own and not persona.fault)
        self._shown, self._as_shown = persona, self._typed()
        self.notice.hide()
        if persona.fault:
            self.notice.say(persona.fault)
