"""The database's schema, as named steps. Append new ones; never edit a released one."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING

from inglenook.store import format_1

if TYPE_CHECKING:
    from sqlite_utils import Database

Step = Callable[["Database"], None]
STEPS: dict[str, Step] = {}


def migrations(name: str) -> Callable[[Step], Step]:
    return lambda step: STEPS.setdefault(name, step)


def migrate(connection: sqlite3.Connection) -> None:
    """sqlite-utils is loaded only here: it would add a tenth to every launch."""
    from inglenook.store import sqlite

    runner = sqlite.Migrations("inglenook")
    for name, step in STEPS.items():
        runner(name=name)(step)
    runner.apply(sqlite.Database(connection, execute_plugins=False))


def _run(db: Database, script: str) -> None:
    # executescript() would commit, and so leave the migration's transaction.
    for statement in script.split(";"):
        db.execute(statement)


@migrations(name="001_chats")
def _chats(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE spaces (
            id TEXT PRIMARY KEY,
            name TEXT NOT NULL,
            persona TEXT NOT NULL
        );
        CREATE TABLE threads (
            id TEXT PRIMARY KEY,
            title TEXT NOT NULL,
            titled INTEGER NOT NULL,
            space_id TEXT REFERENCES spaces (id) ON DELETE SET NULL,
            persona TEXT NOT NULL,
            pinned INTEGER NOT NULL,
            picture_aware INTEGER NOT NULL,
            leaf_id TEXT,
            created_at REAL NOT NULL,
            updated_at REAL NOT NULL,
            deleted_at REAL
        );
        CREATE INDEX threads_listed ON threads (space_id, pinned, updated_at)
            WHERE deleted_at IS NULL;
        CREATE INDEX threads_deleted ON threads (deleted_at) WHERE deleted_at IS NOT NULL;
        CREATE TABLE messages (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            parent_id TEXT,
            role TEXT NOT NULL,
            content TEXT NOT NULL,
            status TEXT NOT NULL,
            problem TEXT,
            thinking TEXT NOT NULL,
            thinking_seconds REAL NOT NULL,
            steps TEXT NOT NULL,
            model TEXT NOT NULL,
            reason TEXT NOT NULL,
            tokens_per_second REAL NOT NULL,
            summary TEXT NOT NULL,
            created_at REAL NOT NULL,
            writer TEXT
        );
        CREATE INDEX messages_children ON messages (thread_id, parent_id, created_at);
        CREATE INDEX messages_running ON messages (writer) WHERE status = 'running';
        CREATE TABLE attachments (
            message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
            position INTEGER NOT NULL,
            digest TEXT NOT NULL,
            name TEXT NOT NULL,
            kind TEXT NOT NULL,
            size INTEGER NOT NULL,
            width INTEGER NOT NULL,
            height INTEGER NOT NULL,
            PRIMARY KEY (message_id, position)
        );
        CREATE INDEX attachments_digest ON attachments (digest);
        CREATE TABLE descriptions (
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            name TEXT NOT NULL,
            digest TEXT NOT NULL,
            description TEXT NOT NULL,
            PRIMARY KEY (thread_id, name)
        );
        CREATE TABLE drafts (
            key TEXT PRIMARY KEY,
            text TEXT NOT NULL,
            attachments TEXT NOT NULL
        );
        CREATE TABLE state (
            key TEXT PRIMARY KEY,
            value TEXT NOT NULL
        );
        CREATE TABLE snapshots (
            key INTEGER PRIMARY KEY,
            value INTEGER NOT NULL,
            used INTEGER NOT NULL
        );
        CREATE TABLE pending_snapshots (
            scope TEXT PRIMARY KEY,
            value INTEGER NOT NULL,
            changed_at REAL NOT NULL
        )
        """,
    )


@migrations(name="002_recordings_documents_memory_search")
def _recall(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE attachments ADD COLUMN seconds REAL NOT NULL DEFAULT 0;
        ALTER TABLE messages ADD COLUMN briefing TEXT NOT NULL DEFAULT '';
        ALTER TABLE messages ADD COLUMN set_aside INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE messages ADD COLUMN lookups TEXT NOT NULL DEFAULT '[]';
        CREATE TABLE memories (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            thread_id TEXT REFERENCES threads (id) ON DELETE CASCADE,
            text TEXT NOT NULL,
            terms TEXT NOT NULL,
            explicit INTEGER NOT NULL,
            created_at REAL NOT NULL
        );
        CREATE INDEX memories_thread ON memories (thread_id, text);
        CREATE TABLE memory_vectors (
            number INTEGER PRIMARY KEY REFERENCES memories (number) ON DELETE CASCADE,
            signature BLOB NOT NULL,
            vector BLOB NOT NULL
        )
        """,
    )
    db.table("memories").enable_fts(["terms"], create_triggers=True)


@migrations(name="003_sync")
def _sync(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE outbox (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            thread_id TEXT NOT NULL,
            UNIQUE (kind, id, thread_id)
        );
        CREATE TABLE inbox (
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            thread_id TEXT NOT NULL,
            value TEXT NOT NULL,
            PRIMARY KEY (kind, id, thread_id)
        )
        """,
    )
    described = "title, titled, space_id, persona, pinned, picture_aware, created_at"
    owner = "(SELECT thread_id FROM messages WHERE id = new.message_id)"
    changes = [
        ("INSERT ON spaces", "'space', new.id, ''"),
        ("UPDATE ON spaces", "'space', new.id, ''"),
        ("DELETE ON spaces", "'space', old.id, ''"),
        ("INSERT ON threads", "'thread', new.id, new.id"),
        (f"UPDATE OF {described} ON threads", "'thread', new.id, new.id"),
        ("UPDATE OF leaf_id, updated_at ON threads", "'leaf', new.id, new.id"),
        ("DELETE ON threads", "'deletion', old.id, old.id"),
        ("INSERT ON messages", "'message', new.id, new.thread_id"),
        ("UPDATE ON messages", "'message', new.id, new.thread_id"),
        ("INSERT ON attachments", f"'file', new.digest, {owner}"),
        ("INSERT ON descriptions", "'description', new.name, new.thread_id"),
    ]
    for number, (event, item) in enumerate(changes):
        # Not REPLACE, which the statement that fires a trigger can overrule.
        db.execute(
            f"""
            CREATE TRIGGER outbox_{number} AFTER {event}
            WHEN EXISTS (SELECT 1 FROM state WHERE key = 'sync') BEGIN
                DELETE FROM outbox WHERE (kind, id, thread_id) = ({item});
                INSERT INTO outbox (kind, id, thread_id) VALUES ({item});
            END
            """
        )


@migrations(name="004_find_and_import")
def _find(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE findable (
            number INTEGER PRIMARY KEY,
            kind TEXT NOT NULL,
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            id TEXT NOT NULL,
            version INTEGER NOT NULL,
            UNIQUE (thread_id, kind, id)
        );
        CREATE VIRTUAL TABLE findable_words USING fts5 (
            words, tokenize = ascii, prefix = '1 2 3', columnsize = 0
        );
        CREATE TABLE unindexed (
            kind TEXT NOT NULL,
            thread_id TEXT NOT NULL,
            id TEXT NOT NULL
        );
        CREATE INDEX attachments_recordings ON attachments (digest) WHERE kind = 'recording';
        CREATE TABLE erased_imports (id TEXT PRIMARY KEY);
        INSERT INTO unindexed SELECT 'message', thread_id, id FROM messages ORDER BY created_at;
        INSERT INTO unindexed SELECT 'description', thread_id, name FROM descriptions;
        INSERT INTO unindexed SELECT 'title', id, id FROM threads
        """,
    )
    settled = "WHEN new.status != 'running'"
    changes = [
        ("INSERT ON threads", "'title', new.id, new.id"),
        ("UPDATE OF title ON threads", "'title', new.id, new.id"),
        (f"INSERT ON messages {settled}", "'message', new.thread_id, new.id"),
        (f"UPDATE OF content, status ON messages {settled}", "'message', new.thread_id, new.id"),
        ("INSERT ON descriptions", "'description', new.thread_id, new.name"),
    ]
    note_erasing = (
        "INSERT INTO state SELECT 'erased', 'true' "
        "WHERE NOT EXISTS (SELECT 1 FROM state WHERE key = 'erased')"
    )
    triggers = [
        *((event, f"INSERT INTO unindexed VALUES ({item})") for event, item in changes),
        ("DELETE ON findable", "DELETE FROM findable_words WHERE rowid = old.number"),
        ("DELETE ON threads", note_erasing),
        ("DELETE ON memories", note_erasing),
        # An imported chat's id is a UUID of version 5.
        (
            "DELETE ON threads WHEN substr(old.id, 13, 1) = '5'",
            "REPLACE INTO erased_imports VALUES (old.id)",
        ),
    ]
    for number, (event, action) in enumerate(triggers):
        db.execute(f"CREATE TRIGGER upkeep_{number} AFTER {event} BEGIN {action}; END")


@migrations(name="005_parts")
def _parts(db: Database) -> None:
    def parts_of(*values: object) -> str:
        return json.dumps(format_1.parts_of(dict(zip(old, values, strict=True))))

    old = ("content", "steps", "thinking", "thinking_seconds", "lookups")
    db.conn.create_function("parts_of", len(old), parts_of)
    described = "descriptions WHERE (descriptions.thread_id, name) = ({0}.thread_id, {0}.id)"
    new_ids = "".join(
        f"""
        UPDATE {table} SET id = (SELECT digest || ':' || name FROM {described.format(table)})
        WHERE kind = 'description' AND EXISTS (SELECT 1 FROM {described.format(table)});
        """
        for table in ("findable", "unindexed", "outbox")
    )
    # While the account goes by another key, the outbox's triggers take none of this for news.
    _run(
        db,
        f"""
        UPDATE state SET key = 'sync, migrating' WHERE key = 'sync';
        UPDATE messages SET steps = parts_of({", ".join(old)})
        WHERE (steps, thinking, lookups) != ('[]', '', '[]');
        ALTER TABLE messages DROP COLUMN thinking;
        ALTER TABLE messages DROP COLUMN thinking_seconds;
        ALTER TABLE messages DROP COLUMN lookups;
        ALTER TABLE messages RENAME COLUMN steps TO parts;
        ALTER TABLE messages RENAME COLUMN briefing TO context;
        ALTER TABLE messages RENAME COLUMN set_aside TO documents_left_out;
        ALTER TABLE messages ADD COLUMN is_transcript INTEGER NOT NULL DEFAULT 0;
        UPDATE messages SET is_transcript = 1, documents_left_out = 0
        WHERE role = 'assistant' AND documents_left_out;
        UPDATE messages
        SET context = question.context, documents_left_out = question.documents_left_out
        FROM messages AS question
        WHERE question.role = 'user' AND (question.context != '' OR question.documents_left_out)
            AND (messages.thread_id, messages.parent_id) = (question.thread_id, question.id)
            AND messages.role = 'assistant';
        UPDATE messages SET context = '', documents_left_out = 0
        WHERE role = 'user' AND (context != '' OR documents_left_out);
        {new_ids}
        CREATE TABLE new_descriptions (
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            id TEXT NOT NULL,
            name TEXT NOT NULL,
            digest TEXT NOT NULL,
            description TEXT NOT NULL,
            PRIMARY KEY (thread_id, id)
        );
        INSERT INTO new_descriptions
        SELECT thread_id, digest || ':' || name, name, digest, description FROM descriptions;
        DROP TABLE descriptions;
        ALTER TABLE new_descriptions RENAME TO descriptions;
        ALTER TABLE inbox ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
        CREATE INDEX inbox_answers ON inbox (json_extract(value, '$.parent_id'))
            WHERE kind = 'message';
        UPDATE state SET key = 'sync' WHERE key = 'sync, migrating'
        """,
    )
    item = "'description', new.id, new.thread_id"
    db.execute(
        f"""
        CREATE TRIGGER outbox_10 AFTER INSERT ON descriptions
        WHEN EXISTS (SELECT 1 FROM state WHERE key = 'sync') BEGIN
            DELETE FROM outbox WHERE (kind, id, thread_id) = ({item});
            INSERT INTO outbox (kind, id, thread_id) VALUES ({item});
        END
        """
    )
    db.execute(
        "CREATE TRIGGER upkeep_4 AFTER INSERT ON descriptions "
        "BEGIN INSERT INTO unindexed VALUES ('description', new.thread_id, new.id); END"
    )


@migrations(name="006_chat_options")
def _chat_options(db: Database) -> None:
    db.execute("ALTER TABLE threads ADD COLUMN options TEXT NOT NULL DEFAULT '{}'")
    db.execute(
        """
        CREATE TRIGGER outbox_11 AFTER UPDATE OF options ON threads
        WHEN EXISTS (SELECT 1 FROM state WHERE key = 'sync') BEGIN
            DELETE FROM outbox WHERE (kind, id, thread_id) = ('thread', new.id, new.id);
            INSERT INTO outbox (kind, id, thread_id) VALUES ('thread', new.id, new.id);
        END
        """
    )


@migrations(name="007_sync_versions")
def _sync_versions(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE synced (
            thread_id TEXT NOT NULL,
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            stamps TEXT,
            on_server INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (thread_id, kind, id)
        ) WITHOUT ROWID;
        ALTER TABLE inbox ADD COLUMN versions TEXT
        """,
    )


@migrations(name="008_notes")
def _notes(db: Database) -> None:
    db.execute(
        """
        CREATE TABLE notes (
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            reading TEXT NOT NULL,
            start INTEGER NOT NULL,
            through INTEGER NOT NULL,
            text TEXT NOT NULL,
            PRIMARY KEY (reading, start)
        )
        """
    )
    db.execute("CREATE INDEX notes_by_thread ON notes (thread_id)")


@migrations(name="009_sync_ends_of_whole_threads")
def _sync_ends(db: Database) -> None:
    """A thread that was stored whole, as an imported one is, never sent its end."""
    is_synced = "EXISTS (SELECT 1 FROM state WHERE key = 'sync')"
    db.execute(
        f"""
        CREATE TRIGGER outbox_12 AFTER INSERT ON threads
        WHEN new.leaf_id IS NOT NULL AND {is_synced} BEGIN
            DELETE FROM outbox WHERE (kind, id, thread_id) = ('leaf', new.id, new.id);
            INSERT INTO outbox (kind, id, thread_id) VALUES ('leaf', new.id, new.id);
        END
        """
    )
    # Where such a thread arrived without its end, it is the newest message.
    db.execute(
        """
        UPDATE threads SET leaf_id = (
            SELECT id FROM messages WHERE thread_id = threads.id
            ORDER BY created_at DESC, number DESC
        ) WHERE leaf_id IS NULL AND id IN (SELECT thread_id FROM messages)
        """
    )


@migrations(name="010_space_files")
def _space_files(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE spaces ADD COLUMN instructions TEXT NOT NULL DEFAULT '';
        CREATE TABLE followed_folders (
            id TEXT PRIMARY KEY,
            space_id TEXT NOT NULL REFERENCES spaces (id) ON DELETE CASCADE,
            path BLOB NOT NULL,
            problem TEXT NOT NULL DEFAULT '',
            UNIQUE (space_id, path)
        );
        CREATE TABLE space_files (
            id TEXT PRIMARY KEY,
            space_id TEXT NOT NULL REFERENCES spaces (id) ON DELETE CASCADE,
            folder_id TEXT REFERENCES followed_folders (id) ON DELETE CASCADE,
            name TEXT NOT NULL,
            digest TEXT NOT NULL,
            size INTEGER NOT NULL,
            stamp TEXT NOT NULL DEFAULT '',
            problem TEXT NOT NULL DEFAULT ''
        );
        CREATE INDEX space_files_by_space ON space_files (space_id, name);
        CREATE INDEX space_files_by_folder ON space_files (folder_id);
        CREATE INDEX space_files_by_digest ON space_files (digest)
        """,
    )


def _note_for_sync(db: Database, number: int, event: str, item: str, when: str = "1") -> None:
    db.execute(
        f"""
        CREATE TRIGGER outbox_{number} AFTER {event}
        WHEN {when} AND EXISTS (SELECT 1 FROM state WHERE key = 'sync') BEGIN
            DELETE FROM outbox WHERE (kind, id, thread_id) = ({item});
            INSERT INTO outbox (kind, id, thread_id) VALUES ({item});
        END
        """
    )


@migrations(name="011_sync_memories_and_space_files")
def _sync_memories(db: Database) -> None:
    """The words and vectors of memories move to the recall index, which is made afresh."""
    _run(
        db,
        """
        CREATE TABLE about_me (id TEXT PRIMARY KEY, text TEXT NOT NULL);
        DROP TRIGGER memories_ai;
        DROP TRIGGER memories_ad;
        DROP TRIGGER memories_au;
        DROP TABLE memories_fts;
        DROP TABLE memory_vectors;
        DELETE FROM state WHERE key = 'memory vectors';
        ALTER TABLE memories DROP COLUMN terms;
        ALTER TABLE memories ADD COLUMN message_id TEXT;
        UPDATE memories SET message_id = (
            SELECT id FROM messages
            WHERE messages.thread_id = memories.thread_id AND role = 'user'
                AND instr(content, memories.text)
            ORDER BY created_at DESC
        ) WHERE NOT explicit;
        CREATE INDEX memories_by_message ON memories (message_id);
        INSERT INTO outbox (kind, id, thread_id)
        SELECT 'memory', id, coalesce(thread_id, '') FROM memories
        WHERE EXISTS (SELECT 1 FROM state WHERE key = 'sync')
        """,
    )
    for number, event, item in (
        (13, "INSERT ON memories", "'memory', new.id, coalesce(new.thread_id, '')"),
        (14, "DELETE ON memories", "'memory', old.id, coalesce(old.thread_id, '')"),
        (15, "INSERT ON about_me", "'about_me', new.id, ''"),
    ):
        _note_for_sync(db, number, event, item)
    for number, event, row, item in (
        (16, "INSERT", "new", "'space_file', new.id, new.id"),
        (17, "INSERT", "new", "'file', new.digest, new.id"),
        (18, "DELETE", "old", "'deletion', old.id, old.id"),
    ):
        was_dropped = f"{row}.folder_id IS NULL AND {row}.digest != ''"
        _note_for_sync(db, number, f"{event} ON space_files", item, was_dropped)


@migrations(name="012_archive")
def _archive(db: Database) -> None:
    _run(
        db,
        """
        ALTER TABLE threads ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;
        DROP INDEX threads_listed;
        CREATE INDEX threads_listed ON threads (space_id, archived, pinned, updated_at)
            WHERE deleted_at IS NULL;
        CREATE INDEX threads_archived ON threads (updated_at) WHERE archived
        """,
    )
    _note_for_sync(db, 19, "UPDATE OF archived ON threads", "'thread', new.id, new.id")


@migrations(name="013_erased")
def _erased(db: Database) -> None:
    """What was deleted is listed until it has left the backups too. Before, there was a flag."""
    _run(
        db,
        """
        CREATE TABLE erased (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            id TEXT NOT NULL
        );
        CREATE INDEX erased_by_id ON erased (id);
        DROP TRIGGER upkeep_6;
        DROP TRIGGER upkeep_7;
        INSERT INTO erased (kind, id)
        SELECT 'message', id FROM messages WHERE status = 'deleted'
        UNION SELECT 'thread', id FROM erased_imports
        UNION SELECT 'thread', id FROM synced WHERE kind = 'deletion'
        UNION SELECT 'thread', id FROM outbox WHERE kind = 'deletion'
        UNION SELECT 'leftovers', '' FROM threads
        UNION SELECT 'leftovers', '' FROM state WHERE key IN ('erased', 'upgraded from');
        DELETE FROM state WHERE key = 'erased'
        """,
    )
    note = "INSERT INTO erased (kind, id) VALUES ('{}', old.id)".format
    changed = "UPDATE OF status ON messages WHEN"
    triggers = [
        ("DELETE ON threads", note("thread")),
        ("DELETE ON memories", note("memory")),
        ("DELETE ON space_files WHEN old.folder_id IS NULL", note("space_file")),
        (f"{changed} new.status = 'deleted' AND old.status != 'deleted'", note("message")),
        (
            f"{changed} old.status = 'deleted' AND new.status != 'deleted'",
            "DELETE FROM erased WHERE (kind, id) = ('message', old.id)",
        ),
    ]
    for number, (event, action) in enumerate(triggers):
        db.execute(f"CREATE TRIGGER erased_{number} AFTER {event} BEGIN {action}; END")


@migrations(name="014_sync_keeps_words_and_drops_files")
def _sync_deletions(db: Database) -> None:
    is_synced = "EXISTS (SELECT 1 FROM state WHERE key = 'sync')"
    # A chat's origin is a new part of its record. This is the stamp of an empty one.
    _run(
        db,
        f"""
        ALTER TABLE threads ADD COLUMN origin TEXT NOT NULL DEFAULT '';
        UPDATE synced SET stamps = json_insert(stamps, '$[#]', json_array(1, '983fd7ff2ddc32db'))
        WHERE kind = 'thread' AND stamps IS NOT NULL;
        ALTER TABLE synced ADD COLUMN seen TEXT;
        DELETE FROM state WHERE key = 'snapshot cursor';
        CREATE TABLE untidy (
            number INTEGER PRIMARY KEY AUTOINCREMENT,
            thread_id TEXT NOT NULL UNIQUE
        );
        INSERT INTO untidy (thread_id) SELECT * FROM (
            SELECT thread_id FROM messages WHERE status = 'deleted'
            UNION SELECT thread_id FROM attachments JOIN messages ON id = message_id
            WHERE kind = 'text'
            UNION SELECT id FROM space_files WHERE folder_id IS NULL AND name LIKE '%.pdf'
        ) WHERE {is_synced}
        """,
    )
    _note_for_sync(db, 20, "UPDATE OF origin ON threads", "'thread', new.id, new.id")
    owner = "SELECT thread_id FROM messages WHERE id = old.message_id"
    db.execute(
        f"""
        CREATE TRIGGER untidy_0 AFTER DELETE ON attachments WHEN {is_synced} BEGIN
            DELETE FROM untidy WHERE thread_id = ({owner});
            INSERT INTO untidy (thread_id) {owner};
        END
        """
    )
    # A chat's deletion names each message that it had, also one that has no version.
    item = "old.thread_id, 'message', old.id"
    db.execute(
        f"""
        CREATE TRIGGER seen_0 AFTER DELETE ON messages WHEN {is_synced} BEGIN
            INSERT INTO synced (thread_id, kind, id) SELECT {item}
            WHERE NOT EXISTS (SELECT 1 FROM synced WHERE (thread_id, kind, id) = ({item}));
        END
        """
    )


@migrations(name="015_blocks")
def _blocks(db: Database) -> None:
    db.execute("ALTER TABLE messages ADD COLUMN blocks TEXT NOT NULL DEFAULT '[]'")


@migrations(name="016_text_versions")
def _text_versions(db: Database) -> None:
    _run(
        db,
        """
        CREATE TABLE text_versions (
            id TEXT PRIMARY KEY,
            thread_id TEXT NOT NULL REFERENCES threads (id) ON DELETE CASCADE,
            source TEXT NOT NULL,
            name TEXT NOT NULL,
            made_by TEXT NOT NULL,
            request TEXT NOT NULL,
            follows TEXT NOT NULL,
            undo_id TEXT,
            revision INTEGER NOT NULL,
            created_at REAL NOT NULL,
            saved_at REAL NOT NULL,
            markdown TEXT NOT NULL
        );
        CREATE INDEX text_versions_by_text ON text_versions (thread_id, source)
        """,
    )
    events = (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
    for number, (event, row) in enumerate(events):
        item = f"'text_version', {row}.id, {row}.thread_id"
        _note_for_sync(db, 21 + number, f"{event} ON text_versions", item)
        text = f"'text', {row}.thread_id, {row}.source"
        actions = [f"INSERT INTO unindexed VALUES ({text})"]
        if event == "INSERT":
            actions.append("DELETE FROM erased WHERE (kind, id) = ('text_version', new.id)")
        if event == "DELETE":
            actions.append(f"DELETE FROM findable WHERE (kind, thread_id, id) = ({text})")
            actions.append("INSERT INTO erased (kind, id) VALUES ('text_version', old.id)")
        db.execute(
            f"CREATE TRIGGER text_versions_{number} AFTER {event} ON text_versions "
            f"BEGIN {'; '.join(actions)}; END"
        )
    # An answer was edited in the message box before. What was left unfinished there is a text now.
    _run(
        db,
        """
        INSERT INTO text_versions
        SELECT lower(hex(randomblob(16))), thread_id, id,
            substr(replace(text, char(10), ' '), 1, 60),
            'typing', '', '{}', NULL, 0, created_at, created_at, text
        FROM drafts JOIN messages ON key = thread_id || ':edit:' || id WHERE role = 'assistant';
        DELETE FROM drafts WHERE key IN (SELECT thread_id || ':edit:' || source FROM text_versions)
        """,
    )
