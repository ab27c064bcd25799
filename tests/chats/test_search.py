import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.chats.updates import Occurrence
from inglenook.search import matching
from inglenook.store.parts import text_parts
from inglenook.store.records import Description, FoundIn, Message, Role, Thread, new_id
from tests.support import INPUTS
from tests.support.chats import branch, seed


async def found(engine, query):
    await engine.search.catch_up()
    return engine.search.search(query)


def marked(hits):
    return [hit.line[start:end] for hit in hits if hit.message_id for start, end in hit.marks]


@pytest.mark.parametrize(
    ("text", "query", "match"),
    [
        ("Crème brûlée, please", "BRULEE", "brûlée"),
        ("A creme brulee", "brûl", "brul"),
        ("Cafe\u0301 noir", "café", "Cafe\u0301"),
        ("Die Straße in Łódź", "strasse", "Straße"),
        ("Die Straße in Łódź", "lodz", "Łódź"),
        ("我明天去北京开会", "北京", "北京"),
        ("我明天去北京开会", "京", "京"),
        ("東京でラーメンを食べた", "ラーメン", "ラーメン"),
        ("東京でラーメンを食べた", "ﾗｰﾒﾝ", "ラーメン"),
        ("我用Python写代码", "python", "Python"),
        ("서울에서 만나요", "서울", "서울"),
        ("Привет, МИР", "мир", "МИР"),
        ("ذهبت إلى المَدْرَسَة", "المدرسة", "المَدْرَسَة"),
        ("Call **snake_case** now", "snake_ca", "snake_ca"),
        ("Tea AND cake", '"and" (', "AND"),
    ],
)
async def test_words_are_found_however_they_are_typed(engine, text, query, match):
    thread = seed(engine, ["Hello", text])
    seed(engine, ["Nothing here", "北方的京剧" if query == "北京" else "Nor here"])
    (hit,) = await found(engine, query)
    assert (hit.message_id, marked([hit])) == (thread.leaf_id, [match])


@pytest.mark.parametrize(
    ("text", "query", "match"),
    [
        ("Das Haus am See", "Häuser", "Haus"),
        ("Two cities", "city", "cities"),
        ("Un cheval noir", "chevaux noir", "cheval"),
        ("Я читаю книгу", "книгами", "книгу"),
        ("By the harbour", "harbuor", "harbour"),
        ("By the harbour", "the hrbour", "harbour"),
        ("By the harbour", "jarbour", "harbour"),
        ("By the harbour", "harbbour", "harbour"),
        ("A lighthouse", "ligthho", "lighthouse"),
        ("Старая гавань", "гаваьн", "гавань"),
    ],
)
async def test_another_form_or_one_slip_will_do(engine, text, query, match):
    thread = seed(engine, ["Hello", text])
    seed(engine, ["Nothing here", "Nor here"])
    (hit,) = await found(engine, query)
    assert hit.message_id == thread.leaf_id and match in marked([hit])


async def test_what_was_typed_comes_first_and_words_that_are_only_alike_stay_out(engine):
    seed(engine, ["The houses", "A house", "A horses fair", "Compare them"])
    assert marked(await found(engine, "houses")) == ["houses", "house"]
    assert await found(engine, "company") == await found(engine, "huoess") == []


async def test_titles_come_first_then_the_newest_and_every_word_counts(engine):
    for day, text in [(2, "pond, middle"), (3, "pond, newest"), (1, "pond, oldest")]:
        thread = Thread(title="Untitled")
        said = Message(thread.id, None, Role.USER, text_parts(text), created_at=day * 86400)
        engine.editor.append(thread, [said])
    engine.editor.rename(thread.id, "Ponds")
    lines = [hit.line.strip() for hit in await found(engine, "pond")]
    assert lines == ["Ponds", "pond, newest", "pond, middle", "pond, oldest"]
    assert marked(await found(engine, "mid pond")) == ["pond", "mid"]


async def test_words_may_be_spread_over_a_chat_but_each_must_be_in_it(engine, monkeypatch):
    monkeypatch.setattr("inglenook.chats.search._LOOKED_AT", 4)
    trip = seed(engine, ["Which harbour is nearest?", "Whitby, by bus.", "Timetable, please"])
    engine.editor.rename(trip.id, "Yorkshire")
    seed(engine, ["A bus or a car?"] * 6)  # newer, and more than are looked at
    for query in ("timetable harbour nearest whitby bus", "harbour bus", "yorkshire whitby"):
        assert {hit.thread.id for hit in await found(engine, query)} == {trip.id}, query
    assert await found(engine, "timetable harbour nearest whitby car") == []


async def test_transcripts_descriptions_and_file_names_lead_to_their_message(engine):
    thread = Thread(title="Files")
    memo, photo = [
        await engine.attachments.add_file(thread.id, INPUTS / name)
        for name in ("memo.mp3", "plain.png")
    ]
    question = Message(thread.id, None, Role.USER, attachments=(memo, photo))
    engine.editor.append(thread, [question])
    engine.threads.disk.threads.describe(
        thread.id, Description(photo.name, photo.digest, "A lighthouse.")
    )
    engine.attachments.correct_transcript(thread.id, memo, "[0:00] Water the roses.")
    for query, kind in {"roses": FoundIn.TRANSCRIPT, "light": FoundIn.DESCRIPTION}.items():
        (hit,) = await found(engine, query)
        assert (hit.kind, hit.message_id) == (kind, question.id)
    assert len(await found(engine, "memo.mp3")) == 1
    engine.attachments.correct_transcript(thread.id, memo, "[0:00] Water the tulips.")
    assert (await found(engine, "roses"), marked(await found(engine, "tulips"))) == ([], ["tulips"])


async def test_a_deleted_chat_is_not_found_until_that_is_undone(engine):
    thread = seed(engine, ["Hello", "A heron"])
    await engine.trash.put(thread.id)
    assert await found(engine, "heron") == []
    engine.trash.restore(thread.id)
    assert len(await found(engine, "heron")) == 1


async def test_a_temporary_chat_is_found_and_a_side_question_is_not(engine):
    seed(engine, ["A heron"], Thread(new_id(temporary=True), "Temporary"))
    aside = Thread(new_id(temporary=True))
    engine.editor.append(
        aside, [Message(aside.id, None, Role.USER, text_parts("Herons?"))], listed=False
    )
    assert [hit.thread.title for hit in await found(engine, "heron")] == ["Temporary"]
    assert engine.threads.disk.db.values("SELECT count(*) FROM findable") == [0]


async def test_in_one_chat_each_occurrence_counts(engine):
    texts = ["Thé or the **theatre**?", "No.", "So?", "[The](https://the.example) end"]
    thread = seed(engine, texts)
    first, *_, last = (message.id for message in branch(engine, thread))
    expected = [(first, 0), (first, 1), (first, 2), (last, 0)]
    assert await engine.search.in_thread(thread.id, "the") == [
        Occurrence(*each) for each in expected
    ]


@given(st.text(), st.text(max_size=5))
def test_an_occurrence_lies_in_the_text_and_holds_what_was_typed(text, query):
    text = f"{text}{query}{text}"
    ranges = matching.occurrences(text, query)
    assert bool(ranges) == bool(matching.normalised(query).strip())
    assert all(matching.normalised(query) in matching.normalised(text[a:b]) for a, b in ranges)


@pytest.mark.parametrize(
    "query", ['"', "a AND (", "NEAR(a b)", "words: *", "-^+", "\0", "x " * 999]
)
async def test_nothing_typed_is_an_operator(engine, query):
    seed(engine, ["Hello"])
    assert await found(engine, query) == []
