"""A model that repeats itself is ended, and a long list of similar rows is not."""

import pytest

from inglenook.store.records import Status, Thread
from tests.support.chats import start, steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

SENTENCE = "The bus leaves at nine and comes back at five. "
PARAGRAPH = "".join(f"Stop {n} is on the left. " for n in range(40)) + "\n\n"


def tokens(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


@pytest.mark.parametrize(
    ("piece", "most_rounds"),
    [
        (SENTENCE, 40),
        (PARAGRAPH, 6),
        ("渡船中午出发，六点返回，请不要迟到。", 75),
        ("ha", 700),
        ("\n", 1400),
    ],
    ids=["sentence", "paragraph", "chinese", "syllable", "blank lines"],
)
async def test_a_loop_is_ended_and_the_answer_says_why(engine, ollama, piece, most_rounds):
    ollama.replies.append(Reply(tokens("Well. " + piece * most_rounds * 4), ending="length"))
    answer = await start(engine, Thread(), "When is the bus, in 2031?")
    assert (answer.status, "repeating itself" in answer.problem.text) == (Status.DONE, True)
    assert answer.content.startswith("Well. ") and answer.content.count(piece) <= most_rounds


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"| {n} | Harbour | high tide | not known |\n" for n in range(600)),
        "".join(f"{n}. {SENTENCE}\n" for n in range(300)),
        "".join(f"Verse {n}.\n{SENTENCE * 8}\n" for n in range(20)),
        "|" + " --- |" * 100 + "\n" + "0, " * 200,
    ],
    ids=["table", "numbered", "chorus", "frame"],
)
async def test_similar_rows_stay_whole(engine, ollama, text):
    ollama.replies.append(Reply(tokens(text)))
    answer = await start(engine, Thread(), "List them.")
    assert (answer.content, answer.problem) == (text, None)


@pytest.mark.parametrize(
    "question", [f"Schreib das 100 Mal: {SENTENCE}", f"Copy this:\n{SENTENCE * 100}"], ids=len
)
async def test_rounds_that_were_asked_for_are_written_but_no_more(engine, ollama, question):
    ollama.replies.extend(Reply(tokens(SENTENCE * rounds)) for rounds in (100, 400))
    assert (await start(engine, Thread(), question)).problem is None
    assert (await start(engine, Thread(), question)).content.count(SENTENCE) < 115


async def test_thinking_in_circles_is_ended_and_the_answer_still_comes(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["thinking"])}
    ollama.replies.append(Reply([], thoughts=tokens(SENTENCE * 200), ending="length"))
    answer = await start(engine, Thread(), "Why?")
    assert (answer.content, "repeating itself" in steps(answer)[0].title) == ("Fine.", True)
