import sqlite3
from contextlib import closing

import pytest

from inglenook.common.errors import DiskFullError, InglenookError
from inglenook.store.database import Database
from inglenook.store.migrations import STEPS


def opened(home):
    return closing(Database(home.database, home.backups))


def test_a_new_or_current_file_needs_no_backup(home):
    with opened(home) as db:
        db.set_state("key", {"a": 1})
    with opened(home) as db:
        assert db.get_state("key") == {"a": 1}
    assert not home.backups.exists()


def test_a_backup_is_made_before_migrating(home, monkeypatch):
    with opened(home) as db:
        db.set_state("key", "before")
    monkeypatch.setitem(STEPS, "999_later", lambda db: db.execute("DELETE FROM state"))
    with opened(home) as db:
        assert db.get_state("key") is None
    (backup,) = home.backups.glob("*.db")
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("SELECT value FROM state").fetchall() == [('"before"',)]


def test_a_failed_migration_changes_nothing(home, monkeypatch):
    def half_done(db):
        db.execute("DELETE FROM state")
        raise RuntimeError

    with opened(home) as db:
        db.set_state("key", "kept")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setitem(STEPS, "999_later", half_done)
        opened(home)
    with opened(home) as db:
        assert db.get_state("key") == "kept"


def test_a_newer_file_is_refused_untouched(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(STEPS, "999_later", lambda db: None)
        with opened(home):
            pass
    before = home.database.read_bytes()
    with pytest.raises(InglenookError, match="newer version"):
        opened(home)
    assert home.database.read_bytes() == before


def test_a_damaged_file_is_named_and_left_alone(home):
    home.database.write_bytes(b"not a database" * 100)
    with pytest.raises(InglenookError, match=r"chats\.db is damaged"):
        opened(home)
    assert home.database.read_bytes() == b"not a database" * 100


def test_a_full_disk_is_told_as_such(home):
    with opened(home) as db:
        db.values("PRAGMA max_page_count = 1")
        with pytest.raises(DiskFullError):
            db.set_state("key", "x" * 100_000)
