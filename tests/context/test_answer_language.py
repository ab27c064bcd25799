import pytest

from inglenook.common.languages import language_of
from inglenook.context.answer_language import to_name
from inglenook.store.records import Thread
from tests.support import INPUTS
from tests.support.chats import ask, start, texts
from tests.support.ollama.model_shapes import spec

GERMAN = "Wie viel habe ich im Oktober für Lebensmittel ausgegeben?"
CLAUSE = "Die Kündigungsfrist beträgt drei Monate zum Ende eines jeden Kalendermonats."


@pytest.mark.parametrize(
    ("question", "earlier", "language"),
    [
        (GERMAN, [], "de"),
        ("¿Cuánto pago al mes por el alquiler de la casa?", [GERMAN], "es"),
        ("给我写一封请假邮件。", [], "zh"),
        ("Was ist 1.249,90 mal 19 Prozent?", [GERMAN], "de"),
        ("", [GERMAN], "de"),
        ("", [GERMAN, CLAUSE, "Ok, thanks."], "de"),
        ("", [], ""),
        ("What do I pay?", [GERMAN], ""),
        (f"What does this mean? {CLAUSE}", [GERMAN], ""),
        (f"{CLAUSE * 30}\n\nexplain please", [], ""),
        (f"Übersetze ins Englische: {CLAUSE}", [], ""),
        ("用英文写一封请假邮件。", [], ""),
        ("Напиши по-английски, что я сегодня опоздаю на работу", [], ""),
        ("\ud800 ?", [], ""),
    ],
)
def test_a_language_is_named_only_where_there_is_no_doubt(question, earlier, language):
    assert to_name(question, earlier, [question]) == language


def test_a_wish_for_another_language_holds():
    assert to_name(GERMAN, [], ["Always answer in French."]) == ""
    assert to_name(GERMAN, [], ["Antworte immer auf Deutsch."]) == "de"


def test_spanish_is_not_taken_for_french_and_a_short_sentence_keeps_its_voice():
    assert language_of("La casa de mi madre está en la calle que da al mar.", "en") == "es"
    assert (language_of("Ja.", "de"), language_of("Привет, как дела?", "en")) == ("de", "ru")


async def test_a_small_model_is_told_and_the_next_prompt_extends_the_last(engine, ollama):
    ollama.models = {"tiny:1b": spec(5e8)}
    await ask(engine, thread := Thread(), GERMAN)
    await ask(engine, thread, "And what about the rent?")
    first, second = map(texts, ollama.questions)
    assert first[-1] == second[1] == f"(Answer in German.)\n\n{GERMAN}"
    assert "Answer in" not in second[-1]


async def test_a_large_model_is_told_only_for_a_file_with_no_question(engine, ollama):
    assert "Answer in" not in (await ask(engine, Thread(), GERMAN)).context
    file = await engine.attachments.add_file(
        (thread := Thread()).id, INPUTS / "documents/letter.pdf"
    )
    await ask(engine, thread, "", file)
    assert texts(ollama.questions[-1])[-1].endswith("Summarise this. (Answer in German.)")


async def test_its_title_is_asked_for_in_that_language(engine, ollama):
    ollama.models = {"tiny:1b": spec(5e8)}
    await start(engine, Thread(), GERMAN)
    await engine.runner.idle_work.finish()
    assert texts(ollama.helpers[-1])[-1].endswith("and nothing else. (Answer in German.)")


async def test_a_recording_is_not_translated(engine, ollama):
    ollama.models = {"ears:8b": spec(abilities=["audio"])}
    await ask(engine, thread := Thread(), GERMAN)
    await ask(
        engine, thread, "", await engine.attachments.add_file(thread.id, INPUTS / "memo.flac")
    )
    assert texts(ollama.questions[-1])[-1] == "Write out exactly what is said in this recording."
