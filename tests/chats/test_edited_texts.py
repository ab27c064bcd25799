import sqlite3
from contextlib import closing

import pytest

from inglenook.chats.edited_texts import MAX_CHARACTERS, Editor
from inglenook.common.errors import InglenookError
from inglenook.engine import Engine
from inglenook.markdown.round_trip import from_markdown
from inglenook.store.records import Draft, FoundIn, Thread, new_id
from inglenook.store.rows.text_versions import MadeBy
from tests.support import files_holding
from tests.support.chats import ask, branch, edit_text, seed, texts
from tests.support.ollama.model_shapes import spec

LONG = "\n\n".join(f"Clause {n} says that the tenant keeps room {n} clean." for n in range(200))


def answer_with(engine, text, thread=None):
    return branch(engine, seed(engine, ["Write a letter", text], thread))[-1]


def type_in(engine, editor, markdown, *how):
    return engine.edited_texts.save(editor, from_markdown(markdown), *how)


async def sent_with_next(engine, ollama, answer, question="Is it polite?"):
    await ask(engine, engine.threads.thread(answer.thread_id), question, memory=False)
    return texts(ollama.questions[-1])[-1]


async def test_nothing_is_stored_before_the_first_edit_and_typing_is_one_version(engine):
    answer = answer_with(engine, "* Dear   Ada")
    editor = Editor(await engine.edited_texts.of_answer(answer))
    type_in(engine, editor, "- Dear   Ada")
    assert engine.threads.edited_texts(answer.thread_id) == ()
    for words in ("Dear B", "Dear Bo,"):
        type_in(engine, editor, words)
    text = type_in(engine, editor, "Hi Bo", MadeBy.MODEL, "shorter")
    assert [each.made_by for each in text.versions] == [MadeBy.MODEL, MadeBy.TYPING, MadeBy.COPYING]
    assert (text.others, text.current.name) == ([], "Hi Bo")
    assert branch(engine, Thread(answer.thread_id))[-1] == answer


async def test_undo_goes_back_step_by_step_after_a_restart(ollama, home):
    async with Engine(home) as engine:
        editor = await edit_text(engine, answer := answer_with(engine, "One"), "Two")
        type_in(engine, editor, "Three", MadeBy.MODEL)
    for expected in ("Two", "One", None):
        async with Engine(home) as engine:
            editor = Editor(await engine.edited_texts.of_answer(answer))
            text = engine.edited_texts.undo(editor, editor.text.current.undo_id)
            assert (text and text.current.markdown) == expected
            stored = engine.threads.disk.text_versions.whole(answer.thread_id)
            assert {each.markdown for each in stored} == {"One", "Two", "Three"}


async def test_two_windows_keep_both_their_versions(engine):
    one = await edit_text(engine, answer := answer_with(engine, "Start"), "Mine")
    other = await edit_text(engine, answer, "Yours")
    text = type_in(engine, one, "Mine, longer")
    assert [each.id for each in text.others] == [other.text.current.id]
    assert type_in(engine, one, "Settled", MadeBy.MODEL).others == []


async def test_the_chat_knows_the_text_and_its_prompt_extends_the_last(engine, ollama):
    answer = answer_with(engine, "Rent is 900.", Thread(titled=True))
    await sent_with_next(engine, ollama, answer)
    editor = await edit_text(engine, answer, "Rent is 950.")
    assert "Rent is 950." in await sent_with_next(engine, ollama, answer)
    assert "Rent is" not in await sent_with_next(engine, ollama, answer)
    type_in(engine, editor, "Rent is 900.")
    assert "Rent is 900." in await sent_with_next(engine, ollama, answer)
    for before, after in zip(ollama.questions, ollama.questions[1:], strict=False):
        assert after["messages"][: len(before["messages"])] == before["messages"]


async def test_of_a_long_text_only_the_changes_are_sent(engine, ollama):
    ollama.models = {"chat:8b": spec(window=32768)}
    answer = answer_with(engine, LONG, Thread(titled=True))
    await edit_text(engine, answer, LONG.replace("room 7 clean", "room 7 locked"))
    sent = await sent_with_next(engine, ollama, answer)
    assert "room 7 locked" in sent and "room 8" not in sent
    assert "room 7" not in await sent_with_next(engine, ollama, answer)


async def test_of_one_that_does_not_fit_the_matching_parts_are_sent(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    answer = answer_with(engine, "Short", Thread(titled=True))
    await edit_text(engine, answer, f"{LONG}\n\nPets are forbidden.")
    assert "Pets are forbidden." in await sent_with_next(
        engine, ollama, answer, "Are pets allowed?"
    )
    (step, _) = branch(engine, Thread(answer.thread_id))[-1].parts
    assert step.title.startswith("Read only a part of your text")


async def test_a_text_file_is_not_markdown_and_a_huge_one_is_refused(engine):
    thread = seed(engine, ["Q", "A"])
    file = await engine.attachments.add_data(thread.id, "a.txt", b"# 1 *a*\r\nb\r\n\r\n- c")
    pieces = from_markdown((await engine.edited_texts.of_file(thread.id, file)).current.markdown)
    assert [each.spans[0].text for each in pieces] == ["# 1 *a*\nb", "- c"]
    huge = await engine.attachments.add_data(thread.id, "b.txt", b"a " * MAX_CHARACTERS)
    with pytest.raises(InglenookError, match="200,000 characters"):
        await engine.edited_texts.of_file(thread.id, huge)


@pytest.mark.parametrize("deleted", ["text", "chat"])
async def test_it_is_found_and_backed_up_until_it_is_deleted(engine, home, deleted):
    await edit_text(engine, answer := answer_with(engine, "Dear Ada"), "Dear **Zebrafish**")
    seed(engine, ["Another", "chat"])
    await engine.housekeeping.tend()
    (hit,) = engine.search.search("zebraf")
    assert (hit.kind, hit.digest) == (FoundIn.TEXT, answer.id)
    assert files_holding(home.backups, "Zebrafish")
    if deleted == "chat":
        await engine.trash.erase(answer.thread_id)
    else:
        engine.edited_texts.restore(engine.edited_texts.delete(answer.thread_id, answer.id))
        await engine.housekeeping.tend()
        assert engine.search.search("zebraf") == [hit]
        engine.edited_texts.delete(answer.thread_id, answer.id)
        engine.threads.disk.undoable.clear()
    await engine.housekeeping.tend()
    assert files_holding(home.root, "Zebrafish") + files_holding(home.root, "zebrafish") == []


async def test_it_goes_along_into_a_branch_and_a_temporary_one_stays_off_the_disk(engine, home):
    answer = answer_with(engine, "Dear Ada", Thread(new_id(temporary=True)))
    await edit_text(engine, answer, "Dear Zebrafish")
    branched = engine.messages.branch_off(answer)
    assert files_holding(home.root, "Zebrafish") == []
    kept = await engine.editor.keep(branched.id, id=new_id())
    text = await engine.edited_texts.of_answer(branch(engine, kept)[-1])
    assert text.current.markdown == "Dear Zebrafish"


async def test_an_answer_that_was_left_half_edited_in_the_message_box_is_a_text(ollama, home):
    async with Engine(home) as engine:
        answer = answer_with(engine, "Sydney")
        engine.threads.disk.drafts.put(answer.edit_key, Draft("Canberra"))
    with closing(sqlite3.connect(home.database)) as db, db:
        db.execute("DROP TABLE text_versions")
        db.execute("DELETE FROM _sqlite_migrations WHERE name = '016_text_versions'")
    async with Engine(home) as engine:
        assert (await engine.edited_texts.of_answer(answer)).current.markdown == "Canberra"
