"""A source of context written here and nowhere else."""

from inglenook.common.phrases import Say
from inglenook.context.source import Context
from inglenook.store.blocks import instruction
from inglenook.store.parts import Step
from inglenook.store.records import Thread
from tests.support.chats import ask, branch, steps, texts
from tests.support.ollama.scripted import Reply


async def weather(request):
    if "umbrella" in request.question.content and request.room > 20:
        town = await request.work.helper.ask(f"Name the town in: {request.question.content}", 5)
        yield Context(
            instruction(f"It is raining in {town}."),
            step=Step(Say.TEXT(text="Looked at the weather"), town),
        )


async def test_its_text_is_sent_shown_stored_and_sent_the_same_next_time(engine, ollama):
    engine.sources[:] = [weather]
    ollama.helper = lambda _: Reply(["Leeds"])
    answer = await ask(engine, thread := Thread(), "An umbrella for Leeds?")
    assert texts(ollama.questions[0])[-1] == "It is raining in Leeds.\n\nAn umbrella for Leeds?"
    assert steps(answer) == (Step("Looked at the weather", "Leeds"),)
    assert branch(engine, thread)[1].context == "It is raining in Leeds."
    assert steps(await ask(engine, thread, "Thanks")) == ()
    assert texts(ollama.questions[1]) == [*texts(ollama.questions[0]), "Fine.", "Thanks"]
