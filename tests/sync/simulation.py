"""Three computers and a server in one process, with every kind of break between them.

The engines and the server are the real ones. Only sockets and the keyring are left out.
"""

import base64
import json
import random
import shutil
import time
from contextlib import ExitStack, suppress
from unittest import mock

import httpx

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.common.stored_names import UNTITLED
from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.store import backups, secrets
from inglenook.store.blobs import Rendition
from inglenook.store.database import Database
from inglenook.store.records import Draft, Role, Status, Thread
from inglenook.sync import cipher, remote, sending
from inglenook.sync.server.database import ServerDatabase
from inglenook.sync.server.routes import sync_app
from inglenook.sync.server.store import ServerStore
from inglenook.transfer.restore import recover
from tests.support.chats import correct, seed
from tests.sync.promises import Promises, edited

STEPS = 70
ACTIONS = {
    "start": 3,
    "go_on": 4,
    "rename": 3,
    "pin": 2,
    "move": 1,
    "choose": 1,
    "delete": 2,
    "attach": 2,
    "edit": 1.5,
    "delete_message": 1.5,
    "add_space": 1,
    "remove_space": 1,
    "add_file": 1,
    "remove_file": 0.5,
    "remember": 2,
    "forget": 1,
    "sync": 14,
    "be_killed": 2,
    "switch_sync": 2,
    "back_up": 2,
    "restore": 1,
    "back_up_server": 2,
    "restore_server": 1.5,
}
USER, PASSPHRASE = "ada", "correct horse"


class World(httpx.AsyncBaseTransport):
    def __init__(self, number, folder):
        self.rng, self.folder = random.Random(number), folder
        self.database = ServerDatabase(":memory:")
        self.server = ServerStore(self.database)
        self.token, self.wire = self.server.issue(USER), httpx.ASGITransport(sync_app(self.server))
        self.server_copy, self.copies, self.engines = None, {}, []
        self.keyring, self.step, self.is_calm, self.went_back = {}, 0, True, False
        self.promises = Promises()

    async def run(self):
        with ExitStack() as patches:
            for target, name, value in [
                (secrets, "read_secret", lambda name: self.keyring.get(name, "")),
                (secrets, "write_secret", self.keyring.__setitem__),
                (cipher, "SCRYPT_COST", 2),
                (sending, "BATCH_ROWS", 4),
                (remote, "options_for", lambda _: {"transport": self}),
            ]:
                patches.enter_context(mock.patch.object(target, name, value))
            try:
                await self._live()
            finally:
                for engine in self.engines:
                    _kill(engine)
                self.database.close()

    async def _live(self):
        for name in "abc":
            (home := Home(self.folder / name)).create()
            shutil.copy(self.folder.parent / "empty.db", home.database)
            self.engines.append(Engine(home))
            await self.switch_sync(self.engines[-1])
        self.is_calm, clock = False, time.time
        for self.step in range(STEPS):
            (action,) = self.rng.choices(list(ACTIONS), list(ACTIONS.values()))
            place = self.rng.randrange(3)
            skew = (-3600, 0, 86_400)[place]
            with mock.patch("time.time", lambda skew=skew: clock() + skew):
                await getattr(self, action)(self.engines[place])
            self._forget_what_nobody_holds()
        self.is_calm = True
        for engine in self.engines:
            if not engine.sync.status.address:
                await self.switch_sync(engine)
        for engine in self.engines * 3:
            assert (await engine.sync.now()).trouble == ""
        self._check()

    def _check(self):
        first, *others = map(contents, self.engines)
        assert others == [first, first]
        self.promises.check(first)
        with self.database.transaction() as run:
            chunks = set(run("SELECT bundle, key FROM inglenook_chunks"))
        name = cipher.Cipher(bytes.fromhex(self.key)).name
        for message in first["messages"]:
            text, digest = self.promises.files.get(message["created_at"], ("", ""))
            is_on_server = (
                name("bundle", message["thread_id"]),
                name("chunk", digest, 0),
            ) in chunks
            if message["status"] == "deleted":
                assert not is_on_server, "A deleted file is on the server"
            elif text in self.promises.kept:
                blobs = (engine.threads.disk.blobs for engine in self.engines)
                assert is_on_server and all(b.has(digest, Rendition.ORIGINAL) for b in blobs), text

    def _forget_what_nobody_holds(self):
        if not self.went_back:
            return
        self.went_back, texts, deleted, chats, titles = False, set(), set(), set(), set()
        for (kind, item_id, _), value in self._on_server():
            deleted |= {item_id} if kind == "deletion" else set()
            if kind in ("message", "memory") and value:
                texts.add(value.get("content", value.get("text")))
            if kind == "thread":
                chats.add(value["created_at"])
                titles.add(value["title"])
        for db in (engine.threads.disk.db for engine in self.engines):
            texts.update(db.values("SELECT content FROM messages UNION SELECT text FROM memories"))
            chats.update(db.values("SELECT created_at FROM threads"))
            titles.update(db.values("SELECT title FROM threads"))
            for table in ("outbox", "synced"):
                deleted.update(db.values(f"SELECT id FROM {table} WHERE kind = 'deletion'"))
        self.promises.keep_only(texts, chats, deleted, titles)

    def _on_server(self):
        opened = cipher.Cipher(bytes.fromhex(self.key))
        with self.database.transaction() as run:
            for key, body in run("SELECT key, body FROM inglenook_records"):
                record = json.loads(opened.unseal(key, base64.b64decode(body)))
                yield record["item"], record["value"]

    # What people do.

    def _chat(self, engine):
        ids = engine.threads.disk.db.values(
            "SELECT id FROM threads WHERE deleted_at IS NULL ORDER BY rowid"
        )
        return engine.threads.thread(self.rng.choice(ids)) if ids else None

    def _space(self, engine):
        return self.rng.choice([None, *(space.id for space in engine.threads.disk.spaces.all())])

    async def start(self, engine, chat=None):
        texts = [f"Q{self.step}", f"A{self.step}"]
        self.promises.write(seed(engine, texts, chat), *texts)

    async def go_on(self, engine):
        await self.start(engine, self._chat(engine))

    async def attach(self, engine):
        chat, text = self._chat(engine) or Thread(), f"Q{self.step}"
        file = await engine.attachments.add_data(chat.id, "a.txt", f"File {self.step}".encode())
        question = Draft(text, (file,)).as_question(chat.id, chat.leaf_id)
        self.promises.write(engine.editor.append(chat, [question]), text)
        self.promises.files[question.created_at] = text, file.digest

    def _message(self, engine):
        chat = self._chat(engine)
        tree = engine.threads.disk.messages.tree(chat.id) if chat else []
        return chat, self.rng.choice([m for m in tree if m.status is not Status.DELETED] or [None])

    async def edit(self, engine):
        chat, answer = self._message(engine)
        if answer and answer.role is Role.ASSISTANT and answer.content not in self.promises.settled:
            await correct(engine, answer, edited(answer.content))
            self.promises.edit(chat, answer.content, edited(answer.content))

    async def delete_message(self, engine):
        if message := self._message(engine)[1]:
            deleted = await engine.messages.delete(message)
            await engine.messages.close()
            self.promises.unwrite(*(each.content for each in deleted.messages))

    async def rename(self, engine):
        if chat := self._chat(engine):
            engine.editor.rename(chat.id, title := f"Title {self.step}")
            if chat.title != UNTITLED:
                self.promises.replaced.add((chat.id, chat.title, title))

    async def pin(self, engine):
        if chat := self._chat(engine):
            engine.editor.change(chat.id, pinned=not chat.pinned)

    async def move(self, engine):
        if chat := self._chat(engine):
            engine.spaces.move(chat.id, self._space(engine))

    async def choose(self, engine):
        if chat := self._chat(engine):
            snapshot = Snapshot(effort=self.rng.choice(list(Effort)))
            engine.scopes.change(Scope.of(chat), snapshot, model_chosen=True)

    async def delete(self, engine):
        if chat := self._chat(engine):
            said = "SELECT content FROM messages WHERE thread_id = :id"
            said += " UNION SELECT text FROM memories WHERE thread_id = :id"
            self.promises.delete(chat, set(engine.threads.disk.db.values(said, {"id": chat.id})))
            await engine.threads.disk.erase_thread(chat.id)

    async def add_space(self, engine):
        engine.spaces.add(f"Space {self.step}")

    async def remove_space(self, engine):
        if space := self._space(engine):
            engine.spaces.remove(space)

    async def add_file(self, engine):
        if space := self._space(engine):
            (path := self.folder / f"{self.step}.txt").write_text(f"File {self.step}")
            await engine.space_documents.add(space, [path])

    async def remove_file(self, engine):
        if files := engine.threads.disk.space_files.in_space(self._space(engine)):
            engine.space_documents.remove(files[:1])

    async def remember(self, engine):
        chat = self.rng.choice([None, self._chat(engine)])
        engine.memories.remember(f"Fact {self.step}", chat and chat.id)
        if chat:
            self.promises.write(chat, f"Fact {self.step}")
        engine.memories.set_about_me(f"Me {self.step}")

    async def forget(self, engine):
        await engine.memories.forget(*(memories := engine.memories.newest(1, "")))
        self.promises.unwrite(*(memory.text for memory in memories))

    async def sync(self, engine):
        trouble = (await engine.sync.now()).trouble
        assert "unexpected" not in trouble and "could not be read" not in trouble

    async def switch_sync(self, engine):
        if engine.sync.status.address:
            await engine.sync.disconnect()
        else:
            with suppress(InglenookError):
                await engine.sync.connect("localhost", self.token, PASSPHRASE)
                self.key = json.loads(next(filter(None, self.keyring.values())))["key"]

    # What goes wrong.

    async def be_killed(self, engine):
        left, execute = self.rng.randrange(60), Database.execute

        def until_killed(db, *query):
            nonlocal left
            if (left := left - 1) < 0:
                raise _BreakError("Killed")
            return execute(db, *query)

        with mock.patch.object(Database, "execute", until_killed):
            await engine.sync.now()
        self._start_again(engine)

    async def back_up(self, engine):
        path = engine.home.root / "copy.db"
        backups.copy_database(engine.home.database, path)
        self.copies[engine.home] = backups.Backup(path, 0, 0)

    async def restore(self, engine):
        if copy := self.copies.get(engine.home):
            self._start_again(engine, lambda: recover(engine.home, copy, unwatched))
            self.went_back = True

    async def back_up_server(self, _engine):
        self.server_copy = self.database._connection.serialize()

    async def restore_server(self, _engine=None):
        if self.server_copy:
            self.database._connection.deserialize(self.server_copy)
            self.went_back = True

    def _start_again(self, engine, meanwhile=lambda: None):
        _kill(engine)
        meanwhile()
        self.engines[self.engines.index(engine)] = Engine(engine.home)

    # In the place of the network.

    async def handle_async_request(self, request):
        luck = 1 if self.is_calm else self.rng.random()
        if luck < 0.015:
            raise httpx.ConnectError("Dropped on the way there")
        if luck < 0.02:
            await self.restore_server()
        response = await self.wire.handle_async_request(request)
        if 0.02 <= luck < 0.035:
            raise httpx.ReadError("Dropped on the way back")
        return response


class _BreakError(InglenookError):
    pass


def _kill(engine):
    for timer in engine.space_documents._undoable.values():
        timer.cancel()
    engine.threads.disk.close()


def contents(engine):
    db = engine.threads.disk.db
    tables = ("spaces", "space_files", "threads", "messages", "memories", "about_me")
    tables += ("text_versions",)
    rows = {table: db.rows(f"SELECT * FROM {table} ORDER BY id") for table in tables}
    for memory in rows["memories"]:
        del memory["number"]
    for message in rows["messages"]:
        del message["number"], message["writer"]
    # A deleted chat's settings leave the server with it, so not every computer has those.
    areas = ["chat", *(space["id"] for space in rows["spaces"])]
    scopes = [*areas, *(f"{area}:thread:{t['id']}" for area in areas for t in rows["threads"])]
    return rows | {"snapshots": {scope: engine.scopes.cache.get(scope) for scope in scopes}}


async def simulate(number, folder):
    """Raises AssertionError unless all end alike, with nothing lost and nothing deleted back."""
    if not (folder / "empty.db").exists():
        Database(folder / "empty.db", folder / "backups").close()
    (run := folder / str(number)).mkdir()
    await World(number, run).run()
    shutil.rmtree(run)
