"""The built-in tools, called by a real model."""

import pytest

from inglenook.answering.options import TurnOptions
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.store.records import Draft, Thread
from tests.support.chats import start, steps
from tests.support.ollama.able_models import GRANITE, running_with


@pytest.fixture(scope="module")
def granite():
    with running_with(GRANITE) as address:
        yield address


@pytest.fixture
async def engine(granite, steady_persona, home, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", granite)
    async with Engine(home) as opened:
        yield opened


async def test_it_calculates_a_product(engine):
    answer = await start(engine, Thread(), "What is 1234 times 5678?")
    assert answer.tool_uses[0].title.endswith("= 7006652")
    assert "7006652" in answer.content.replace(",", "")


async def test_a_germans_thousands_are_thousands_however_it_writes_them(engine, live_in):
    live_in("de_DE")
    answer = await start(engine, Thread(), "What is 1.200 times 12?")
    assert answer.tool_uses[-1].title.endswith("= 14400 (1.200 read as 1200)")


async def test_it_totals_a_european_file_with_a_title_and_a_row_of_totals(engine):
    rows = "".join(f"{'NS'[n % 2]};1.{n:03},25 €\n" for n in range(10))
    text, thread = f"Report\n\nRegion;Amount\n{rows}Total;10.047,50 €\n", Thread()
    file = await engine.attachments.add_data(thread.id, "Orders 2024.csv", text.encode())
    answer = await start(engine, thread, "What is the total amount?", file)
    assert answer.tool_uses[-1].table.rows == (("10047.50",),)


async def test_it_plans_a_step_for_each_document(engine):
    thread = Thread(titled=True)
    files = [
        await engine.attachments.add_data(thread.id, f"{name}.txt", f"The rent is {rent}.".encode())
        for name, rent in (("Elm", 640), ("Oak", 915))
    ]
    draft, options = Draft("What is the rent in each?", tuple(files)), TurnOptions(plans=True)
    answer = await engine.runner.send(thread, None, draft, Snapshot(), options=options)
    assert answer.parts[0].title.startswith("Made a plan of")
    read = {step.citations[0].title for step in steps(answer) if step.citations}
    assert read == {"Elm.txt, all of it", "Oak.txt, all of it"}
    assert (answer.status, "640" in answer.context) == ("done", True)
