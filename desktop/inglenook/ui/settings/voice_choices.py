"""The menus of microphones and voices, and a way to hear the voice."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.errors import InglenookError
from inglenook.common.translation import capitalised, language_name, tr
from inglenook.markdown.splitting import plain
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.sound.microphone import microphone_names
from inglenook.ui.sound.voice import Voice
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import labelled
from inglenook.ui.widgets.menus import add_item

USUAL = tr("Same as the computer")
_SAMPLE = "1, 2, 3, 4, 5."  # every language can read it


class VoiceChoices:
    def __init__(self, dialog: QWidget, client: EngineClient, tasks: Tasks) -> None:
        self._client, self._tasks = client, tasks
        self._looking = Tasks(tasks.on_problem)  # closing the dialog does not wait for this
        self.voice = Voice(dialog, client)
        self.voice.failed.connect(tasks.on_problem)
        self.sample = Button(tr("Play"), "play", on_click=self._play, look=Look.OUTLINED)
        self.sample_line = labelled(tr("Hear it"), tr("The voice counts to five."), self.sample)

    def look_for_voices(self) -> None:
        async def look() -> None:
            await self.voice.open()

        self._looking.start(look())

    def close(self) -> None:
        self._looking.cancel()
        self.voice.stop()

    def fill(self, kind: str, menu: QMenu, chosen: str, choose: Callable[[str], None]) -> None:
        def add(into: QMenu, names: list[str]) -> None:
            for name in names if into.isEmpty() else ():
                add_item(into, name or USUAL, partial(choose, name), checked=name == chosen)

        try:
            add(menu, ["", *(microphone_names() if kind == "microphone" else ())])
            voices = self._client.speaker.voices if kind == "voice" else {}
        except InglenookError as error:
            self._tasks.on_problem(error.problem)
            return
        if kind == "voice" and not voices:
            add_item(menu, tr("No voices found yet"))
        codes = set(voices.values()) - {"C"}
        languages = {capitalised(language_name(each)): each for each in codes}
        own = QLocale().name().partition("_")[0]
        menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        for name in sorted(languages, key=lambda name: (languages[name] not in (own, "en"), name)):
            theirs = [voice for voice, language in voices.items() if language == languages[name]]
            (inner := menu.addMenu(name)).aboutToShow.connect(partial(add, inner, theirs))

    def _play(self) -> None:
        self.voice.language = ""
        self.voice.begin("sample")
        self.voice.feed(plain(_SAMPLE), growing=False)
