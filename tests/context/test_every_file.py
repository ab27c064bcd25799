import re

import pytest

from inglenook.common.errors import Remedy
from inglenook.store.records import ChatOptions, Thread
from tests.support.chats import ask_at_length as ask
from tests.support.chats import steps, texts
from tests.support.file_tables import attach_folder
from tests.support.ollama.scripted import Reply

FILLER = "Ladders are checked before they leave the yard. " * 12 + "\n\n"


def folder_of(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, "utf-8")
    return path


async def space_with(engine, path, files):
    space = engine.spaces.add("Home")
    await engine.space_documents.add(space.id, [folder_of(path, files)])
    return space.id


def last_question(ollama):
    return texts(ollama.questions[-1])[-1]


def notes_taken(ollama):
    return [texts(each)[-1] for each in ollama.helpers if "Write brief notes" in texts(each)[-1]]


BILLS = {"mill-lane/water.txt": "It comes to 84 pounds.", "quay-street/water.txt": "131 pounds."}


async def test_files_keep_their_folders(engine, ollama, tmp_path):
    files = await attach_folder(engine, folder_of(tmp_path / "bills", BILLS))
    await ask(engine, Thread(), "What is the bill for Quay Street?", *files)
    assert "[file: quay-street/water.txt]\n131 pounds." in last_question(ollama)


async def test_names_and_folders_are_searched_also_after_a_rename(engine, ollama, tmp_path):
    space_id = await space_with(engine, tmp_path / "in", BILLS | {"scan7.txt": "Excess 250."})
    await ask(engine, Thread(space_id=space_id), "How much do I owe for Quay Street?")
    assert "131 pounds" in last_question(ollama)
    (tmp_path / "in/scan7.txt").rename(tmp_path / "in/caravan insurance.txt")
    await ask(engine, Thread(space_id=space_id), "What do I have on the caravan?")
    assert "caravan insurance.txt, line 1\nExcess 250." in last_question(ollama)


async def test_the_model_knows_the_count_and_the_names_that_fit(engine, ollama, tmp_path):
    files = {f"recipe number {n:03}.txt": f"Bake for {n} minutes." for n in range(400)}
    thread = Thread(space_id=await space_with(engine, tmp_path / "in", files))
    await ask(engine, thread, "How long is it baked?")
    assert re.search(r"400 files: in/recipe number 000.*; and 3\d\d more", last_question(ollama))
    await ask(engine, thread, "And at what heat?")
    assert "400 files" not in last_question(ollama)
    answer = await ask(engine, Thread(space_id=thread.space_id), "Which documents do you have?")
    assert "number 200" in last_question(ollama) and "No passage" not in last_question(ollama)
    assert re.fullmatch(r"Listed \d+ of 400 files", steps(answer)[0].title)


async def test_an_unticked_file_is_never_sent(engine, ollama, tmp_path):
    space_id = await space_with(engine, tmp_path / "in", BILLS)
    options = ChatOptions(unticked=["in/quay-street/water.txt"])
    thread = Thread(space_id=space_id, options=options)
    for question in ("How much is the water at Quay Street?", "Summarise all of these"):
        await ask(engine, thread, question)
    assert "131" not in str(ollama.prompts) and "quay-street" not in str(ollama.prompts)
    assert "84 pounds" in str(ollama.prompts) and "unticked" not in str(ollama.prompts)


async def test_a_request_about_everything_reads_each_file_once(engine, ollama, tmp_path):
    files = {f"{name}.txt": f"{name} {FILLER * 14}" for name in ("Ash", "Elm", "Fir", "Yew")}
    thread = Thread(space_id=await space_with(engine, tmp_path / "in", files | {"odd.txt": "…"}))
    await ask(engine, thread, "Hello")
    answer = await ask(engine, thread, "Make me a study guide")
    assert [step.title for step in steps(answer)] == [
        "Read 4 files: in/Ash.txt, in/Elm.txt, in/Fir.txt, in/Yew.txt",
        "Nothing came from 1 file: in/odd.txt",
    ]
    assert len(notes_taken(ollama)) == 4 and "Nothing came from" in last_question(ollama)
    (tmp_path / "in/Elm.txt").write_text(f"Changed {FILLER * 14}")
    await ask(engine, Thread(space_id=thread.space_id), "Quiz me on everything")
    assert ["Changed" in each for each in notes_taken(ollama)[4:]] == [True]


async def test_a_comparison_hears_from_every_file_in_any_words(engine, ollama, tmp_path):
    files = {
        f"{n}.txt": f"{FILLER * 4}We mend faults for {n} months.\n\n{FILLER * 4}"
        for n in range(12, 60, 6)
    }
    attached = await attach_folder(engine, folder_of(tmp_path / "in", files))

    def note(_):
        return Reply(re.findall(r"\d+ months", texts(ollama.requests[-1])[-1])[:1] or ["?"])

    ollama.helper = note
    await ask(engine, Thread(), "Which of these quotes has the best guarantee?", *attached)
    for months in range(12, 60, 6):
        assert f"We mend faults for {months} months." in last_question(ollama)


async def test_a_pile_is_searched_in_this_turn_and_the_next(engine, ollama, tmp_path):
    files = {f"{n}.txt": f"Locker {n} holds the key to room r{n}x." for n in range(300)}
    attached = await attach_folder(engine, folder_of(tmp_path / "in", files))
    await ask(engine, thread := Thread(), "Where is the key to r7x?", *attached)
    assert "[300 files: 0.txt; " in last_question(ollama) and "Locker 7 " in last_question(ollama)
    await ask(engine, thread, "Where is the key to r123x?")
    assert "Locker 123 " in last_question(ollama)
    assert ollama.questions[1]["messages"][:2] == ollama.questions[0]["messages"]


async def test_code_counts_the_entries_of_a_long_list(engine, ollama):
    text = "# Members\n\n" + "".join(f"## Member {n}\n\n{FILLER[:240]}\n\n" for n in range(117))
    file = await engine.attachments.add_data("", "members.md", text.encode())
    await ask(engine, Thread(), "How many members are there?", file)
    assert "members.md has 117 headings, from “Member 0” to “Member 116”" in last_question(ollama)


STORY = "".join(f"Paragraph {n} cost 1,200 pounds. {FILLER[:300]}\n\n" for n in range(40))


def script_rewriting(ollama, change):
    class Replies(list):
        def popleft(self):
            return change(texts(ollama.requests[-1])[-1].partition("result alone.\n\n")[2])

    ollama.replies = Replies([None])


@pytest.mark.parametrize("request_", ["Translate this into French.", "Corrige la ortografía"])
async def test_all_of_a_long_text_is_rewritten_in_order(engine, ollama, request_):
    script_rewriting(ollama, lambda part: Reply([part.upper()]))
    file = await engine.attachments.add_data("", "story.md", STORY.encode())
    answer = await ask(engine, Thread(), request_, file)
    assert answer.content.split() == STORY.upper().split()
    assert answer.content.count("\n\n") == 39
    assert (answer.problem, answer.findings, len(ollama.questions) > 3) == (None, [], True)


async def test_what_a_rewriting_loses_or_changes_is_told(engine, ollama):
    def change(part):
        return Reply(
            [part[:40] if "Paragraph 0 " in part else part.replace("39 cost 1,2", "39 cost 2,1")]
        )

    script_rewriting(ollama, change)
    file = await engine.attachments.add_data("", "story.md", STORY.encode())
    answer = await ask(engine, Thread(), "Translate this into French.", file)
    assert answer.problem.text.startswith("Compare this with the original at line 1.")
    assert (answer.problem.remedy, answer.findings) == (
        Remedy.NONE,
        ["Not found in your files: “2,100”."],
    )


async def test_no_word_of_files_that_do_not_match_goes_beside_an_attached_one(
    engine, ollama, tmp_path
):
    thread = Thread(space_id=await space_with(engine, tmp_path / "in", BILLS))
    note = await engine.attachments.add_data(thread.id, "note.txt", b"The zebra is called Zed.")
    await ask(engine, thread, "What is the zebra called?", note)
    await ask(engine, thread, "How does one spell that zebra name?")
    assert "No passage" not in str(ollama.questions)
