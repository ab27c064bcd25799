"""One round: take what is new on the server, then send what is new here."""

from collections.abc import Callable

from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.translation import tr
from inglenook.sync.account import ACCOUNT, COMPARING, WENT_BACK
from inglenook.sync.attachments import Files
from inglenook.sync.cipher import Cipher
from inglenook.sync.deletions import Deletions
from inglenook.sync.inbox import Inbox
from inglenook.sync.links import Links
from inglenook.sync.receiving import Receiver
from inglenook.sync.records.merging import Merger
from inglenook.sync.records.rows import Records
from inglenook.sync.records.versions import Versions
from inglenook.sync.remote import Remote
from inglenook.sync.rescuing import Rescuer
from inglenook.sync.rollback_check import RollbackCheck
from inglenook.sync.sending import Sender
from inglenook.sync.snapshots import Snapshots
from inglenook.sync.tidying import Tidier

_UNREADABLE = tr("Another computer sent something that could not be read. The rest is synced.")


class Exchange:
    def __init__(
        self, links: Links, records: Records, remote: Remote, cipher: Cipher, emit: Emit
    ) -> None:
        store, db = links.store, links.store.db
        versions, files = Versions(db), Files(links.files, remote, cipher)
        rollback_check = RollbackCheck(db, remote, db.get_state(ACCOUNT)["vault"])
        merger = Merger(records, versions, server_went_back=db.get_state(COMPARING) == WENT_BACK)
        self._records = records
        self._inbox = inbox = Inbox(db, remote, cipher, rollback_check)
        self.snapshots = Snapshots(db, links.snapshots, remote, cipher, rollback_check)
        self._tidier = Tidier(store, records, files, remote, cipher, rollback_check)
        rescuer = Rescuer(store, records, versions, merger, self.snapshots)
        self._deletions = Deletions(links, inbox, records, versions, files, rescuer, emit)
        self._receiver = Receiver(
            store,
            inbox,
            records,
            versions,
            merger,
            files,
            self.snapshots,
            self._deletions,
            self._tidier,
        )
        self._sender = Sender(db, inbox, records, versions, files, remote, cipher, rollback_check)

    @property
    def has_changed(self) -> bool:
        return self._receiver.has_changed or self._deletions.has_changed

    async def run(self, note_files: Callable[[], None]) -> None:
        await self._inbox.pull()
        await self.snapshots.take_unencrypted()
        note_files()
        await self._receiver.apply()
        self._records.note_personas()
        await self._sender.push()
        await self.snapshots.push()
        await self._tidier.tidy()
        if self._inbox.passed_over:
            raise InglenookError(_UNREADABLE)
        if self._receiver.missing:
            raise self._receiver.missing
