"""What is put before a question. A new source is one file here, and one line in the list below."""

from functools import partial

from inglenook.context import (
    answer_language,
    documents,
    edited_texts,
    file_list,
    long_documents,
    memories,
    picture_text,
    pictures,
    recordings,
    scans,
    speech,
    tables,
    today,
)
from inglenook.context.source import Source
from inglenook.documents.ocr.reader import OcrReader
from inglenook.media.audio.transcriber import Transcriber
from inglenook.memory.remembering import MemoryRecall


def built_in_sources(
    transcriber: Transcriber, ocr: OcrReader, recall: MemoryRecall
) -> list[Source]:
    """In the order in which they run. Those that turn attachments into words come first."""
    return [
        partial(recordings.transcripts, transcriber),
        partial(picture_text.picture_text, ocr),
        pictures.descriptions,
        documents.caveats,
        partial(scans.scans_read, ocr),
        today.date_and_zone,
        partial(memories.memories, recall),
        edited_texts.as_they_stand,
        tables.descriptions,
        long_documents.passages,
        file_list.file_list,  # by now a Space has caught up with its folders
        speech.plain_sentences,
        answer_language.named,
    ]
