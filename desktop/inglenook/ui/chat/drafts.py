"""Keeps the composer's draft saved, and takes files into it."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from inglenook.common.errors import InglenookError, PasswordError
from inglenook.common.phrases import Say
from inglenook.common.stored_names import shown_name
from inglenook.common.translation import tr
from inglenook.store.records import MAX_ATTACHMENTS, Attachment, Draft, Message, Thread
from inglenook.transfer.outcomes import FileKind
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.composer.chips import Chip
from inglenook.ui.composer.composer import Composer
from inglenook.ui.composer.offers import Offer
from inglenook.ui.widgets.thumbnail import SHOWN_APART

SAVE_MS = 400
_UNKNOWN = Draft("\0")  # equal to no real draft, so the next save goes ahead


def is_private(text: str) -> bool:
    """A side question leaves no trace, not even while it is being typed."""
    start = text.lstrip()[:4].lower()
    return bool(start) and "/btw".startswith(start)


class Drafts(QObject):
    saved = Signal()  # the user has typed, and paused or carried on for a while
    diverted = Signal(object)  # the FileKind of each dropped file that is no attachment
    folder_read = Signal(object)  # its FolderFiles

    def __init__(self, client: EngineClient, tasks: Tasks, composer: Composer) -> None:
        super().__init__(composer)
        self._client = client
        self._tasks = tasks
        self._composer = composer
        self._owner = Thread()
        self._stored: Draft | None = None  # None until the owner's draft has been loaded
        self._main_draft: Draft | None = None
        self._editing: Message | None = None
        self._reading: dict[Chip, asyncio.Future[None]] = {}
        self._left_behind: set[Chip] = set()
        self._refusals: list[str] = []
        self._timer = QTimer(self, singleShot=True, interval=SAVE_MS)
        self._timer.timeout.connect(self.save)
        composer.changed.connect(lambda: self._timer.isActive() or self._timer.start())

    @property
    def loaded(self) -> bool:
        return self._stored is not None

    @property
    def owner(self) -> Thread:
        """The thread on show, or the one that is being opened."""
        return self._owner

    @property
    def next_question(self) -> Draft:
        """Empty while the composer holds an edit or a side question."""
        draft = self._composer.draft
        return Draft() if self._main_draft is not None or is_private(draft.text) else draft

    def leave_for(self, thread: Thread) -> None:
        """What is typed from now on belongs to `thread`, whose own draft has yet to arrive."""
        self.take_back()
        if self.loaded:
            self.save()
            self._left_behind |= self._reading.keys()
            self._composer.take_draft()
        self._owner, self._stored = thread, None

    def hand_over(self, successor: Thread) -> None:
        """With what has been typed since the draft was last saved."""
        if self.loaded:
            self._owner, self._stored = successor, _UNKNOWN

    def arrive(self, thread: Thread, draft: Draft) -> None:
        self._owner, self._stored = thread, draft
        self._composer.put_draft(draft)

    async def catch_up(self) -> None:
        """With what another window has made of the same draft."""
        owner, known = self._owner, self._stored
        stored = await self._client.call(ENGINE.drafts.get, owner)
        untouched = known is self._stored and known == self._composer.draft and not self._reading
        if untouched and stored != known and self._main_draft is None:
            self._composer.take_draft()
            self.arrive(owner, stored)

    def give_back(self, thread: Thread, draft: Draft) -> None:
        """A question that was not sent after all."""
        if thread.id != self._owner.id:
            self._client.run(ENGINE.drafts.add, thread, draft)
        elif (main := self._main_draft) is not None:
            text = "\n\n".join(filter(None, [draft.text, main.text]))
            self._main_draft = Draft(text, (*draft.attachments, *main.attachments))
        else:
            gap = "\n\n" if draft.text and self._composer.draft.text else ""
            self._composer.put_draft(Draft(draft.text + gap, draft.attachments))

    def lend(self, draft: Draft, editing: Message | None = None) -> None:
        """Gives the composer over to an edit, or to a side question, which is never saved."""
        self.take_back()
        self.save()
        self._left_behind |= self._reading.keys()
        self._main_draft, self._editing = self._composer.take_draft(), editing
        self._composer.put_draft(draft)

    def take_back(self) -> None:
        if self._main_draft is not None:
            self.save()
            self._composer.take_draft()
            self._composer.put_draft(self._main_draft)
            self._main_draft = self._editing = None

    def take_to_send(self) -> Draft:
        """Sending clears the stored draft in the same step that stores the question."""
        self._timer.stop()
        if self._main_draft is None:
            self._stored = _UNKNOWN
        return self._composer.take_draft()

    def save(self) -> None:
        self._timer.stop()
        draft, owner = self._composer.draft, self._owner
        if self._editing:
            self._tasks.start(self._client.call(ENGINE.drafts.save_edit, self._editing, draft))
        if self._main_draft is not None or self._stored in (None, draft) or is_private(draft.text):
            return
        self._stored = draft
        saving = self._client.call(ENGINE.drafts.save, owner, draft)
        self._tasks.start(saving).add_done_callback(self._after_saving)
        self.saved.emit()

    def attach(self, offers: Sequence[Offer]) -> None:
        if not self._reading:
            self._refusals.clear()
        if len(offers) > self._room:
            raise InglenookError(
                tr(
                    "Choose fewer files: a message can hold {most:,}. For more, have a Space "
                    "follow their folder.",
                    most=MAX_ATTACHMENTS,
                )
            )
        paths = [offer for offer in offers if isinstance(offer, Path)]
        each: Sequence[Offer | list[Path]] = offers
        if len(paths) > SHOWN_APART:
            each, paths = [paths, *(offer for offer in offers if not isinstance(offer, Path))], []
        sorting = self._tasks.start(self._sort(paths))
        for offer in each:
            name = (
                Say.FILES(count=len(offer)) if isinstance(offer, list) else shown_name(offer.name)
            )
            chip = self._composer.chips.add(name.encode(errors="replace").decode())
            self._reading[chip] = self._tasks.start(self._read(chip, offer, self._owner, sorting))

    def attach_again(self, *files: Attachment) -> None:
        had = set(self._composer.chips.attachments)
        self._composer.chips.put([each for each in files if each not in had])

    @property
    def _room(self) -> int:
        return MAX_ATTACHMENTS - len(self._composer.chips.attachments)

    def look_again(self, picture: Attachment) -> None:
        self.attach_again(picture)
        self._composer.editor.setFocus()

    async def all_read(self) -> bool:
        """Waits for the files that are being read, and says whether all of them could be."""
        results = await asyncio.gather(*self._reading.values(), return_exceptions=True)
        return not any(results)

    def _after_saving(self, saving: asyncio.Future[None]) -> None:
        if self.loaded and not saving.cancelled() and saving.exception():
            self._stored = _UNKNOWN

    async def _sort(self, paths: Sequence[Path]) -> Collection[Path]:
        """Hands on, and returns, those that are exports, backups or models."""
        if not paths:
            return ()
        kinds = await self._client.call(ENGINE.transfer.identify, paths)
        others = {
            p: kind for p, kind in zip(paths, kinds, strict=True) if kind is not FileKind.ATTACHMENT
        }
        self.diverted.emit(others)
        return others

    async def _read(
        self,
        chip: Chip,
        offer: Offer | list[Path],
        owner: Thread,
        sorting: asyncio.Future[Collection[Path]],
    ) -> None:
        chips = self._composer.chips
        try:
            if isinstance(offer, Path) and offer in await sorting:
                if chip in chips.chips:
                    chips.remove(chip)
                return
            attached = await self._take_in(chip, offer, owner.id)
        except Exception as error:
            if chip in chips.chips:
                chips.remove(chip)
            if isinstance(error, InglenookError):  # of several files, each refused one is named
                self._refusals.append(error.problem.text)
                raise InglenookError("\n".join(self._refusals[-5:])) from error
            raise
        finally:
            del self._reading[chip]
            left_behind = chip in self._left_behind
            self._left_behind.discard(chip)
        if left_behind and owner.id != self._owner.id:
            await self._client.call(ENGINE.drafts.add, owner, Draft(attachments=attached))
        elif left_behind and (main := self._main_draft) is not None:
            self._main_draft = Draft(main.text, (*main.attachments, *attached))
        elif chip in chips.chips and [shown_name(each.name) for each in attached] == [
            chip.name.text()
        ]:
            chips.fill(chip, attached[0])
        elif left_behind or chip in chips.chips:
            if chip in chips.chips:
                chips.remove(chip)
            self.attach_again(*attached)

    async def _take_in_many(
        self, chip: Chip, paths: list[Path], thread_id: str
    ) -> tuple[Attachment, ...]:
        def tell(progress: str) -> None:
            with suppress(RuntimeError):  # the chip has gone, and the files may still be wanted
                chip.progressed.emit(progress)

        adding = self._client.call(ENGINE.attachments.add_many, thread_id, paths, self._room, tell)
        chip.remove.clicked.connect(lambda: adding.cancel())
        await asyncio.wait([adding])
        if adding.cancelled():
            return ()
        self.folder_read.emit(files := adding.result())
        return files.attachments

    async def _take_in(
        self, chip: Chip, offer: Offer | list[Path], thread_id: str
    ) -> tuple[Attachment, ...]:
        call = self._client.call
        if isinstance(offer, list):
            return await self._take_in_many(chip, offer, thread_id)
        if not isinstance(offer, Path):
            data = await asyncio.to_thread(offer.encoded)
            return (await call(ENGINE.attachments.add_data, thread_id, offer.name, data),)
        if await asyncio.to_thread(offer.is_dir):
            return await self._take_in_many(chip, [offer], thread_id)
        password = ""
        while True:
            try:
                return (await call(ENGINE.attachments.add_file, thread_id, offer, password),)
            except PasswordError as error:
                from inglenook.ui.dialogs.password import ask_password

                if not (password := await ask_password(self._composer, str(error))):
                    raise
