import asyncio
import io

import pytest
from PIL import Image

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.common.errors import Remedy
from inglenook.composer.snapshot import Snapshot
from inglenook.documents import readers
from inglenook.documents.ocr import scanning
from inglenook.documents.pages import SCANNED, as_pages, pages_of, with_scans_from
from inglenook.store.blobs import Rendition
from inglenook.store.records import Draft, Status, Thread
from tests.support import INPUTS, files_holding
from tests.support.chats import ask, start, steps, texts
from tests.support.drawn_pdf import drawn_pdf, scan_of
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.scans import LEASE, RUSSIAN, printed, saved, scan


async def attach(engine, name, data):
    return await engine.attachments.add_data("", name, data)


async def settled(engine):
    engine.indexer.wake()
    await engine.indexer.finish()


@pytest.fixture
def pages_read(monkeypatch):
    real, read = scanning.read_page, []

    def counted(*arguments):
        read.append(page := real(*arguments))
        return page

    monkeypatch.setattr(scanning, "read_page", counted)
    return read


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
async def test_a_scan_is_read_once_with_no_model_that_sees(engine, ollama, pages_read, kind):
    data = saved(printed(LEASE), printed(["The pets are Bruno and Tibbs."]).rotate(180), kind=kind)
    for _ in range(2):
        await ask(engine, Thread(), "What is the rent?", await attach(engine, "lease", data))
        sent = texts(ollama.questions[-1])[-1]
        assert f"[p. 1]\n{LEASE[0]}" in sent and "[p. 2]\nThe pets are Bruno and Tibbs." in sent
    assert len(pages_read) == 2


async def test_stop_ends_the_reading_and_the_next_question_goes_on_from_there(engine, pages_read):
    file = await attach(engine, "long.pdf", scan(*([f"This is sheet {n}."] for n in range(20, 32))))
    told, third = [], asyncio.Event()

    def tell(doing):
        told.append(doing)
        if doing.startswith("Reading page 3"):
            third.set()

    reading = asyncio.create_task(engine.ocr.read(engine.threads.disk.blobs, file, tell))
    await third.wait()
    reading.cancel()
    await asyncio.wait([reading])
    assert (await ask(engine, Thread(), "Hello", file)).status is Status.DONE
    pages = pages_of(await engine.attachments.text("", file))
    assert list(pages.values()) == [f"This is sheet {n}." for n in range(20, 32)]
    assert len(pages_read) == 12 and told[-1].endswith(" of 12")


async def test_a_scanned_table_is_added_up_across_its_pages(engine):
    head = "Day\tShop\tPaid"
    first = [head, "Monday\tBaker\t12.50", "Tuesday\tGrocer\t31.25", "Friday\tButcher\t20.00"]
    second = [head, "Saturday\tFlorist\t15.10", "Sunday\tChemist\t7.05"]
    file = await attach(engine, "statement.pdf", scan(first, second))
    assert "85.9" in (await ask(engine, Thread(), "How much did I pay in all?", file)).context


@pytest.mark.parametrize("name", ["page.pdf", "page.png"])
async def test_an_unknown_script_with_no_model_that_sees_is_said_to_be_unread(engine, ollama, name):
    file = await attach(engine, name, saved(printed(RUSSIAN), kind=name[-3:].upper()))
    answer = await ask(engine, Thread(), "What is the rent?", file, model="chat:8b")
    assert "alphabet" in answer.problem.text and answer.problem.remedy is Remedy.GET_MODEL
    assert not ollama.questions


@pytest.mark.parametrize("name", ["page.pdf", "page.png"])
async def test_an_unknown_script_in_small_print_goes_to_a_model_in_bands(engine, ollama, name):
    ollama.models = {"gemma4:e2b": spec(abilities=["vision"])}
    ollama.helper = lambda _: Reply(["Плата 1540"])
    picture = printed([RUSSIAN[0][:20]] * 40, size=16, width=1500)
    file = await attach(engine, name, saved(picture, kind=name[-3:].upper()))
    options = TurnOptions(caller=Caller(decide=lambda _: Decision.ONCE))
    await engine.runner.send(
        Thread(), None, Draft("Сколько?", (file,)), Snapshot(), options=options
    )
    bands = [each for each in ollama.prompts if "all of its words" in str(each)]
    assert len(bands) > 1
    assert "\n".join(["Плата 1540"] * len(bands)) in texts(ollama.prompts[-1])[-1]


def with_scanners_text(layer):
    def written(lines, mode):
        shown = " T* ".join(f"({line}) Tj" for line in lines)
        return f"BT {mode} Tr /F 14 Tf 22 TL 40 700 Td {shown} ET"

    content = f"q 612 0 0 792 0 0 cm /P0 Do Q {written(layer, 3)}"
    return drawn_pdf(content, pictures=[scan_of(written(LEASE * 3, 0))])


async def test_a_scanners_garbled_text_is_read_afresh_and_its_good_text_is_used(engine):
    garbled = [line.replace("e", "c").replace("1,540", "l,S4O") for line in LEASE * 3]
    file = await attach(engine, "scan.pdf", with_scanners_text(garbled))
    await ask(engine, Thread(), "What is the rent?", file)
    text = await engine.attachments.text("", file)
    assert "yearly rent of 1,540.00" in text and "rcnt" not in text
    assert LEASE[0] in readers.read("scan.pdf", with_scanners_text(LEASE * 3)).text


def test_a_better_reader_keeps_what_was_read_of_a_scan_but_not_a_scanners_garbled_text():
    older = as_pages(["Read by a model.", "Tlic rcnt\n[picture or chart, not read]"])
    kept = pages_of(with_scans_from(older, as_pages([SCANNED] * 2)))
    assert kept == {1: "Read by a model.", 2: SCANNED}


@pytest.mark.parametrize("abilities", [[], ["vision"]])
async def test_a_screenshot_goes_with_its_text_whether_or_not_the_model_sees(
    engine, ollama, abilities
):
    ollama.models, thread = {"chat:8b": spec(abilities=abilities)}, Thread()
    picture = await attach(engine, "shot.png", saved(printed(LEASE)))
    answer = await ask(engine, thread, "What is the rent?", picture)
    last = ollama.questions[0]["messages"][-1]
    assert LEASE[0] in last["content"] and bool(last.get("images")) == bool(abilities)
    read, *unseen = (step.title for step in steps(answer))
    assert (read, len(unseen)) == ("Read the text in shot.png", not abilities)
    await ask(engine, thread, "And the notice?")
    assert ollama.questions[1]["messages"][:2] == ollama.questions[0]["messages"]


async def test_a_pictures_text_is_read_in_while_the_question_is_typed(engine, ollama):
    ollama.models, thread = {"chat:8b": spec(abilities=["vision"])}, Thread()
    await engine.gateway.refresh()
    picture = await attach(engine, "shot.png", saved(printed(LEASE)))
    engine.runner.typing(thread, Draft("What", (picture,)), Snapshot())
    await engine.runner.idle_work.finish()
    read_in = next(text for text in texts(ollama.prompts[-1]) if "shot.png" in text)
    await start(engine, thread, "What is the rent?", picture)
    assert LEASE[2] in read_in and texts(ollama.prompts[-1])[-1].startswith(read_in)


async def test_a_picture_with_no_print_is_not_read_and_has_no_text(engine, ollama, pages_read):
    ollama.models = {"chat:8b": spec(abilities=["vision"])}
    picture = await attach(engine, "sun.png", saved(Image.radial_gradient("L")))
    answer = await ask(engine, Thread(), "What is this?", picture)
    assert (steps(answer), pages_read) == ((), [])


async def test_a_part_of_a_picture_keeps_all_its_pixels(engine):
    picture = await attach(engine, "wide.png", saved(Image.new("RGB", (6000, 3000), "teal")))
    part = await engine.attachments.add_part_of("", picture, (0.5, 0.5, 0.7, 0.6))
    sent = await engine.attachments.content("", part, Rendition.FOR_MODEL)
    assert (part.name, Image.open(io.BytesIO(sent)).size) == ("Part of wide.png", (1200, 300))


async def test_nothing_stays_of_a_scan_that_is_deleted_while_it_is_read(engine, home):
    file, disk = await attach(engine, "a.pdf", scan(*[LEASE] * 6)), engine.threads.disk
    second = asyncio.Event()
    watching = asyncio.create_task(
        engine.ocr.watch(disk.blobs, file, lambda doing: "page 2" in doing and second.set())
    )
    await second.wait()
    await disk.remove_unused([file.digest])
    await watching
    assert list(home.attachments.iterdir()) == []


async def test_a_space_reads_scans_photos_and_recordings_in_the_background(
    real_engine, whisper, tmp_path
):
    engine, space = real_engine, real_engine.spaces.add("Flat")
    (folder := tmp_path / "Papers").mkdir()
    (folder / "lease.pdf").write_bytes(scan(LEASE))
    (folder / "meter.jpg").write_bytes(saved(printed(["Gas meter 48213"]), kind="JPEG"))
    (folder / "cut.png").write_bytes((INPUTS / "cut-short.png").read_bytes())
    await engine.space_documents.add(space.id, [folder, INPUTS / "memo.mp3"])
    await settled(engine)
    states = {each.name: each.state for each in (await engine.space_pages.of(space.id)).listed}
    assert "damaged" in states.pop("Papers/cut.png")
    assert [states[n] for n in ("Papers/lease.pdf", "Papers/meter.jpg", "memo.mp3")] == [
        "Ready"
    ] * 3
    for words, kind in (("boilers", "text"), ("4821", "picture"), ("garden", "recording")):
        (hit,) = await engine.file_search.search(words)
        assert (hit.file.kind, hit.thread.space_id) == (kind, space.id)


async def test_words_in_a_chats_files_are_found_until_the_chat_is_deleted(engine, home):
    thread = Thread()
    files = [
        await attach(engine, "shot.png", saved(printed(["Booking code Marigold"]))),
        await attach(engine, "notes.txt", b"The marigolds need water."),
    ]
    answer = await ask(engine, thread, "Hello", *files)
    await engine.file_search.catch_up()
    hits = await engine.file_search.search("marigold")
    assert {(hit.file.name, hit.message_id) for hit in hits} == {
        ("shot.png", answer.parent_id),
        ("notes.txt", answer.parent_id),
    }
    assert all(hit.line[slice(*hit.marks[0])].lower() == "marigold" for hit in hits)
    assert await engine.file_search.search('"foo" AND (') == []
    await engine.threads.disk.erase_thread(thread.id)
    assert await engine.file_search.search("marigold") == []
    assert files_holding(home.attachments, "Marigold") == []
