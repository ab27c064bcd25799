"""The rules of a prompt, and the work that follows an answer."""

import asyncio
from itertools import pairwise

import pytest
from PIL import Image

from inglenook.answering.options import Caller, TurnOptions
from inglenook.api.asking import SCRIPT
from inglenook.chats import titles
from inglenook.chats.titles import title_from
from inglenook.common.errors import Remedy
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.gateway.status import WAITS_FOR_THE_SLOT
from inglenook.store.records import Draft, Status, Thread, new_id
from tests.support import INPUTS, files_holding, until
from tests.support.chats import ask, seed, start, steps, texts, undated
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held
from tests.support.scans import saved


def extends(request, earlier):
    return request["messages"][: len(earlier["messages"])] == earlier["messages"]


def images(request):
    return sum(len(message.get("images", ())) for message in request["messages"])


@pytest.fixture
def eyes(ollama):
    ollama.models["eyes:4b"] = spec(4e9, ["vision"], window=4096)
    ollama.helper = lambda instruction: Reply([f"Description {len(ollama.helpers)}"])


async def picture(engine, thread, file="", name="sign.png"):
    if not file:  # one with no text
        return await engine.attachments.add_data(thread.id, name, saved(Image.radial_gradient("L")))
    return await engine.attachments.add_data(thread.id, name, (INPUTS / file).read_bytes())


async def test_every_prompt_extends_the_threads_own(engine, ollama, eyes):
    thread = Thread()
    await ask(engine, thread, "First", await picture(engine, thread))
    await ask(engine, thread, "Second")
    first, title, description, second = ollama.prompts
    assert all(extends(later, first) for later in (title, description, second))
    assert title["messages"][:-1] == description["messages"][:-1] == second["messages"][:-1]


async def test_the_title_comes_after_the_answer_and_never_replaces_the_users(engine, ollama):
    ollama.helper = lambda _: Reply(['Title: "Growing tomatoes."'])
    await start(engine, thread := Thread(), "How do I grow\ntomatoes?")
    assert engine.threads.thread(thread.id).title == "How do I grow tomatoes?"
    await engine.runner.idle_work.finish()
    assert engine.threads.thread(thread.id).title == "Growing tomatoes"

    ollama.helper = lambda _: slow
    slow = held("Growing tomatoes")
    await start(engine, thread := Thread(), "Tomatoes?")
    await until(lambda: len(ollama.helpers) == 2)
    engine.editor.rename(thread.id, "Mine")
    slow.gate.set()
    await engine.runner.idle_work.finish()
    assert engine.threads.thread(thread.id).title == "Mine"


@pytest.mark.parametrize(
    ("reply", "title"),
    [
        ("**Garden plans**\nHope it helps", "Garden plans"),
        ("花园计划", "花园计划"),
        ("Here is a title for the garden:", ""),
        ("Ancient Rome", ""),
        ("[1] garden.txt, line 4", ""),
        ("The garden is a place where a great many things can be grown", ""),
    ],
)
def test_only_a_real_title_is_taken(reply, title):
    assert title_from(reply, "my garden 我的花园") == title


async def test_sending_cancels_helper_work_which_is_done_later(engine, ollama):
    ollama.helper = lambda _: held()
    await start(engine, thread := Thread(), "About gardens")
    await until(lambda: ollama.helpers)
    ollama.helper = lambda _: Reply(["Gardens"])
    assert (await ask(engine, thread, "More")).status is Status.DONE
    assert (ollama.hang_ups, engine.threads.thread(thread.id).title) == (1, "Gardens")


@pytest.mark.parametrize(("name", "think"), [("gemma4:e4b", True), ("qwen3.5:9b", False)])
async def test_helpers_stop_thinking_only_where_that_keeps_the_prefix(engine, ollama, name, think):
    ollama.models = {name: spec(abilities=["thinking"])}
    await ask(engine, Thread(), "Hello", effort=Effort.HIGH)
    assert ollama.helpers[0]["think"] == think


async def test_typing_reads_the_thread_in_once_and_sends_none_of_the_draft(engine, ollama):
    await engine.gateway.refresh()
    thread = seed(engine, ["word " * 300] * 6)
    for draft in ("zebra", "zebra crossing"):
        engine.runner.typing(thread, Draft(draft), Snapshot())
        await engine.runner.idle_work.finish()
    read_in = list(ollama.helpers)
    await start(engine, thread, "Go")
    assert [len(request["messages"]) for request in read_in] == [4, 6, 8]
    assert read_in[-1]["messages"][:-1] == ollama.questions[0]["messages"][:-1]
    assert "zebra" not in str(ollama.requests)


async def test_typing_sends_nothing_to_a_cloud_model(engine, ollama):
    ollama.models = {"big:cloud": spec()}
    await engine.change_settings({"local_only": False})
    await engine.gateway.refresh()
    engine.runner.typing(seed(engine, ["Q", "A"]), Draft("x"), Snapshot())
    await engine.runner.idle_work.finish()
    assert ollama.requests == []


async def test_a_blind_model_gets_a_description_and_the_message_shows_the_step(
    engine, ollama, eyes
):
    thread = Thread()
    answer = await ask(engine, thread, "Read it", await picture(engine, thread), model="chat:8b")
    assert [(step.title, step.detail) for step in steps(answer)] == [
        ("eyes:4b described sign.png", "Description 1")
    ]
    assert "[image: sign.png]\nDescription 1" in texts(ollama.questions[0])[-1]
    assert {request["model"] for request in ollama.prompts if images(request)} == {"eyes:4b"}


async def test_with_no_model_that_sees_the_answer_says_which_to_get(engine, ollama):
    for model in ("auto", "chat:8b"):
        thread = Thread()
        answer = await ask(engine, thread, "Read it", await picture(engine, thread), model=model)
        assert (answer.problem.remedy, answer.problem.model) == (Remedy.GET_MODEL, "gemma4:e4b")
    assert ollama.prompts == []


async def test_pictures_stay_while_they_fit_then_descriptions_stand_in(engine, ollama, eyes):
    thread, sent = Thread(), []
    for file in ("plain.png", "web.webp", "scan.tiff"):
        sent.append(await picture(engine, thread, file, file))
        await ask(engine, thread, "Look", sent[-1])
    assert [images(request) for request in ollama.questions] == [1, 2, 2]
    assert "[image: plain.png]\nDescription 2" in texts(ollama.questions[-1])[1]
    assert (await engine.runner.report(thread, Draft(), Snapshot())).standing_in == (sent[0],)
    await ask(engine, thread, "Look again", sent[0])
    assert (
        ollama.questions[-1]["messages"][-1]["images"]
        == ollama.questions[0]["messages"][-1]["images"]
    )


@pytest.mark.parametrize(("scripted", "first"), [(False, "Description 1"), (True, "Description 2")])
async def test_two_pictures_with_one_name_are_kept_apart_except_in_the_api(
    engine, ollama, eyes, scripted, first
):
    thread, options = Thread(titled=True), TurnOptions(caller=SCRIPT if scripted else Caller())
    for file in ("plain.png", "web.webp"):
        draft = Draft("Look", (await picture(engine, thread, file, "image.png"),))
        leaf_id = engine.threads.latest(thread).leaf_id
        await engine.runner.send(thread, leaf_id, draft, Snapshot("chat:8b"), options=options)
    _, earlier, _, later = texts(ollama.questions[-1])
    assert earlier.startswith(f"[image: image.png]\n{first}")
    assert later.startswith("[image: image.png]\nDescription 2")


async def test_chats_that_overlap_each_get_their_title(engine, ollama):
    ollama.helper = lambda _: Reply(["Garden plans"])
    threads = [Thread() for _ in range(3)]
    await asyncio.gather(*(start(engine, thread, "How do I plan a garden?") for thread in threads))
    await engine.runner.idle_work.finish()
    assert [engine.threads.thread(thread.id).title for thread in threads] == ["Garden plans"] * 3


async def test_a_title_that_another_chat_interrupts_is_made_after_it(engine, ollama):
    ollama.helper = lambda _: held()
    await start(engine, first := Thread(), "About gardens")
    await until(lambda: ollama.helpers)
    ollama.helper = lambda _: Reply(["Gardens"])
    await ask(engine, Thread(), "Something else")
    assert engine.threads.thread(first.id).title == "Gardens"


async def test_without_awareness_only_the_description_follows(engine, ollama, eyes):
    thread = Thread(picture_aware=False)
    await ask(engine, thread, "Look", await picture(engine, thread))
    await ask(engine, thread, "And?")
    assert [images(request) for request in ollama.questions] == [1, 0]
    assert undated(texts(ollama.questions[1])[1]) == "[image: sign.png]\nDescription 2\n\nLook"


def side_question(engine, main, text):
    side = Thread(new_id(temporary=True))
    return engine.runner.send(side, None, Draft(text), Snapshot(), side_question_of=main)


async def test_a_side_question_appends_to_a_held_prompt_and_leaves_no_trace(engine, ollama, home):
    await ask(engine, main := Thread(), "word " * 1500)
    assert (await side_question(engine, main, "zebra?")).status is Status.DONE
    assert extends(ollama.questions[1], ollama.questions[0])
    assert engine.threads.listing(10).temporary == ()
    assert files_holding(home.root, "zebra") == []


async def test_otherwise_its_context_is_compact(engine, ollama):
    main = seed(engine, [f"start{n} " + "word " * 1500 + f"end{n}" for n in range(10)])
    await side_question(engine, main, "Well?")
    *context, question = texts(ollama.questions[0])[1:]
    assert question == "Well?"
    assert context[-1].startswith("start9") and context[-1].endswith("end9")
    assert max(map(len, context)) <= 800 * 4
    assert 2 <= len(context) <= 4


async def test_it_does_not_wait_in_the_queue_and_says_when_ollama_makes_it_wait(
    engine, ollama, events
):
    ollama.replies.append(held("Main so far"))
    main_answer = start(engine, main := Thread(), "Main question")
    await until(lambda: ollama.questions)
    assert (await side_question(engine, main, "Quick one")).status is Status.DONE
    assert not main_answer.done()
    assert WAITS_FOR_THE_SLOT in [getattr(e, "activity", "") for e in events]


async def test_on_the_processor_a_titles_instruction_is_read_in_a_few_words_at_a_time(
    engine, ollama
):
    ollama.placement = lambda _length: (10**9, 0)
    await ask(engine, Thread(), "Hello")
    sent = [texts(request)[3] for request in ollama.helpers]
    assert sent[0] == "What exactly did I" and sent[-1] == titles.INSTRUCTION
    assert all(later.startswith(earlier) for earlier, later in pairwise(sent))
