"""What is put before a question. A new source is one file here, and one line in the list below."""

from functools import partial

from inglenook.context import (
    documents,
    long_documents,
    memories,
    pictures,
    recordings,
    scans,
    speech,
    tables,
    today,
)
from inglenook.context.source import Source
from inglenook.media.audio.transcriber import Transcriber
from inglenook.memory.remembering import MemoryRecall


def built_in_sources(transcriber: Transcriber, recall: MemoryRecall) -> list[Source]:
    """In the order in which they run. Those that turn attachments into words come first."""
    return [
        partial(recordings.transcripts, transcriber),
        pictures.descriptions,
        documents.caveats,
        scans.scans_read,
        today.date_and_zone,
        partial(memories.memories, recall),
        tables.descriptions,
        long_documents.passages,
        speech.plain_sentences,
    ]
