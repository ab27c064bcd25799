"""A Space's page: its instructions, and the files that its chats draw on."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from inglenook.common.phrases import Say
from inglenook.common.translation import tr, tr_n
from inglenook.spaces.page import Listed
from inglenook.store.records import FollowedFolder, Space, SpaceFile
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.models.embedder_offer import EmbedderOffer
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog, text_box
from inglenook.ui.widgets.files import local_paths, pick
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel, Label
from inglenook.ui.widgets.two_line_list import TwoLineList
from inglenook.ui.widgets.undo import UndoNotice

_REFRESH_MS = 1000
_EMPTY = tr("Drop files or a folder here.\nEvery chat in this Space can then answer from them.")


class SpaceDialog(WorkingDialog):
    file_wanted = Signal(object)  # an Attachment, for the side pane
    unticked = Signal(list)  # the names and digests of the files that the chat on show leaves out

    def __init__(self, parent: QWidget, client: EngineClient, space: Space) -> None:
        super().__init__(parent, space.name, 640, 620)
        self.setAcceptDrops(True)
        self._client = client
        self._space = space
        self._is_loading = self._was_adding = False
        self.listed: Sequence[Listed] = ()
        self.instructions = text_box(tr("Instructions"), space.instructions)
        self.instructions.setPlaceholderText(tr("Such as: Answer briefly, and name the page."))
        self.instructions.setFixedHeight(84)
        self.instructions.setAcceptDrops(False)
        self.list = TwoLineList(tr("Files"))
        self.empty = Label(_EMPTY, tone="secondary", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.activity = ElidedLabel(size=theme.SMALL, tone="secondary")
        self.offer = EmbedderOffer(client)
        self.add_files = Button(
            tr("Add files…"), "plus", on_click=partial(pick, self, tr("Add files"), self.add)
        )
        follow = partial(pick, self, tr("Follow a folder"), self.add, folder=True)
        self.follow = Button(tr("Follow a folder…"), "plus", on_click=follow)
        self.view = Button(tr("Open"), on_click=self._open_selected)
        self.remove = Button(tr("Remove"), on_click=self._remove_selected)
        about = Label(tr("The model follows these in every chat here."), theme.SMALL, "secondary")
        top = column(Label(tr("Instructions"), bold=True), about, self.instructions)
        heading = row(Label(tr("Files"), bold=True), None, self.add_files, self.follow)
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)
        foot = row(self.activity, None, self.view, self.remove, 4, done)
        name = ElidedLabel(space.name, 17, bold=True)
        self.undo = UndoNotice()
        self.tick_all = Button(on_click=self._tick_all, size=theme.SMALL)
        self._ticks = QWidget()
        uses = Label(tr("This chat uses the files that are ticked."), theme.SMALL, "secondary")
        self._ticks.setLayout(row(uses, None, self.tick_all))
        self._ticks.hide()
        self.list.ticks_changed.connect(self._tell_of_ticks)
        middle = (heading, self._ticks, self.list, self.empty, self.offer, self.notice, self.undo)
        box = column(name, top, *middle, foot, spacing=12, margins=MARGINS)
        for stretching in (self.list, self.empty):
            box.setStretchFactor(stretching, 1)
        self.setLayout(box)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.list, self._remove_selected)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.selectionModel().selectionChanged.connect(self._show_buttons)
        self.list.activated.connect(self._open_selected)
        client.transfers.changed.connect(self._show_adding)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        self._timer.start()
        self.list.hide()
        self._show_buttons()
        client.run(ENGINE.indexer.wake)
        self._refresh()

    def add(self, paths: Sequence[Path]) -> None:
        self._client.add_to_space(self._space, paths)

    def offer_ticks(self, unticked: Sequence[str]) -> None:
        self.list.unticked = set(unticked)

    def commit(self) -> None:
        if (text := self.instructions.toPlainText().strip()) != self._space.instructions:
            self.tasks.start(
                self._client.call(ENGINE.spaces.set_instructions, self._space.id, text)
            )

    def hideEvent(self, _event: object) -> None:
        if not self.isVisible():
            self._timer.stop()
            self.tasks.cancel()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move, which deletes the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add(local_paths(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _refresh(self) -> None:
        if not self._is_loading and self._timer.isActive():
            self._is_loading = True
            self.tasks.start(self._load())

    async def _load(self) -> None:
        page = await self._client.call(ENGINE.space_pages.of, self._space.id)
        self._is_loading = False  # a failure is shown once, and ends the refreshing
        if page.listed != self.listed:
            self.listed = page.listed
            self.list.show_rows(page.listed)
        self._show_ticks()
        self.list.setVisible(bool(page.listed))
        self.empty.setVisible(not page.listed)
        self.offer.set_wanted(page.lacks_embedder)
        files = sum(isinstance(each.item, SpaceFile) for each in page.listed)
        adding = self._client.transfers.progress if self._client.transfers.job else None
        resting = Say.FILES(count=files) if files else ""
        self.activity.setText(adding.step if adding else page.activity or resting)
        self._show_buttons()

    def _show_ticks(self) -> None:
        digests, unticked = self._digests(), self.list.unticked
        self.list.tickable = set() if unticked is None else set(digests)
        if unticked and (renamed := {n for n, each in digests.items() if each in unticked}):
            self.list.unticked = (unticked | renamed) - set(digests.values())
        self._ticks.setVisible(bool(self.list.tickable))
        self.tick_all.set_label(tr("Tick all") if self._left_out() else tr("Untick all"))

    def _digests(self) -> dict[str, str]:
        return {e.name: e.item.digest for e in self.listed if isinstance(e.item, SpaceFile)}

    def _left_out(self) -> set[str]:
        return self.list.tickable & (self.list.unticked or set())

    def _tick_all(self) -> None:
        self.list.unticked = set() if self._left_out() else set(self.list.tickable)
        self.list.viewport().update()
        self._tell_of_ticks()

    def _tell_of_ticks(self) -> None:
        self._show_ticks()
        names, digests = self._left_out(), self._digests()
        ticked = {digest for name, digest in digests.items() if name not in names}
        self.unticked.emit(sorted(names | ({digests[name] for name in names} - ticked - {""})))

    def _show_adding(self) -> None:
        jobs = self._client.transfers
        if self._was_adding and jobs.failed and jobs.ending:
            self.notice.say(jobs.ending.text)
        self._was_adding = jobs.job is not None
        self._refresh()

    def _selected(self) -> tuple[list[SpaceFile], list[FollowedFolder]]:
        items = [self.listed[number].item for number in self.list.selected]
        folders = [item for item in items if isinstance(item, FollowedFolder)]
        return [item for item in items if isinstance(item, SpaceFile)], folders

    def _show_buttons(self) -> None:
        files, folders = self._selected()
        self.view.setVisible(len(files) == 1 and bool(files[0].digest))
        self.remove.setVisible(bool(files or folders))
        self.remove.set_label(tr("Stop following") if folders and not files else tr("Remove"))

    def _open_selected(self) -> None:
        async def show(file: SpaceFile) -> None:
            self.file_wanted.emit(await self._client.call(ENGINE.attachments.in_space, file))
            self.accept()

        for file in self._selected()[0][:1]:
            if file.digest:
                self.tasks.start(show(file))

    def _remove_selected(self) -> None:
        files, folders = self._selected()
        if (dropped := [file for file in files if not file.folder_id]) or folders:
            self.tasks.start(self._remove(dropped, folders))
        elif files:
            self.notice.say(
                tr(
                    "Move it out of its folder, or stop following the folder. Inglenook never "
                    "changes a followed folder."
                ),
                calm=True,
            )

    async def _remove(self, files: Sequence[SpaceFile], folders: Sequence[FollowedFolder]) -> None:
        removed = await self._client.call(ENGINE.space_documents.remove, files, folders)

        async def undo() -> None:
            await self._client.call(ENGINE.space_documents.restore, removed)
            self._refresh()

        said = tr("Stopped following. The folder itself is untouched.")
        said = (
            said
            if folders
            else tr_n("Removed {count:,} file.", "Removed {count:,} files.", len(files))
        )
        self.undo.offer(said, lambda: self.tasks.start(undo()))
        self._refresh()
