"""Turning recordings into words, off the engine's thread and open to cancelling."""

import asyncio
import io
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.progress import Countdown
from inglenook.common.translation import tr
from inglenook.media.audio import transcripts, whisper_models
from inglenook.media.audio.transcripts import SoFar
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import content_of, open_content
from inglenook.store.database import scrub
from inglenook.store.records import Attachment
from inglenook.store.settings import Settings


def no_speech(name: str) -> InglenookError:
    return InglenookError(tr("No speech found in “{name}”.", name=name))


def _so_far(blobs: Blobs, recording: Attachment) -> SoFar:
    if not blobs.size(recording.digest, Rendition.UNFINISHED):
        return transcripts.NOTHING_YET
    return SoFar(*json.loads(content_of(blobs, recording, Rendition.UNFINISHED)))


class Transcriber:
    def __init__(self, home: Home, settings: Callable[[], Settings]) -> None:
        self._home = home
        self._settings = settings
        self._one_at_a_time = asyncio.Lock()
        self._loading = asyncio.Lock()
        self._users = 0
        self._speakers: set[object] = set()
        self._is_quiet = threading.Event()  # nobody is speaking, so recordings may go on
        self._is_quiet.set()
        self._giving_way: set[asyncio.Task[str]] = set()
        self._loaded: dict[Path, Any] = {}  # one model at most
        self._unloading: asyncio.TimerHandle | None = None

    def model(self) -> Path:
        return whisper_models.find_model(self._home, self._settings().whisper_model)

    def is_ready(self) -> bool:
        try:
            self.model()
        except InglenookError:
            return False
        return True

    @staticmethod
    def check_audible(blobs: Blobs, recording: Attachment) -> None:
        if not any(content_of(blobs, recording, Rendition.THUMBNAIL)):
            raise no_speech(recording.name)

    async def transcript(
        self, blobs: Blobs, recording: Attachment, on_progress: Callable[[str], None]
    ) -> str:
        """Made once, and kept with the recording. If it was stopped, it goes on from there."""
        if blobs.size(recording.digest, Rendition.TEXT):
            return content_of(blobs, recording, Rendition.TEXT).decode()
        self.check_audible(blobs, recording)
        so_far, doing = _so_far(blobs, recording), tr("Transcribing {name}", name=recording.name)
        countdown = Countdown(so_far.seconds, recording.seconds)

        def tell(done: float) -> None:
            step = tr("{step}, {share:.0%}", step=doing, share=min(done / recording.seconds, 1))
            on_progress(countdown.with_time_left(step, done))

        def keep(made: SoFar) -> None:
            if made.seconds < recording.seconds - 1:
                with suppress(InglenookError):  # on a full disk too, it may yet finish
                    blobs.write(recording.digest, Rendition.UNFINISHED, json.dumps(made).encode())

        def on_line(times: tuple[float, float]) -> None:
            from inglenook.media.audio.cues import keep_times

            with suppress(InglenookError):
                keep_times(blobs, recording.digest, times)

        on_progress(doing)
        file = open_content(blobs, recording, Rendition.ORIGINAL)
        text = await self.transcribe(
            recording.name, file, tell, so_far=so_far, keep=keep, on_line=on_line
        )
        if not text:
            raise no_speech(recording.name)
        self.correct(blobs, recording, text)
        return text

    async def transcribe_in_a_lull(
        self, blobs: Blobs, recording: Attachment, on_progress: Callable[[str], None]
    ) -> str:
        """It gives way to any other use, and then goes on."""
        while True:
            task = asyncio.create_task(self.transcript(blobs, recording, on_progress))
            self._giving_way.add(task)
            try:
                await asyncio.wait([task])
            finally:
                self._giving_way.remove(task)
                task.cancel()
            if not task.cancelled():
                return task.result()

    @staticmethod
    def correct(blobs: Blobs, recording: Attachment, text: str) -> None:
        blobs.write(recording.digest, Rendition.TEXT, scrub(text).strip().encode())
        if blobs.size(recording.digest, Rendition.UNFINISHED):
            blobs.write(recording.digest, Rendition.UNFINISHED, b"")

    async def warm_up(self) -> None:
        """While the user is still speaking."""
        with suppress(InglenookError):  # the dictation will say what is wrong
            await self.load()

    async def load(self) -> None:
        async with self._whisper():
            pass

    def hold_back_recordings(self, speaker: object, is_speaking: bool) -> None:
        """So that live speech gets the whole processor."""
        (self._speakers.add if is_speaking else self._speakers.discard)(speaker)
        (self._is_quiet.clear if self._speakers else self._is_quiet.set)()

    async def words_in(self, sound: Any, language: str) -> tuple[str, str]:
        """Up to 30 seconds of live speech, and its language."""

        def work(model: Any) -> tuple[str, str]:
            from inglenook.media.audio.short_speech import words_in

            return words_in(model, sound, language)

        async with self._whisper() as model:
            return await asyncio.to_thread(work, model)

    async def dictate(self, wav: bytes) -> str:
        """The sound is kept nowhere."""
        self.hold_back_recordings(file := io.BytesIO(wav), True)
        try:
            text = await self.transcribe(tr("the dictation"), file, lambda _: None, is_live=True)
        finally:
            self.hold_back_recordings(file, False)
        if not text:
            raise InglenookError(tr("No speech found. Check that the right microphone is in use."))
        return transcripts.without_times(text)

    async def transcribe(
        self,
        name: str,
        file: BinaryIO,
        on_seconds: Callable[[float], None],
        *,
        so_far: SoFar = transcripts.NOTHING_YET,
        keep: Callable[[SoFar], None] = lambda _: None,
        on_line: Callable[[tuple[float, float]], None] = lambda _: None,
        is_live: bool = False,
    ) -> str:
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def tell(seconds: float) -> None:
            if not cancelled.is_set():
                on_seconds(seconds)

        def report(seconds: float) -> None:
            while not (is_live or cancelled.is_set() or self._is_quiet.wait(0.1)):
                pass
            if not cancelled.is_set():
                loop.call_soon_threadsafe(tell, seconds)

        def work(model: Any) -> str:
            from inglenook.media.audio.whisper import transcribe

            return transcribe(model, name, file, report, cancelled, so_far, keep, on_line)

        if not is_live and asyncio.current_task() not in self._giving_way:
            for task in self._giving_way:
                task.cancel()
        with file:
            async with nullcontext() if is_live else self._one_at_a_time, self._whisper() as model:
                try:
                    return await asyncio.to_thread(work, model)
                finally:
                    cancelled.set()

    @asynccontextmanager
    async def _whisper(self) -> AsyncIterator[Any]:
        """Loaded at its first use, and kept until it has rested as long as a chat model may."""

        def load(folder: Path) -> Any:
            from inglenook.media.audio import whisper

            return whisper.load(folder)

        self._users += 1
        if self._unloading:
            self._unloading.cancel()
        try:
            async with self._loading:
                if (folder := self.model()) not in self._loaded:
                    self._loaded = {folder: await asyncio.to_thread(load, folder)}
            yield self._loaded[folder]
        finally:
            self._users -= 1
            if not self._users:
                rest = self._settings().idle_ttl_seconds
                self._unloading = asyncio.get_running_loop().call_later(rest, self._loaded.clear)
