from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.composer.snapshot import Snapshot
from inglenook.context import today
from inglenook.documents.pages import as_pages
from inglenook.search.places.outline import outline_of
from inglenook.search.places.references import references_in
from inglenook.store.records import Draft, Thread
from tests.support.chats import ask, steps
from tests.support.handbook import filler
from tests.support.ollama.model_shapes import spec

PEOPLE = ["Anna", "Boris", "Clara", "Dmitri", "Elsa", "Farid", "Greta", "Hugo"]
NOW = datetime(2031, 3, 5, 9, 0).astimezone()


@pytest.fixture(autouse=True)
def model_and_clock(ollama, monkeypatch):
    ollama.models = {"chat:8b": spec(window=4096)}
    monkeypatch.setattr(today, "now", lambda: NOW)


def story(heading="# Chapter {n}", paragraphs=8):
    def chapter(n, name):
        numerals = {"roman": ["I", "II", "III", "IV", "V", "VI", "VII", "VIII"][n - 1]}
        title = heading.format(n=n, han="一二三四五六七八"[n - 1], word="ab" * n, **numerals)
        return "\n\n".join([title, *(f"{name} walks. {filler(k)}" for k in range(paragraphs))])

    return "\n\n".join(chapter(n, name) for n, name in enumerate(PEOPLE, start=1))


async def sent(engine, text, question, name="story.md"):
    file = await engine.attachments.add_data((thread := Thread()).id, name, text.encode())
    return (await ask(engine, thread, question, file)).context


def people_in(context):
    return {name: count for name in PEOPLE if (count := context.count(f"{name} walks"))}


async def in_a_space(engine, folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    space = engine.spaces.add("Work")
    await engine.space_documents.add(space.id, [folder / name for name in files])
    return Thread(space_id=space.id)


@pytest.mark.parametrize(
    ("noun", "numbers", "questions"),
    [
        ("chapter", "3", "Summarise chapter three.|the third chapter|Chapter III|ch. 3"),
        ("chapter", "3", "Fasse das dritte Kapitel zusammen|im 3. Kapitel|des dritten Kapitels"),
        ("chapter", "3", "le troisième chapitre|el capítulo tres|il terzo capitolo|hoofdstuk drie"),
        ("chapter", "3", "o terceiro capítulo|w rozdziale trzecim|в третьей главе|главу 3"),
        ("chapter", "3", "总结第三章|第3章を要約して|3章は？|제3장을 요약해줘|세 번째 장은?"),
        (
            "chapter",
            "-1",
            "the last chapter|im letzten Kapitel|le dernier chapitre|最后一章讲了什么",
        ),
        ("chapter", "-1", "el último capítulo|l’ultimo capitolo|het laatste hoofdstuk|最後の章"),
        ("chapter", "-1", "w ostatnim rozdziale|в последней главе|마지막 장에서|最終章"),
        ("chapter", "-1 -2", "the last two chapters"),
        ("page", "4", "on page 4|p. 4|Seite vier|página 4|на странице 4|第4页|4ページ|4쪽에"),
        ("page", "2 3 4", "pages 2 to 4|pp. 2–4|Seiten 2 bis 4|pages 2, 3 and 4"),
        ("section", "3.2", "in section 3.2?|Abschnitt 3.2"),
    ],
)
def test_a_place_is_read_in_each_language(noun, numbers, questions):
    for question in questions.split("|"):
        named = {each.numbers for each in references_in(question) if each.noun == noun}
        assert named == {tuple(numbers.split())}, question


@pytest.mark.parametrize(
    "question",
    ["Are there three chapters?", "Read the chapter once", "the chapter I read", "这一章讲什么"],
)
def test_not_every_number_names_a_place(question):
    assert "chapter" not in {each.noun for each in references_in(question)}


@given(st.text("0123 .-#\n第章제IVXéﬁ²") | st.text())
def test_any_text_has_an_outline(text):
    references_in(text)
    assert all(each.span.stop <= len(text) for each in outline_of(text).sections)


@pytest.mark.parametrize(
    "heading",
    [
        "# Chapter {n}",
        "CHAPTER {roman}. The Mill",
        "## {n}. The mill",
        "## Of {word}",
        "第{han}章 磨坊",
    ],
)
async def test_a_chapter_is_sent_whole_and_alone(engine, heading):
    text = story(heading)
    assert people_in(await sent(engine, text, "Summarise chapter three.")) == {"Clara": 8}
    assert people_in(await sent(engine, text, "What happens in the last chapter?")) == {"Hugo": 8}


async def test_a_document_gives_its_own_word_for_its_parts(engine):
    assert people_in(await sent(engine, story("Canto {roman}"), "And canto four?")) == {"Dmitri": 8}


async def test_a_table_of_contents_is_not_a_chapter(engine):
    contents = "\n".join(f"Chapter {n}" for n in range(1, 9))
    text = f"{contents}\n\nAnna walks in the preface.\n\n{story('Chapter {n}')}"
    assert people_in(await sent(engine, text, "The last chapter?")) == {"Hugo": 8}


def test_wrapped_prose_has_no_chapters_or_entries():
    lines = ["Route 66", "Route 9", "Route 41", "3 May 1901", "9 June 1850", "2 April 1920"]
    assert outline_of("".join(f"as was told of\n{line}\n" for line in lines))[:2] == ([], [])


async def test_a_page_by_its_number_or_from_the_end(engine):
    text = as_pages(f"{name} walks. {filler(1) * 8}" for name in PEOPLE)
    assert people_in(await sent(engine, text, "Was steht auf Seite vier?")) == {"Dmitri": 1}
    assert people_in(await sent(engine, text, "What is on the last page?")) == {"Hugo": 1}


async def test_a_chapter_that_does_not_fit_is_read_in_parts(engine, ollama):
    book = await engine.attachments.add_data("", "story.md", story(paragraphs=40).encode())
    agreeing = TurnOptions(caller=Caller(decide=lambda _: Decision.ONCE))
    draft = Draft("Summarise chapter three", (book,))
    answer = await engine.runner.send(Thread(), None, draft, Snapshot(), options=agreeing)
    assert steps(answer)[0].title.startswith("Read all of story.md from line")
    assert people_in(str(ollama.helpers)) == {"Clara": 40}


async def test_what_else_is_asked_for_comes_too(engine):
    text = f"{story()}\n\nThe ferry sinks."
    context = await sent(engine, text, "Does chapter 2 foretell the ferry?")
    assert "ferry sinks" in context and people_in(context)["Boris"] == 8


async def test_a_file_is_named_by_its_number(engine, tmp_path):
    files = {f"Lecture {n:02} notes.txt": f"{name} walks." for n, name in enumerate(PEOPLE, 1)}
    thread = await in_a_space(engine, tmp_path, files)
    for question, name in {"Summarise lecture 2": "Boris", "Die letzte Vorlesung?": "Hugo"}.items():
        assert people_in((await ask(engine, thread, question)).context) == {name: 1}


def diary(form, days=90):
    dates = [NOW.date() - timedelta(ago) for ago in range(days, 0, -1)]
    return "\n\n".join(f"{form.format(d)} I did job {d.toordinal()}. {filler(1)}" for d in dates)


def jobs_in(context):
    return [date.fromordinal(int(each[:6])) for each in context.split("I did job ")[1:]]


@pytest.mark.parametrize(
    "form",
    [
        "## {:%Y-%m-%d}\n\n",
        "{:%A, %d %B %Y}\n",
        "{:%m/%d/%y}:",
        "- {:%d.%m.}",
        "{0.month}月{0.day}日\n",
    ],
)
async def test_yesterday_in_a_diary(engine, form):
    context = await sent(engine, diary(form), "What did I do yesterday?", "diary.md")
    assert jobs_in(context) == [date(2031, 3, 4)]


async def test_a_day_without_an_entry_is_told(engine):
    context = await sent(engine, diary("## {}\n"), "What did I do on 2 June 2020?", "diary.md")
    assert "no entry that is dated 2020-06-02" in context


async def test_a_day_is_found_among_many_files(engine, tmp_path):
    files = {f"note {chr(97 + n)}.txt": filler(n) for n in range(25)} | {"log.md": diary("## {}\n")}
    thread = await in_a_space(engine, tmp_path, files)
    assert jobs_in((await ask(engine, thread, "Was war gestern?")).context) == [date(2031, 3, 4)]


async def test_a_note_is_named_by_its_date(engine, tmp_path):
    files = {f"2031-03-0{n}.md": f"{name} walks." for n, name in enumerate(PEOPLE[:5], 1)}
    thread = await in_a_space(engine, tmp_path, files)
    assert people_in((await ask(engine, thread, "What was yesterday?")).context) == {"Dmitri": 1}
