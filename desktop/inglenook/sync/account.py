"""What the database holds about the sync account, and what happens to it at each break."""

from collections.abc import Mapping
from pathlib import Path

from inglenook.store.blobs import MemoryBlobs
from inglenook.store.database import Database
from inglenook.store.store import Store
from inglenook.sync.records.personas import is_persona
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import Item
from inglenook.sync.records.versions import UNDATED, Versions, hashes_of, restamped

# The outbox's triggers fire while this is there. After disconnecting it holds the vault alone.
ACCOUNT = "sync"
CURSOR, MARKER = "sync cursor", "sync witness"
COMPARING = "sync compares"  # why everything is being compared with the server's
NEW_VAULT, WENT_BACK = "new vault", "went back"


def set_account(db: Database, account: Mapping[str, str]) -> None:
    with db.transaction():
        if (db.get_state(ACCOUNT) or {}).get("vault") != account["vault"]:
            compare_everything(db, NEW_VAULT)
        db.set_state(ACCOUNT, account)


def compare_everything(db: Database, reason: str) -> None:
    """The next round reads all that the server has, and then sends what it lacks."""
    with db.transaction():
        db.execute("DELETE FROM inbox")
        db.execute("UPDATE synced SET on_server = 0")
        for key in (CURSOR, MARKER):
            db.delete_state(key)
        db.set_state(COMPARING, reason)


def rejoin_after_restoring(
    restored: Database, account: Mapping[str, str] | None, personas: Path
) -> bool:
    """`account` is that of the chats that are being replaced. Says whether sync will be on."""
    if not (account := account or restored.get_state(ACCOUNT)):
        return False
    records, versions = Records(Store(restored, MemoryBlobs()), Path), Versions(restored)
    sql = "SELECT kind, id, thread_id FROM outbox WHERE kind NOT IN ('deletion', 'persona', 'file')"
    with restored.transaction():
        # What was unsent then has probably been sent since, and overtaken. It is not new.
        for item in (Item(**row) for row in restored.rows(sql)):
            known, hashes = versions.get(item), hashes_of(item.kind, records.read(item))
            stamps = restamped(known and known.stamps, hashes, UNDATED)
            if not known or stamps != known.stamps:
                versions.put(item, stamps, on_server=False)
        for path in personas.glob("*"):
            unchanged = (
                "INSERT OR IGNORE INTO synced (kind, id, thread_id) VALUES ('persona', ?, '')"
            )
            if is_persona(path.name):
                restored.execute(unchanged, [path.name])
        set_account(restored, account)
    return "address" in account
