"""gemma4's and qwen3.5's habits, as the scripted server has them."""

import asyncio
import io

import pytest
from PIL import Image

from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft, Status, Thread, new_id
from tests.support import until
from tests.support.chats import ask, branch, seed, start, texts
from tests.support.ollama.model_shapes import only, spec
from tests.support.ollama.scripted import Reply, held


async def type_in(engine, thread):
    await engine.gateway.refresh()
    engine.runner.typing(thread, Draft("A"), Snapshot())
    await engine.runner.idle_work.finish()


async def picture(engine, thread, size):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), "PNG")
    return await engine.attachments.add_data(thread.id, "red.png", file.getvalue())


@pytest.mark.parametrize("name", ["gemma4:e4b", "qwen3.5:9b"])
async def test_after_a_read_in_the_question_has_little_left_to_read(
    engine, ollama, each_generation, name
):
    ollama.models = only(name)
    await type_in(engine, thread := seed(engine, ["word " * 40] * 6, model=name))
    await start(engine, thread, "Go")
    assert ollama.tokens_read[1] < 30 < 300 < ollama.tokens_read[0]
    assert len(ollama.loads) == 1


async def test_qwen_is_read_in_with_one_request_that_ends_on_its_answer(engine, ollama):
    ollama.models = only("qwen3.5:9b")
    await type_in(engine, seed(engine, ["Why " * 900] * 6))
    (request,) = ollama.prompts
    assert (request["messages"][-1]["role"], len(request["messages"])) == ("assistant", 7)
    assert (request["think"], request["options"]["num_predict"]) == (False, 1)


async def test_gemma_is_read_in_again_after_going_far_back(engine, ollama):
    ollama.models = only("gemma4:e4b")
    await ask(engine, thread := seed(engine, ["word " * 800] * 10), "Go")
    engine.editor.rewind(thread.id, branch(engine, thread)[1].id)
    await type_in(engine, thread)
    await start(engine, thread, "Instead")
    assert ollama.tokens_read[ollama.prompts.index(ollama.questions[-1])] < 20


@pytest.mark.parametrize(("name", "waits"), [("gemma4:e4b", False), ("qwen3.5:9b", True)])
async def test_a_side_question_waits_where_the_model_has_one_slot(
    engine, ollama, hardware, events, name, waits
):
    hardware(24, slots=2)
    ollama.models = only(name)
    ollama.replies.append(held("So far"))
    start(engine, main := Thread(), "Main")
    await until(lambda: ollama.questions)
    side = Thread(new_id(temporary=True))
    await engine.runner.send(side, None, Draft("And?"), Snapshot(), side_question_of=main)
    assert (
        any("one answer at a time" in getattr(event, "activity", "") for event in events) is waits
    )


@pytest.mark.parametrize(
    ("name", "size", "tokens"),
    [
        ("gemma4:e4b", (1536, 1152), 280),
        ("qwen3.5:9b", (1536, 1152), 1728),
        ("qwen3.5:9b", (1536, 1536), 2048),
        ("qwen3.5:9b", (320, 320), 100),
    ],
)
async def test_a_picture_costs_what_its_family_charges(engine, ollama, name, size, tokens):
    ollama.models, thread = only(name), Thread()
    await engine.gateway.refresh()
    drafts = Draft("Look"), Draft("Look", (await picture(engine, thread, size),))
    bare, full = await asyncio.gather(
        *(engine.runner.report(thread, d, Snapshot()) for d in drafts)
    )
    assert full.used - bare.used == pytest.approx(tokens, abs=1)


@pytest.mark.parametrize("size", [(16, 16), (1, 1), (1500, 6), (20, 4000)])
async def test_a_picture_too_small_or_thin_for_qwen_is_enlarged(engine, ollama, size):
    ollama.models, thread = only("qwen3.5:2b"), Thread()
    answer = await ask(engine, thread, "Look", await picture(engine, thread, size))
    assert answer.status is Status.DONE


async def test_a_renamed_model_is_known_by_its_architecture(engine, ollama):
    ollama.models = {"hf.co/someone/Tuned-GGUF:Q4_K_M": only("qwen3.5:2b")["qwen3.5:2b"]}
    (model,) = await engine.gateway.refresh()
    assert model.family.has_checkpoints


@pytest.mark.parametrize(
    ("follow_ups", "sees"),
    [
        (["What colour is it?"], True),
        (["Thanks", "Tell a joke", "Explain the photo"], True),
        (["Explain why the sky is blue"], False),
        (["Write a letter to my landlord about the heating"], False),
        (["Thanks", "What is photosynthesis?"], False),
        (["Thanks", "How do I build a Docker image?"], False),
    ],
)
async def test_a_follow_up_gets_the_picture_or_else_its_description(
    engine, ollama, follow_ups, sees
):
    ollama.models["smolvlm:256m"], thread = spec(256e6, ["vision"]), Thread()
    ollama.helper = lambda _: Reply(["A red square."])
    await ask(engine, thread, "Look", await picture(engine, thread, (64, 64)))
    for question in follow_ups:
        await ask(engine, thread, question)
    last = ollama.questions[-1]
    assert last["model"] == ("smolvlm:256m" if sees else "chat:8b")
    assert "images" in last["messages"][1] if sees else "A red square." in texts(last)[1]
