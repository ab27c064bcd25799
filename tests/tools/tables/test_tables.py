"""Tables through a whole turn: what a model is told, and what its SQL can and cannot do."""

import pytest

from inglenook.answering.options import TurnOptions
from inglenook.api.asking import SCRIPT
from inglenook.composer.snapshot import Snapshot
from inglenook.documents.sheets.csv_text import as_csv
from inglenook.store.parts import ResultTable, ToolState
from inglenook.store.records import Draft, Space, SpaceFile, Status, Thread, new_id
from inglenook.tools.tables import limits
from tests.support import files_holding, until
from tests.support.chats import ask, branch, start, steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

SALES = "Spring sales\n\nRegion;Amount\nNorth;1.200,50 €\nSouth;300,00 €\nNorth;0,25 €\n"
ENDLESS = "SELECT count(*) FROM range(1000000000000) a(n), sales WHERE hash(n) = 9"


@pytest.fixture(autouse=True)
def _calls_tools(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}


def querying(ollama, *queries):
    ollama.replies.append(Reply([], calls=[("query_table", {"sql": sql}) for sql in queries]))


def offered(request):
    return [tool["function"]["name"] for tool in request["tools"]]


async def attach(engine, thread, text=SALES, name="sales.csv"):
    return await engine.attachments.add_data(thread.id, name, text.encode())


async def test_a_table_is_described_once_queried_stored_and_exported(engine, ollama, tmp_path):
    await ask(engine, thread := Thread(), "Hello")
    assert "query_table" not in offered(ollama.questions[0])
    querying(ollama, "SELECT region, sum(amount) AS total FROM sales GROUP BY 1 ORDER BY 1")
    answer = await ask(engine, thread, "By region?", await attach(engine, thread))
    assert "Table sales (3 rows): region VARCHAR, amount DECIMAL" in answer.context
    assert "Spring sales" in answer.context and "Spring sales" in steps(answer)[0].title
    (use,) = answer.tool_uses
    rows = (("North", "1200.75"), ("South", "300.00"))
    assert use.table == ResultTable(("region", "total"), rows, (1,))
    assert use.result.startswith("region,total\nNorth,1200.75\nSouth,300.00")
    assert branch(engine, thread)[-1] == answer

    querying(ollama, "```sql\nSELECT sum(amount) AS total FROM Sales;\n```")
    later = await ask(engine, thread, "And in all?")
    assert (later.context, steps(later)) == ("", ())
    assert later.tool_uses[0].title == "Looked in sales.csv: total = 1500.75"
    before, after = ollama.questions[2]["messages"], ollama.questions[3]["messages"]
    assert after[: len(before)] == before

    await engine.transfer.export_chat(thread.id, path := tmp_path / "chat.md")
    assert "| region | total |\n| --- | ---: |\n| North | 1200.75 |" in path.read_text("utf-8")


async def test_sql_reaches_nothing_but_the_chats_tables(engine, ollama, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("word\nzebra\n")
    await ask(engine, other := Thread(), "Hi", await attach(engine, other, "a\nzebra", "other.csv"))
    refused = [
        f"SELECT * FROM '{secret}'",
        f"SELECT * FROM read_text('{secret}')",
        f'WITH a AS (FROM "{secret}"), "{secret}" AS (SELECT 1) FROM a',
        f"COPY sales TO '{tmp_path / 'out.csv'}'",
        "SELECT 1; DELETE FROM sales",
        "SET enable_external_access = true",
        "SELECT * FROM duckdb_settings()",
        "SELECT current_setting('home_directory') FROM sales",
        "SELECT * FROM sales, other",
    ]
    querying(ollama, *refused, "SELECT count(*) FROM sales")
    answer = await ask(engine, thread := Thread(), "Try", await attach(engine, thread))
    assert [use.state for use in answer.tool_uses] == ["failed"] * len(refused) + ["done"]
    assert answer.tool_uses[-1].table.rows == (("3",),)
    assert "zebra" not in str(answer) and not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM orders",
        "SELECT count(*) FROM table WHERE length('from table') = 10",
        "SELECT count(Orders.amount) FROM Orders",
        "SELECT count(o.amount) FROM 'my orders' o",
        "SELECT count(*) FROM sales.csv",
        "SELECT count(*) FROM 'sales.csv'",
        "WITH a AS (FROM x) SELECT count(*) FROM a WHERE amount IN (SELECT amount FROM x)",
    ],
)
async def test_a_wrong_name_means_the_only_table(engine, ollama, sql):
    querying(ollama, sql)
    answer = await ask(engine, thread := Thread(), "How many?", await attach(engine, thread))
    (use,) = answer.tool_uses
    assert use.table.rows == (("3",),) and use.title.startswith("Looked in sales.csv")


@pytest.mark.parametrize(
    ("sql", "texts"),
    [
        ("FROM orders", [SALES, "a,b\n1,2"]),
        ("FROM orders", ["Item,Cost\nTea,3\nJam,4\n\nStaff\nName,Hours,Rate\nAnn,30,12\n"]),
        ("FROM orders JOIN targets USING (region)", [SALES]),
        ("FROM sales JOIN orders USING (region)", [SALES]),
        ("FROM sqlite_master", [SALES]),
        ("FROM information_schema.tables", [SALES]),
    ],
)
async def test_it_is_not_guessed_where_another_table_may_be_meant(engine, ollama, sql, texts):
    querying(ollama, sql)
    thread = Thread()
    files = [await attach(engine, thread, text) for text in texts]
    (use,) = (await ask(engine, thread, "How many?", *files)).tool_uses
    assert use.state == "failed" and "There is no table called" in use.result


async def test_a_mistake_an_empty_result_and_a_long_one_are_explained(engine, ollama):
    querying(
        ollama,
        "SELECT price FROM sales",
        "SELECT sum(amount) FROM sales WHERE region = 'north'",
        "SELECT n, n FROM range(5000) a(n), (FROM sales LIMIT 1) ORDER BY n DESC",
    )
    answer = await ask(engine, thread := Thread(), "Try", await attach(engine, thread))
    wrong, empty, long = answer.tool_uses
    assert "price" in wrong.result and "Table sales: region VARCHAR" in wrong.result
    assert empty.title.endswith("no rows matched")
    assert (len(long.table.rows), long.table.is_cut, long.table.rows[0][0]) == (1000, True, "4999")
    assert "of over 1,000 rows. Do not add these up.)" in long.result


async def test_stop_and_the_time_limit_end_a_query(engine, ollama, monkeypatch):
    querying(ollama, ENDLESS)
    answering = start(engine, thread := Thread(), "Count", await attach(engine, thread))
    await until(lambda: branch(engine, thread)[1].tool_uses)
    await engine.runner.stop(thread.id)
    assert answering.result().status is Status.STOPPED
    monkeypatch.setattr(limits, "QUERY_SECONDS", 0.2)
    querying(ollama, ENDLESS)
    (use,) = (await ask(engine, thread, "Again")).tool_uses
    assert use.state is ToolState.FAILED and "took over 0.2 seconds" in use.result


async def test_a_model_without_tools_gets_exact_figures(engine, ollama):
    ollama.models = {"plain:8b": spec()}
    text = "item,cost\n" + "".join(f"Item {n},{n}.01\n" for n in range(20_000))
    answer = await ask(
        engine, thread := Thread(), "Total cost?", await attach(engine, thread, text)
    )
    sent = ollama.questions[0]["messages"][-1]["content"]
    assert "cost: count 20000, sum 199990200.00, average 9999.51, lowest 0.01" in sent
    assert "You have not seen every row" in sent and "199990200.00" in steps(answer)[0].detail


async def test_a_file_that_cannot_be_read_is_said_once(engine, ollama):
    file = await attach(engine, thread := Thread(), "a,x\nTea,1,234.50\nJam,3\nPie,4\n")
    answer = await ask(engine, thread, "Total?", file)
    assert "give no totals" in answer.context and "more cells" in steps(answer)[0].title
    assert steps(await ask(engine, thread, "Well?")) == ()


async def test_a_newer_file_takes_over_its_name(engine, ollama):
    await ask(engine, thread := Thread(), "Hi", await attach(engine, thread, "x\n1\n"))
    querying(ollama, "SELECT a.x AS new, b.x AS old FROM sales a, sales_2 b")
    answer = await ask(engine, thread, "And now?", await attach(engine, thread, "x\n2\n"))
    assert answer.tool_uses[0].table.rows == (("2", "1"),)


async def test_of_a_spaces_many_tables_only_those_asked_about_are_described(engine, ollama):
    store = engine.threads.disk
    store.spaces.add(Space("s", "Work"))
    files = {f"logs/day {n}.csv": f"level,line\ninfo,{n}\n" for n in range(8)}
    files |= {"invoices.csv": "client,due\nAda,5\nBo,6\n", "x.csv": "name,salary\nAda,70\n"}
    for name, text in files.items():
        digest = (await attach(engine, Thread(), text)).digest
        store.space_files.add(SpaceFile(new_id(), "s", None, name, digest, len(text)))
    thread = Thread(space_id="s")
    assert "Table" not in (await ask(engine, thread, "Hello")).context
    querying(ollama, "SELECT sum(due) FROM invoices", "SELECT line FROM day_3")
    answer = await ask(engine, thread, "What is the largest invoice?")
    assert [step.title for step in steps(answer) if "table" in step.title] == [
        "Read invoices.csv as a table of 2 rows"
    ]
    assert [use.table.rows for use in answer.tool_uses] == [(("11",),), (("3",),)]
    assert "Table x " in (await ask(engine, thread, "And the top salary?")).context


async def test_a_temporary_chats_table_stays_off_the_disk(engine, ollama, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    thread = Thread(new_id(temporary=True))
    querying(ollama, "FROM sales")
    answer = await ask(engine, thread, "Show", await attach(engine, thread, "a,b\nzebra,1\n"))
    assert answer.tool_uses[0].table.rows == (("zebra", "1"),)
    assert files_holding(tmp_path, "zebra") == []


async def test_the_apis_turns_get_no_figures_and_no_date(engine):
    draft = Draft("Total today?", (await attach(engine, thread := Thread()),))
    options = TurnOptions(caller=SCRIPT)
    assert (
        await engine.runner.send(thread, None, draft, Snapshot(), options=options)
    ).context == ""


def test_text_in_a_saved_table_does_not_become_a_formula():
    cells = ("=1+1", " @SUM(A1)", "-2+3", "a;=1", "-2.5", "a - b")
    text = as_csv(ResultTable(("+x",), tuple((cell,) for cell in cells)))
    assert text.splitlines() == ["'+x", "'=1+1", "' @SUM(A1)", "'-2+3", "a;'=1", "-2.5", "a - b"]
