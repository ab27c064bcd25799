"""What the button beside a problem does. The dialogs load when they are first opened."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from inglenook.errors import Problem, Remedy

if TYPE_CHECKING:
    from inglenook.ui.chat.controller import Chat


class Remedies:
    def __init__(self, chat: "Chat") -> None:
        self._chat = chat

    def apply(self, problem: Problem, retry: Callable[[], None] | None = None) -> None:
        chat = self._chat
        match problem.remedy:
            case Remedy.RETRY:
                (retry or chat.retry)()
            case Remedy.SPLIT:
                chat.tasks.start(chat.send_first_part())
            case Remedy.SETTINGS:
                self.open_settings()
            case Remedy.PERSONAS:
                self.open_personas()
            case Remedy.GET_OLLAMA | Remedy.GET_MODEL:
                chat.tasks.start(self._download(problem.model, retry))

    def get_starters(self) -> None:
        download = self._chat.session.download(lambda engine: engine.setup.get_starter_models())
        self._chat.tasks.start(download)

    def open_settings(self) -> None:
        from inglenook.ui.dialogs.settings import SettingsDialog

        SettingsDialog(self._chat.pane, self._chat.session).open()

    def open_personas(self) -> None:
        from inglenook.ui.dialogs.personas import PersonasDialog

        chat = self._chat
        PersonasDialog(chat.pane, chat.session, chat.surroundings.persona).open()

    async def _download(self, model: str, retry: Callable[[], None] | None) -> None:
        await self._chat.session.download(
            lambda engine: engine.setup.get_model(model) if model else engine.setup.get_ollama()
        )
        if retry:
            retry()
