from contextlib import AsyncExitStack, closing
from uuid import uuid4

import pytest

from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.sync.server.database import ServerDatabase
from inglenook.sync.server.store import ServerStore
from tests.support.servers import Served, postgres


@pytest.fixture(scope="session")
def new_postgres_database():
    with postgres() as new_database:
        yield new_database


@pytest.fixture(scope="module", params=["SQLite", "PostgreSQL"])
def place(request, tmp_path_factory):
    if request.param == "SQLite":
        return str(tmp_path_factory.mktemp("server") / "sync.db")
    return request.getfixturevalue("new_postgres_database")(f"db{uuid4().hex}")


@pytest.fixture(scope="module")
def server(place, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INGLENOOK_HOME", str(tmp_path_factory.mktemp("server-home")))
        served = Served("sync-server", "--database", place)
    with closing(served):
        yield served


@pytest.fixture
def database(place):
    with closing(ServerDatabase(place)) as opened:
        yield opened


@pytest.fixture
def token(database):
    return ServerStore(database).issue(uuid4().hex)


@pytest.fixture
async def computer(server, token, tmp_path, ollama, keyring, events):
    """Opens a real app home, and sets it up to sync."""
    async with AsyncExitStack() as stack:

        async def open_computer(name, passphrase="correct horse"):
            engine = await stack.enter_async_context(Engine(Home(tmp_path / name), events.append))
            if passphrase:
                await engine.sync.connect(server.url, token, passphrase)
            return engine

        yield open_computer
