import pytest

from inglenook.common.progress import Wait
from inglenook.search.document_search import find
from inglenook.store.records import Thread
from tests.support.chats import ask, branch
from tests.support.handbook import filler
from tests.support.ollama.model_shapes import spec

MAKES = [f"{start}{end}" for start in ("Zor", "Qui", "Vex", "Jub") for end in "bdfgklmpvxz"]
PARTS = ["yearly service", "new blade", "drive belt", "spare battery"]


@pytest.fixture
async def prices(engine, ollama):
    ollama.models = {"chat:8b": spec(window=8192)}
    text = "\n\n".join(
        f"## {make}\n\nA {part} for the {make} mower costs {n} pounds. {filler(1)}"
        for n, make in enumerate(MAKES)
        for part in PARTS
    )
    return await engine.attachments.add_data("", "mowers.md", text.encode())


async def best(engine, prices, *questions, lacks_subject=False):
    question, *earlier = reversed(questions)
    disk, hints = engine.threads.disk, {"earlier": earlier, "lacks_subject": lacks_subject}
    return (await find(disk, [prices], question, None, Wait(), **hints)).best_first[0].text


async def test_a_subject_lasts_through_other_talk_and_a_summary(engine, prices):
    await ask(engine, thread := Thread(), "How much is a yearly service for the Vexk?", prices)
    assert "blade for the Vexk" in (await ask(engine, thread, "What about a new blade?")).context
    await ask(engine, thread, "Write a haiku.")
    engine.threads.disk.messages.set_summary(branch(engine, thread)[-1].id, "We spoke of prices.")
    for part in PARTS[2:]:
        answer = await ask(engine, thread, f"How much does a {part} cost?")
        assert f"{part} for the Vexk" in answer.context


@pytest.mark.parametrize("lacks_subject", [False, True])
async def test_a_new_subject_takes_over_and_keeps_what_was_asked(engine, prices, lacks_subject):
    asked = ["A new blade for the Vexk?", "And a drive belt?", "And the Zorm?", "A spare battery?"]
    for count, wanted in ((3, "belt for the Zorm"), (4, "battery for the Zorm")):
        assert wanted in await best(engine, prices, *asked[:count], lacks_subject=lacks_subject)


async def test_a_whole_question_owes_nothing_to_the_last(engine, prices):
    asked = ["A new blade for the Vexk?", "A drive belt for the Jubd mower?"]
    assert "belt for the Jubd" in await best(engine, prices, *asked)


async def test_a_question_with_no_word_of_the_document_takes_the_last_one_s(engine, prices):
    asked = ["A new blade for the Vexk?", "And a drive belt?", "Really?", "Is that with tax?"]
    assert "belt for the Vexk" in await best(engine, prices, *asked, lacks_subject=True)
