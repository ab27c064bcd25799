"""Noticing that the server has been put back to an older copy, whatever was written since.

Nothing counts as sent or received until a marker has been left after it: a chunk with a random
name, which the server never deletes. If the last one is gone, so may be anything before it.
"""

from typing import Any
from uuid import uuid4

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.store.database import Database
from inglenook.sync.account import MARKER
from inglenook.sync.protocol import PROTOCOL
from inglenook.sync.remote import HaltError, Remote

_BUNDLE = "0" * 32
_PAST_EVERYTHING = 2**53 - 1


class WentBackError(InglenookError):
    def __init__(self) -> None:
        super().__init__(tr("The sync server keeps losing what it is sent."), Remedy.RETRY)


class RollbackCheck:
    def __init__(self, db: Database, remote: Remote, vault: str) -> None:
        self._db = db
        self._remote = remote
        self._vault = vault
        key, number = db.get_state(MARKER) or ("", 0)
        self._key, self._number = str(key), int(number)
        self.latest = self._number  # the server has numbered at least this many writes

    def saw(self, page: dict[str, Any]) -> None:
        """Every page of records says which vault the server has, and how many writes."""
        if page.get("protocol", 1) < PROTOCOL:
            raise HaltError(
                tr("Update Inglenook on the sync server. Your chats are safe meanwhile.")
            )
        if page["vault"] != self._vault:
            raise HaltError(tr("The sync server no longer holds these chats. Set sync up again."))
        if not isinstance(latest := page["latest"], int) or latest < self.latest:
            raise WentBackError
        self.latest = latest

    async def check(self) -> None:
        if self._key and not await self._remote.chunk(_BUNDLE, self._key):
            raise WentBackError

    async def confirm(self, number: int) -> None:
        """That the server holds its writes up to that number, and that losing them would show."""
        if self._key and number <= self._number:
            await self.check()
            return
        self.latest = max(self.latest, number)
        key, covered = uuid4().hex, self.latest
        await self._remote.put_chunk(_BUNDLE, key, b".")
        self.saw(await self._remote.get("records", after=_PAST_EVERYTHING))
        await self.check()
        self._key, self._number = key, covered
        self._db.set_state(MARKER, [key, covered])
