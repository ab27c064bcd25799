"""The files of each Space: adding them, removing them, and saying how each stands."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from inglenook.chats.updates import UNDO_SECONDS, Removed, SpaceFilesChanged
from inglenook.common.errors import DiskFullError, InglenookError
from inglenook.common.events import Emit
from inglenook.common.paths import Home
from inglenook.common.phrases import Say
from inglenook.common.progress import OnProgress, Progress, Wait, unwatched
from inglenook.common.translation import tr, tr_n
from inglenook.documents.ocr.reader import OcrReader
from inglenook.media.audio.transcriber import Transcriber
from inglenook.store.database import scrub
from inglenook.store.records import FollowedFolder, SpaceFile, new_id
from inglenook.store.store import Store

if TYPE_CHECKING:
    from inglenook.spaces.media import MediaReader

_MOST_NAMED = 50


class Gaps(NamedTuple):
    summary: str
    detail: str


class SpaceDocuments:
    def __init__(
        self,
        home: Home,
        disk: Store,
        ocr: OcrReader,
        transcriber: Transcriber,
        size_limit: Callable[[], int],
        emit: Emit,
    ) -> None:
        self._ocr, self._transcriber = ocr, transcriber
        self._home = home
        self._disk = disk
        self._files = disk.space_files
        self._size_limit = size_limit
        self._emit = emit
        self._following = asyncio.Lock()
        self._undoable: dict[Removed, asyncio.TimerHandle] = {}
        self._erasing: set[asyncio.Task[None]] = set()

    @cached_property
    def media(self) -> "MediaReader":
        from inglenook.spaces.media import MediaReader

        return MediaReader(self._disk.blobs, self._ocr, self._transcriber)

    async def add(
        self, space_id: str, paths: Sequence[Path], on_progress: OnProgress = unwatched
    ) -> str:
        """A file is copied, in the place of one with its name. A folder is followed."""
        added = folders = failed = 0
        for done, path in enumerate(paths):
            on_progress(
                Progress(
                    tr("Reading {name}", name=scrub(path.name)), done, len(paths), in_bytes=False
                )
            )
            if await asyncio.to_thread(path.is_dir):
                self._follow(space_id, await asyncio.to_thread(path.resolve))
                folders += 1
            elif await self._add_file(space_id, path):
                added += 1
            else:
                failed += 1
            self._emit(SpaceFilesChanged())
        said = [tr_n("Added {count:,} file.", "Added {count:,} files.", added)] * bool(added)
        said += [
            tr_n("Following {count:,} folder.", "Following {count:,} folders.", folders)
        ] * bool(folders)
        return " ".join(
            said
            + [tr_n("Could not read {count:,} file.", "Could not read {count:,} files.", failed)]
            * bool(failed)
        )

    def remove(self, files: Sequence[SpaceFile], folders: Sequence[FollowedFolder] = ()) -> Removed:
        """They are searched no more. What is kept of them is erased once Undo has passed."""
        followed = (file for folder in folders for file in self._files.in_folder(folder.id))
        removed = Removed((*(f for f in files if not f.folder_id), *followed), tuple(folders))
        with self._disk.db.transaction():
            for file in removed.files:
                self._files.remove(file.id)
            for folder in folders:
                self._files.unfollow(folder.id)
        if removed.files:
            loop = asyncio.get_running_loop()
            self._undoable[removed] = loop.call_later(UNDO_SECONDS * 2, self._erase, removed)
            self._disk.undoable[removed] = {key for f in removed.files for key in (f.id, f.digest)}
        self._emit(SpaceFilesChanged())
        return removed

    def restore(self, removed: Removed) -> None:
        if timer := self._undoable.pop(removed, None):
            timer.cancel()
            del self._disk.undoable[removed]
        elif removed.files:
            raise InglenookError(tr("It is too late to undo that. Add the files again."))
        with self._disk.db.transaction():
            for folder in removed.folders:
                self._files.follow(folder)
            for file in removed.files:  # sync keeps a deleted id out for good
                self._files.add(file if file.folder_id else replace(file, id=new_id()))
        self._emit(SpaceFilesChanged())

    async def erase(self, file_id: str) -> None:
        """At once, because another computer has removed it."""
        if file := self._files.get(file_id):
            self._files.remove(file_id)
            await self._disk.remove_unused([file.digest])
            await self._disk.erase_traces()

    async def catch_up(self, space_id: str | None, wait: Wait) -> None:
        """With its followed folders, or with those of every Space."""
        async with self._following:
            for folder in self._files.folders(space_id):
                from inglenook.spaces.following import Follower

                own = self._home.root.resolve()
                await Follower(self._disk, folder, own, self._size_limit()).catch_up(wait)

    def gaps(self, space_id: str, *, is_behind: bool) -> Gaps | None:
        """What a question there cannot draw on."""
        folders = [folder for folder in self._files.folders(space_id) if folder.problem]
        unread = self._files.unread(space_id)
        said = [Say.THE_FOLDER(name=scrub(folder.path.name)) for folder in folders]
        said += [Say.UNREAD_FILES(count=len(unread))] * bool(unread)
        said += [Say.FILES_UNDER_WAY()] * is_behind
        lines = [*(f.problem for f in folders), *(f.problem for f in unread[:_MOST_NAMED])]
        detail = Say.LINES(texts=[*lines, Say.SEE_FILES()])
        return Gaps(Say.LIST(texts=said), detail) if said else None

    async def close(self) -> None:
        for removed in list(self._undoable):
            self._erase(removed)
        await asyncio.gather(*self._erasing)

    async def _add_file(self, space_id: str, path: Path) -> bool:
        from inglenook.documents.intake import add_to_space
        from inglenook.spaces.following import MAX_FILES

        if self._files.count_dropped(space_id) >= MAX_FILES:
            raise InglenookError(
                tr("A Space holds up to {most:,} files. Remove some first.", most=MAX_FILES)
            )
        file = SpaceFile(new_id(), space_id, None, scrub(path.name))
        try:
            read = await asyncio.to_thread(add_to_space, self._disk.blobs, path, self._size_limit())
            file = replace(file, digest=read.digest, size=read.size)
        except DiskFullError:
            raise
        except InglenookError as error:
            file = replace(file, problem=str(error))
        self._require(space_id)
        same_name = self._files.dropped_as(space_id, file.name)
        if not any(file.digest and each.digest == file.digest for each in same_name):
            self._files.add(file)
            self.remove([each for each in same_name if file.digest or not each.digest])
        return bool(file.digest)

    def _follow(self, space_id: str, path: Path) -> None:
        self._require(space_id)
        if path.is_relative_to(self._home.root.resolve()):
            raise InglenookError(
                tr("That is Inglenook's own folder. Choose one with your documents.")
            )
        folders = self._files.folders(space_id)
        if not any(path.is_relative_to(folder.path) for folder in folders):
            self.remove((), [folder for folder in folders if folder.path.is_relative_to(path)])
            self._files.follow(FollowedFolder(new_id(), space_id, path))

    def _require(self, space_id: str) -> None:
        if self._disk.spaces.get(space_id) is None:
            raise InglenookError(tr("That Space has been deleted."))

    def _erase(self, removed: Removed) -> None:
        async def erase() -> None:
            with suppress(InglenookError):  # the next launch sweeps it away
                await self._disk.remove_unused(file.digest for file in removed.files if file.digest)
                await self._disk.erase_traces()

        self._undoable.pop(removed).cancel()
        del self._disk.undoable[removed]
        self._erasing.add(task := asyncio.create_task(erase()))
        task.add_done_callback(self._erasing.discard)
