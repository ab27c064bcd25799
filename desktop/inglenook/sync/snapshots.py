"""Composer snapshots: the last write wins, by the clock of the computer that made it."""

from dataclasses import replace
from typing import NamedTuple

from inglenook.composer.cache import SnapshotCache
from inglenook.composer.snapshot import Scope
from inglenook.store.database import Database, Row
from inglenook.store.records import Thread
from inglenook.sync.cipher import Cipher
from inglenook.sync.protocol import BATCH_ROWS, Sealed
from inglenook.sync.records.shapes import Item
from inglenook.sync.records.versions import Versions
from inglenook.sync.remote import Remote
from inglenook.sync.rollback_check import RollbackCheck
from inglenook.sync.sealing import Record, seal

_UNSENT = """
    SELECT id FROM synced WHERE (thread_id, kind, on_server) = ('', 'snapshot', 0) LIMIT ?
"""


class _Write(NamedTuple):
    """It stands in `synced` where a record has its stamp."""

    changed_at: float
    value: int


class Snapshots:
    def __init__(
        self,
        db: Database,
        cache: SnapshotCache,
        remote: Remote,
        cipher: Cipher,
        rollback_check: RollbackCheck,
    ) -> None:
        self._db = db
        self._cache = cache
        self._remote = remote
        self._cipher = cipher
        self._rollback_check = rollback_check
        self._versions = Versions(db)
        self._last_unencrypted = 0
        self.changed: set[str] = set()

    def take(self, scope: str, value: Row) -> None:
        self._merge(scope, _Write(value["changed_at"], value["value"]), on_server=True)

    async def take_unencrypted(self) -> None:
        """Format 2 left them on the server as they are. `push` replaces those with records."""
        if rows := await self._remote.get("snapshots"):
            with self._db.transaction():
                for scope, value, changed_at, _ in rows:
                    self._merge(scope, _Write(changed_at, value), on_server=False)
            self._last_unencrypted = rows[-1][3]

    async def push(self) -> None:
        if pending := self._db.rows("SELECT * FROM pending_snapshots ORDER BY rowid"):
            with self._db.transaction():
                for row in pending:
                    write = _Write(row["changed_at"], row["value"])
                    self._merge(row["scope"], write, on_server=False)
        while scopes := self._db.values(_UNSENT, [BATCH_ROWS]):
            await self._remote.post("records", list(map(self._sealed, scopes)))
            await self._rollback_check.confirm(self._rollback_check.latest + len(scopes))
            with self._db.transaction():
                for scope in scopes:
                    self._versions.mark_sent(_item(scope))
        if self._last_unencrypted:
            await self._remote.delete("snapshots", through=self._last_unencrypted)

    def hand_on(self, old_id: str, new: Thread) -> None:
        """A chat's settings, to the one that takes its place."""
        old_scope, scope = Scope.of(replace(new, id=old_id)).key, Scope.of(new).key
        if self._cache.get(scope) is None and (value := self._cache.get(old_scope)) is not None:
            self._cache.put({scope: value}, self._cache.servers(old_scope), pending=False)
            self._merge(scope, _Write(0, value), on_server=False)  # any later choice wins

    def _known(self, scope: str) -> _Write | None:
        known = self._versions.get(_item(scope))
        return _Write._make(known.stamps[0]) if known and known.stamps else None

    def _sealed(self, scope: str) -> Sealed:
        write = self._known(scope)
        assert write
        record = Record(_item(scope), write._asdict(), [])
        return seal(self._cipher, record, owner_id=scope.partition(":thread:")[2])

    def _merge(self, scope: str, write: _Write, *, on_server: bool) -> None:
        newest = max(write, self._known(scope) or write)
        self._versions.put(_item(scope), [newest], on_server=on_server and newest == write)
        self._db.execute(
            "DELETE FROM pending_snapshots WHERE scope = ? AND changed_at <= ?",
            [scope, newest.changed_at],
        )
        newer_here = self._db.values("SELECT 1 FROM pending_snapshots WHERE scope = ?", [scope])
        if not newer_here and self._cache.get(scope) != newest.value:
            self._cache.put({scope: newest.value}, pending=False)
            self.changed.add(scope)


def _item(scope: str) -> Item:
    return Item("snapshot", scope, "")
