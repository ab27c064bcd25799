"""Spaces, and moving chats between them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from inglenook.chats.editing import ThreadEditor
from inglenook.chats.titles import one_line
from inglenook.chats.updates import ListChanged, Removed
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.translation import in_quotes, tr
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Scope
from inglenook.spaces.documents import SpaceDocuments
from inglenook.store.database import scrub
from inglenook.store.records import Space, new_id
from inglenook.store.store import Store

MAX_INSTRUCTIONS = 20_000


class RemovedSpace(NamedTuple):
    members: Sequence[str]  # the ids of its threads
    documents: Removed


class Spaces:
    def __init__(
        self,
        disk: Store,
        editor: ThreadEditor,
        documents: SpaceDocuments,
        scopes: Scopes,
        emit: Emit,
    ) -> None:
        self._documents = documents
        self._disk = disk
        self._editor = editor
        self._scopes = scopes
        self._emit = emit

    def get(self, space_id: str | None) -> Space | None:
        return self._disk.spaces.get(space_id)

    def named(self, name: str) -> Space:
        from inglenook.search.matching import normalised

        spaces, wanted = self._disk.spaces.all(), one_line(scrub(name))
        found = [each for each in spaces if wanted in (each.name, each.id)] or [
            each for each in spaces if normalised(each.name) == normalised(wanted)
        ]
        if len(found) > 1:
            raise InglenookError(
                tr(
                    "There are {count} Spaces named “{wanted}”. Rename one.",
                    count=len(found),
                    wanted=wanted,
                )
            )
        if not found:
            known = [in_quotes(each.name) for each in spaces]
            hint = (
                tr("There are: {known:list}.", known=known)
                if spaces
                else tr("Make one in the window first.")
            )
            raise InglenookError(
                tr("There is no Space named “{wanted}”. {hint}", wanted=wanted, hint=hint)
            )
        return found[0]

    def add(self, name: str) -> Space:
        space = Space(new_id(), one_line(scrub(name)) or tr("New Space"))
        self._disk.spaces.add(space)
        self._emit(ListChanged())
        return space

    def rename(self, space_id: str, name: str) -> None:
        if name := one_line(scrub(name)):
            self._disk.spaces.update(space_id, name=name)
            self._emit(ListChanged())

    def set_persona(self, space_id: str, persona: str) -> None:
        self._disk.spaces.update(space_id, persona=persona)
        self._emit(ListChanged())

    def set_instructions(self, space_id: str, text: str) -> None:
        if len(text := scrub(text).strip()) > MAX_INSTRUCTIONS:
            raise InglenookError(
                tr(
                    "Shorten the instructions to {most:,} characters. Add a longer text as a file.",
                    most=MAX_INSTRUCTIONS,
                )
            )
        self._disk.spaces.update(space_id, instructions=text)
        self._emit(ListChanged())

    def remove(self, space_id: str) -> RemovedSpace:
        """Its threads move out, and its files go."""
        files = self._disk.space_files
        with self._disk.db.transaction():
            members = self._disk.threads.ids_in(space_id)
            for thread_id in members:
                self.move(thread_id, None)
            documents = self._documents.remove(files.in_space(space_id), files.folders(space_id))
            self._disk.spaces.remove(space_id)
        self._emit(ListChanged())
        return RemovedSpace(members, documents)

    def restore(self, space: Space, removed: RemovedSpace) -> None:
        with self._disk.db.transaction():
            self._disk.spaces.add(space)
            self._documents.restore(removed.documents)
            for thread_id in removed.members:
                self.move(thread_id, space.id)
        self._emit(ListChanged())

    def move(self, thread_id: str, space_id: str | None) -> None:
        """The thread keeps its settings."""
        if (thread := self._disk.threads.get(thread_id)) and thread.space_id != space_id:
            self._scopes.move(Scope.of(thread), Scope.of(replace(thread, space_id=space_id)))
            self._editor.change(thread_id, space_id=space_id)
