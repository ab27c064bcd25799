import asyncio
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import pairwise
from unittest.mock import Mock

import pytest

from inglenook.answering.prompt.writer import PromptWriter
from inglenook.chats import unfinished
from inglenook.common.errors import DiskFullError, InglenookError, Remedy
from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.store.records import Draft, Status, Thread, new_id
from tests.support import INPUTS, files_holding, until
from tests.support.chats import ask, branch, seed, start, texts, thinking, undated
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held


def on_disk(home, column="content"):
    with closing(sqlite3.connect(home.database)) as db:
        return [row[0] for row in db.execute(f"SELECT {column} FROM messages")]


async def test_after_kill_9_the_question_and_the_partial_answer_are_there(ollama, home):
    ollama.replies.append(held("Half an ", "answer"))
    command = [sys.executable, "-m", "inglenook", "ask", "A question"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as app:
        await until(lambda: ollama.questions)
        assert on_disk(home)[0] == "A question"
        await until(lambda: on_disk(home)[1] == "Half an answer")
        async with Engine(home):  # another process must not take a live answer for a dead one
            assert on_disk(home, "status")[1] == Status.RUNNING
        app.kill()
    async with Engine(home) as engine:
        (thread,) = engine.threads.listing(10).threads
        answer = branch(engine, thread)[1]
    assert (answer.content, answer.status) == ("Half an answer", Status.INTERRUPTED)


async def test_regenerating_and_editing_make_branches_and_destroy_nothing(engine, ollama):
    thread = seed(engine, ["Q1", "A1", "Q2", "A2"])
    q1, a1, *_ = original = branch(engine, thread)
    second = await engine.runner.regenerate(thread.id, q1.id, Snapshot())
    assert engine.threads.open(thread).entries[-1].siblings == (a1.id, second.id)
    await engine.runner.send(thread, None, Draft("Q1 edited"), Snapshot())
    sent = [list(map(undated, texts(request)[1:])) for request in ollama.questions]
    assert sent == [["Q1"], ["Q1 edited"]]
    engine.editor.switch_branch(thread.id, a1.id)
    assert branch(engine, thread) == original


async def test_thinking_is_kept_apart_and_not_sent_back(engine, ollama):
    ollama.models["chat:8b"] = spec(abilities=["thinking"])
    ollama.replies.append(Reply(["Yes"], thoughts=["Hmm", "m"], pause=0.01))
    thread = Thread()
    answer = await ask(engine, thread, "Why?")
    assert (thinking(answer), answer.content, answer.tokens_per_second) == ("Hmmm", "Yes", 40)
    assert answer.parts[0].seconds > 0
    await ask(engine, thread, "Go on", effort=Effort.HIGH)
    assert [request["think"] for request in ollama.questions] == [True, True]
    assert "Hmm" not in str(ollama.questions[1])


async def test_an_answer_that_is_cut_short_says_so(engine, ollama):
    ollama.replies.append(Reply(ending="length"))
    answer = await ask(engine, Thread(), "Hello")
    assert answer.status is Status.DONE
    assert "stops here" in answer.problem.text


async def test_a_full_disk_refuses_the_question_and_keeps_the_draft(engine):
    thread, draft = Thread(), Draft("word " * 2000)
    engine.drafts.save(thread, Draft("kept"))
    engine.threads.disk.db.execute("VACUUM")  # migrations leave free pages
    engine.threads.disk.db.values("PRAGMA max_page_count = 1")
    with pytest.raises(DiskFullError):
        engine.runner.submit(thread, draft, Snapshot())
    assert engine.threads.open(thread).draft == Draft("kept")
    assert engine.threads.listing(10).threads == ()


async def test_an_answer_that_meets_a_full_disk_is_saved_once_there_is_room(
    engine, ollama, home, monkeypatch
):
    monkeypatch.setattr(unfinished, "_RETRY_SAVE_SECONDS", 0.01)
    ollama.replies.append(Reply(["long " * 4000]))
    thread = Thread()
    answering = start(engine, thread, "Hello")
    engine.threads.disk.db.values("PRAGMA max_page_count = 1")
    assert "disk is full" in (await answering).problem.text
    assert branch(engine, thread)[1].content == "long " * 4000
    engine.threads.disk.db.values("PRAGMA max_page_count = 100000")
    await until(lambda: on_disk(home)[1] == "long " * 4000)
    assert branch(engine, thread)[1].problem is None


@pytest.mark.logs_errors
async def test_a_bug_is_shown_and_logged_without_the_chats_words(engine, monkeypatch, caplog):
    async def broken():
        raise KeyError("private" + "words")

    monkeypatch.setattr(engine.gateway, "refresh", broken)
    answer = await ask(engine, Thread(), "Hello")
    assert "unexpected went wrong (KeyError" in answer.problem.text
    assert "in broken" in caplog.text
    assert "privatewords" not in caplog.text


async def test_one_thread_takes_one_question_at_a_time(engine, ollama):
    ollama.replies.append(held())
    start(engine, thread := Thread(), "First")
    with pytest.raises(InglenookError, match="still being answered"):
        start(engine, thread, "Second")


async def test_two_answers_to_one_question_run_at_once_and_stop_apart(engine, ollama):
    await engine.change_settings({"queue_concurrency": 2})
    ollama.replies.extend([held("One"), later := held("Two")])
    first = start(engine, thread := Thread(), "Hello", speech=True)
    await until(lambda: ollama.questions)
    question, running = branch(engine, thread)
    second = engine.runner.regenerate(thread.id, question.id, Snapshot())
    await until(lambda: len(ollama.questions) == 2)
    await engine.runner.stop_answers(running.id)
    later.gate.set()
    assert (first.result().status, (await second).status) == (Status.STOPPED, Status.DONE)

    # Each keeps what it was sent, and its branch goes on from that.
    for answer, spoken in ((first.result(), True), (second.result(), False)):
        await engine.runner.send(thread, answer.id, Draft("More"), Snapshot())
        assert ("read aloud" in texts(ollama.questions[-1])[1]) is spoken


async def test_a_turn_is_set_up_once(engine, monkeypatch):
    await engine.gateway.refresh()
    monkeypatch.setattr(
        engine.setups, "for_question", plan := Mock(wraps=engine.setups.for_question)
    )
    await engine.understanding.of(Draft("Hello").as_question("", None))  # as while it is typed
    await ask(engine, Thread(), "Hello")
    assert plan.call_count == 1


async def test_the_engine_goes_on_answering_while_a_long_chat_is_erased(engine):
    doomed = seed(engine, ["word " * 50] * 2000)
    await engine.search.catch_up()
    left, erasing = [], asyncio.ensure_future(engine.trash.erase(doomed.id))
    while not erasing.done():
        left += engine.threads.disk.db.values("SELECT count(*) FROM messages")
        await asyncio.sleep(0)
    assert max(before - after for before, after in pairwise(left)) <= 25
    assert (left[0], left[-1]) == (2000, 0)


async def test_stopping_before_the_first_step_still_settles_the_answer(engine):
    answer = start(engine, thread := Thread(), "Hello")
    await engine.runner.stop(thread.id)
    assert answer.result().status is branch(engine, thread)[1].status is Status.STOPPED


async def test_a_missing_persona_fails_only_its_own_turn(engine):
    problem = (await ask(engine, Thread(persona="../../x"), "Hello")).problem
    assert problem.remedy is Remedy.PERSONAS
    assert (await ask(engine, Thread(), "Hello")).status is Status.DONE


async def test_a_thread_takes_its_spaces_persona_and_keeps_its_settings_when_moved(engine, ollama):
    await engine.gateway.refresh()
    space = engine.spaces.add("Work")
    engine.spaces.set_persona(space.id, "concise")
    thread, chosen = seed(engine, ["Q", "A"]), Snapshot("chat:8b", Effort.LOW)
    engine.scopes.change(Scope.of(thread), chosen, model_chosen=True)
    engine.spaces.move(thread.id, space.id)
    await ask(engine, thread, "Hello")
    assert texts(ollama.questions[0])[0] == engine.personas.get("concise").system
    assert engine.threads.open(thread).snapshot == chosen
    members = engine.spaces.remove(space.id)
    assert engine.threads.thread(thread.id).space_id is None
    engine.spaces.restore(space, members)
    assert engine.threads.thread(thread.id).space_id == space.id


async def test_a_temporary_chat_never_touches_the_disk(engine, ollama, home):
    ollama.models["chat:8b"] = spec(abilities=["vision"])
    ollama.replies.append(Reply(["zebra answer"]))
    await engine.gateway.refresh()
    before = engine.threads.disk.db.values("SELECT total_changes()")
    thread = Thread(new_id(temporary=True))
    picture = await engine.attachments.add_file(thread.id, INPUTS / "plain.png")
    engine.drafts.save(thread, Draft("zebra draft", (picture,)))
    engine.runner.submit(thread, Draft("zebra question", (picture,)), Snapshot())
    await until(lambda: len(ollama.helpers) == 2)
    await engine.runner.idle_work.finish()
    assert branch(engine, thread)[1].content == "zebra answer"
    assert engine.threads.disk.db.values("SELECT total_changes()") == before
    assert files_holding(home.root, "zebra") == []
    assert not home.attachments.exists()


async def test_deleting_can_be_undone_and_then_erases_words_and_unshared_files(ollama, home):
    async with Engine(home) as engine:
        doomed, kept = Thread(), Thread()
        own, shared = await asyncio.gather(
            *(
                engine.attachments.add_data(doomed.id, "t", text.encode())
                for text in ("zebra file", "shared")
            )
        )
        await ask(engine, doomed, "zebra question", own, shared)
        await ask(engine, kept, "Hello", shared)
        await engine.trash.put(doomed.id)
        assert engine.threads.find(doomed.id) is None
        engine.trash.restore(doomed.id)
        assert len(branch(engine, doomed)) == 2
        await engine.trash.put(doomed.id)
    assert files_holding(home.root, "zebra") == []
    assert {path.stem for path in home.attachments.iterdir()} == {shared.digest}


async def test_the_prompt_is_built_once_for_a_call(engine, ollama, monkeypatch):
    thread, built, write = (
        seed(engine, ["Hello", "Hi"], Thread(titled=True)),
        [],
        PromptWriter.write,
    )
    file = await engine.attachments.add_data(thread.id, "rent.txt", b"The rent is 640.")
    monkeypatch.setattr(PromptWriter, "write", lambda *given: built.append(1) or write(*given))
    await engine.runner.idle_work.pause()
    monkeypatch.setattr(engine.runner.idle_work, "resume", lambda: None)
    await start(engine, thread, "How much is the rent?", file)
    assert len(built) == len(ollama.prompts) == 1


async def test_a_step_is_stored_as_its_kind_and_figures_and_context_as_blocks(engine, ollama):
    engine.memories.remember("My dog is called Biscuit.", None)
    answer = await ask(engine, Thread(), "What is my dog called?")
    disk = engine.threads.disk
    (parts,) = disk.db.values("SELECT parts FROM messages WHERE id = ?", [answer.id])
    assert json.loads(parts)[0]["title"] == {"kind": "used_memories", "figures": {"count": 1}}
    stored = disk.messages.get(answer.id)
    assert stored.parts[0].title == "Used 1 memory"
    assert [block.kind for block in stored.blocks] == ["date", "memories"]
    assert stored.blocks == answer.blocks
