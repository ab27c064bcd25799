"""Made the files beside it, with the code of release 6f3289a. They are never made again.

It ran with the clock set back, so that they are in the past wherever the tests run.
`data.zip`, `backup.zip` and the server's user `bo` have one of everything that could be stored.
`deletions.zip` is the data folder of `ada`'s desk. Her laptop has deleted two chats that it has.
"""

import asyncio
import json
import os
import shutil
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from inglenook.chat.options import TurnOptions
from inglenook.paths import Home
from tests.support.model_shapes import spec
from tests.support.scripted import Reply, ScriptedOllama

from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.store import secrets
from inglenook.store.records import ChatOptions, Draft, Thread
from tests.support import INPUTS
from tests.support.chats import ask, branch, seed
from tests.support.plans import script_plan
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


async def fill_with_deletions(desk, laptop, scratch):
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
    return read(desk)["threads"]


async def fill(engine, ollama, scratch):
    def named(title, **fields):
        return Thread(title=title, titled=True, **fields)

    def attach(thread, name, text=""):
        data = text.encode() or (INPUTS / name).read_bytes()
        return engine.attachments.add_data(thread.id, name, data)

    await ask(engine, named("Facts", archived=True), "My dog is called Biscuit.")
    engine.memories.set_about_me("I am a nurse.")
    await ask(engine, named("Memory", options=ChatOptions("Be brief.")), "What is my dog called?")

    thread, sql = named("Tools"), "SELECT sum(cost) AS cost FROM costs"
    calls = [("query_table", {"sql": sql}), ("calculate", {"expression": "1234 * 56"})]
    ollama.replies.extend([Reply([], ["Hm."], calls=calls), Reply(["It is 69,184."])])
    table = await attach(thread, "costs.csv", "item,cost\nTea,3\nJam,4\nTotal,7\n")
    await ask(engine, thread, "The total, and 1234 times 56?", table, model="chat:8b")

    thread, lines = named("Passages"), [f"Line {n} is about nothing much." for n in range(3000)]
    lines[700] = "The boiler is serviced in March."
    long = await attach(thread, "handbook.txt", "\n".join(lines))
    answer = await ask(engine, thread, "When is the boiler serviced?", long)
    await engine.messages.correct(answer, "In March [1].")
    await ask(engine, thread, "Read it", await attach(thread, "plain.png"), model="chat:8b")

    space = engine.spaces.add("Home")
    (lease := scratch / "lease.txt").write_text("Pets are forbidden.")
    await engine.library.add(space.id, [lease], lambda _: None)
    thread = named("In a Space", space_id=space.id)
    await ask(engine, thread, "Are pets forbidden?")
    engine.drafts.save(thread, Draft("Half a thought"))

    thread, helper = named("Plan"), ollama.helper
    script_plan(ollama, ("read", "a.txt", "the rent"), ("read", "b.txt", "the rent"))
    files = (
        await attach(thread, "a.txt", "Rent is 900."),
        await attach(thread, "b.txt", "It is 5."),
    )
    options = TurnOptions(plans=True)
    await engine.runner.send(
        thread, None, Draft("Compare", files), Snapshot("chat:8b"), options=options
    )
    ollama.helper = helper


def read(engine):
    disk = engine.threads.disk
    return {
        "threads": {
            thread.title: {
                "thread": asdict(thread),
                "messages": list(map(asdict, disk.messages.tree(thread.id))),
                "draft": engine.drafts.get(thread).text,
            }
            for thread in disk.threads.latest(-1)
        },
        "spaces": list(map(asdict, disk.spaces.all())),
        "memories": [memory.text for memory in disk.memories.newest(100)],
    }


async def main(scratch, ollama):
    place = ("sync-server", "--database", HERE / "sync-server.db")
    ada, bo = (inglenook(*place, "--issue", user).stdout for user in ("ada", "bo"))
    with closing(Served(*place)) as server:
        async with Engine(Home(scratch / "desk")) as desk, Engine(Home(scratch / "lap")) as laptop:
            for computer in (desk, laptop):
                await computer.sync.connect(server.url, ada, "correct horse")
            deletions = await fill_with_deletions(desk, laptop, scratch)
        async with Engine(Home(scratch / "bo")) as engine:
            await engine.gateway.refresh()
            await fill(engine, ollama, scratch)
            await engine.sync.connect(server.url, bo, "correct horse")
            await sync(engine)
            await engine.transfer.back_up(HERE / "backup.zip")
            expected = read(engine) | {"deletions": deletions}
    shutil.make_archive(HERE / "deletions", "zip", desk.home.root)
    shutil.make_archive(HERE / "data", "zip", engine.home.root)
    async with Engine(engine.home) as engine:
        for thread in engine.threads.disk.threads.latest(-1):
            await ask(engine, thread, "Go on", model="chat:8b", memory=False)
            expected["threads"][thread.title]["next_prompt"] = ollama.questions[-1]["messages"]
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


with tempfile.TemporaryDirectory() as folder, closing(ScriptedOllama()) as ollama:
    keyring = {}
    secrets.read_secret, secrets.write_secret = keyring.get, keyring.__setitem__
    ollama.models = {
        "chat:8b": spec(abilities=["thinking", "tools"]),
        "eyes:4b": spec(4e9, ["vision"]),
    }
    os.environ.update(OLLAMA_HOST=ollama.address, INGLENOOK_HOME=folder)
    asyncio.run(main(Path(folder), ollama))
