import asyncio
import json
import threading

import pytest

from inglenook.answering.options import TurnOptions
from inglenook.chats.updates import Ask, Decision, MessageChanged
from inglenook.common.errors import InglenookError, Remedy
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.store.records import ChatOptions, Draft, Status, Thread
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import Item
from inglenook.sync.records.validation import check_value
from tests.support.chats import ask, ask_at_length, branch, start, texts
from tests.support.file_tables import REQUEST, attach_folder, receipt, receipts, script_reading
from tests.support.ollama.able_models import GRANITE, running_with
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.scans import printed, saved


async def table_of(engine, folder, thread=None, request=REQUEST):
    return await ask_at_length(
        engine, thread or Thread(), request, *await attach_folder(engine, folder)
    )


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.txt").write_text(text, "utf-8")
    return folder


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def asked(events):
    updates = (each for each in events if isinstance(each, MessageChanged))
    return [each for each in updates if isinstance(each.activity, Ask)]


async def test_each_file_is_read_alone_and_code_adds_up(engine, ollama, tmp_path):
    sent = script_reading(ollama, ["date", "vendor", "amount", "total"])
    answer = await table_of(engine, receipts(tmp_path / "in", 25), thread := Thread())
    table = answer.file_table
    assert table.table.columns == ("File", "date", "vendor", "amount")
    assert table.table.rows[1] == ("r001.txt", "2030-04-14", "Shop B", "€ 11.50")
    assert table.totals == ("Total of amount: € 562.50, from 25 rows",)
    assert [document.count("Vendor") for document in sent] == [1] * 25
    reads = [texts(r)[0] for r in ollama.prompts if "Document:" in texts(r)[0]]
    assert len({text.partition("Document:")[0] for text in reads}) == 1
    assert (ollama.questions, branch(engine, thread)[-1].file_table) == ([], table)
    assert engine.threads.disk.messages.get(answer.id) == answer
    item = Item("message", answer.id, thread.id)
    check_value(item, json.loads(json.dumps(Records(engine.threads.disk, None).read(item))))


async def test_every_file_has_a_row_that_tells_the_truth(engine, ollama, tmp_path):
    folder = write(
        tmp_path / "in",
        a=receipt("Ash", "03/04/2030", "1.540,00 €"),
        b=receipt("Birch", "25/04/2030", "EUR 10,00"),
        c=receipt("Cedar", "04/03/2030", "$7.25"),
        d=receipt("Ash", "03/04/2030", "1.540,00 €"),
        e="Vendor: Elm\nThanks for coming.",
        f=receipt("Fir", "26/04/2030", "£5.00"),
        g="",
    )
    wrong = [{"date": "N/A", "vendor": "Fir", "amount": "£6.00"}]
    script_reading(ollama, instead=lambda document: wrong if "Fir" in document else None)
    answer = await table_of(engine, folder)
    assert answer.file_table.table.rows == (
        ("a.txt", "2030-04-03", "Ash", "€ 1540.00", ""),
        ("b.txt", "2030-04-25", "Birch", "€ 10.00", ""),
        ("c.txt", "2030-04-03", "Cedar", "$ 7.25", ""),
        ("d.txt", "2030-04-03", "Ash", "€ 1540.00", "A copy of a.txt, so it is not counted."),
        ("e.txt", "", "Elm", "", ""),
        ("f.txt", "", "Fir", "6.00", ""),
        ("g.txt", "", "", "", "Not read. “g.txt” is empty."),
    )
    assert answer.file_table.totals == (
        "Total of amount: € 1550.00, from 2 rows",
        "Total of amount: $ 7.25, from 1 row",
        "2 rows with no usable amount could not be added.",
        "Could not read g.txt.",
        "Left out as a copy: d.txt.",
        "1 value to check.",
        "In date, 04/03/2030 was taken to have the month before the day, which is a guess.",
    )
    assert answer.findings == ["f.txt: Not found in this file: “£6.00”."]


@pytest.mark.parametrize("size", ["8B", "350M"])
async def test_a_file_that_lists_several_things_has_a_row_for_each(engine, ollama, tmp_path, size):
    ollama.models = {"chat": spec(parameters={"8B": 8e9, "350M": 35e7}[size])}
    lines = [("14/05/2030", "Ash", "4.00"), ("15/05/2030", "Elm", "4.00")]
    folder = write(receipts(tmp_path / "in", 2), z="\n".join(map(" ".join, lines)))
    rows = [dict(zip(("date", "vendor", "amount"), each, strict=True)) for each in lines]

    def instead(document):
        own = [row for row in rows if row["date"] in document and "Receipt" not in document]
        return Reply([json.dumps(own[0])]) if len(own) == 1 else own * 2  # it loops, too

    script_reading(ollama, instead=instead)
    table = (await table_of(engine, folder)).file_table
    assert table.table.rows[2:] == (
        ("z.txt", "2030-05-14", "Ash", "4.00"),
        ("z.txt", "2030-05-15", "Elm", "4.00"),
    )


@pytest.mark.parametrize(
    ("parameters", "amounts", "shown", "doubt"),
    [
        (3e9, ["2.30", "1.40"], "3.70", ""),
        (3e9, ["10.00"], "3.70", ""),
        (8e9, ["10.00"], "10.00", "The file's figures come to 3.70"),
    ],
)
async def test_arithmetic_helps_a_small_model_and_doubts_an_able_one(
    engine, ollama, tmp_path, parameters, amounts, shown, doubt
):
    ollama.models = {"chat": spec(parameters=parameters)}
    bill = "Ash 14/05/2030\nTea 2.30\nBun 1.40\nTotal 3.70\nCash 10.00\nChange 6.30"
    rows = [{"date": "14/05/2030", "vendor": "Ash", "amount": each} for each in amounts]
    script_reading(ollama, instead=lambda text: rows if "Tea" in text else None)
    table = (await table_of(engine, write(receipts(tmp_path / "in", 2), z=bill))).file_table
    assert [(row.cells[2].shown, row.cells[2].doubt) for row in table.rows[2:]] == [(shown, doubt)]


async def test_a_value_deep_in_a_long_file_is_found_and_a_bad_reply_is_told(
    engine, ollama, tmp_path
):
    filler = "Keys are handed back in person.\n\n" * 2000
    folder = write(receipts(tmp_path / "in", 2), z=filler + receipt("Yew", "20/01/2030", "€9.00"))
    script_reading(ollama, instead=lambda text: Reply(["Sorry."]) if "Shop A" in text else None)
    first, _, last = (await table_of(engine, folder)).file_table.table.rows
    assert first[-1] == "Not read. chat:8b gave no usable reply."
    assert last == ("z.txt", "2030-01-20", "Yew", "€ 9.00", "")


async def test_photos_are_read_by_their_text_with_a_model_that_cannot_see(engine, ollama, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for n in range(3):
        lines = receipt("Harbor Cafe", f"2{n}/04/2030", f"1{n}.50").splitlines()
        (folder / f"{n}.png").write_bytes(saved(printed(lines)))
    script_reading(ollama, instead=lambda text: [{"amount": text.split()[-1]}])
    answer = await table_of(engine, folder, thread := Thread())
    assert answer.file_table.totals == ("Total of amount: 34.50, from 3 rows",)
    assert (await ask(engine, thread, "Thanks!")).status is Status.DONE
    assert "Total of amount: 34.50" in texts(ollama.questions[-1])[-2]


async def test_long_work_asks_first_and_takes_other_columns(engine, ollama, events, tmp_path):
    sent, files = script_reading(ollama), await attach_folder(engine, receipts(tmp_path / "in", 31))
    answering = start(engine, thread := Thread(), REQUEST, *files)
    await until(lambda: asked(events))
    update = asked(events)[0]
    assert (update.activity.columns, sent) == ("date, vendor, amount", [])
    engine.runner.decide(update.message.id, Decision.NO, "vendor; VAT")
    answer = await answering
    assert answer.problem.remedy is Remedy.START
    table = (await engine.runner.regenerate(thread.id, answer.parent_id, Snapshot())).file_table
    assert (table.table.columns, len(table.rows)) == (("File", "vendor", "VAT"), 31)


async def test_quitting_loses_no_row_and_no_file_is_read_twice(ollama, home, tmp_path):
    held = Reply([], gate=threading.Event())
    sent = script_reading(ollama, instead=lambda text: held if len(sent) == 3 else None)
    async with Engine(home) as engine:
        files = await attach_folder(engine, receipts(tmp_path / "in", 5))
        start(engine, thread := Thread(), REQUEST, *files)
        await until(lambda: len(sent) == 3)
    held.gate.set()
    async with Engine(home) as engine:
        stopped = branch(engine, thread)[-1]
        assert (len(stopped.file_table.rows), stopped.file_table.totals) == (2, ())
        assert (stopped.problem.remedy, stopped.attachments) == (Remedy.GO_ON, ())
        answer = await engine.runner.regenerate(thread.id, stopped.parent_id, Snapshot())
    assert (len(answer.file_table.rows), len(sent)) == (5, 6)


async def test_a_question_in_another_chat_goes_first(engine, ollama, tmp_path):
    held = Reply(['{"rows": []}'], gate=threading.Event())
    sent = script_reading(ollama, instead=lambda text: held if len(sent) == 1 else None)
    table = start(
        engine, Thread(), REQUEST, *await attach_folder(engine, receipts(tmp_path / "in"))
    )
    await until(lambda: sent)
    ollama.replies.extend([Reply([], calls=[("calculate", {"expression": "2*3"})]), Reply()])
    other = start(engine, Thread(), "What is 2*3?")
    held.gate.set()
    await other
    assert len(sent) == 1
    assert len((await table).file_table.rows) == 3


async def test_it_is_corrected_queried_and_added_to(engine, ollama, tmp_path):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    sent = script_reading(ollama)
    answer = await table_of(engine, receipts(tmp_path / "in"), thread := Thread())
    was = await engine.file_tables.correct(answer, 0, 2, "100")
    assert branch(engine, thread)[-1].file_table.totals[0].startswith("Total of amount: € 124.00")
    await engine.file_tables.correct(answer, 0, 2, was)
    assert branch(engine, thread)[-1].file_table == answer.file_table
    await engine.file_tables.correct(answer, 0, 2, "20.50")

    more = write(tmp_path / "more", x=receipt("Yew", "20/01/2030", "£9.00"))
    added = await table_of(engine, more, thread, "add these to the table too")
    assert [row[3] for row in added.file_table.table.rows] == [
        *("€ 20.50", "€ 11.50", "€ 12.50", "£ 9.00")
    ]
    assert len(sent) == 4
    script_reading(ollama, ["VAT"])
    wider = (await ask(engine, thread, "add a column for the VAT")).file_table.table
    assert wider.rows[0] == ("r000.txt", "2030-04-13", "Shop A", "€ 20.50", "€ 1.00")

    sql = {"sql": "SELECT count(*), max(date) FROM file_table"}
    latest = Reply(["The latest is from 2030-04-16."])
    ollama.replies.extend([Reply([], calls=[("query_table", sql)]), latest])
    answer = await ask(engine, thread, "Which is the latest?")
    assert answer.tool_uses[0].table.rows == (("4", "2030-04-15"),)
    (doubt,) = answer.parts[-1].doubts
    assert doubt.nearest == "2030-04-15"


async def test_a_correction_stays_with_its_file_and_an_empty_row_is_queried(
    engine, ollama, tmp_path
):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    script_reading(ollama)
    answer = await table_of(engine, write(receipts(tmp_path / "jan"), a="Hi."), thread := Thread())
    await engine.file_tables.correct(answer, 1, 2, "500")
    more = write(tmp_path / "feb", r000=receipt("Yew", "20/02/2030", "€9.00"))
    rows = (await table_of(engine, more, thread, "add these too")).file_table.table.rows
    assert [(rows[n][0], rows[n][3]) for n in (1, 4)] == [
        ("r000.txt", "€ 500"),
        ("r000 (2).txt", "€ 9.00"),
    ]
    sql = {"sql": "SELECT count(*), count(amount) FROM file_table"}
    ollama.replies.extend([Reply([], calls=[("query_table", sql)]), Reply()])
    answer = await ask(engine, thread, "Which have no amount?")
    assert answer.tool_uses[0].table.rows == (("5", "4"),) and "No passage" not in answer.context


async def test_a_space_gives_a_row_for_each_ticked_file(engine, ollama, tmp_path):
    space = engine.spaces.add("Bills")
    await engine.space_documents.add(space.id, [write(receipts(tmp_path / "in", 4), z="")])
    script_reading(ollama)
    thread = Thread(space_id=space.id, options=ChatOptions(unticked=["in/r001.txt"]))
    rows = (await ask(engine, thread, REQUEST)).file_table.rows
    assert [row.name for row in rows] == ["in/r000.txt", "in/r002.txt", "in/r003.txt", "in/z.txt"]
    assert [row.is_counted for row in rows] == [True, True, True, False]
    write(tmp_path / "in", new=receipt("Yew", "20/01/2030", "€9.00"))
    assert len((await ask(engine, thread, REQUEST)).file_table.rows) == 5


async def test_each_forces_it_and_two_files_do_not_get_one_unasked(engine, ollama, tmp_path):
    script_reading(ollama, ["vendor"])
    files = await attach_folder(engine, receipts(tmp_path / "in", 2))
    assert (await ask(engine, Thread(), REQUEST, *files)).file_table is None
    for attached, status in ((files, Status.DONE), ((), Status.FAILED)):
        draft, each = Draft("vendor", attached), TurnOptions(each=True)
        answer = await engine.runner.send(Thread(), None, draft, Snapshot(), options=each)
        assert (answer.status, bool(answer.file_table)) == (status, bool(attached))
    assert "Attach the files first" in answer.problem.text


async def test_too_many_files_are_refused_before_any_is_read(engine, tmp_path, home):
    with pytest.raises(InglenookError, match="up to 2,000"):
        await attach_folder(engine, receipts(tmp_path / "in", 2001))
    assert not any(home.attachments.glob("*"))


@pytest.fixture(scope="module")
def granite():
    with running_with(GRANITE) as address:
        yield address


async def test_a_real_model_makes_the_table(granite, home, monkeypatch, tmp_path):
    monkeypatch.setenv("OLLAMA_HOST", granite)
    async with Engine(home) as engine:
        files = await attach_folder(engine, receipts(tmp_path / "in"))
        table = (await start(engine, Thread(), REQUEST, *files)).file_table
    assert [row[1] for row in table.table.rows] == ["2030-04-13", "2030-04-14", "2030-04-15"]
    assert table.totals[0].startswith("Total of amount: € 34.50, from 3 rows")


async def test_a_copy_to_edit_is_named_after_its_columns(engine, ollama, tmp_path):
    script_reading(ollama)
    answer = await table_of(engine, receipts(tmp_path / "in"), Thread())
    opened = await engine.edited_texts.of_answer(answer)
    assert opened.current.name == " ".join(answer.file_table.table.columns)
