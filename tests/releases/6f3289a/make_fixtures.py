"""Made the files beside it, with the code of release 6f3289a. They are never made again.

It ran with the clock set back, so that they are in the past wherever the tests run.
`data.zip` is the data folder of a desk. A laptop has deleted two chats that the desk still has.
"""

import asyncio
import json
import shutil
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.paths import Home
from inglenook.store import secrets
from inglenook.store.records import Draft, Thread
from tests.support import INPUTS
from tests.support.chats import branch, seed
from tests.support.servers import Served, inglenook

HERE = Path(__file__).parent


async def chat(engine, title, path=None, password=""):
    thread = seed(engine, [f"{title}?", f"{title}."], Thread(title=title, titled=True))
    if path:
        file = await engine.attachments.add_file(thread.id, path, password)
        engine.editor.append(thread, [Draft("See", (file,)).as_question(thread.id, thread.leaf_id)])
    return engine.threads.thread(thread.id)


async def sync(*computers):
    for computer in computers:
        assert not (await computer.sync.now()).trouble


async def fill(desk, laptop, scratch):
    (note := scratch / "note.txt").write_text("A zebrafish")
    noted = await chat(desk, "Deleted file", note)
    await chat(desk, "Locked", INPUTS / "documents" / "locked.pdf", "plum")
    plain, contested, gone = [await chat(desk, name) for name in ("Plain", "Contested", "Gone")]
    desk.scopes.change(Scope.of(plain), Snapshot(effort=Effort.MAX), model_chosen=True)
    desk.memories.remember("I like tea.", plain.id)
    await desk.transfer.back_up(desk.home.backups / "before-restoring-20260101-120000.zip")
    await sync(desk, laptop)
    await desk.messages.delete(branch(desk, noted)[2])
    await desk.messages.close()
    await sync(desk, laptop)
    for thread in (contested, gone):
        await laptop.trash.erase(thread.id)
    await sync(laptop)
    seed(desk, ["Written later", "Reply"], contested)
    disk = desk.threads.disk
    return {
        thread.title: {
            "thread": asdict(thread),
            "messages": list(map(asdict, disk.messages.tree(thread.id))),
        }
        for thread in disk.threads.latest(-1)
    }


async def main(scratch):
    keyring = {}
    secrets.read_secret, secrets.write_secret = keyring.get, keyring.__setitem__
    place = ("sync-server", "--database", HERE / "sync-server.db")
    token = inglenook(*place, "--issue", "ada").stdout
    with closing(Served(*place)) as server:
        async with Engine(Home(scratch / "desk")) as desk, Engine(Home(scratch / "lap")) as laptop:
            for computer in (desk, laptop):
                await computer.sync.connect(server.url, token, "correct horse")
            expected = await fill(desk, laptop, scratch)
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    shutil.make_archive(HERE / "data", "zip", desk.home.root)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
