"""Taking files into the draft: dropped, pasted, picked, or captured from the screen."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.attachment_actions import AttachmentActions
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.modes import Modes
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.composer.offers import Offer, PastedText
from inglenook.ui.widgets.files import pick

if TYPE_CHECKING:
    from inglenook.documents.folders import FolderFiles


class Attaching(QObject):
    def __init__(
        self, tasks: Tasks, pane: ChatPane, drafts: Drafts, modes: Modes, files: AttachmentActions
    ) -> None:
        super().__init__(pane)
        self._tasks = tasks
        self._pane = pane
        self._drafts = drafts
        self._modes = modes
        self._capturing: asyncio.Future[None] | None = None
        pane.composer.editor.offered.connect(self.attach)
        pane.composer.files_wanted.connect(self.pick_files)
        pane.composer.folder_wanted.connect(self.pick_folder)
        pane.composer.screenshot_wanted.connect(self.attach_screenshot)
        drafts.folder_read.connect(self._tell_of_folder)
        files.looked_again.connect(drafts.look_again)

    def pick_files(self) -> None:
        pick(self._pane, tr("Attach files"), self.attach)

    def pick_folder(self) -> None:
        pick(self._pane, tr("Attach a folder"), self.attach, folder=True)

    def attach_screenshot(self) -> None:
        from inglenook.ui.screenshot.capture import capture

        async def take() -> None:
            self._modes.require_room_for_files()
            if picture := await capture(self._pane.window()):
                self.attach([picture])

        self._capturing = self._tasks.start(take())

    def attach(self, offers: Sequence[Offer]) -> None:
        self._pane.notice.hide()
        if self._modes.is_text_only and offers and isinstance(offers[0], PastedText):
            self._pane.composer.editor.insertPlainText(offers[0].text)
            return
        try:
            self._modes.require_room_for_files()
            self._drafts.attach(offers)
        except InglenookError as error:
            self._tasks.on_problem(error.problem)

    def close(self) -> None:
        if self._capturing:
            self._capturing.cancel()

    def _tell_of_folder(self, files: "FolderFiles") -> None:
        def show() -> None:
            from inglenook.ui.widgets.viewers import TextViewer

            TextViewer(self._pane, tr("Left out"), "\n".join(files.left_out), prose=True).open()

        if files.left_out:
            self._pane.notice.say(str(files), tr("Show which"), show, calm=bool(files.attachments))
