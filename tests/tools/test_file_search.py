"""A model searches the chat's documents and its Space for itself."""

import pytest

from inglenook.store.records import Thread
from tests.support.chats import ask, steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

FILLER = "".join(f"Section {n}. Corridors are swept on day {n}.\n\n" for n in range(900))
RULES = f"{FILLER}The boiler code is 4417.\n\n{FILLER}"


@pytest.fixture(autouse=True)
def _calls_tools(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


def searching(ollama, query):
    ollama.replies.append(Reply([], calls=[("search_files", {"query": query})]))


async def attach(engine, thread, name, text):
    return await engine.attachments.add_data(thread.id, name, text.encode())


async def test_it_is_offered_from_the_first_long_document_on(engine, ollama):
    thread = Thread()
    await ask(engine, thread, "Short?", await attach(engine, thread, "note.txt", "Buy milk."))
    await ask(engine, thread, "Long?", await attach(engine, thread, "rules.txt", RULES))
    await ask(engine, thread, "Thanks")
    assert ["search_files" in offered(each) for each in ollama.questions] == [False, True, True]


async def test_its_passages_are_numbered_after_those_already_sent(engine, ollama):
    searching(ollama, "boiler code")
    file = await attach(engine, thread := Thread(), "rules.txt", RULES)
    answer = await ask(engine, thread, "When are corridors swept?", file)
    (use,), sent = answer.tool_uses, len(steps(answer)[0].citations)
    assert use.title == "Searched your files for “boiler code”"
    assert f"[{sent + 1}] rules.txt" in use.result and "4417" in use.result
    span = answer.citations[sent].span_in(RULES)
    assert "The boiler code is 4417." in RULES[span.start : span.stop]


async def test_it_finds_a_spaces_files_and_no_other_chats(engine, ollama, tmp_path):
    await ask(engine, other := Thread(), "Hi", await attach(engine, other, "rules.txt", RULES))
    (path := tmp_path / "gate.txt").write_text("The gate opens with 9021.")
    space = engine.spaces.add("Flat")
    await engine.space_documents.add(space.id, [path], lambda _: None)
    results = []
    for query in ("gate", "boiler"):
        searching(ollama, query)
        results.append((await ask(engine, Thread(space_id=space.id), "Hello")).tool_uses[0])
    assert "9021" in results[0].result
    assert results[1].title.endswith("found nothing") and not results[1].citations


@pytest.mark.parametrize(
    ("row", "gets_passages"),
    [("Shop {n},{n}4.50", False), ("Are pets allowed in the {w} wing?,Ask the warden", True)],
)
async def test_rows_of_figures_are_queried_and_rows_of_words_also_searched(
    engine, row, gets_passages
):
    rows = (row.format(n=n, w=["east", "west"][n % 2]) for n in range(3000))
    file = await attach(engine, thread := Thread(), "a.csv", "\n".join(["Name,Value", *rows]))
    answer = await ask(engine, thread, "What of the pets in shop 7?", file)
    assert "Table a (3,000 rows)" in answer.context
    assert bool(answer.citations) is gets_passages
