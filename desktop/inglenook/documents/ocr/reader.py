"""Reads scans and pictures in the background: each once, however many are waiting for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, TypeVar

from inglenook.common.errors import InglenookError
from inglenook.common.progress import Countdown
from inglenook.common.translation import tr
from inglenook.documents.pages import scanned_pages
from inglenook.documents.stored import text_of
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment, Kind

if TYPE_CHECKING:
    from inglenook.documents.ocr.scanning import Scanning
    from inglenook.media.ocr.networks import Networks
    from inglenook.media.ocr.printed import PrintedPage

T = TypeVar("T")
Tell = Callable[[str], None]
_REST_SECONDS = 60  # after which the networks' memory is given back


@dataclass(slots=True)
class _Job:
    listeners: list[Tell] = field(default_factory=list)
    task: asyncio.Task[None] = field(init=False)


class OcrReader:
    def __init__(self) -> None:
        self._jobs: dict[tuple[Blobs, str], _Job] = {}
        self._networks: Networks | None = None
        self._unloading: asyncio.TimerHandle | None = None
        # One for each kind, so that a picture never waits behind a long scan.
        self._workers = {kind: ThreadPoolExecutor(1, "OCR") for kind in (Kind.PICTURE, Kind.TEXT)}

    def begin(self, blobs: Blobs, file: Attachment) -> None:
        if file.kind is not Kind.RECORDING:
            self._job(blobs, file)

    async def watch(self, blobs: Blobs, file: Attachment, tell: Tell = lambda _: None) -> None:
        """Until it is read or stopped. Cancelling this leaves the work to go on."""
        if file.kind is not Kind.RECORDING:
            await self._follow(self._job(blobs, file), tell)

    async def read(self, blobs: Blobs, file: Attachment, tell: Tell = lambda _: None) -> None:
        """Cancelling this stops the work. The pages that are done are kept."""
        while True:
            job = self._job(blobs, file)
            try:
                await self._follow(job, tell)
            finally:
                if not job.listeners:
                    job.task.cancel()
            if not job.task.cancelled():
                return job.task.result()

    def stop(self, blobs: Blobs, file: Attachment) -> None:
        if job := self._jobs.get((blobs, file.digest)):
            job.task.cancel()

    async def print_on(self, blobs: Blobs, file: Attachment, page: int) -> "PrintedPage":
        """Read now, if the text came from another computer, which sends no places."""
        return await self._work(Kind.PICTURE, blobs, file, lambda scanning: scanning.page(page))

    async def close(self) -> None:
        if tasks := [job.task for job in self._jobs.values() if job.task.cancel()]:
            await asyncio.wait(tasks)
        for worker in self._workers.values():
            await asyncio.to_thread(worker.shutdown)
        if self._unloading:
            self._unloading.cancel()

    def _job(self, blobs: Blobs, file: Attachment) -> _Job:
        def forget(task: asyncio.Task[None]) -> None:
            if self._jobs.get(key) is job:
                del self._jobs[key]
            if not task.cancelled():
                task.exception()  # whoever needs the text tries again, and is told

        job = self._jobs.get(key := (blobs, file.digest))
        if job is None or job.task.done():
            self._jobs[key] = job = _Job()
            job.task = asyncio.create_task(self._read(blobs, file, job))
            job.task.add_done_callback(forget)
        return job

    @staticmethod
    async def _follow(job: _Job, tell: Tell) -> None:
        job.listeners.append(tell)
        try:
            await asyncio.wait([job.task])
        finally:
            job.listeners.remove(tell)

    async def _read(self, blobs: Blobs, file: Attachment, job: _Job) -> None:
        loop, countdown = asyncio.get_running_loop(), None

        def tell(done: int, total: int) -> None:
            nonlocal countdown
            countdown = countdown or Countdown(done, total)
            step = tr("Reading page {number:,} of {count:,}", number=done + 1, count=total)
            for listener in job.listeners:
                listener(countdown.with_time_left(step, done))

        def scans(scanning: "Scanning") -> None:
            scanning.scans(lambda *counts: loop.call_soon_threadsafe(tell, *counts))

        if file.kind is Kind.PICTURE:
            if not blobs.has(file.digest, Rendition.TEXT):
                await self._work(file.kind, blobs, file, lambda scanning: scanning.picture())
        elif await asyncio.to_thread(lambda: scanned_pages(text_of(blobs, file) or "")):
            await self._work(file.kind, blobs, file, scans)

    async def _work(
        self, kind: Kind, blobs: Blobs, file: Attachment, do: Callable[["Scanning"], T]
    ) -> T:
        loop, stop = asyncio.get_running_loop(), Event()

        def work() -> T:
            from inglenook.documents.ocr.scanning import Scanning
            from inglenook.media.ocr.networks import Networks

            self._networks = networks = self._networks or Networks()
            with suppress(CancelledError):
                return do(Scanning(networks, blobs, file, stop))
            raise InglenookError(tr("“{name}” has been removed.", name=file.name))

        try:
            return await loop.run_in_executor(self._workers[kind], work)
        finally:
            stop.set()
            if self._unloading:
                self._unloading.cancel()
            self._unloading = loop.call_later(_REST_SECONDS, setattr, self, "_networks", None)
