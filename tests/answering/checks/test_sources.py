import json

from inglenook.store.parts import Passage
from inglenook.store.records import Thread
from tests.support.chats import ask, branch, texts
from tests.support.checks import LEASE
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.scans import printed, saved
from tests.support.servers import inglenook


async def answered(engine, ollama, reply, question, *files, thread=None):
    ollama.replies.append(Reply([reply]))
    attached = [await engine.attachments.add_data("", name, data) for name, data in files]
    return await ask(engine, thread or Thread(), question, *attached)


async def test_a_short_document_is_a_source_at_the_very_sentence(engine, ollama):
    files = [("lease.txt", LEASE.encode()), ("pets.txt", b"The cat is called Tibbs.")]
    reply = "The deposit is **£1,800**. Your cat is called Tibbs. I hope that helps!"
    answer = await answered(engine, ollama, reply, "The deposit, and my cat?", *files)
    (text,) = answer.texts
    assert text.with_marks == reply.replace("**.", "**. [1]").replace("Tibbs.", "Tibbs. [2]")
    assert [each.title for each in answer.sources] == ["lease.txt, line 1", "pets.txt, line 1"]
    _, start, end = Passage.at(text.ties[0].sentence.url)
    assert (answer.content, LEASE[start:end]) == (reply, "The deposit is £1,800.")
    assert branch(engine, engine.threads.thread(answer.thread_id))[-1].parts == answer.parts


async def test_one_mark_means_one_passage_throughout_a_chat(engine, ollama, tmp_path):
    (tmp_path / "boiler.txt").write_text("The boiler is serviced in October.")
    (tmp_path / "piano.txt").write_text("The piano is tuned in March.")
    space = engine.spaces.add("Hall")
    await engine.space_documents.add(space.id, sorted(tmp_path.glob("*.txt")))
    thread = Thread(space_id=space.id)
    await answered(engine, ollama, "In October [1].", "When is the boiler serviced?", thread=thread)
    reply = "The piano is tuned in March [2]. The boiler is serviced in October [1]."
    answer = await answered(engine, ollama, reply, "When is the piano tuned?", thread=thread)
    assert "[2] piano.txt" in answer.context and answer.content == reply
    assert {each.mark: each.title[:5] for each in answer.sources} == {2: "piano", 1: "boile"}
    reply = "The piano is tuned in March [1]. Good luck [9]."
    answer = await answered(engine, ollama, reply, "And the piano again?", thread=thread)
    assert answer.content == "The piano is tuned in March [2]. Good luck."
    assert "[3]" not in answer.context and [each.mark for each in answer.sources] == [2]


async def test_an_answer_that_shares_no_word_still_lists_its_file(engine, ollama):
    answer = await answered(engine, ollama, "是的。", "可以吗？", ("lease.txt", LEASE.encode()))
    assert [each.title for each in answer.sources] == ["lease.txt"]


async def test_a_table_and_a_photo_are_sources(engine, ollama):
    rows = "item,cost\n" + "".join(f"thing {n},{n * 7}\n" for n in range(1, 40))
    answer = await answered(engine, ollama, "It is 5,460.", "Total?", ("a.csv", rows.encode()))
    assert ([each.title for each in answer.sources], answer.findings) == (["a.csv"], [])
    ollama.models = {"chat:8b": spec(abilities=["vision"])}
    photo = saved(printed(["Corner Bakery, High Street", "Two loaves 7.80", "Paid by card"]))
    reply = "Two loaves cost 7.30."
    answer = await answered(engine, ollama, reply, "How much?", ("b.png", photo))
    assert [each.title for each in answer.sources] == ["b.png"]
    assert answer.findings == ["Not found in your files: “7.30”. The nearest is “7.80”."]


async def test_general_knowledge_is_not_doubted_and_the_next_prompt_has_the_correction(
    engine, ollama
):
    thread, reply = Thread(), "Newton was born in 1643, and 17 × 23 = 381."
    answer = await answered(engine, ollama, reply, "Tell me two things", thread=thread)
    assert answer.findings == ["Corrected 381 to 391. The sum was worked out again."]
    await ask(engine, thread, "Thanks")
    assert reply.replace("381", "391") in texts(ollama.questions[1])


async def test_a_figure_from_a_part_that_was_not_read_is_said_to_be_that(engine, ollama):
    filler = "".join(f"Clause {n} is about the garden and the hedge.\n\n" for n in range(900))
    book = f"The boiler costs 4,217 pounds.\n\n{filler}The roof took 8,391 pounds.".encode()
    reply, question = "The boiler costs 8,391 pounds.", "What does the boiler cost?"
    (doubt,) = (await answered(engine, ollama, reply, question, ("a.txt", book))).texts[0].doubts
    assert (doubt.why.kind, doubt.nearest) == ("not_in_part_read", "4,217")


def test_ask_tells_of_doubts_and_corrections_and_gives_programs_the_sources(ollama, tmp_path):
    (lease := tmp_path / "lease.txt").write_text(LEASE, "utf-8")
    ollama.replies.append(Reply(["The rent is 1,450 a month. By the way, 17 * 23 = 381."]))
    done = inglenook("ask", "--json", "--attach", lease, "The rent? And 17 * 23?")
    given = json.loads(done.stdout)
    assert given["reply"].endswith("= 391.")
    assert given["doubts"] == [{"text": "1,450", "why": "Not found in your files"}]
    assert given["sources"] == [{"mark": 1, "file": "lease.txt", "place": "line 1", "text": LEASE}]
    assert "Corrected 381 to 391" in done.stderr and "Not found in your files" in done.stderr
