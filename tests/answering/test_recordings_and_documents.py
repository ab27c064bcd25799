import asyncio
import base64
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Ask, Decision
from inglenook.common.errors import InglenookError, Remedy
from inglenook.composer.snapshot import Snapshot
from inglenook.documents.about import About
from inglenook.engine import Engine
from inglenook.media.audio import whisper as speech
from inglenook.media.ocr import pages
from inglenook.store.blobs import Rendition
from inglenook.store.records import Draft, Status, Thread
from tests.support import INPUTS, files_holding, is_like_the_memo, is_the_memo, until
from tests.support.chats import ask, branch, start, steps, texts, undated
from tests.support.documents import DOCUMENTS
from tests.support.files import memo, pdf, quiet, scanned_pdf, write_recording
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.real import CACHE
from tests.support.ollama.scripted import Reply, count_tokens, held

FILLER = "The tenant keeps the rooms clean and in good order at all times. " * 4
LEASE = pdf(
    [
        {7: "The deposit is 1800 euros.", 31: "Pets need written consent."}.get(
            page, f"Clause{page}x. {FILLER}"
        )
        for page in range(1, 61)
    ]
)


async def ask_about(engine, thread, question, name, data, **settings):
    attachment = await engine.attachments.add_data(thread.id, name, data)
    return await ask(engine, thread, question, attachment, **settings)


async def decide_on_lease(engine, thread, question, decision):
    """The answer's task, once the user has been asked whether to read all of it."""
    attachment = await engine.attachments.add_data(thread.id, "lease.pdf", LEASE)
    answering = start(engine, thread, question, attachment)

    def entry():
        return engine.threads.open(thread).entries[-1]

    await until(lambda: isinstance(entry().activity, Ask))
    assert re.match(r"Reading all of lease.pdf. That takes \d+ steps", entry().activity.text)
    engine.runner.decide(entry().message.id, decision)
    return answering


def sound(name="memo.m4a"):
    return name, (INPUTS / name).read_bytes()


async def test_a_model_that_hears_gets_a_short_clip_itself_and_auto_prefers_it(engine, ollama):
    ollama.models["ears:9b"] = spec(9e9, ["audio"])
    answer = await ask_about(engine, Thread(), "What day?", *sound())
    assert (answer.model, answer.reason, steps(answer)) == ("ears:9b", "it can hear", ())
    assert base64.b64decode(ollama.questions[0]["messages"][-1]["images"][0])[:4] == b"RIFF"


async def test_a_long_recording_is_transcribed_even_for_a_model_that_hears(
    engine, ollama, whisper, tmp_path
):
    ollama.models = {"ears:9b": spec(9e9, ["audio"])}
    path = write_recording(tmp_path / "long.wav", [quiet(40), memo()])
    answer = await ask_about(engine, Thread(), "What day?", "long.wav", path.read_bytes())
    assert steps(answer)[0].title == "Transcribed long.wav"
    assert is_like_the_memo(texts(ollama.questions[0])[-1])
    assert "images" not in ollama.questions[0]["messages"][-1]


async def test_with_no_question_the_transcript_is_the_answer_and_a_correction_holds(
    engine, ollama, whisper
):
    thread = Thread()
    recording = await engine.attachments.add_data(thread.id, *sound())
    assert is_the_memo((await ask(engine, thread, "", recording)).content)
    assert ollama.requests == []
    engine.attachments.correct_transcript(thread.id, recording, "[0:00] On Friday.")
    assert branch(engine, thread)[1].content == "On Friday."
    await ask(engine, thread, "What day?")
    assert "On Friday." in str(ollama.questions[0])
    assert "uesday" not in str(ollama.questions[0])


@pytest.mark.parametrize("question", ["", "What is said?"])
async def test_silence_reaches_no_model(engine, ollama, question):
    ollama.models["ears:9b"] = spec(9e9, ["audio"])
    answer = await ask_about(engine, Thread(), question, *sound("silence.flac"))
    assert (answer.content, answer.problem.text) == ("", "No speech found in “silence.flac”.")
    assert ollama.prompts == []


async def test_the_speech_model_is_fetched_only_on_request(
    engine, real_address, tmp_path, monkeypatch
):
    failed = await ask_about(engine, thread := Thread(), "", *sound())
    assert (failed.problem.remedy, "490 MB" in failed.problem.text) == (Remedy.GET_WHISPER, True)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        try:
            with pytest.raises(InglenookError, match="Could not download Whisper small"):
                await engine.installer.get_whisper("small")
            assert list(engine.home.whisper.iterdir()) == []
            (repository := tmp_path / "Systran/faster-whisper-small/resolve").mkdir(parents=True)
            (repository / "main").symlink_to(CACHE.whisper / "starter")
            await engine.installer.get_whisper("small")
        finally:
            hub.shutdown()
    answer = await engine.runner.regenerate(thread.id, failed.parent_id, Snapshot())
    assert (answer.model, is_the_memo(answer.content)) == ("Whisper small", True)


async def test_a_document_that_fits_goes_whole(engine, ollama):
    answer = await ask_about(engine, Thread(), "Total?", "bill.txt", b"item,price\ntea,3\n")
    sent = undated(texts(ollama.questions[0])[-1])
    assert sent == "[file: bill.txt]\nitem,price\ntea,3\n\n[end]\n\nTotal?"
    assert steps(answer) == ()


async def test_a_long_document_gives_each_question_its_passages_by_page(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    first = await ask_about(
        engine, thread := Thread(), "How big is the deposit?", "lease.pdf", LEASE
    )
    assert "[1] lease.pdf, p. 7\nThe deposit is 1800 euros." in texts(ollama.questions[0])[-1]
    assert steps(first)[0].title == "Read 1 of 60 passages: p. 7"
    await ask(engine, thread, "Can I have a pet?")
    assert "[2] lease.pdf, p. 31" in texts(ollama.questions[1])[-1]
    assert ollama.questions[1]["messages"][:2] == ollama.questions[0]["messages"]
    assert (
        steps(await ask(engine, thread, "Any giraffes?"))[0].title
        == "No passage of lease.pdf matched"
    )
    for about_something_else in ("Thanks, goodbye", "Summarise our chat"):
        assert steps(await ask(engine, thread, about_something_else)) == ()


@pytest.mark.parametrize(
    "question", ["When does the deposit resume?", "Is the deposit in the summary table?"]
)
async def test_one_word_does_not_make_a_request_for_all_of_it(engine, ollama, question):
    ollama.models = {"chat:8b": spec(window=2048)}
    answer = await ask_about(engine, Thread(), question, "lease.pdf", LEASE)
    assert steps(answer)[0].title == "Read 1 of 60 passages: p. 7"
    assert "You see only 1 of the 60 passages" in texts(ollama.questions[0])[-1]


async def test_a_brief_document_goes_whole_beside_a_long_one(engine, ollama):
    ollama.models, thread = {"chat:8b": spec(window=2048)}, Thread()
    files = [
        await engine.attachments.add_data(thread.id, *file)
        for file in [("a", b"Brief"), ("b", LEASE)]
    ]
    await ask(engine, thread, "How big is the deposit?", *files)
    assert "[file: a]\nBrief\n[end]" in texts(ollama.questions[0])[-1]


@pytest.mark.parametrize("question", ["Summarise it", "", "Read all of it: is anything odd?"])
async def test_summarising_works_through_all_of_it_with_progress(engine, ollama, events, question):
    ollama.models = {"chat:8b": spec(window=2048)}
    ollama.helper = lambda _: Reply(["A note. " * 60])
    answering = await decide_on_lease(engine, Thread(), question, Decision.ONCE)
    assert ollama.prompts == []
    answer = await answering
    assert answer.status is Status.DONE
    read = str([r for r in ollama.helpers if count_tokens(r["messages"]) <= 2048])
    assert all(f"Clause{page}x" in read for page in range(1, 61) if page not in (7, 31))
    assert steps(answer)[0].title.startswith("Read all of lease.pdf in")
    assert "to p. 60\n" in texts(ollama.questions[0])[-1]
    assert any(
        str(getattr(e, "activity", "")).startswith("Reading all of lease.pdf, part 2 of")
        for e in events
    )


async def test_a_stopped_reading_goes_on_after_a_restart_and_is_deleted_with_its_chat(ollama, home):
    def first_pages():
        return [re.search(r"p\. \d+", texts(request)[-1])[0] for request in ollama.helpers]

    ollama.models, thread = {"chat:8b": spec(window=2048)}, Thread()
    ollama.helper = lambda _: held("") if len(ollama.helpers) == 4 else Reply(["Zebra notes."])
    async with Engine(home) as engine:
        reading = await decide_on_lease(engine, thread, "Summarise it", Decision.ONCE)
        await until(lambda: len(ollama.helpers) == 4)
        await engine.runner.stop(thread.id)
        assert (await reading).problem.remedy is Remedy.GO_ON
    async with Engine(home) as engine:
        answer = await engine.runner.regenerate(thread.id, reading.result().parent_id, Snapshot())
        assert (answer.status, first_pages()[4]) == (Status.DONE, first_pages()[3])
        assert first_pages().count("p. 1") == 1
        await engine.trash.erase(thread.id)
    assert files_holding(home.root, "Zebra") == []


async def test_a_reading_that_was_not_started_leaves_the_chat_usable(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    declining = await decide_on_lease(engine, thread := Thread(), "Summarise it", Decision.NO)
    assert (await declining).problem.remedy is Remedy.START
    answer = await start(engine, thread, "How big is the deposit?")
    assert [step.title for step in steps(answer)] == ["Read 1 of 60 passages: p. 7"]
    assert (ollama.helpers, "Summarise" in str(ollama.questions)) == ([], False)


async def test_a_passage_of_a_table_comes_with_its_headings(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    table = "Stock report,,\nItem,Out,In\n" + "".join(f"thing{n},{n},\n" for n in range(2000))
    answer = await ask_about(engine, Thread(), "How many of thing1500?", "a.csv", table.encode())
    assert re.search(r"\[1\] a.csv, line \d+\nItem,Out,In\nthing", texts(ollama.questions[0])[-1])
    span = answer.citations[0].span_in(table)
    assert "thing1500,1500," in table[span.start : span.stop].split("\n")


async def test_what_was_not_read_is_told_to_the_user_and_the_model(engine, ollama):
    answer = await ask_about(
        engine, Thread(), "Well?", "a.pptx", (DOCUMENTS / "talk.pptx").read_bytes()
    )
    assert [step.title for step in steps(answer)] == ["a.pptx: 1 picture not read."]
    assert "[picture 1, not read]" in texts(ollama.questions[0])[-1]


@pytest.mark.parametrize(
    ("name", "older", "now"),
    [
        ("letter.docx", "103 litres", "10³ litres"),
        ("scan-with-stamp.pdf", "[p. 1]\nA model read it.", "A model read it."),
    ],
)
async def test_an_older_readers_text_is_made_again_but_for_what_a_model_read(
    engine, ollama, name, older, now
):
    thread, blobs = Thread(), engine.threads.disk.blobs
    file = await engine.attachments.add_file(thread.id, DOCUMENTS / name)
    engine.editor.append(thread, [Draft("Keep this", (file,)).as_question(thread.id, None)])
    blobs.write(file.digest, Rendition.TEXT, older.encode())
    About().save(blobs, file.digest)
    await ask(engine, thread, "What does it say?")
    assert now in texts(ollama.questions[0])[-1]


async def test_a_script_is_told_the_length_and_not_kept_waiting(engine, ollama):
    ollama.models, thread, told = {"chat:8b": spec(window=2048)}, Thread(), []
    draft = Draft("", (await engine.attachments.add_data(thread.id, "lease.pdf", LEASE),))

    def agree(ask):
        told.append((ask.text, len(ollama.prompts)))
        return Decision.ONCE

    options = TurnOptions(caller=Caller(decide=agree))
    answer = await engine.runner.send(thread, None, draft, Snapshot(), options=options)
    assert (answer.status, [("steps" in text, calls) for text, calls in told]) == (
        Status.DONE,
        [(True, 0)],
    )


async def test_a_stopped_transcription_goes_on_from_where_it_was(engine, whisper, tmp_path):
    path = write_recording(tmp_path / "long.wav", [memo(), quiet(250), memo()])
    recording, blobs = await engine.attachments.add_file("", path), engine.threads.disk.blobs

    def stop_after_a_piece(_activity):
        if blobs.has(recording.digest, Rendition.UNFINISHED):
            stopped.cancel()

    stopped = asyncio.ensure_future(
        engine.transcriber.transcript(blobs, recording, stop_after_a_piece)
    )
    await asyncio.wait([stopped])
    progress = []
    lines = (await engine.transcriber.transcript(blobs, recording, progress.append)).splitlines()
    assert (stopped.cancelled(), list(map(is_like_the_memo, lines))) == (True, [True, True])
    assert int(re.search(r"(\d+)%", progress[1])[1]) > 40


async def test_a_real_vision_model_reads_a_page_that_ocr_cannot(real_engine, monkeypatch):
    monkeypatch.setattr(pages, "_is_garbled", lambda _: True)
    monkeypatch.setattr(pages, "_A_LONE_LINE", 1)
    thread = Thread()
    scan = await real_engine.attachments.add_data(thread.id, "scan.pdf", scanned_pdf())
    answer = await start(real_engine, thread, "Which word is in the file? Be brief.", scan)
    assert "HARBOR" in steps(answer)[0].detail.upper() and steps(answer)[0].model


async def test_whisper_is_loaded_once_and_dropped_when_it_has_rested(engine, whisper, monkeypatch):
    loads, load = [], speech.load
    monkeypatch.setattr(speech, "load", lambda folder: loads.append(folder) or load(folder))
    await engine.transcriber.warm_up()
    for _ in range(2):
        assert is_the_memo(await engine.transcriber.dictate(sound("memo.wav")[1]))
    assert len(loads) == 1
    await engine.change_settings({"idle_ttl_seconds": 1})
    await engine.transcriber.warm_up()
    await asyncio.sleep(1.1)
    await engine.transcriber.warm_up()
    assert len(loads) == 2


async def test_other_chats_are_answered_while_a_recording_is_transcribed(engine, monkeypatch):
    began, finish = asyncio.Event(), asyncio.Event()

    async def slowly(_name, file, _on_seconds, **_):
        file.close()
        began.set()
        await finish.wait()
        return "[0:00] Tuesday."

    monkeypatch.setattr(engine.transcriber, "transcribe", slowly)
    recording = await engine.attachments.add_data((thread := Thread()).id, *sound())
    about_the_recording = start(engine, thread, "What day?", recording)
    await began.wait()
    assert (await asyncio.wait_for(start(engine, Thread(), "Hello"), 20)).status is Status.DONE
    finish.set()
    assert steps(await about_the_recording)[0].detail == "[0:00] Tuesday."


async def test_the_context_ring_reads_a_document_once_and_off_the_engines_thread(
    engine, monkeypatch
):
    await engine.gateway.refresh()
    thread, readers, blobs = Thread(), [], engine.threads.disk.blobs
    short = await engine.attachments.add_data(thread.id, "a.txt", b"word " * 500)
    huge = await engine.attachments.add_data(thread.id, "b.txt", b"word " * 500_000)
    await engine.attachments.watch_reading(thread.id, huge, print)

    def noted(digest, rendition, open_file=blobs.open):
        readers.append((digest, threading.current_thread() is threading.main_thread()))
        return open_file(digest, rendition)

    monkeypatch.setattr(blobs, "open", noted)
    for item in (short, short, huge):
        assert (await engine.runner.report(thread, Draft("Well?", (item,)), Snapshot())).used
    assert readers == [(short.digest, False)]


async def test_starting_what_was_put_off_leaves_one_version(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    declined = await (
        await decide_on_lease(engine, thread := Thread(), "Summarise it", Decision.NO)
    )
    answer = await engine.runner.regenerate(thread.id, declined.parent_id, Snapshot())
    assert engine.threads.entry(answer).siblings == (answer.id,)
