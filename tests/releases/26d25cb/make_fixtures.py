"""Made the files beside it, with the code of release 26d25cb. They are never made again.

`expected.json` is what that release read from them, and the prompt it would have sent next.
"""

import asyncio
import json
import os
import shutil
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from unittest import mock

from inglenook.chat.personas import Persona
from inglenook.errors import InglenookError
from inglenook.paths import Home
from tests.support.scripted import Reply, ScriptedOllama, held, spec

from inglenook.api.old_sessions import take_over
from inglenook.composer.snapshot import ContextEffort, Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.store import secrets
from inglenook.store.records import Draft, Thread
from inglenook.sync.exchange import Exchange
from tests.support import INPUTS, ROOT, until
from tests.support.files import pdf
from tests.support.servers import Served, inglenook
from tests.support.services import SearchProvider

HERE = Path(__file__).parent
MODELS = {"chat:8b": spec(abilities=["thinking", "tools"]), "eyes:4b": spec(4e9, ["vision"])}
PASSPHRASE = "correct horse"


async def ask(engine, thread, text, *files, model="chat:8b"):
    leaf_id = engine.library.latest(thread).leaf_id
    answer = await engine.turns.send(thread, leaf_id, Draft(text, files), Snapshot(model))
    await engine.turns.helpers.finish()
    return answer


def named(title):
    return Thread(title=title, titled=True)


async def fill(engine, ollama, scratch):
    def attach(thread, name, data=None):
        return engine.desk.attach_data(thread.id, name, data or (INPUTS / name).read_bytes())

    await ask(engine, named("Facts"), "My dog is called Biscuit.")
    engine.recollection.remember("I am allergic to walnuts.", None)
    await ask(engine, named("Memory"), "What is my dog called?")

    thread = named("Branches")
    ollama.replies.append(Reply(["Because ", "of **tilt**."], ["Let me ", "think."], pause=0.02))
    first = await ask(engine, thread, "Why are there seasons?")
    await ask(engine, thread, "And on Mars?")
    ollama.replies.append(Reply(["Die Erdachse ist geneigt. 地轴倾斜。"]))
    await engine.turns.regenerate(thread.id, first.parent_id, Snapshot("eyes:4b"))
    await engine.turns.send(thread, None, Draft("Why is there winter?"), Snapshot())
    engine.library.switch_branch(thread.id, first.id)
    engine.library.change(thread.id, pinned=True)

    thread = named("Searches")
    searching = Reply(["Let me look."], ["I need tides."], ["tide times", "moon phase"])
    ollama.replies.extend([searching, Reply(["At noon [1]."])])
    await ask(engine, thread, "When is high tide?")
    with mock.patch("inglenook.recall.web.search_web", side_effect=InglenookError("it is down")):
        ollama.replies.extend([Reply([], searches=["low tide"]), Reply(["I could not search."])])
        await ask(engine, thread, "And low tide?")

    thread = named("Summary")
    for number in range(7):
        await ask(engine, thread, f"Part {number}: " + "word " * 600)

    thread = named("Pictures")
    await ask(engine, thread, "Read it", await attach(thread, "plain.png"))
    await ask(engine, thread, "And this?", await attach(thread, "phone.heic"), model="eyes:4b")

    thread = named("Recordings")
    await ask(engine, thread, "", await attach(thread, "memo.mp3"))
    note = await attach(thread, "voice-note.ogg")
    await ask(engine, thread, "Which day?", note)
    engine.desk.correct_transcript(thread.id, note, "[0:00] Water the garden on Tuesday.")

    thread = named("Documents")
    short = await attach(thread, "notes.txt", "Café at nine.".encode())
    await ask(engine, thread, "Compare", short, await attach(thread, "a.pdf", pdf(["Rent is 90."])))
    lines = [f"Line {number} is about nothing much." for number in range(1500)]
    lines[700] = "The boiler is serviced in March."
    long = await attach(thread, "handbook.txt", "\n".join(lines).encode())
    await ask(engine, thread, "When is the boiler serviced?", long)

    thread = named("Endings")
    ollama.replies.extend([Reply(status=500), Reply(ending="length"), held("Half an")])
    await ask(engine, thread, "This fails")
    await ask(engine, thread, "This is cut short")
    stopped = asyncio.ensure_future(ask(engine, thread, "This is stopped"))
    await until(lambda: engine.desk.open(thread).entries[-1].message.content == "Half an")
    await engine.turns.stop(thread.id)
    await stopped

    space = engine.organiser.add_space("Work")
    engine.save_persona(Persona("chef", "You cook.", "Recipes", {"temperature": 0.2}))
    engine.organiser.set_space_persona(space.id, "chef")
    thread = Thread(title="In a Space", titled=True, space_id=space.id)
    await ask(engine, thread, "Soup?")
    chosen = Snapshot("chat:8b", Effort.HIGH, ContextEffort.LIGHT, search=False, speech=True)
    engine.scopes.change(Scope.of(thread), chosen, model_chosen=True)
    engine.desk.save_draft(thread, Draft("Half a thought", (await attach(thread, "web.webp"),)))
    engine.desk.save_draft(Thread(space_id=space.id), Draft("A new idea"))

    session = {
        "history": [{"role": "user", "content": "See"}, {"role": "assistant", "content": "Seen"}],
        "images": [{"name": "cat.png", "description": "A ginger cat."}],
        "createdAt": 1_700_000_000_000,
        "updatedAt": 1_700_000_000_000,
    }
    (sessions := scratch / "sessions").mkdir()
    (sessions / "old-session.json").write_text(json.dumps(session))
    take_over(engine.library, sessions)


def read(engine):
    disk = engine.library.disk
    return {
        "threads": {
            thread.title: {
                "thread": asdict(thread),
                "messages": [asdict(message) for message in disk.messages.tree(thread.id)],
                "descriptions": disk.threads.descriptions(thread.id),
                "draft": asdict(engine.desk.draft(thread)),
                "snapshot": asdict(engine.desk.open(thread).snapshot),
            }
            for thread in disk.threads.latest(-1)
        },
        "spaces": [asdict(space) for space in disk.spaces.all()],
        "memories": [asdict(memory) for memory in disk.memories.newest(100)],
        "settings": asdict(engine.settings),
    }


async def main(scratch, ollama, provider):
    home, place = Home(scratch / "desk"), scratch / "sync-server.db"
    token = inglenook("sync-server", "--database", place, "--issue", "ada").stdout
    with closing(Served("sync-server", "--database", place)) as server:
        async with Engine(home) as engine, Engine(Home(scratch / "laptop")) as laptop:
            home.whisper.symlink_to(ROOT / ".cache" / "whisper")
            searching = {"search_provider": "searxng", "searxng_address": provider.address}
            await engine.change_settings(searching | {"theme": "dark", "text_size": 110})
            await engine.gateway.refresh()
            await fill(engine, ollama, scratch)
            for computer in (engine, laptop):
                await computer.sync.connect(server.url, token, PASSPHRASE)
                assert not (await computer.sync.now()).trouble

            # One chat has been pulled but not yet applied, and another is yet to be sent.
            laptop.recollection.remember("My bicycle is green.", None)
            await ask(laptop, named("From the laptop"), "Is my bicycle green?")
            await laptop.sync.now()
            with mock.patch.object(Exchange, "apply", side_effect=InglenookError("Cut off.")):
                await engine.sync.now()
            thread = named("Not sent yet")
            sign = await engine.desk.attach_file(thread.id, INPUTS / "transparent.png")
            await ask(engine, thread, "Read it", sign)

            await engine.upkeep.tend()
            await engine.transfer.back_up(HERE / "backup.zip")
            expected = read(engine)
            expected["laptop"] = read(laptop)["threads"]["From the laptop"]
    home.whisper.unlink()
    shutil.make_archive(HERE / "data", "zip", home.root)
    assert inglenook("sync-server", "--database", place, "--revoke", "ada").returncode == 0
    shutil.copy(place, HERE)

    async with Engine(home) as engine:
        for thread in engine.library.disk.threads.latest(-1):
            await engine.turns.send(
                thread, thread.leaf_id, Draft("Go on"), Snapshot("chat:8b", memory=False)
            )
            expected["threads"][thread.title]["next_prompt"] = ollama.questions[-1]["messages"]
    (HERE / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1), "utf-8")


with (
    tempfile.TemporaryDirectory() as folder,
    closing(ScriptedOllama()) as ollama,
    closing(SearchProvider()) as provider,
):
    kept = {}
    secrets.read_secret, secrets.write_secret = lambda name: kept.get(name, ""), kept.__setitem__
    ollama.models = MODELS
    ollama.helper = lambda asked: Reply([f"Note {len(ollama.helpers)} on: {asked[:9]}"])
    os.environ.update(OLLAMA_HOST=ollama.address, INGLENOOK_HOME=folder)
    asyncio.run(main(Path(folder), ollama, provider))
