"""Transcripts, for the recordings that the model cannot hear."""

from collections.abc import AsyncIterator
from contextlib import suppress

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.context.source import Context, ContextRequest
from inglenook.media.audio.transcriber import Transcriber
from inglenook.store.blobs import Rendition
from inglenook.store.parts import Step
from inglenook.store.records import Kind

_SHOWN_CHARACTERS = 20_000


async def transcripts(transcriber: Transcriber, request: ContextRequest) -> AsyncIterator[Context]:
    blobs = request.store.blobs
    for message in request.history.messages:
        for recording in message.of_kind(Kind.RECORDING):
            heard = request.work.helper.model.hears and recording.is_short
            known = blobs.has(recording.digest, Rendition.TEXT)
            if message is request.question:
                transcriber.check_audible(blobs, recording)
                if known or not heard:
                    text = await transcriber.transcript(blobs, recording, request.work.doing)
                    title = Say.TRANSCRIBED(name=recording.name)
                    yield Context(step=Step(title, text[:_SHOWN_CHARACTERS]))
            elif not (heard or known) and transcriber.is_ready():
                with suppress(InglenookError):  # the model is told that it cannot hear this
                    await transcriber.transcript(blobs, recording, request.work.doing)
