"""Correcting an answer, deleting a message, branching off, and the archive."""

from dataclasses import replace

from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.engine import Engine
from inglenook.store.records import Status, Thread
from tests.support import INPUTS, files_holding
from tests.support.chats import ask, branch, correct, seed, start, texts, undated
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held


def said(engine, thread):
    return [m.content for m in branch(engine, thread) if m.status is not Status.DELETED]


async def sent_next(engine, ollama, thread):
    await ask(engine, thread, "Next", memory=False)
    return [undated(text) for text in texts(ollama.questions[-1])[1:]]


async def test_a_corrected_answer_is_what_the_model_is_sent_and_no_summary_outlives_it(
    engine, ollama
):
    thread = seed(engine, ["Capital?", "Sydney", "Sure?", "Yes"])
    _, answer, _, last = branch(engine, thread)
    engine.threads.disk.messages.set_summary(last.id, "It is Sydney.")
    for text in ("Canbera", "Canberra"):
        await correct(engine, answer, text)
    assert await sent_next(engine, ollama, thread) == [
        "Capital?",
        "Canberra",
        "Sure?",
        "Yes",
        "Next",
    ]


async def test_a_question_goes_with_its_answers_and_what_follows_stays(engine, ollama, tmp_path):
    thread = seed(engine, ["A", "a", "B", "b", "C", "c"])
    before = branch(engine, thread)
    deleted = await engine.messages.delete(before[2])
    await engine.transfer.export_chat(thread.id, path := tmp_path / "chat.md")
    assert path.read_text().count("## ") == 4
    assert await sent_next(engine, ollama, thread) == ["A", "a", "C", "c", "Next"]
    engine.messages.restore(deleted)
    assert branch(engine, thread)[:6] == before


async def test_deleting_the_last_answer_shows_another_version_or_its_question(engine, ollama):
    ollama.replies += [Reply(["One"]), Reply(["Two"])]
    first = await ask(engine, thread := Thread(titled=True), "Q")
    second = await engine.runner.regenerate(thread.id, first.parent_id, Snapshot())
    undo_second = await engine.messages.delete(second)
    assert (said(engine, thread), engine.threads.entry(first).siblings) == (
        ["Q", "One"],
        (first.id,),
    )
    undo_first = await engine.messages.delete(first)
    assert said(engine, thread) == ["Q"]
    engine.messages.restore(undo_first)
    engine.messages.restore(undo_second)
    assert said(engine, thread) == ["Q", "Two"]


async def test_deleting_spares_the_answer_being_written_and_undo_shows_in_place(engine, ollama):
    thread = seed(engine, ["Secret plan", "a"])
    ollama.replies.append(reply := held("b"))
    undo_answer = await engine.messages.delete(branch(engine, thread)[1])
    writing = start(engine, thread, "B")
    undo_question = await engine.messages.delete(branch(engine, thread)[0])
    assert engine.threads.thread(thread.id).title == "Untitled chat"
    engine.messages.restore(undo_question)
    engine.messages.restore(undo_answer)
    reply.gate.set()
    assert (await writing).status is Status.DONE
    assert said(engine, thread) == ["Secret plan", "a", "B", "b"]


async def test_a_deleted_message_leaves_no_trace(ollama, home):
    ollama.models = {"eyes:8b": spec(abilities=["vision"])}
    ollama.helper = lambda _: Reply(["A zebra sign"])
    async with Engine(home) as engine:
        thread = seed(engine, ["Hello", "Hi"], Thread(titled=True))
        note = await engine.attachments.add_data(thread.id, "n.txt", b"zebra file")
        picture = await engine.attachments.add_file(thread.id, INPUTS / "plain.png")
        ollama.replies.append(Reply(["A zebra, then."]))
        await ask(engine, thread, "I keep a zebra at home.", note, picture)
        await engine.housekeeping.tend()
        assert engine.threads.disk.memories.count() == 1
        await engine.messages.delete(branch(engine, thread)[2])
        await engine.search.catch_up()
        assert engine.search.search("zebra") == []
    assert files_holding(home.root, "zebra") == []
    assert list(home.attachments.iterdir()) == []


async def test_a_branch_is_a_chat_of_its_own_with_the_same_settings(engine):
    thread = seed(engine, ["A", "a", "B", "b"])
    engine.scopes.change(Scope.of(thread), Snapshot(effort=Effort.OFF), model_chosen=True)
    engine.scopes.change(Scope.of(Thread()), Snapshot(), model_chosen=True)
    new = engine.messages.branch_off(branch(engine, thread)[1])
    await engine.trash.erase(thread.id)
    assert (new.title, said(engine, new)) == ("Branch of A", ["A", "a"])
    assert engine.threads.open(new).snapshot.effort is Effort.OFF


async def test_an_archived_chat_is_found_but_not_listed_until_it_goes_on(engine):
    thread = seed(engine, ["Walnuts", "Yes"])
    engine.editor.archive([thread.id], True)
    listing = engine.threads.listing(10)
    await engine.search.catch_up()
    assert (listing.threads, listing.archived_count) == ((), 1)
    assert engine.search.search("walnut")[0].thread == replace(thread, archived=True)
    await ask(engine, thread, "More")
    assert len(engine.threads.listing(10).threads) == 1


async def test_choosing_a_search_provider_turns_search_on_in_no_old_chat(engine):
    asked, imported = Thread(), seed(engine, ["A", "a"])
    engine.scopes.adopt(Scope.of(asked), Snapshot())
    await engine.change_settings({"search_provider": "ollama"})
    engine.scopes.change(Scope.of(Thread()), Snapshot(search=True), model_chosen=False)
    searches = [engine.scopes.read(Scope.of(each)).search for each in (asked, imported, Thread())]
    assert searches == [False, False, True]
