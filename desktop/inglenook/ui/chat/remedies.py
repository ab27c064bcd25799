"""What the button beside a problem does. The dialogs load when they are first opened."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from inglenook.errors import Problem, Remedy

if TYPE_CHECKING:
    from inglenook.engine import Engine
    from inglenook.ui.chat.controller import Chat


class Remedies:
    def __init__(self, chat: "Chat") -> None:
        self._chat = chat

    def apply(self, problem: Problem, retry: Callable[[], None] | None = None) -> None:
        chat = self._chat
        match problem.remedy:
            case Remedy.RETRY | Remedy.WAIT:
                (retry or chat.retry)()
            case Remedy.SPLIT:
                chat.tasks.start(chat.send_first_part())
            case Remedy.SETTINGS:
                self.open_settings()
            case Remedy.PERSONAS:
                self.open_personas()
            case Remedy.GET_OLLAMA:
                self._download(lambda engine: engine.setup.get_ollama(), retry)
            case Remedy.GET_MODEL:
                self._download(lambda engine: engine.setup.get_model(problem.model), retry)
            case Remedy.GET_WHISPER:
                self._download(lambda e: e.setup.get_whisper(e.settings.whisper_model), retry)

    def get_starters(self) -> None:
        self._download(lambda engine: engine.setup.get_starter_models())

    def open_settings(self, group: str = "General") -> None:
        from inglenook.ui.dialogs.settings import SettingsDialog

        SettingsDialog(self._chat.pane, self._chat.session, group).open()

    def open_personas(self) -> None:
        from inglenook.ui.dialogs.personas import PersonasDialog

        chat = self._chat
        PersonasDialog(chat.pane, chat.session, chat.surroundings.persona).open()

    def open_memories(self) -> None:
        from inglenook.ui.dialogs.memories import MemoriesDialog

        MemoriesDialog(self._chat.pane, self._chat.session).open()

    def _download(
        self,
        work: Callable[["Engine"], Coroutine[Any, Any, None]],
        retry: Callable[[], None] | None = None,
    ) -> None:
        async def download() -> None:
            await self._chat.session.download(work)
            if retry:
                retry()

        self._chat.tasks.start(download())
