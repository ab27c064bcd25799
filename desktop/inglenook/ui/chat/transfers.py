"""Chats in and out, from the window."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Thread
from inglenook.transfer.outcomes import FileKind, Report
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.jobs import Ending
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.models.downloads import Downloads
from inglenook.ui.widgets.files import pick, pick_new


class Transfers(QObject):
    def __init__(
        self, window: QWidget, client: EngineClient, tasks: Tasks, pane: ChatPane, drafts: Drafts
    ) -> None:
        super().__init__(window)
        self._window = window
        self._client = client
        self._tasks = tasks
        self._add = client.transfers.add
        self._drafts = drafts
        drafts.diverted.connect(self.take)
        pane.transfer.details_wanted.connect(self.show_skipped)

    def take(self, files: Mapping[Path, FileKind]) -> None:
        """What was dropped, and is no attachment."""
        chats, models, backups = (
            [path for path in files if files[path] is kind]
            for kind in (FileKind.CHATS, FileKind.MODEL, FileKind.BACKUP)
        )
        if chats:
            self.import_chats(chats)
        if models:
            Downloads(self._client).from_files(models)
        if backups:
            self._offer_restore(backups)

    def pick_export(self) -> None:
        from inglenook.ui.dialogs.importing import ImportDialog

        ImportDialog(self._window, self.import_chats).open()

    def import_chats(self, paths: Sequence[Path]) -> None:
        from inglenook.transfer.claude_downloads import with_chats_first

        skipped = self._client.skipped

        def finished(report: Report) -> Ending:
            if report.details:
                skipped.append(report.details)
            return Ending(str(report), report.details, passing=not report.details)

        self._add(
            self._client.job(
                tr("Importing {names:list}", names=[path.name for path in paths]),
                ENGINE.transfer.import_chats,
                with_chats_first(paths),
                on_done=finished,
            )
        )

    def show_skipped(self, details: str = "") -> None:
        """By default, what every import has skipped since the app started."""
        from inglenook.ui.widgets.viewers import TextViewer

        details = details or "\n".join(self._client.skipped)
        TextViewer(self._window, tr("What was skipped"), details, prose=True).open()

    def export(self, threads: Sequence[Thread]) -> None:
        from inglenook.ui.export.dialog import ExportDialog

        ExportDialog(self._window, self._client, threads).open()

    def print(self, thread: Thread) -> None:
        from inglenook.ui.export.exporting import print_chat

        print_chat(self._window, self._client, thread, other_versions=False)

    def export_all(self) -> None:
        def export(paths: Sequence[Path]) -> None:
            folder = paths[0] / tr("Inglenook chats")
            job = self._client.job(
                tr("Exporting chats"),
                ENGINE.transfer.export_chats,
                folder,
                on_done=lambda count: Ending(
                    tr_n(
                        "Exported {count:,} chat to {folder}.",
                        "Exported {count:,} chats to {folder}.",
                        count,
                        folder=folder,
                    ),
                    place=folder if count else None,
                    passing=True,
                ),
            )
            self._add(job)

        pick(self._window, tr("Export every chat into"), export, folder=True)

    def back_up(self) -> None:
        def write(path: Path) -> None:
            job = self._client.job(
                tr("Backing up"),
                ENGINE.transfer.back_up,
                path,
                on_done=lambda made: Ending(
                    tr_n(
                        "Backed up {count:,} chat to {name}.",
                        "Backed up {count:,} chats to {name}.",
                        made.chats,
                        name=path.name,
                    ),
                    place=path.parent,
                    passing=True,
                ),
            )
            self._add(job)

        self._drafts.save()
        pick_new(
            self._window,
            tr("Back up"),
            tr("Inglenook backup {day}", day=time.strftime("%Y-%m-%d")) + ".zip",
            write,
        )

    def pick_backup(self) -> None:
        pick(self._window, tr("Restore a backup"), self._offer_restore, tr("Backups (*.zip)"))

    def offer_recovery(self) -> None:
        from inglenook.ui.dialogs.restoring import offer_recovery

        self._client.offered_recovery = True
        self._tasks.start(offer_recovery(self._window, self._client))

    def _offer_restore(self, paths: Sequence[Path]) -> None:
        from inglenook.ui.dialogs.restoring import offer_restore

        self._tasks.start(offer_restore(self._window, self._client, paths[0]))
