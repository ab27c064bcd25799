"""Recordings that come with no question are answered with their transcript, by no chat model."""

import re

from inglenook.answering.live import LiveAnswer
from inglenook.media.audio import transcripts
from inglenook.media.audio.transcriber import Transcriber
from inglenook.media.audio.whisper_models import STARTER
from inglenook.store.blobs import Blobs
from inglenook.store.parts import text_parts
from inglenook.store.records import FEW_FILES, Kind, Message

_SHORT_TRANSCRIPT = 3000  # characters, which any context can hold


async def answer_with_transcript(
    transcriber: Transcriber, blobs: Blobs, question: Message, answer: LiveAnswer
) -> bool:
    """False if the question is for a chat model after all."""
    recordings, texts = question.of_kind(Kind.RECORDING), []
    if question.content or recordings != question.attachments or len(recordings) > FEW_FILES:
        return False
    for recording in recordings:
        transcriber.check_audible(blobs, recording)
    if not transcriber.is_ready():
        return False
    for recording in recordings:
        text = await transcriber.transcript(blobs, recording, answer.doing)
        text = transcripts.without_times(text) if recording.is_short else text
        texts.append(f"{recording.name}:\n{text}" if len(recordings) > 1 else text)
    content, name = "\n\n".join(texts), transcriber.model().name
    answer.update(
        parts=text_parts(content),
        is_transcript=True,
        documents_left_out=len(content) > _SHORT_TRANSCRIPT,
        model=_whisper_named(name),
    )
    return True


def _whisper_named(folder: str) -> str:
    size = "tiny" if folder == STARTER else re.sub(r"(?i)^.*whisper[-_ .]*", "", folder)
    return f"Whisper {size}".strip()
