"""What the sync server keeps. Every query is bound to one user."""

import hashlib
import secrets
from collections.abc import Collection, Sequence
from typing import Any

from inglenook.sync.protocol import BATCH_BYTES, BATCH_ROWS, PROTOCOL, Sealed
from inglenook.sync.server.database import Run, ServerDatabase


class ConflictError(Exception):
    """A bundle has records that the client has not seen, so nothing of it may be erased."""


def _hashed(token: str) -> str:
    """A token is 256 random bits, so it needs no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _reserve(run: Run, user: str, count: int) -> int:
    """The first of `count` new numbers. It locks the user's row, so numbers commit in order."""
    run("UPDATE inglenook_users SET latest = latest + ? WHERE name = ?", count, user)
    return int(run("SELECT latest FROM inglenook_users WHERE name = ?", user)[0][0]) - count + 1


def _is_closed(run: Run, user: str, bundle: str) -> bool:
    return bool(run("SELECT 1 FROM inglenook_closed WHERE owner = ? AND bundle = ?", user, bundle))


def _has_more(run: Run, user: str, bundle: str, after: int) -> bool:
    sql = "SELECT 1 FROM inglenook_records WHERE owner = ? AND bundle = ? AND number > ? LIMIT 1"
    return bool(run(sql, user, bundle, after))


def _put(run: Run, user: str, records: Sequence[Sealed]) -> None:
    """A record that closes its bundle erases the rest of it, and keeps it out for good."""
    for number, (key, bundle, body, closes) in enumerate(
        records, _reserve(run, user, len(records))
    ):
        if _is_closed(run, user, bundle):
            continue
        if closes:
            run("INSERT INTO inglenook_closed VALUES (?, ?)", user, bundle)
            for table in ("inglenook_records", "inglenook_chunks"):
                run(f"DELETE FROM {table} WHERE owner = ? AND bundle = ?", user, bundle)
        run(
            "INSERT INTO inglenook_records VALUES (?, ?, ?, ?, ?) ON CONFLICT (owner, key) "
            "DO UPDATE SET body = excluded.body, number = excluded.number",
            user,
            key,
            bundle,
            body,
            number,
        )


def _chunk_keys(run: Run, user: str, bundle: str) -> list[str]:
    sql = "SELECT key FROM inglenook_chunks WHERE owner = ? AND bundle = ?"
    return [key for (key,) in run(sql, user, bundle)]


class ServerStore:
    def __init__(self, db: ServerDatabase) -> None:
        self._db = db

    def issue(self, user: str) -> str:
        token = f"ingle_{secrets.token_urlsafe(32)}"
        with self._db.transaction() as run:
            run("INSERT INTO inglenook_users VALUES (?, 0, NULL) ON CONFLICT DO NOTHING", user)
            run("INSERT INTO inglenook_tokens VALUES (?, ?)", _hashed(token), user)
        return token

    def revoke(self, user_or_token: str) -> bool:
        where, values = "WHERE owner = ? OR hash = ?", (user_or_token, _hashed(user_or_token))
        with self._db.transaction() as run:
            found = run(f"SELECT 1 FROM inglenook_tokens {where}", *values)
            run(f"DELETE FROM inglenook_tokens {where}", *values)
        return bool(found)

    def user_of(self, token: str) -> str | None:
        with self._db.transaction() as run:
            rows = run("SELECT owner FROM inglenook_tokens WHERE hash = ?", _hashed(token))
        return rows[0][0] if rows else None

    def vault(self, user: str, offered: str) -> str:
        """The first that is offered stays, so a wrong passphrase can never replace it."""
        with self._db.transaction() as run:
            run(
                "UPDATE inglenook_users SET vault = ? WHERE name = ? AND vault IS NULL",
                offered,
                user,
            )
            return str(run("SELECT vault FROM inglenook_users WHERE name = ?", user)[0][0])

    def records(self, user: str, after: int, bundle: str = "") -> dict[str, Any]:
        with self._db.transaction() as run:
            ((latest, vault),) = run(
                "SELECT latest, vault FROM inglenook_users WHERE name = ?", user
            )
            newer, values = "FROM inglenook_records WHERE owner = ? AND number > ?", [user, after]
            if bundle:
                newer, values = f"{newer} AND bundle = ?", [*values, bundle]
            sizes = run(
                f"SELECT number, length(body) {newer} ORDER BY number LIMIT ?", *values, BATCH_ROWS
            )
            last, room = after, BATCH_BYTES
            for number, size in sizes:
                if room > 0:
                    last, room = number, room - size
            rows = run(f"SELECT key, body {newer} AND number <= ? ORDER BY number", *values, last)
        more = len(sizes) == BATCH_ROWS or len(rows) < len(sizes)
        page = {"records": rows, "last": last, "more": more}
        return page | {"latest": latest, "vault": vault, "protocol": PROTOCOL}

    def put_records(self, user: str, records: Sequence[Sealed], after: int | None = None) -> None:
        """`after` is the number of the last record that the client has seen."""
        with self._db.transaction() as run:
            _reserve(run, user, 0)
            if after is not None and any(
                closes and _has_more(run, user, bundle, after) for _, bundle, _, closes in records
            ):
                raise ConflictError
            _put(run, user, records)

    def tidy(
        self, user: str, bundle: str, records: Sequence[Sealed], keep: Collection[str], after: int
    ) -> None:
        """Stores the records, and erases the bundle's other chunks."""
        with self._db.transaction() as run:
            _reserve(run, user, 0)
            if _has_more(run, user, bundle, after):
                raise ConflictError
            _put(run, user, records)
            for key in set(_chunk_keys(run, user, bundle)) - set(keep):
                sql = "DELETE FROM inglenook_chunks WHERE owner = ? AND bundle = ? AND key = ?"
                run(sql, user, bundle, key)

    def chunk_keys(self, user: str, bundle: str) -> list[str]:
        with self._db.transaction() as run:
            return _chunk_keys(run, user, bundle)

    def chunk(self, user: str, bundle: str, key: str) -> bytes | None:
        with self._db.transaction() as run:
            sql = "SELECT body FROM inglenook_chunks WHERE owner = ? AND bundle = ? AND key = ?"
            rows = run(sql, user, bundle, key)
        return bytes(rows[0][0]) if rows else None

    def put_chunk(self, user: str, bundle: str, key: str, body: bytes) -> None:
        with self._db.transaction() as run:
            _reserve(run, user, 0)
            if not _is_closed(run, user, bundle):
                sql = "INSERT INTO inglenook_chunks VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
                run(sql, user, bundle, key, body)

    def snapshots(self, user: str, after: int) -> list[Any]:
        with self._db.transaction() as run:
            return run(
                "SELECT scope, value, changed_at, number FROM inglenook_snapshots "
                "WHERE owner = ? AND number > ? ORDER BY number",
                user,
                after,
            )

    def drop_snapshots(self, user: str, through: int) -> None:
        with self._db.transaction() as run:
            run("DELETE FROM inglenook_snapshots WHERE owner = ? AND number <= ?", user, through)
        self._db.erase_log()
