"""The parts of the engine that a turn works with."""

from collections.abc import Sequence
from dataclasses import dataclass

from inglenook.answering.intent.understanding import Understanding
from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.setup_maker import SetupMaker
from inglenook.chats.editing import ThreadEditor
from inglenook.chats.opening import Threads
from inglenook.context.source import Source
from inglenook.documents.ocr.reader import OcrReader
from inglenook.gateway.gateway import Gateway
from inglenook.media.audio.transcriber import Transcriber
from inglenook.memory.remembering import MemoryRecall
from inglenook.spaces.documents import SpaceDocuments
from inglenook.spaces.indexer import Indexer


@dataclass(frozen=True, slots=True)
class Services:
    threads: Threads
    editor: ThreadEditor
    gateway: Gateway
    setups: SetupMaker
    calls: ModelCalls
    sources: Sequence[Source]
    transcriber: Transcriber
    ocr: OcrReader
    memories: MemoryRecall
    space_documents: SpaceDocuments
    indexer: Indexer
    understanding: Understanding
