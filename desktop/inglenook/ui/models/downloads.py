"""The downloads that the window offers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inglenook.common.errors import Problem, Remedy
from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.jobs import Ending, Job
from inglenook.ui.widgets.files import pick
from inglenook.ui.widgets.notice import remedy_label

OLLAMA, UPDATE, STARTERS = (
    tr("Installing Ollama"),
    tr("Updating Ollama"),
    tr("Getting the starter set"),
)
Then = Callable[[], None] | None


def title_for(model: str) -> str:
    return tr("Downloading {model}", model=model)


class Downloads:
    def __init__(self, client: EngineClient) -> None:
        self._client = client

    def ollama(self, then: Then = None) -> None:
        self._add(OLLAMA, "", then, ENGINE.installer.get_ollama)

    def model(self, name: str, then: Then = None) -> None:
        def mend(problem: Problem) -> tuple[str, Callable[[], None]] | None:
            update = partial(self.update_ollama, partial(self.model, name, then))
            return (
                (remedy_label(problem), update) if problem.remedy is Remedy.UPDATE_OLLAMA else None
            )

        job = self._job(
            title_for(name),
            tr("{name} is ready.", name=name),
            then,
            ENGINE.installer.get_model,
            name,
        )
        self._client.downloads.add(replace(job, mend=mend))

    def update_ollama(self, then: Then = None) -> None:
        before = self._client.machine.version

        def finished(said: str) -> Ending:
            if then and self._client.machine.version != before:
                then()
            return Ending(said)

        job = self._client.job(UPDATE, ENGINE.installer.update_ollama, on_done=finished)
        self._client.downloads.add(job)

    def starters(self) -> None:
        self._add(
            STARTERS, tr("The starter set is ready."), None, ENGINE.installer.get_starter_models
        )

    def whisper(self, then: Then = None) -> None:
        self._add(
            tr("Downloading the speech model"),
            tr("The speech model is ready."),
            then,
            ENGINE.installer.get_whisper,
            self._client.settings.whisper_model,
        )

    def from_files(self, paths: Sequence[Path]) -> None:
        job = self._client.job(
            tr("Adding {names:and}", names=[path.name for path in paths]),
            ENGINE.installer.import_model,
            paths,
            on_done=lambda imported: Ending(str(imported)),
        )
        self._client.downloads.add(job)

    def pick_files(self, parent: QWidget) -> None:
        title = tr("Choose a model, and its projector if it has one")
        pick(parent, title, self.from_files, "GGUF (*.gguf)")

    def _add(
        self, title: str, done: str, then: Then, method: Callable[..., object], *args: object
    ) -> None:
        self._client.downloads.add(self._job(title, done, then, method, *args))

    def _job(
        self, title: str, done: str, then: Then, method: Callable[..., object], *args: object
    ) -> Job:
        def finished(_: object) -> Ending | None:
            if then:
                then()
            return Ending(done, passing=True) if done and not then else None

        return self._client.job(title, method, *args, on_done=finished)
