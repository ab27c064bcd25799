"""A document's tables are queried like a sheet's."""

import pytest

from inglenook.store.blobs import Rendition
from inglenook.store.records import Space, SpaceFile, Thread, new_id
from tests.support.chats import ask, steps
from tests.support.documents import placed
from tests.support.drawn_pdf import drawn_pdf
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.tables import database_with

HEADER = "| Part | Cost |\n| --- | --- |\n"
FIRST = f"[p. 1]\nPlan 2024\n\n{HEADER}| A | 11 |\n| B | 25 |\n| C | **7** |\n\nPage 1\n\n[p. 2]\n"
MORE = "| E | 3 |\n| F | 40 |\n| G | 9 |"
ROWS = [("Part", "Cost"), ("Bolts", "11.50"), ("Nuts", "25.00"), ("Pins", "7.25"), ("Caps", "3.00")]
PARTS = drawn_pdf(
    placed(
        *((72 + 150 * x, 700 - 16 * y, t) for y, row in enumerate(ROWS) for x, t in enumerate(row))
    )
)


@pytest.mark.parametrize(
    ("rest", "sums"),
    [
        (f"Acme Ltd\n\n{HEADER}{MORE}", [95]),
        (f"| D | 5 |\n| --- | --- |\n{MORE}", [100]),
        (f"Plan 2024 (continued)\n\n{HEADER}{MORE}\n| Total | 95 |", [95]),
        (f"Spent 2024\n\n{HEADER}{MORE}", [43, 52]),
        (f"| Town | Cost |\n| --- | --- |\n{MORE}", [43, 52]),
        ("| Word | Meaning |\n| --- | --- |\n| a | b |\n| c | d |\n| e | f |", [43]),
    ],
)
def test_a_table_goes_on_over_the_page_unless_another_begins(rest, sums):
    database, tables = database_with(FIRST + rest, "t.pdf", Rendition.TEXT)
    totals = (database.db.execute(f"SELECT sum(cost) FROM {t.name}").fetchone() for t in tables)
    assert [total for (total,) in totals] == sums


def test_a_statements_balance_is_carried_from_page_to_page():
    header = "| Text | Out | In | Balance |\n| --- | --- | --- | --- |\n"
    first = (
        "| Start |  |  | 1,000.00 |\n| Shop | 45.50 |  | 954.50 |\n| Pay |  | 800.00 | 1,754.50 |"
    )
    second = "| Áthozat |  |  | 1,754.50 |\n| Rent | 600.00 |  | 1,154.50 |"
    text = f"[p. 1]\n{header}{first}\n\n[p. 2]\n{header}{second}"
    _, (table,) = database_with(text, "t.pdf", Rendition.TEXT)
    assert (table.source, table.rows) == ("t.pdf, pages 1 to 2", 3)
    assert "from 1000 to 1154.50" in table.notes[0]


async def test_a_pdf_is_still_read_and_its_table_is_queried(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    ollama.replies.append(
        Reply([], calls=[("query_table", {"sql": "SELECT sum(cost) FROM parts"})])
    )
    file = await engine.attachments.add_data((thread := Thread()).id, "parts.pdf", PARTS)
    answer = await ask(engine, thread, "What is the total cost?", file)
    assert "Table parts (4 rows)" in answer.context and "| Caps |" in str(ollama.questions[0])
    assert answer.tool_uses[0].table.rows == (("46.75",),)


async def test_a_document_without_figures_brings_no_tool(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    letter = drawn_pdf(placed((72, 700, "Dear Ann, the total is 12.")))
    file = await engine.attachments.add_data((thread := Thread()).id, "letter.pdf", letter)
    answer = await ask(engine, thread, "What is the total?", file)
    assert "query_table" not in str(ollama.questions[0]) and steps(answer) == ()


async def test_a_spaces_document_gives_its_figures_when_it_is_asked_about(engine, ollama):
    ollama.models = {"plain:8b": spec()}
    (store := engine.threads.disk).spaces.add(Space("s", "Work"))
    file = await engine.attachments.add_data(Thread().id, "parts.pdf", PARTS)
    store.space_files.add(SpaceFile(new_id(), "s", None, file.name, file.digest, file.size))
    thread = Thread(space_id="s")
    assert "sum 46.75" not in (await ask(engine, thread, "Hello")).context
    assert "sum 46.75" in (await ask(engine, thread, "What do the parts cost?")).context
