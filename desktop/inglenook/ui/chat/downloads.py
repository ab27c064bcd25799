"""The downloads that the window offers."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inglenook.ui.jobs import Ending
from inglenook.ui.session import EngineWork, Session
from inglenook.ui.widgets.files import pick

OLLAMA, STARTERS = "Installing Ollama", "Getting the starter set"
Then = Callable[[], None] | None


def title_for(model: str) -> str:
    return f"Downloading {model}"


class Downloads:
    def __init__(self, session: Session) -> None:
        self._session = session

    def ollama(self, then: Then = None) -> None:
        self._add(OLLAMA, lambda engine, tell: engine.setup.get_ollama(tell), "", then)

    def model(self, name: str, then: Then = None) -> None:
        done = f"{name} is ready."
        self._add(title_for(name), lambda e, tell: e.setup.get_model(name, tell), done, then)

    def starters(self) -> None:
        done = "The starter set is ready."
        self._add(STARTERS, lambda engine, tell: engine.setup.get_starter_models(tell), done)

    def whisper(self, then: Then = None) -> None:
        self._add(
            "Downloading the speech model",
            lambda engine, tell: engine.setup.get_whisper(engine.settings.whisper_model, tell),
            "The speech model is ready.",
            then,
        )

    def from_files(self, paths: Sequence[Path]) -> None:
        job = self._session.job(
            f"Adding {' and '.join(path.name for path in paths)}",
            lambda engine, tell: engine.setup.import_model(paths, tell),
            lambda imported: Ending(str(imported)),
        )
        self._session.downloads.add(job)

    def pick_files(self, parent: QWidget) -> None:
        title = "Choose a model, and its projector if it has one"
        pick(parent, title, self.from_files, "GGUF (*.gguf)")

    def _add(self, title: str, work: EngineWork, done: str, then: Then = None) -> None:
        def finished(_: object) -> Ending | None:
            if then:
                then()
            return Ending(done, passing=True) if done and not then else None

        self._session.downloads.add(self._session.job(title, work, finished))
