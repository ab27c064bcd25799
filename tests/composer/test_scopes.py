import time
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from inglenook.composer.cache import CAPACITY, SnapshotCache
from inglenook.composer.codec import model_hash
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.store.database import Database
from inglenook.store.records import Thread, new_id

CHOSEN = Snapshot("big:8b", Effort.HIGH, search=False, speech=True)


@pytest.fixture
def db():
    with closing(Database()) as opened:
        yield opened


@pytest.fixture
def installed():
    return ["big:8b", "small:2b"]


@pytest.fixture
def launch(db, installed):
    def launch():
        scopes = Scopes(db, lambda: installed)
        scopes.note_launch()
        return scopes

    return launch


def thread_in(space_id=None):
    return Scope.of(Thread(space_id=space_id))


def test_a_change_writes_the_thread_its_area_and_the_preferences(launch, db):
    mine = thread_in("work")
    launch().change(mine, CHOSEN, model_chosen=True)
    scopes = launch()
    assert scopes.read(mine) == scopes.read(thread_in("work")) == CHOSEN
    assert scopes.read(thread_in()) == scopes.read(None) == Snapshot("big:8b", search=False)
    assert sorted(db.values("SELECT scope FROM pending_snapshots")) == ["work", mine.key]


def test_a_thread_that_has_been_used_is_not_disturbed_by_another(launch):
    scopes, first = launch(), thread_in()
    scopes.adopt(first, scopes.read(first))
    scopes.change(thread_in(), CHOSEN, model_chosen=True)
    assert launch().read(first) == Snapshot()


def test_preferences_last_a_day_from_the_last_launch_and_snapshots_for_ever(launch, monkeypatch):
    mine, start = thread_in("work"), time.time()
    launch().change(mine, CHOSEN, model_chosen=True)
    for hours, model in [(20, "big:8b"), (40, "big:8b"), (65, "auto"), (66, "auto")]:
        monkeypatch.setattr(time, "time", lambda hours=hours: start + hours * 3600)
        assert launch().read(None).model == model
    assert launch().read(mine) == CHOSEN


def test_a_missing_model_costs_only_the_model_and_only_while_it_is_missing(launch, installed):
    scopes, mine = launch(), thread_in()
    scopes.change(mine, CHOSEN, model_chosen=True)
    scopes.change(thread_in(), Snapshot("small:2b"), model_chosen=True)
    installed.remove("big:8b")
    assert scopes.read(mine) == replace(CHOSEN, model="small:2b")
    scopes.change(mine, replace(scopes.read(mine), effort=Effort.LOW), model_chosen=False)
    installed.append("big:8b")
    assert scopes.read(mine) == replace(CHOSEN, effort=Effort.LOW)


def test_two_models_with_one_hash_are_not_confused(launch, installed):
    seen = {}
    twin = next(n for i in count() if seen.setdefault(model_hash(n := f"m{i}"), n) != n)
    installed += [twin, seen[model_hash(twin)]]
    scopes, mine = launch(), thread_in()
    scopes.change(mine, Snapshot(twin), model_chosen=True)
    assert scopes.read(mine).model == "auto"


def test_an_unknown_version_reads_as_nothing_and_is_left_alone(launch, db):
    mine, future = thread_in(), 9 << 33 | 12345
    SnapshotCache(db).put({mine.key: future})
    scopes = launch()
    assert scopes.read(mine) == Snapshot()
    scopes.adopt(mine, CHOSEN)
    assert SnapshotCache(db).get(mine.key) == future


def test_reading_and_temporary_chats_write_nothing(launch, db):
    mine, temporary = thread_in(), Scope.of(Thread(new_id(temporary=True)))
    launch().change(mine, CHOSEN, model_chosen=True)
    scopes = launch()
    before = db.values("SELECT total_changes()")
    scopes.change(temporary, Snapshot("small:2b"), model_chosen=True)
    assert [scopes.read(each).model for each in (mine, temporary, thread_in())] == [
        "big:8b",
        "small:2b",
        "big:8b",
    ]
    assert db.values("SELECT total_changes()") == before


def test_the_cache_drops_the_least_recently_used_across_restarts(db):
    cache = SnapshotCache(db)
    cache.put({f"scope {number}": number for number in range(CAPACITY)})
    cache.get("scope 0")
    cache.save_order()
    SnapshotCache(db).put({"one more": 1})
    cache = SnapshotCache(db)
    assert [cache.get(f"scope {number}") for number in range(3)] == [0, None, 2]
    assert db.values("SELECT count(*) FROM snapshots") == [CAPACITY]
    assert db.values("SELECT count(*) FROM pending_snapshots") == [CAPACITY]
