"""A chat's files: taking them in, and giving them out to be shown."""

import asyncio
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inglenook.chats.opening import Threads
from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.translation import tr
from inglenook.documents import intake
from inglenook.documents.ocr.reader import OcrReader
from inglenook.documents.stored import text_of
from inglenook.media.audio import transcripts
from inglenook.media.audio.transcriber import Transcriber, no_speech
from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of, open_content
from inglenook.store.database import scrub
from inglenook.store.parts import text_parts
from inglenook.store.records import Attachment, Kind, Message, SpaceFile

if TYPE_CHECKING:
    from inglenook.documents.about import About
    from inglenook.documents.folders import FolderFiles
    from inglenook.documents.shown_pages import PlacedWord
    from inglenook.media.audio.cues import Cue
    from inglenook.media.pictures import Box

_ANY_NUMBER = 10**6


class Attachments:
    def __init__(self, threads: Threads, transcriber: Transcriber, ocr: OcrReader) -> None:
        self._threads = threads
        self._transcriber = transcriber
        self._ocr = ocr
        self.size_limit = 0
        # A large photo takes hundreds of megabytes to decode.
        self._one_file_at_a_time = asyncio.Lock()

    async def add_file(self, thread_id: str, path: Path, password: str = "") -> Attachment:
        blobs = self._threads.store_of(thread_id).blobs
        async with self._one_file_at_a_time:
            file = await asyncio.to_thread(intake.add_file, blobs, path, self.size_limit, password)
        self._ocr.begin(blobs, file)
        return file

    async def add_many(
        self, thread_id: str, paths: Sequence[Path], room: int, tell: Callable[[str], None]
    ) -> "FolderFiles":
        """Files and folders. Their scans are read when a question needs them."""
        from inglenook.documents.folders import FolderFiles, add_or_stand_in, listed

        blobs, added = self._threads.store_of(thread_id).blobs, list[Attachment]()
        files, left_out = await asyncio.to_thread(listed, paths, room)
        for done, (name, path) in enumerate(files):
            tell(tr("Reading {done:,} of {count:,}", done=done + 1, count=len(files)))
            async with self._one_file_at_a_time:
                file, why = await asyncio.to_thread(
                    add_or_stand_in, blobs, name, path, self.size_limit
                )
            added.append(file)
            left_out += [why] * bool(why)
        read = [each for each in added if not each.is_stand_in]
        name = scrub(paths[0].name) if len(paths) == 1 else ""
        return FolderFiles(name, tuple(added if len(read) > 1 else read), tuple(left_out))

    async def add_picture_in(self, thread_id: str, document: Attachment, index: int) -> Attachment:
        from inglenook.documents import stored_documents

        blobs = self._threads.store_of(thread_id).blobs
        label, data = await asyncio.to_thread(stored_documents.picture_in, blobs, document, index)
        return await self.add_data(thread_id, f"{document.name}, {label}", data)

    async def about(self, thread_id: str, document: Attachment) -> "About":
        from inglenook.documents.about import about

        return await asyncio.to_thread(
            about, self._threads.store_of(thread_id).blobs, document.digest
        )

    async def text(self, thread_id: str, document: Attachment) -> str:
        """As the model would get it now."""
        from inglenook.documents import stored_documents

        blobs = self._threads.store_of(thread_id).blobs
        with suppress(UnwritableError):
            if document.kind is Kind.TEXT:
                await asyncio.to_thread(stored_documents.read_again_if_old, blobs, document)
        return await asyncio.to_thread(text_of, blobs, document) or ""

    async def unlock(self, thread_id: str, document: Attachment, password: str) -> None:
        from inglenook.documents import stored_documents

        blobs = self._threads.store_of(thread_id).blobs
        async with self._one_file_at_a_time:
            await asyncio.to_thread(stored_documents.unlock, blobs, document, password)

    async def page(self, thread_id: str, file: Attachment, page: int, edge: int) -> bytes:
        from inglenook.documents.shown_pages import picture_of_page

        blobs = self._threads.store_of(thread_id).blobs
        return await asyncio.to_thread(picture_of_page, blobs, file, page, edge)

    async def words_on(
        self, thread_id: str, file: Attachment, page: int, text: str
    ) -> list["PlacedWord"]:
        """`text` is that page's."""
        from inglenook.documents.ocr.places import Places
        from inglenook.documents.shown_pages import aligned, real_words

        blobs = self._threads.store_of(thread_id).blobs
        printed = await asyncio.to_thread(lambda: Places(blobs, file.digest).on(page))
        words = [] if printed else await asyncio.to_thread(real_words, blobs, file, page)
        if not printed and 2 * sum(len(word) for word, _ in words) < sum(map(str.isalnum, text)):
            printed = await self._ocr.print_on(blobs, file, page)
        return await asyncio.to_thread(aligned, printed.placed_words() if printed else words, text)

    async def cues(self, thread_id: str, recording: Attachment, transcript: str) -> list["Cue"]:
        from inglenook.media.audio.cues import cues_of, stored_times

        blobs = self._threads.store_of(thread_id).blobs
        return await asyncio.to_thread(
            lambda: cues_of(transcript, stored_times(blobs, recording.digest))
        )

    def in_space(self, file: SpaceFile) -> Attachment:
        from inglenook.documents.about import as_its_kind

        found = Attachment(file.digest, file.name, Kind.TEXT, file.size)
        return as_its_kind(self._threads.disk.blobs, found)

    def with_digest(self, message: Message, digest: str) -> Attachment:
        """The file that one of an answer's passages is from."""
        from inglenook.documents.about import as_its_kind

        disk, messages = self._threads.disk, self._threads.store_of(message.thread_id).messages
        earlier = messages.attachments_up_to(message.id, list(Kind), _ANY_NUMBER)
        if found := next((each for each in reversed(earlier) if each.digest == digest), None):
            return found
        if found := disk.space_files.with_digest(digest):
            return as_its_kind(disk.blobs, found)
        raise InglenookError(tr("The file that this came from has been changed or removed."))

    async def add_data(self, thread_id: str, name: str, data: bytes) -> Attachment:
        blobs, file = self._threads.store_of(thread_id).blobs, io.BytesIO(data)
        async with self._one_file_at_a_time:
            added = await asyncio.to_thread(intake.add, blobs, name, file, self.size_limit)
        self._ocr.begin(blobs, added)
        return added

    async def add_part_of(self, thread_id: str, picture: Attachment, box: "Box") -> Attachment:
        from inglenook.media.pictures import part_of

        original = await self.content(thread_id, picture, Rendition.ORIGINAL)
        part = await asyncio.to_thread(part_of, original, picture.name, box)
        return await self.add_data(thread_id, tr("Part of {name}", name=picture.name), part)

    async def watch_reading(
        self, thread_id: str, file: Attachment, on_progress: Callable[[str], None]
    ) -> None:
        """Of a scan's or a picture's text."""
        await self._ocr.watch(self._threads.store_of(thread_id).blobs, file, on_progress)

    def stop_reading(self, thread_id: str, file: Attachment) -> None:
        self._ocr.stop(self._threads.store_of(thread_id).blobs, file)

    async def transcript(
        self, thread_id: str, recording: Attachment, on_progress: Callable[[str], None]
    ) -> str:
        blobs = self._threads.store_of(thread_id).blobs
        if not recording.seconds:
            raise InglenookError(
                tr("“{name}” has not been read yet. Try again later.", name=recording.name)
            )
        return await self._transcriber.transcript(blobs, recording, on_progress)

    async def fresh_transcript(
        self, thread_id: str, recording: Attachment, on_progress: Callable[[str], None]
    ) -> str:
        """Not kept: the stored one may hold the user's corrections."""
        file = open_content(self._threads.store_of(thread_id).blobs, recording, Rendition.ORIGINAL)

        def tell(done: float) -> None:
            on_progress(tr("Transcribing again, {done:.0%}", done=min(done / recording.seconds, 1)))

        if not (text := await self._transcriber.transcribe(recording.name, file, tell)):
            raise no_speech(recording.name)
        return text

    def correct_transcript(self, thread_id: str, recording: Attachment, text: str) -> None:
        store, text = self._threads.store_of(thread_id), scrub(text).strip()
        Transcriber.correct(store.blobs, recording, text)
        for message_id in store.messages.transcripts_of(recording.digest):
            if answer := store.messages.get(message_id):
                shown = transcripts.without_times(text) if recording.is_short else text
                store.messages.save(replace(answer, parts=text_parts(shown)))
                self._threads.announce(answer.thread_id, message_id)

    def source(self, thread_id: str, attachment: Attachment) -> Path | bytes:
        """The original for a player: its file, or for a temporary chat, its content."""
        blobs = self._threads.store_of(thread_id).blobs
        with open_content(blobs, attachment, Rendition.ORIGINAL) as file:
            return file.read() if isinstance(file, io.BytesIO) else Path(file.name)

    async def content(self, thread_id: str, attachment: Attachment, rendition: Rendition) -> bytes:
        blobs = self._threads.store_of(thread_id).blobs
        return await asyncio.to_thread(content_of, blobs, attachment, rendition)

    def description(self, thread_id: str, attachment: Attachment) -> str:
        from inglenook.markdown.parser import parse
        from inglenook.markdown.plain_text import as_plain_text

        known = self._threads.store_of(thread_id).threads.descriptions(thread_id)
        text = next((each.text for each in known if each.digest == attachment.digest), "")
        return " ".join(as_plain_text(parse(text, coloured=False)).split())
