"""Answers and files that are opened beside a chat, to work on. Each is stored at its first edit."""

import asyncio
import hashlib
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq

from inglenook.chats import titles
from inglenook.chats.opening import Threads
from inglenook.chats.trash import GRACE_SECONDS
from inglenook.chats.updates import TextsChanged
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.stored_names import UNTITLED
from inglenook.common.translation import tr
from inglenook.documents.about import about
from inglenook.documents.notation import without_remarks
from inglenook.documents.reading import Layout
from inglenook.documents.stored import text_of
from inglenook.markdown.pieces import Paragraph, Piece, Pieces, Span, Table, spans_in
from inglenook.markdown.round_trip import as_markdown, from_markdown
from inglenook.store.database import scrub
from inglenook.store.parts import shown_words_of
from inglenook.store.records import Attachment, Draft, Message, Status
from inglenook.store.rows.text_versions import MadeBy, TextVersion, is_file, latest_of

MAX_CHARACTERS = 200_000  # about 70 pages
TOO_LONG = tr("Choose a shorter text. One can have up to {most:,} characters.", most=MAX_CHARACTERS)
_VERSION_SECONDS = 300  # of typing, after which a new version begins
_A_FEW_WORDS = 24  # characters. A version stays as it is once more are deleted


@dataclass(frozen=True, slots=True)
class OpenText:
    current: TextVersion
    versions: tuple[TextVersion, ...] = ()  # newest first, without their Markdown

    @property
    def others(self) -> list[TextVersion]:
        """That were made elsewhere, and that the current one knows nothing of."""
        return [each for each in latest_of(self.versions) if each.id != self.current.id]


@dataclass(eq=False, slots=True)
class Editor:
    """One editor's hold on a text. Only the engine changes it, so that saves follow each other."""

    text: OpenText
    begun_id: str = ""  # the version that it may add typing to


class EditedTexts:
    def __init__(self, threads: Threads, emit: Emit) -> None:
        self._threads = threads
        self._emit = emit

    def get(self, thread_id: str, source: str) -> OpenText | None:
        rows = self._threads.store_of(thread_id).text_versions
        current = rows.current(thread_id, source)
        return OpenText(current, tuple(rows.of(thread_id, source))) if current else None

    def version(self, thread_id: str, version_id: str | None) -> TextVersion | None:
        return self._threads.store_of(thread_id).text_versions.get(version_id)

    async def of_answer(self, answer: Message) -> OpenText:
        stored = self._threads.store_of(answer.thread_id).messages.get(answer.id) or answer
        if stored.status is Status.RUNNING:
            raise InglenookError(tr("Wait for this answer, or stop it."))
        if edited := self.get(answer.thread_id, answer.id):
            return edited
        pieces = await asyncio.to_thread(from_markdown, _checked(shown_words_of(stored.parts)))
        return await _copy(answer.thread_id, answer.id, _name_of(pieces) or UNTITLED, pieces)

    async def of_file(self, thread_id: str, file: Attachment) -> OpenText:
        def read() -> Pieces:
            text = _checked(text_of(blobs, file) or "")
            is_own_markdown = file.name.lower().endswith((".md", ".markdown"))
            if about(blobs, file.digest).layout is Layout.MARKDOWN:
                return from_markdown(text if is_own_markdown else without_remarks(text))
            paragraphs = text.replace("\r\n", "\n").strip("\n").split("\n\n")
            return tuple(Paragraph((Span(each.strip("\n")),)) for each in paragraphs)

        if self._threads.find(thread_id) is None:
            raise InglenookError(
                tr("Send the file in a message first. Your copy is kept with its chat.")
            )
        blobs = self._threads.store_of(thread_id).blobs
        return self.get(thread_id, file.digest) or await _copy(
            thread_id, file.digest, file.name, await asyncio.to_thread(read)
        )

    def save(
        self, editor: Editor, pieces: Pieces, made_by: MadeBy = MadeBy.TYPING, request: str = ""
    ) -> OpenText:
        """After the version that the editor has, whatever has been stored since."""
        old, markdown = editor.text.current, scrub(as_markdown(pieces))
        if markdown != old.markdown:
            name = old.name if is_file(old.source) else _name_of(pieces) or old.name
            new = TextVersion(old.thread_id, old.source, name, markdown, made_by, scrub(request))
            may_join = made_by is MadeBy.TYPING and _removed(old.markdown, markdown) <= _A_FEW_WORDS
            self._add(editor, replace(new, undo_id=old.id), may_join=may_join)
        return editor.text

    def undo(self, editor: Editor, version_id: str | None) -> OpenText | None:
        """Back to that version. The next Undo goes to the one before it."""
        if (earlier := self.version(editor.text.current.thread_id, version_id)) is None:
            return None
        new = TextVersion(earlier.thread_id, earlier.source, earlier.name, earlier.markdown)
        self._add(editor, replace(new, made_by=MadeBy.UNDO, undo_id=earlier.undo_id), may_join=True)
        return editor.text

    def _add(self, editor: Editor, new: TextVersion, *, may_join: bool) -> None:
        text, old = editor.text, editor.text.current
        store, thread = self._threads.store_of(old.thread_id), self._threads.thread(old.thread_id)
        is_recent = old.id == editor.begun_id and new.saved_at - old.created_at < _VERSION_SECONDS
        is_unread = thread.updated_at < old.saved_at  # by the model
        is_alike = may_join and old.made_by is new.made_by
        if is_recent and is_unread and is_alike and text == self.get(thread.id, old.source):
            undo_id = new.undo_id if new.made_by is MadeBy.UNDO else old.undo_id
            new = replace(new, id=old.id, follows=old.follows, created_at=old.created_at)
            new = replace(new, revision=old.revision + 1, undo_id=undo_id)
        else:
            new = replace(new, follows={each.id: each.revision for each in (old, *text.others)})
        with store.db.transaction():
            if not store.text_versions.get(old.id):
                store.text_versions.put(old)
            store.text_versions.put(new)
        editor.text = OpenText(new, tuple(store.text_versions.of(thread.id, old.source)))
        editor.begun_id = new.id
        self._announce(thread.id)

    def delete(self, thread_id: str, source: str) -> tuple[TextVersion, ...]:
        """Returns what `restore` needs."""
        store = self._threads.store_of(thread_id)
        versions = tuple(store.text_versions.whole(thread_id, source))
        store.text_versions.remove(thread_id, source)
        store.undoable[key := object()] = {each.id for each in versions}
        asyncio.get_running_loop().call_later(GRACE_SECONDS, store.undoable.pop, key)
        self._announce(thread_id)
        return versions

    def restore(self, versions: tuple[TextVersion, ...]) -> None:
        for thread_id in {each.thread_id for each in versions}:
            store = self._threads.store_of(self._threads.thread(thread_id).id)
            with store.db.transaction():
                for each in versions:
                    store.text_versions.put(each)
            self._announce(thread_id)

    def _announce(self, thread_id: str) -> None:
        self._emit(TextsChanged(thread_id, self._threads.edited_texts(thread_id)))


def _removed(old: str, new: str) -> int:
    """How many characters, at most."""

    def alike(one: str, other: str) -> int:
        return sum(takewhile(bool, map(eq, one, other)))

    start = alike(old, new)
    return len(old) - start - alike(old[start:][::-1], new[start:][::-1])


def _name_of(pieces: Pieces) -> str:
    def line_of(piece: Piece) -> str:
        cells = piece.rows[0] if isinstance(piece, Table) and piece.rows else [spans_in((piece,))]
        return " ".join("".join(span.text for span in cell) for cell in cells).strip()

    lines = map(line_of, pieces)
    first = next(filter(None, lines), "").partition("\n")[0]
    return titles.first_words(Draft(scrub(first))).rstrip(",:，：") if first else ""


def _checked(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InglenookError(TOO_LONG)
    return text


async def _copy(thread_id: str, source: str, name: str, pieces: Pieces) -> OpenText:
    """Its id is the same on every computer, so that it is stored once."""
    own = hashlib.sha256(f"{thread_id} {source}".encode()).hexdigest()[:32]
    markdown = await asyncio.to_thread(as_markdown, pieces)
    return OpenText(TextVersion(thread_id, source, name, markdown, id=own))
