"""What has been typed and attached but not sent."""

import json
from dataclasses import asdict

from inglenook.store.database import Database, scrub
from inglenook.store.records import ChatOptions, Draft
from inglenook.store.rows.messages import attachment_from


class DraftRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, key: str) -> Draft:
        for row in self._db.rows("SELECT * FROM drafts WHERE key = ?", [key]):
            return Draft(row["text"], tuple(map(attachment_from, json.loads(row["attachments"]))))
        return Draft()

    def put(self, key: str, draft: Draft) -> None:
        if not draft:
            self._db.execute("DELETE FROM drafts WHERE key = ?", [key])
            return
        attachments = json.dumps([asdict(item) for item in draft.attachments])
        row = {"key": key, "text": scrub(draft.text), "attachments": attachments}
        self._db.insert("drafts", row, replace=True)

    def keys_of(self, thread_id: str) -> list[str]:
        """Its own draft's, and those of what is queued or being edited in it."""
        sql = "SELECT key FROM drafts WHERE key = :id OR (key > :id || ':' AND key < :id || ';')"
        return self._db.values(sql, {"id": thread_id})

    def options(self, key: str) -> ChatOptions:
        """Those of a chat that has no question yet."""
        return ChatOptions(**self._db.get_state(f"options of {key}") or {})

    def put_options(self, key: str, options: ChatOptions) -> None:
        if options != self.options(key):
            self._db.set_state(f"options of {key}", options.chosen)
