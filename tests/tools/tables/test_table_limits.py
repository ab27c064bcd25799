"""The limits of time and memory hold whatever the query is, since its process is ended."""

import subprocess
from contextlib import suppress

import psutil
import pytest

from inglenook.store.records import Thread
from inglenook.tools.tables import limits
from inglenook.tools.tables.process import FLAG
from tests.support import until
from tests.support.chats import ask
from tests.support.mcp import is_gone
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.servers import COMMAND

COUNT = "SELECT count(*) FROM t"
# One call of one function, which DuckDB cannot interrupt. It would take days.
SLOW = "SELECT levenshtein(repeat(a, 20000000), repeat('y', 20000000)) FROM t"
_BYTES_IN_SLOW = 300_000_000  # which the process reaches only once that call has begun


@pytest.fixture
def ollama(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    return ollama


def querying(ollama, *queries):
    ollama.replies.append(Reply([], calls=[("query_table", {"sql": sql}) for sql in queries]))


async def uses_in_a_new_chat(engine, ollama, *queries):
    querying(ollama, *queries)
    file = await engine.attachments.add_data((thread := Thread()).id, "t.csv", b"a,n\nx,2\n")
    return (await ask(engine, thread, "Count", file)).tool_uses


def holding_tables(parent=None):
    """Not the launcher that Windows may put before one."""
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        with suppress(psutil.Error):  # it has just ended
            if FLAG in child.cmdline():
                found.append((child, child.ppid()))
    return [child for child, _ in found if child.pid not in {above for _, above in found}]


async def test_a_function_that_cannot_be_interrupted_is_ended(engine, ollama, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.5)
    (slow,) = await uses_in_a_new_chat(engine, ollama, SLOW)
    assert slow.state == "failed" and "took over 0.5 seconds" in slow.result
    await until(lambda: not holding_tables())


@pytest.mark.parametrize(
    "value",
    [
        "lpad(a, 2000000000, 'y')",
        "lpad(a, (n * 1000 * 1000 * 1000)::INTEGER, 'y')",
        "replace(repeat(a, 50000), a, repeat(a, 50000))",
    ],
)
async def test_one_huge_value_is_stopped_and_the_next_query_works(
    engine, ollama, monkeypatch, value
):
    monkeypatch.setattr(limits, "QUERY_SECONDS", 300)
    monkeypatch.setattr(limits, "memory", lambda: 2**20)
    huge, count = await uses_in_a_new_chat(engine, ollama, f"SELECT md5({value}) FROM t", COUNT)
    assert huge.state == "failed" and "needs more memory" in huge.result
    assert count.table.rows == (("1",),)


async def test_only_the_latest_two_chats_keep_a_process_and_a_lost_one_is_replaced(engine, ollama):
    for _ in range(2):
        await uses_in_a_new_chat(engine, ollama, COUNT)
    file = await engine.attachments.add_data((thread := Thread()).id, "t.csv", b"a,n\nx,2\n")
    await ask(engine, thread, "Look", file)
    await until(lambda: len(holding_tables()) == 2)
    for process in holding_tables():
        process.kill()
        await until(lambda process=process: is_gone(process.pid))
    querying(ollama, COUNT)
    assert (await ask(engine, thread, "Count")).tool_uses[0].table.rows == (("1",),)


async def test_a_query_ends_even_if_the_app_is_killed(ollama, tmp_path):
    (file := tmp_path / "t.csv").write_text("a,n\nx,2\n")
    querying(ollama, SLOW)
    with subprocess.Popen([*COMMAND, "ask", "--attach", file, "Count"]) as app:
        try:
            await until(lambda: ollama.questions, 60)
            (tables,) = holding_tables(app.pid)
            await until(lambda: tables.memory_info().rss > _BYTES_IN_SLOW, 60)
        finally:
            app.kill()
    await until(lambda: is_gone(tables.pid))
