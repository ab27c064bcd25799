"""The most recently used snapshots, in a dictionary that SQLite backs."""

from collections import OrderedDict
from collections.abc import Callable, Mapping

from inglenook.composer.codec import cyrb53
from inglenook.store.database import Database
from inglenook.store.rows.snapshots import SnapshotRows

CAPACITY = 4096


class SnapshotCache:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._rows = SnapshotRows(db)
        self._entries = OrderedDict(self._rows.load())
        # Beside the values and not in them: another computer has other servers.
        self._servers = self._rows.load_servers()
        # A read writes nothing: the order it leaves goes out with the next write, or on closing.
        self._used: dict[int, None] = {}
        self.on_pending: Callable[[], None] = lambda: None

    def get(self, scope: str) -> int | None:
        key = cyrb53(scope)
        value = self._entries.get(key)
        if value is not None:
            self._use(key)
        return value

    def servers(self, scope: str) -> frozenset[str]:
        return self._servers.get(cyrb53(scope), frozenset())

    def put(
        self,
        values: Mapping[str, int],
        servers: frozenset[str] | None = None,
        *,
        pending: bool = True,
    ) -> None:
        """Without `servers`, each scope keeps those that it has."""
        with self._db.transaction():
            for scope, value in values.items():
                key = cyrb53(scope)
                self._rows.put(key, value)
                if pending:  # yet to be synced
                    self._rows.add_pending(scope, value, CAPACITY)
                if servers is not None:
                    self._put_servers(key, servers)
                self._entries[key] = value
                self._use(key)
            while len(self._entries) > CAPACITY:
                self._rows.remove(oldest := self._entries.popitem(last=False)[0])
                self._put_servers(oldest, frozenset())
            self.save_order()
        if pending:
            self.on_pending()

    def clear_bits(self, bits: int) -> None:
        """In every snapshot, on this computer alone."""
        self._rows.clear_bits(bits)
        self._entries = OrderedDict((key, value & ~bits) for key, value in self._entries.items())

    def save_order(self) -> None:
        if self._used:
            self._rows.mark_used(self._used)
            self._used.clear()

    def _put_servers(self, key: int, servers: frozenset[str]) -> None:
        if servers != self._servers.get(key, frozenset()):
            self._rows.put_servers(key, servers)
            self._servers[key] = servers

    def _use(self, key: int) -> None:
        self._entries.move_to_end(key)
        self._used.pop(key, None)
        self._used[key] = None
