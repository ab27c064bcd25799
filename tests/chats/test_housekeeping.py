from contextlib import closing

from inglenook.chats import housekeeping
from inglenook.chats.updates import HousekeepingFailed
from inglenook.engine import Engine
from inglenook.store import backups, files
from tests.support import files_holding, until
from tests.support.chats import seed
from tests.support.servers import Served, inglenook


async def test_serve_makes_the_daily_backup_and_ask_does_not_wait_for_one(ollama, home):
    async with Engine(home) as engine:
        seed(engine, ["Precious"])
    assert (inglenook("ask", "Hello").returncode, backups.latest(home)) == (0, None)
    with closing(Served("serve")):
        await until(lambda: backups.latest(home))
    assert backups.latest(home).chats == 2


async def test_once_started_it_keeps_up_by_itself(engine, home, monkeypatch):
    monkeypatch.setattr(housekeeping, "EVERY_SECONDS", 0.01)
    engine.housekeeping.start()
    secret = seed(engine, ["My zebrafish is ill"])
    await until(lambda: backups.latest(home))
    await engine.trash.erase(secret.id)
    await until(lambda: not engine.threads.disk.erased.all())
    assert files_holding(home.backups, "zebrafish") == []


async def test_a_failure_is_told_once_and_it_goes_on(engine, home, events, monkeypatch):
    def free_bytes(_folder):
        looks.append(None)
        return 0 if len(looks) < 4 else 10**12

    looks = []
    monkeypatch.setattr(files, "free_bytes", free_bytes)
    monkeypatch.setattr(housekeeping, "EVERY_SECONDS", 0)
    monkeypatch.setattr(housekeeping, "RETRY_SECONDS", 0)
    seed(engine, ["Precious"])
    engine.housekeeping.start()
    await until(lambda: backups.latest(home))
    (failure,) = (event for event in events if isinstance(event, HousekeepingFailed))
    assert failure.problem.text.startswith("The daily backup was not made")
