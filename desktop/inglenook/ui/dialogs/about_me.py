"""The short text that every chat with Memory on knows."""

from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.dialog import text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import Label


class AboutMe(QWidget):
    def __init__(self, client: EngineClient, tasks: Tasks) -> None:
        super().__init__()
        self._client = client
        self._tasks = tasks
        self._saved = ""
        self.text = text_box(tr("About me"), read_only=True)
        self.text.setPlaceholderText(
            tr("Such as: I am Sam, a nurse in Leeds. I like short answers.")
        )
        self.text.setFixedHeight(72)
        self.suggest = Button(
            tr("Suggest"),
            tip=tr("Draft it from what is remembered"),
            on_click=lambda: tasks.start(self._suggest()),
        )
        self.suggestion = Notice()
        about = Label(tr("Every chat with Memory on knows this."), theme.SMALL, "secondary")
        heading = row(Label(tr("About me"), bold=True), None, self.suggest)
        self.setLayout(column(column(heading, about, spacing=0), self.text, self.suggestion))
        tasks.start(self._load())

    def save(self) -> None:
        if (text := self.text.toPlainText()) != self._saved:
            self._tasks.start(self._client.call(ENGINE.memories.set_about_me, text))

    async def _load(self) -> None:
        self._saved = await self._client.call(ENGINE.memories.about_me)
        self.text.setPlainText(self._saved)
        self.text.setReadOnly(False)

    async def _suggest(self) -> None:
        lines = (await self._client.call(ENGINE.memories.suggest_about_me)).splitlines()
        if new := " ".join(line for line in lines if line not in self.text.toPlainText()):
            self.suggestion.say(
                new, tr("Add this"), lambda: self.text.appendPlainText(new), calm=True
            )
        else:
            nothing = tr("Nothing to suggest yet. Write your name, home or work here.")
            self.suggestion.say(nothing, seconds=6, calm=True)
