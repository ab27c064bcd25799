"""The files with tables that a chat can draw on, and which of them a question is about."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from inglenook.common.stored_names import FILE_TABLE
from inglenook.documents.tables import DOCUMENT_ENDINGS, ENDINGS, is_table, seems_to_hold_tables
from inglenook.search.words import terms
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment, Kind, Message, Thread
from inglenook.store.store import Store

MAX_DESCRIBED = 3  # of a Space's files, for one question
_EARLIER_DOCUMENTS = 200
_MOST_LOOKED_INTO, _BYTES_LOOKED_AT = 300, 1_000_000  # of a Space's documents, and of each
_HEAD_BYTES, _HEAD_LINES = 1500, 6


def attached(store: Store, question: Message) -> list[Attachment]:
    """The newest first."""
    earlier = store.messages.attachments_up_to(
        question.parent_id or "", [Kind.TEXT], _EARLIER_DOCUMENTS
    )
    documents = [*question.of_kind(Kind.TEXT), *reversed(earlier)]
    names = [each.name for each in documents]
    if FILE_TABLE in names:  # it stands for the documents and tables that it was made from
        at = names.index(FILE_TABLE) + 1
        documents[at:] = [f for f in documents[at:] if is_table(f.name) and f.name != FILE_TABLE]
    return [item for item in dict.fromkeys(documents) if _has_tables(store.blobs, item)]


def in_space(store: Store, thread: Thread) -> list[Attachment]:
    documents = store.space_files.used_by(thread, DOCUMENT_ENDINGS)[:_MOST_LOOKED_INTO]
    with_tables = (item for item in documents if _has_tables(store.blobs, item))
    return [*store.space_files.used_by(thread, ENDINGS), *with_tables]


def _has_tables(blobs: Blobs, file: Attachment) -> bool:
    if not file.name.lower().endswith(DOCUMENT_ENDINGS):
        return is_table(file.name)
    return _text_has_tables(blobs, file.digest, blobs.version(file.digest, Rendition.TEXT))


@lru_cache(maxsize=5000)
def _text_has_tables(blobs: Blobs, digest: str, _version: int) -> bool:
    if (file := blobs.open(digest, Rendition.TEXT)) is None:
        return False
    with file:
        return seems_to_hold_tables(file.read(_BYTES_LOOKED_AT).decode(errors="ignore"))


def stem_of(file: Attachment) -> str:
    return PurePosixPath(file.name.replace("\\", "/")).stem


def bearing_on(question: str, files: Sequence[Attachment], blobs: Blobs) -> list[Attachment]:
    """By their names and their first lines, where a rare word counts for more. This blocks."""
    asked = _words(question)
    named = {file: asked & _words(file.name.rpartition(".")[0]) for file in files}
    headed = {file: asked & _heading_words(blobs, file.digest) for file in files}
    files_with = Counter(word for file in files for word in named[file] | headed[file])
    scores = {
        file: sum(1 / files_with[word] for word in [*named[file], *named[file] | headed[file]])
        for file in files
    }
    best = sorted(filter(scores.get, files), key=scores.__getitem__, reverse=True)[:MAX_DESCRIBED]
    return [file for file in best if 3 * scores[file] >= scores[best[0]]]


def _words(text: str) -> frozenset[str]:
    apart = re.sub(r"\d+", r" \g<0> ", text)  # as in sales2024.csv
    return frozenset(term for term in terms(apart) if len(term) > 1 or not term.isascii())


@lru_cache(maxsize=20_000)
def _heading_words(blobs: Blobs, digest: str) -> frozenset[str]:
    file = blobs.open(digest, Rendition.TEXT) or blobs.open(digest, Rendition.ORIGINAL)
    if file is None:
        return frozenset()
    with file:
        lines = file.read(_HEAD_BYTES).decode(errors="ignore").splitlines()[:_HEAD_LINES]
    lines = [line.removeprefix("[sheet:") for line in lines]
    return _words(
        " ".join(line for n, line in enumerate(lines) if not n or not re.search(r"\d", line))
    )
