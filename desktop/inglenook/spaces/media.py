"""Giving scans, pictures and recordings their text, where no question is waiting for it."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.documents.about import about, as_its_kind
from inglenook.documents.ocr.reader import OcrReader
from inglenook.media.audio.transcriber import Transcriber
from inglenook.store.blobs import Blobs, Rendition, remove_if_deleted
from inglenook.store.contents import open_content
from inglenook.store.records import Attachment, Kind

_QUICKEST_FIRST = (Kind.PICTURE, Kind.TEXT, Kind.RECORDING)


@dataclass(slots=True)
class MediaReader:
    blobs: Blobs
    ocr: OcrReader
    transcriber: Transcriber
    problems: dict[str, str] = field(default_factory=dict)  # by digest. The next launch tries again
    _done: set[tuple[str, int]] = field(default_factory=set)  # with the version of the text

    async def read(self, files: Iterable[Attachment], wait: Wait) -> bool:
        """Says whether it has read any."""
        new = [each for each in files if not self.has_tried(each.digest)]
        new = await asyncio.to_thread(lambda: [as_its_kind(self.blobs, each) for each in new])
        has_read = False
        for done, file in enumerate(sorted(new, key=lambda each: _QUICKEST_FIRST.index(each.kind))):
            if not wait.goes_on(tr("Reading scans, pictures and recordings"), done, len(new)):
                break
            before = self._state(file.digest)
            try:
                self.problems.pop(file.digest, None)
                await self._read(file, wait)
            except UnwritableError:
                raise
            except InglenookError as error:
                self.problems[file.digest] = str(error)
            if file.kind is not Kind.RECORDING or self.transcriber.is_ready():
                self._done.add(self._state(file.digest))
            has_read = has_read or self._state(file.digest) != before
        return has_read

    def has_tried(self, digest: str) -> bool:
        return self._state(digest) in self._done

    def _state(self, digest: str) -> tuple[str, int]:
        return digest, self.blobs.version(digest, Rendition.TEXT)

    async def _read(self, file: Attachment, wait: Wait) -> None:
        if file.kind is not Kind.RECORDING:
            await self.ocr.read(self.blobs, file, lambda doing: wait.tell(f"{file.name}: {doing}"))
            return
        self.transcriber.model()
        try:
            file = file if file.seconds else await asyncio.to_thread(self._surveyed, file)
            await self.transcriber.transcribe_in_a_lull(self.blobs, file, wait.tell)
        finally:
            remove_if_deleted(self.blobs, file.digest)

    def _surveyed(self, recording: Attachment) -> Attachment:
        from inglenook.media.audio.recordings import survey

        blobs, digest = self.blobs, recording.digest
        with open_content(blobs, recording, Rendition.ORIGINAL) as file:
            found = survey(recording.name, file)
        blobs.write(digest, Rendition.THUMBNAIL, found.waveform)
        replace(about(blobs, digest), seconds=found.seconds).save(blobs, digest)
        remove_if_deleted(blobs, digest)
        return replace(recording, seconds=found.seconds)
