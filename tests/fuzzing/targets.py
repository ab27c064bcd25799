"""Feeds each of our own parsers damaged input. Only an InglenookError may come out."""

import base64
import io
import json
import random
import struct
from contextlib import suppress
from unittest import mock

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.documents.file import File
from inglenook.engine import Engine
from inglenook.gateway.install.gguf import ModelFiles
from inglenook.gateway.install.turn_formats import turn_format_in
from inglenook.markdown.parser import parse
from inglenook.markdown.speakable import sentences
from inglenook.markdown.stream import MarkdownStream
from inglenook.store.parts import Citation, Step, Text, Thinking, ToolState, ToolUse
from inglenook.store.records import ChatOptions, Draft, Message, Role, Thread
from inglenook.sync.cipher import Cipher
from inglenook.transfer import json_stream
from tests.fuzzing.damage import damaged_bytes, damaged_value, damaged_xml
from tests.support import exports
from tests.support.chats import branch
from tests.support.documents import DOCUMENTS, words
from tests.sync.simulation import USER, World

MARKS = [
    *"`~$\\[]()<>-|#*_{}^&: \n\r\ta1é港א\0",
    *(
        "```",
        "$$",
        "1. ",
        "- [x] ",
        "|-|-|\n",
        "\\frac",
        "\\begin{matrix}",
        "\\\\",
        "http://a.b",
        "    ",
    ),
]


async def gguf(numbers, folder):
    template = b"tokenizer.chat_template" + struct.pack("<IQ", 8, 12) + b"<|im_end|>{}"
    whole = b"GGUF" + struct.pack("<IQQ", 3, 0, 2) + b"general.architecture" + template
    for number in numbers:
        (path := folder / "a.gguf").write_bytes(data := damaged_bytes(random.Random(number), whole))
        turn_format_in(data)
        with suppress(InglenookError):
            assert ModelFiles.among([path]).tag(()) == "a:latest"


async def json_items(numbers, _folder):
    """What the standard parser reads must come out the same, wherever the pieces end."""
    whole = [exports.branching_chatgpt(), 12345, -1.5e10, True, None, "港", [[]]]
    for rng in map(random.Random, numbers):
        text = json.dumps(rng.sample(whole, 4), ensure_ascii=rng.random() < 0.5)
        data = damaged_bytes(rng, text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        expected = found = None
        with suppress(ValueError, RecursionError):
            expected = json.loads(data.decode(json.detect_encoding(data)))
        with (
            mock.patch.object(json_stream, "_PIECE", rng.randrange(8, 200)),
            suppress(InglenookError),
        ):
            found = list(json_stream.items("a.json", io.BytesIO(data)))
        assert not isinstance(expected, list) or repr(found) == repr(expected)


async def markdown(numbers, _folder):
    for rng in map(random.Random, numbers):
        text, growing = "".join(rng.choices(MARKS, k=rng.randrange(60))), MarkdownStream()
        for end in range(0, len(text), 7):
            growing.feed(text[:end])
        assert all(sentences(parse(text)))


async def importers(numbers, folder):
    packed = [make(folder).read_bytes() for make in (exports.chatgpt_zip, exports.ollama_app)]
    async with Engine(Home(folder / "home")) as engine:
        for number in numbers:
            rng, path = random.Random(number), folder / "export"
            if rng.random() < 0.3:
                path.write_bytes(damaged_bytes(rng, rng.choice(packed)))
            else:
                chat = rng.choice(exports.every_kind()) | {"id": str(number)}
                chat |= dict.fromkeys({"conversation_id", "uuid"} & chat.keys(), str(number))
                path.write_text(json.dumps([damaged_value(rng, chat)]))
            with suppress(InglenookError):
                await engine.transfer.identify([path])
                await engine.transfer.import_chats([path])
            await _use_and_erase_every_chat(engine)


async def documents(numbers, _folder):
    """Damage inside a ZIP as well, where its checksums would not catch it."""
    paths = sorted(path for path in DOCUMENTS.iterdir() if path.is_file())
    for rng in map(random.Random, numbers):
        file = File((path := rng.choice(paths)).name, path.read_bytes(), "", None, 0)
        if parts := [name for name in file.parts if name.endswith(("xml", "rels", "html"))]:
            part = rng.choice(parts)
            data = file.repacked({part: damaged_xml(rng, file.part(part))})
        else:
            data = damaged_bytes(rng, file.data)
        with suppress(InglenookError):
            text = words(data, path.name)
            assert text is None or text.strip()  # a TIFF may be left with one picture


class _Sender(World):
    """One computer's real records, each damaged and sealed again, go to another."""

    numbers = ()

    async def _live(self):
        self.engines += [Engine(Home(self.folder / name)) for name in "ab"]
        sender, receiver = self.engines
        for engine in self.engines:
            await self.switch_sync(engine)
        file = await sender.attachments.add_data("", "a.txt", b"Words")
        use = ToolUse("f", {"a": 1}, "Used", ToolState.DONE, "r", (Citation("t", "u", "s"),))
        thread = Thread(space_id=sender.spaces.add("Space").id, options=ChatOptions("Be", 0.5))
        question = Draft("Q", (file,)).as_question(thread.id, None)
        parts = (Thinking("Hm", 1), Step("Did", "it"), use, Text("A"))
        sender.editor.append(
            thread, [question, Message(thread.id, question.id, Role.ASSISTANT, parts)]
        )
        await self.sync(sender)
        cipher = Cipher(bytes.fromhex(self.key))
        sound = json.dumps(
            [
                json.loads(cipher.unseal(key, base64.b64decode(body)))
                for key, body in self.server.records(USER, 0)["records"]
            ]
        )
        ids = [thread.id, *(message.id for message in branch(sender, thread))]
        arrived = 0

        def send(records):
            for key, record in records.items():
                body = base64.b64encode(cipher.seal(key, json.dumps(record).encode())).decode()
                self.server.put_records(USER, [[key, "0" * 32, body, False]])

        for tried, number in enumerate(self.numbers):  # noqa: B007
            rng, text = random.Random(number), sound
            for each in ids:
                text = text.replace(each, f"{each[:20]}{number:012}")
            records = {cipher.name(*record["item"]): record for record in json.loads(text)}
            key = rng.choice(list(records))
            send(records | {key: damaged_value(rng, records[key])})
            assert "unexpected" not in (await receiver.sync.now()).trouble, number
            send({key: records[key]})  # one from a "newer Inglenook" would halt it for good
            receiver.threads.disk.db.execute("DELETE FROM inbox")
            arrived += len(receiver.threads.disk.threads.latest(-1))
            await _use_and_erase_every_chat(receiver)
        assert arrived > tried // 3  # the fuzzing got past the envelope


async def sync_records(numbers, folder):
    world = _Sender(0, folder)
    world.numbers = numbers
    await world.run()


async def _use_and_erase_every_chat(engine):
    engine.threads.listing(50)
    await engine.search.catch_up()
    for thread in engine.threads.disk.threads.latest(-1):
        for entry in engine.threads.open(thread).entries:
            parse(entry.message.content)
        with suppress(InglenookError):
            await engine.transfer.export_chat(thread.id, engine.home.root.parent / "chat.md")
        await engine.threads.disk.erase_thread(thread.id)


TARGETS = (gguf, json_items, markdown, importers, documents, sync_records)
