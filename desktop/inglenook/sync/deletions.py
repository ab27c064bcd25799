"""Carrying out the deletion of a chat, without losing words that its deleter never saw.

A deletion lists what its computer had of the chat. Any computer that holds more, in its own rows
or among those that have just come, first keeps the chat as a new one.
"""

from contextlib import suppress
from typing import NamedTuple

from inglenook.chats.updates import ThreadReplaced
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.events import Emit
from inglenook.common.translation import tr
from inglenook.store.database import Row
from inglenook.sync.attachments import Files, MissingFileError, travelling
from inglenook.sync.inbox import Inbox
from inglenook.sync.links import Links
from inglenook.sync.records.older_formats import upgrade_inbox
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import KINDS, Item
from inglenook.sync.records.validation import MISSHAPEN, check_value
from inglenook.sync.records.versions import LEAST_DATED, UNDATED, Seen, Versions
from inglenook.sync.rescuing import Piece, Rescuer, successor_of
from inglenook.sync.sealing import Record

_IS_DELETED = "EXISTS (SELECT 1 FROM synced WHERE (thread_id, kind, id) = ({0}, 'deletion', {0}))"
# Each deletion that has come, and each deleted chat of which something has turned up since.
_UNSETTLED = f"""
    SELECT thread_id FROM inbox WHERE kind = 'deletion' OR {_IS_DELETED.format("inbox.thread_id")}
    UNION SELECT id FROM outbox WHERE kind = 'thread' AND {_IS_DELETED.format("outbox.id")}
        AND id IN (SELECT id FROM threads)
"""
_DELETED_HERE = f"""
    SELECT id FROM outbox WHERE kind = 'deletion' AND NOT {_IS_DELETED.format("outbox.id")}
"""
_IS_IN_TRASH = "SELECT 1 FROM threads WHERE id = ? AND deleted_at IS NOT NULL"
_IS_ANSWERING = "SELECT 1 FROM messages WHERE status = 'running' AND +thread_id = ?"
_UPGRADED_AT = "SELECT strftime('%s', applied_at) FROM _sqlite_migrations WHERE name LIKE '014%'"


class _Deletion(NamedTuple):
    seen: Seen | None  # format 2 did not say
    on_server: bool


class Deletions:
    def __init__(
        self,
        links: Links,
        inbox: Inbox,
        records: Records,
        versions: Versions,
        files: Files,
        rescuer: Rescuer,
        emit: Emit,
    ) -> None:
        self._links = links
        self._store = links.store
        self._db = links.store.db
        self._inbox = inbox
        self._records = records
        self._versions = versions
        self._files = files
        self._rescuer = rescuer
        self._emit = emit
        self.has_changed = False

    def concern(self, owner_id: str) -> bool:
        """Then nothing may be added to it: its deletion would pass for having seen that."""
        deletion = Item("deletion", owner_id, owner_id)
        return bool(
            self._versions.get(deletion)
            or self._records.is_waiting(deletion)
            or self._inbox.get(deletion)
            or self._db.values(_IS_IN_TRASH, [owner_id])
        )

    async def settle(self) -> None:
        """The chat that takes a deleted one's place may have been deleted in its turn."""
        self._note_those_made_here()
        put_off: set[str] = set()
        while owners := sorted(set(self._db.values(_UNSETTLED)) - put_off):
            for owner_id in owners:
                if not await self._settle(owner_id):
                    put_off.add(owner_id)
        if self.has_changed:
            await self._db.erase_log()

    async def _settle(self, owner_id: str) -> bool:
        """False if it has to wait."""
        arrived = await self._arrived(owner_id)
        if self._has_unseen(arrived, self._deletion(owner_id).seen):
            arrived = await self._fetch_whole(owner_id)
        transcripts = await self._transcripts(owner_id)
        if self._db.values(_IS_ANSWERING, [owner_id]):
            return False
        self._note_those_made_here()
        seen, on_server = self._deletion(owner_id)
        own = self._rescuer.pieces_of(owner_id, transcripts)
        is_deleted_here_too = bool(self._db.values(_IS_IN_TRASH, [owner_id]))
        has_draft = bool(own and self._store.drafts.keys_of(owner_id))
        successor = None
        if not is_deleted_here_too and (has_draft or self._has_unseen([*own, *arrived], seen)):
            if self._db.values(_IS_IN_TRASH, [successor_of(owner_id)]):
                return False
            with self._db.transaction():
                successor = self._rescuer.rescue(owner_id, [*own, *arrived])
                self._store.threads.trash(owner_id)
        elif seen is not None and not on_server:
            # Or a computer with an older version of a deleted message would bring that back.
            seen = _joined(seen, {piece.item.id: piece.versions[0] for piece in arrived})
        if successor:
            self.has_changed = True
            self._emit(ThreadReplaced(owner_id, successor))
        await self._erase(owner_id, _Deletion(seen, on_server))
        return True

    def _note_those_made_here(self) -> None:
        for owner_id in self._db.values(_DELETED_HERE):
            self._versions.note_deleted_here(owner_id)

    def _deletion(self, owner_id: str) -> _Deletion:
        """If it was deleted twice, what either saw is gone."""
        item, seen = Item("deletion", owner_id, owner_id), self._versions.seen_by_deletion(owner_id)
        if (record := self._inbox.get(item)) is None:
            known = self._versions.get(item)
            return _Deletion(seen, bool(known and known.on_server))
        if self._is_sound(record) and record.value:
            seen = _joined(seen or {}, record.value["seen"])
        return _Deletion(seen, on_server=True)

    def _has_unseen(self, pieces: list[Piece], seen: Seen | None) -> bool:
        written = [piece for piece in pieces if piece.is_words]
        if seen is None:  # so it was made before anything was written with this version
            upgraded_at = float(self._db.values(_UPGRADED_AT)[0])
            return any(
                piece.is_unsent or piece.value.get("created_at", 0) > upgraded_at
                for piece in written
            )
        return any(
            piece.is_changed
            # Undated versions differ between computers, so they cannot be compared.
            or piece.versions[0] > max(seen.get(piece.item.id, 0), LEAST_DATED)
            or (piece.item.id not in seen and piece.item.kind != "file")
            for piece in written
        )

    async def _arrived(self, owner_id: str) -> list[Piece]:
        for kind in KINDS:
            await upgrade_inbox(self._db, kind, owner_id)
        return [
            _piece(record)
            for record in self._inbox.of_thread(owner_id)
            if record.item.kind != "deletion" and self._is_sound(record) and record.value
        ]

    async def _fetch_whole(self, thread_id: str) -> list[Piece]:
        """The deleter has erased its own copy, but the server has one until it is told."""
        await self._inbox.pull_again(thread_id)
        arrived = await self._arrived(thread_id)
        messages = (piece.value for piece in arrived if piece.item.kind == "message")
        for digest in {file["digest"] for message in messages for file in message["attachments"]}:
            record = self._inbox.get(Item("file", digest, thread_id))
            if record and self._is_sound(record):
                with suppress(MissingFileError):  # a computer that has it keeps the chat too
                    await self._files.receive(
                        record.item, travelling(record.value), with_text=False
                    )
        return arrived

    async def _transcripts(self, thread_id: str) -> dict[str, Row | None]:
        recordings = self._store.messages.recordings(thread_id).values()
        return {
            file.digest: await self._files.changeable(Item("file", file.digest, thread_id))
            for files in recordings
            for file in files
        }

    def _is_sound(self, record: Record) -> bool:
        try:
            check_value(record.item, record.value)
        except MISSHAPEN:
            self._inbox.passed_over = True
            return False
        return True

    async def _erase(self, owner_id: str, deletion: _Deletion) -> None:
        if self._records.has_owner(owner_id):
            links, is_file = self._links, self._store.space_files.get(owner_id)
            await (links.erase_space_file if is_file else links.erase_thread)(owner_id)
            self.has_changed = True
        if self._records.has_owner(owner_id):
            raise InglenookError(
                tr("A chat deleted elsewhere could not be erased here."), Remedy.RETRY
            )
        with self._db.transaction():
            self._versions.mark_deleted(owner_id, deletion.seen, on_server=deletion.on_server)
            for table in ("outbox", "inbox", "untidy"):
                self._db.execute(f"DELETE FROM {table} WHERE thread_id = ?", [owner_id])
            if not deletion.on_server:
                self._records.note(Item("deletion", owner_id, owner_id))


def _piece(record: Record) -> Piece:
    item, value = record.item, record.value
    if item.kind == "file":  # only a recording has both a picture and a text
        value = ("THUMBNAIL" in value and Files.changeable_in(value)) or {}
    return Piece.arrived(item, value, record.versions)


def _joined(one: Seen, other: Seen) -> Seen:
    return one | {key: max(version, one.get(key, UNDATED)) for key, version in other.items()}
