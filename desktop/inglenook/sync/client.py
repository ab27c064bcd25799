"""When sync runs, and what it says about itself. Its libraries load only once it is set up."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.events import Emit
from inglenook.common.logs import explain
from inglenook.common.translation import tr
from inglenook.store import secrets
from inglenook.store.records import new_id
from inglenook.sync.account import ACCOUNT, WENT_BACK, compare_everything, set_account
from inglenook.sync.links import Links
from inglenook.sync.records.rows import Records
from inglenook.sync.status import SnapshotsPulled, SyncStatus, is_unprotected, parse_server_address

if TYPE_CHECKING:
    from inglenook.sync.remote import Remote

QUIET_SECONDS = 5.0  # after the last change
RETRY_SECONDS = 60.0
PARTING_SECONDS = 3.0
SHORTEST_PASSPHRASE = 8
_ATTEMPTS = 5  # at a round that other computers keep overtaking
_UNPROTECTED = tr(
    "Use a server address that begins with https, or allow this one in Settings, "
    "under Sync. With http, others on the network could read your token."
)


class Sync:
    def __init__(self, links: Links, emit: Emit) -> None:
        self._links = links
        self._db = links.store.db
        self._records = Records(links.store, links.personas)
        self._emit = emit
        self._secrets: dict[str, str] = {}
        self._automatic = False
        self._timer: asyncio.TimerHandle | None = None
        self._round: asyncio.Task[None] | None = None
        self._again = False
        self.status = _status_of(self._db.get_state(ACCOUNT) or {})

    def start(self) -> None:
        """From now on it runs by itself. Headless commands leave that to the window."""
        self._automatic = True
        self._emit(self.status)
        self.soon(0)

    def soon(self, seconds: float | None = None) -> None:
        if self._automatic and self.status.address and not self.status.halted:
            self._cancel_timer()
            wait = QUIET_SECONDS if seconds is None else seconds
            self._timer = asyncio.get_running_loop().call_later(wait, self._begin)

    async def now(self) -> SyncStatus:
        if self.status.address and not self.status.needs_consent:
            await asyncio.wait([self._begin()])
        return self.status

    async def connect(
        self, address: str, token: str, passphrase: str, *, allow_unprotected: bool = False
    ) -> None:
        """Changes nothing, here or there, unless the token and the passphrase are both right."""
        from inglenook.sync.cipher import new_vault, open_vault
        from inglenook.sync.remote import Remote

        address, token = parse_server_address(address), token.strip()
        if is_unprotected(address) and not allow_unprotected:
            raise InglenookError(_UNPROTECTED)
        if not (token.isascii() and token.isprintable() and token):
            raise InglenookError(tr("Paste the token that the sync server issued."))
        if len(passphrase.strip()) < SHORTEST_PASSPHRASE:
            raise InglenookError(
                tr(
                    "A passphrase has at least {shortest_passphrase} characters.",
                    shortest_passphrase=SHORTEST_PASSPHRASE,
                )
            )
        name, remote = f"sync-{new_id()}", Remote(address, token)
        try:
            await asyncio.to_thread(secrets.read_secret, name)  # is there a keyring at all?
            offered, cipher = await asyncio.to_thread(new_vault, passphrase)
            if (vault := await remote.post("vault", offered)) != offered:
                cipher = await asyncio.to_thread(open_vault, vault, passphrase)
        finally:
            await remote.close()
        kept = json.dumps({"token": token, "key": cipher.secret.hex()})
        await asyncio.to_thread(secrets.write_secret, name, kept)
        await self._forget_account()
        consent = {"allowed": address} if is_unprotected(address) else {}
        self._begin_with({"address": address, "vault": vault, "secret": name} | consent)

    def allow_unprotected(self, address: str) -> None:
        """At the user's word, for an account that was set up without it."""
        if (account := self._db.get_state(ACCOUNT) or {}).get("address") == address:
            self._begin_with(account | {"allowed": address})

    async def disconnect(self) -> None:
        """The chats stay, both here and on the server."""
        await self._forget_account()
        self._report(SyncStatus())

    async def close(self) -> None:
        waiting = self._timer is not None or (self._round and not self._round.done())
        if self._db.get_state(ACCOUNT):
            with suppress(InglenookError):
                self._note_files()
            if waiting and not self.status.trouble:
                await asyncio.wait([self._begin()], timeout=PARTING_SECONDS)
        self._automatic = False
        await self._stop()

    def _begin_with(self, account: dict[str, str]) -> None:
        set_account(self._db, account)
        self._report(_status_of(account))
        self.soon(0)

    def _begin(self) -> asyncio.Task[None]:
        self._cancel_timer()
        self._again = True
        if self._round is None or self._round.done():
            self._round = asyncio.create_task(self._run())
        return self._round

    async def _run(self) -> None:
        from inglenook.sync.remote import HaltError

        self._report(replace(self.status, working=True))
        try:
            while self._again:
                self._again = False
                await self._exchange_until_done()
        except Exception as error:  # noqa: BLE001  (shown in the status, and logged if a bug)
            cause = file_error("sync", error) if isinstance(error, OSError) else error
            halted = isinstance(error, HaltError)
            self._report(
                replace(self.status, working=False, trouble=explain(cause).text, halted=halted)
            )
            self.soon(RETRY_SECONDS)
        else:
            self._report(SyncStatus(self.status.address, synced_at=time.time()))

    async def _exchange_until_done(self) -> None:
        from inglenook.sync.remote import OvertakenError
        from inglenook.sync.rollback_check import WentBackError

        for _ in range(_ATTEMPTS - 1):
            try:
                return await self._exchange()
            except WentBackError:
                compare_everything(self._db, WENT_BACK)
            except OvertakenError:
                continue
        return await self._exchange()

    async def _exchange(self) -> None:
        from inglenook.sync.cipher import Cipher
        from inglenook.sync.exchange import Exchange

        remote = await self._open_remote(self._db.get_state(ACCOUNT))
        cipher = Cipher(bytes.fromhex(self._secrets["key"]))
        exchange = Exchange(self._links, self._records, remote, cipher, self._emit)
        try:
            await exchange.run(self._note_files)
        finally:
            if scopes := exchange.snapshots.changed:
                self._emit(SnapshotsPulled(frozenset(scopes)))
            if exchange.has_changed:
                self._links.on_pulled()
            await remote.close()

    async def _open_remote(self, account: dict[str, str]) -> "Remote":
        from inglenook.sync.remote import HaltError, Remote

        if not self._secrets:
            if not (kept := await asyncio.to_thread(secrets.read_secret, account["secret"])):
                raise HaltError(tr("The keyring no longer holds the token. Set sync up again."))
            self._secrets = json.loads(kept)
        return Remote(account["address"], self._secrets["token"])

    def _note_files(self) -> None:
        while self._links.files.rewritten:
            self._records.note_rewritten(self._links.files.rewritten.pop())
        with suppress(OSError):
            self._records.note_personas()

    async def _forget_account(self) -> None:
        await self._stop()
        if "secret" in (account := self._db.get_state(ACCOUNT) or {}):
            set_account(self._db, {"vault": account["vault"]})  # so that changes are still noted
            with suppress(InglenookError):
                await asyncio.to_thread(secrets.write_secret, account["secret"], "")
        self._secrets = {}

    async def _stop(self) -> None:
        self._cancel_timer()
        if self._round:
            self._round.cancel()
            await asyncio.wait([self._round])
        self._cancel_timer()

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _report(self, status: SyncStatus) -> None:
        self.status = status
        self._emit(status)


def _status_of(account: dict[str, str]) -> SyncStatus:
    address = account.get("address", "")
    if is_unprotected(address) and account.get("allowed") != address:
        return SyncStatus(address, trouble=_UNPROTECTED, halted=True, needs_consent=True)
    return SyncStatus(address)
