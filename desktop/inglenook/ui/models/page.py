"""The Models page: what is installed and what is loaded, and getting and removing models."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from inglenook.chats.updates import UNDO_SECONDS
from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.models.catalogue import OFFERED
from inglenook.gateway.models.machine import version_numbers
from inglenook.gateway.overview import ModelState
from inglenook.gateway.status import GatewayStatus, MachineChanged, ModelsChanged
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.models.card import ModelCard
from inglenook.ui.models.downloads import UPDATE, Downloads
from inglenook.ui.models.offers import ModelOffers, room_text
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.card import Card
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog, line_edit
from inglenook.ui.widgets.job_bar import JobBar
from inglenook.ui.widgets.layout import column, row, scrolling
from inglenook.ui.widgets.notice import remedy_label
from inglenook.ui.widgets.text import Label

_LOOK_MS = 2000  # Ollama does not tell when it loads or drops a model


class ModelsDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient) -> None:
        super().__init__(parent, tr("Models"), 760, 680)
        self.setAcceptDrops(True)
        self._client = client
        self._get = Downloads(client)
        self._states: dict[str, ModelState] = {}
        self._newer = ""  # a version of Ollama, once the user has looked for one
        self._actions = Tasks(self._say)  # Done does not wait for these
        self._free: int | None = None
        self._doomed = ""  # deleted once the time for Undo is over
        self._going: set[str] = set()
        self._looking = Tasks(self.complain)
        self.cards: dict[str, ModelCard] = {}
        self.name = line_edit(
            tr("Model to get"), tr("Search, or paste a name from ollama.com or hf.co")
        )
        self.pull = Button(tr("Get"), on_click=self._pull, look=Look.OUTLINED, height=30)
        own = Button(tr("From a file…"), on_click=partial(self._get.pick_files, self), height=30)
        self.bar = JobBar(client.downloads)
        self.offers = ModelOffers(client, OFFERED)
        self.empty = Label(tone="secondary", wrap=True)
        self._suggested = Label(tr("More to get"), theme.SMALL, "secondary", bold=True)
        self._installed = column(spacing=6)
        self._installed_heading = Label(tr("Installed"), theme.SMALL, "secondary", bold=True)
        self._unlisted = Label(
            tr("Nothing listed matches. If this is a model's name, click Get."), tone="secondary"
        )
        lists = (self._installed_heading, self.empty, self._installed, 8, self._suggested)
        sheet = column(*lists, *self.offers.cards.values(), self._unlisted, None, spacing=6)
        self.room = Label(size=theme.SMALL, tone="secondary", wrap=True)
        self.version = Label(size=theme.SMALL, tone="secondary")
        self.update_ollama = Button(on_click=self._update, size=theme.SMALL)
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)
        foot = column(self.room, row(self.version, self.update_ollama, None, done))
        top = row(self.name, self.pull, own, spacing=6)
        self.setLayout(
            column(top, self.bar, scrolling(sheet), self.notice, foot, spacing=12, margins=MARGINS)
        )
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look_soon)
        self._timer.start()
        self._undo = QTimer(self, singleShot=True, interval=UNDO_SECONDS * 1000)
        self._undo.timeout.connect(self._delete_for_good)
        self.name.returnPressed.connect(self._pull_unless_searching)
        self.name.textChanged.connect(self._show)
        client.announced.connect(self._hear)
        client.downloads.changed.connect(self._show)
        self.bar.refresh()
        self._show()
        self._look_soon()

    def commit(self) -> None:
        self._timer.stop()
        self._looking.cancel()
        self._actions.cancel()
        self._delete_for_good()

    def hideEvent(self, _event: object) -> None:
        if not self.isVisible():  # also when its window closes, but not when that is minimised
            self.commit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self._get.from_files([Path(url.toLocalFile()) for url in urls if url.isLocalFile()])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _pull(self) -> None:
        if name := self.name.text().strip():
            self._get.model(name)
            self.name.clear()
        self.name.setFocus()

    def _say(self, problem: Problem) -> None:
        can_update = problem.remedy is Remedy.UPDATE_OLLAMA
        self.notice.say(problem.text, remedy_label(problem) * can_update, self._get.update_ollama)

    def _pull_unless_searching(self) -> None:
        """Enter after a search must not start a download of gigabytes."""
        if {":", "/"} & set(self.name.text()):
            self._pull()

    def _update(self) -> None:
        if self._newer:
            self._get.update_ollama()
        else:
            self._actions.start(self._look_for_update())

    async def _look_for_update(self) -> None:
        self.notice.say(tr("Looking for a newer Ollama…"), calm=True)
        newer = await self._client.call(ENGINE.installer.newer_ollama)
        if not newer:
            self.notice.say(tr("This is the newest version of Ollama."), seconds=6, calm=True)
        elif self._client.machine.runs_own_ollama:
            self._newer = newer
            self.notice.hide()
            self._show()
        else:
            text = tr(
                "Get Ollama {version} from ollama.com/download, on the computer where it runs.",
                version=newer,
            )
            self.notice.say(text, calm=True)

    def _delete(self, name: str) -> None:
        self._delete_for_good()
        self._doomed = name
        self._undo.start()
        self.notice.say(
            tr("Deleted {name}.", name=name), tr("Undo"), self._keep, UNDO_SECONDS, calm=True
        )
        self.notice.button.setFocus()
        self._show()

    def _keep(self) -> None:
        self._doomed = ""
        self._show()

    def _delete_for_good(self) -> None:
        name, self._doomed = self._doomed, ""
        if name:
            self._going.add(name)
            deleting = self._client.call(ENGINE.gateway.delete, name)
            self._client.tasks.start(deleting).add_done_callback(
                lambda _: self._going.discard(name)
            )

    def _hear(self, event: Event) -> None:
        if isinstance(event, ModelsChanged | GatewayStatus | MachineChanged):
            self._show()
            self._look_soon()

    def _look_soon(self) -> None:
        if self._timer.isActive():
            self._looking.start(self._look())

    async def _look(self) -> None:
        call = self._client.call
        self._free = await call(ENGINE.installer.free_for_models)
        self._states = await call(ENGINE.overview.states)
        self._show()

    def _show(self) -> None:
        client, problem = self._client, self._client.status.problem
        gone, words = {self._doomed, *self._going}, self.name.text()
        models = {m.name: m for m in client.installed if m.name not in gone and not problem}
        for name in self.cards.keys() - models.keys():
            self.cards[name].hide()
            self._installed.removeWidget(self.cards[name])
            self.cards.pop(name).deleteLater()
        for place, (name, model) in enumerate(models.items()):
            if name not in self.cards:
                delete = partial(self._delete, name)
                self.cards[name] = ModelCard(client, self._actions, model, delete)
                self._installed.insertWidget(place, self.cards[name])
            self.cards[name].show_model(model, self._states.get(name))
            self.cards[name].setVisible(self.cards[name].has_words(words))
        self._installed_heading.setVisible(not models or _any_shown(self.cards.values()))
        self.empty.setText(
            problem.text if problem else tr("None yet. Get one, or drop a GGUF file here.")
        )
        self.empty.setVisible(not models)
        self.offers.refresh(self._free, words=words)
        self._suggested.setVisible(_any_shown(self.offers.cards.values()))
        self._unlisted.setVisible(
            not _any_shown([*self.cards.values(), *self.offers.cards.values()])
        )
        self.room.setText(room_text(client.machine, self._free))
        self._show_version()

    def _show_version(self) -> None:
        client, version = self._client, self._client.machine.version
        if version_numbers(self._newer) <= version_numbers(version):
            self._newer = ""
        self.version.setText(
            tr("Ollama {version}", version=version) if version and not client.status.problem else ""
        )
        self.update_ollama.set_label(
            tr("Update to {newer}", newer=self._newer) if self._newer else tr("Check for updates")
        )
        self.update_ollama.setVisible(bool(self.version.text()))
        self.update_ollama.setEnabled(not client.downloads.holds(UPDATE))


def _any_shown(cards: Iterable[Card]) -> bool:
    return any(not card.isHidden() for card in cards)
