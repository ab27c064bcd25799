import asyncio
import shutil

import pytest

from inglenook.common.errors import InglenookError
from inglenook.common.progress import Meter, Progress
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.install import installer
from inglenook.gateway.install.file_downloads import fetch, internet
from inglenook.gateway.install.turn_formats import turn_format_in
from inglenook.gateway.models.catalogue import EMBEDDER, recommended_for
from inglenook.gateway.models.machine import Machine
from inglenook.store import files
from inglenook.store.records import Thread
from tests.support import INPUTS, WHAT_WORD, until
from tests.support.chats import ask
from tests.support.ollama.registry import starter_files

GB = 2**30


def names(engine):
    return [model.name for model in engine.gateway.models]


async def stopped_at(size, start):
    heard = []
    running = asyncio.ensure_future(start(heard.append))
    await until(lambda: running.done() or (heard and heard[-1].done >= size), 60)
    assert running.cancel(), running.exception()
    await asyncio.wait([running])


async def test_a_pull_is_stopped_resumed_used_unloaded_and_deleted(empty_engine, registry):
    engine, name = empty_engine, registry.publish("tiny")
    registry.hold_at = 20_000_000
    await stopped_at(registry.hold_at, lambda tell: engine.installer.get_model(name, tell))
    assert await engine.gateway.refresh() == ()
    await asyncio.sleep(1)  # Ollama notes how far it came once it has seen the connection drop
    registry.hold_at, heard = None, []
    await engine.installer.get_model(f"ollama pull {name.removesuffix(':latest')}", heard.append)
    assert (max(registry.starts), heard[-1].done) == (20_000_000, heard[-1].total)
    (model,) = engine.gateway.models
    assert len((await engine.gateway.embed(model, Ticket(), ["Hello"]))[0]) == 384
    assert (await engine.gateway.loaded())[name].size > 0
    await engine.gateway.delete(name)
    assert names(engine) == []
    async with asyncio.timeout(20):  # Ollama answers first, and unloads afterwards
        while await engine.gateway.loaded():
            await asyncio.sleep(0.05)


async def test_the_first_model_brings_the_search_model(empty_engine, registry, monkeypatch):
    search_model = EMBEDDER._replace(tag=registry.publish("search"))
    monkeypatch.setattr(installer, "EMBEDDER", search_model)
    await empty_engine.installer.get_model(first := registry.publish("chat", "smollm2:135m"))
    assert set(names(empty_engine)) == {first, search_model.tag}
    await empty_engine.gateway.delete(search_model.tag)
    await empty_engine.installer.get_model(registry.publish("second", "smollm2:135m"))
    assert search_model.tag not in names(empty_engine)


async def test_a_pull_that_cannot_work_says_why(empty_engine, registry, monkeypatch):
    with pytest.raises(InglenookError, match="no model named"):
        await empty_engine.installer.get_model(f"{registry.host}/tests/absent")
    registry.hold_at = 1000
    monkeypatch.setattr(files, "free_bytes", lambda _: 30_000_000)
    with pytest.raises(InglenookError, match=r"needs \d+ MB of free disk space, and there is 30"):
        await empty_engine.installer.get_model(registry.publish("tiny"))


async def test_a_gguf_file_with_its_projector_becomes_a_model_that_sees(empty_engine, tmp_path):
    engine, layers = empty_engine, starter_files("smolvlm", "256m")[1]
    paths = [tmp_path / "a.gguf", tmp_path / "My Model (F16).gguf"]
    for path, kind in zip(paths, ["projector", "model"], strict=True):
        path.symlink_to(layers[kind])
    with pytest.raises(InglenookError, match=r"“a\.gguf” is a projector"):
        await engine.installer.import_model(paths[:1])
    assert str(await engine.installer.import_model(paths)) == "my-model-f16 is ready."
    thread = Thread()
    photo = await engine.attachments.add_file(thread.id, INPUTS / "plain.png")
    answer = await ask(engine, thread, WHAT_WORD, photo)
    assert (answer.model, answer.problem) == ("my-model-f16:latest", None)
    assert "HARBOR" in answer.content.upper()
    assert (await engine.installer.import_model(paths[1:])).tag == "my-model-f16-2:latest"
    assert [model.sees for model in engine.gateway.models] == [False, True]


@pytest.mark.parametrize(
    ("vocabulary", "own_template", "stop"),
    [
        (b"<|im_end|> <end_of_utterance>", None, "<end_of_utterance>"),
        (b"<|im_end|> <|eot_id|>", b"{{ content }}<|eot_id|>", "<|eot_id|>"),
        (b"<|im_end|>", b"### Answer:", None),
        (b"plain words", None, None),
    ],
)
def test_a_files_own_template_says_how_it_takes_turns_or_else_its_vocabulary(
    vocabulary, own_template, stop
):
    head = vocabulary
    if own_template:
        length = len(own_template).to_bytes(8, "little")
        head += b"tokenizer.chat_template\x08\0\0\0" + length + own_template + b"<|im_end|>"
    assert getattr(turn_format_in(head), "stop", None) == stop


async def test_a_file_that_is_no_whole_gguf_is_refused(empty_engine, tmp_path):
    with starter_files("smollm2", "135m")[1]["model"].open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(20_000_000))
    shutil.copy(tmp_path / "cut.gguf", tmp_path / "big-00001-of-00003.gguf")
    for path, cause in {
        tmp_path / "cut.gguf": "cut short",
        tmp_path / "big-00001-of-00003.gguf": "one part of a model",
        INPUTS / "plain.png": "not a GGUF file",
    }.items():
        with pytest.raises(InglenookError, match=cause):
            await empty_engine.installer.import_model([path])
    assert await empty_engine.gateway.refresh() == ()


@pytest.mark.parametrize("changed", [False, True])
async def test_a_file_is_resumed_unless_it_has_changed_since(registry, tmp_path, changed):
    registry.files["/f"], registry.hold_at, path = bytes(range(256)) * 4000, 300_000, tmp_path / "f"
    async with internet(f"http://{registry.host}") as http:
        url = f"http://{registry.host}/f"
        await stopped_at(300_000, lambda tell: fetch(http, url, path, "", tell))
        assert not path.exists()
        registry.hold_at = None
        if changed:
            registry.files["/f"] = b"shorter"
        await fetch(http, url, path, "", lambda _: None)
    assert (path.read_bytes(), registry.starts) == (
        registry.files["/f"],
        [0, 299_999 * (not changed)],
    )


def test_speed_and_time_left_leave_out_what_an_earlier_try_had():
    heard, moments = [], iter([0, 1, 3])
    meter = Meter(heard.append, lambda: next(moments))
    for done in (0, 4_000_000_000, 4_020_000_000):
        meter(Progress("Downloading", done, 9_600_000_000))
    assert heard[-1].figures == "4.0 GB of 9.6 GB · 10 MB/s · 9 min left"


@pytest.mark.parametrize(
    ("memory", "tag"),
    [(4 * GB, "qwen3.5:2b"), (8 * GB, "qwen3.5:2b"), (15 * GB, "gemma4:e4b"), (None, "gemma4:e4b")],
)
def test_the_model_offered_suits_the_memory(memory, tag):
    assert recommended_for(Machine(memory)).tag == tag
