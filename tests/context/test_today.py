from datetime import datetime, timedelta, timezone

import pytest

from inglenook.context import today
from inglenook.store.records import Thread
from tests.support.chats import ask, steps, texts
from tests.support.ollama.model_shapes import spec


@pytest.fixture
def clock(monkeypatch):
    moments = [datetime(2031, 3, 2, 23, 59, tzinfo=timezone(timedelta(hours=5.5), "IST"))]
    monkeypatch.setattr(today, "now", lambda: moments[-1])
    return moments


async def test_it_is_told_once_a_day_at_the_end_of_the_prompt(engine, ollama, clock):
    first = await ask(engine, thread := Thread(), "Hello")
    await ask(engine, thread, "Again")
    clock.append(clock[0] + timedelta(minutes=2))
    await ask(engine, thread, "And now")
    assert texts(ollama.questions[2])[1::2] == [
        "(Today is Sunday, 2 March 2031. Time zone: IST, UTC+05:30.)\n\nHello",
        "Again",
        "(Today is Monday, 3 March 2031. Time zone: IST, UTC+05:30.)\n\nAnd now",
    ]
    assert texts(ollama.questions[2])[:4] == texts(ollama.questions[1])
    assert steps(first) == ()


async def test_a_tiny_model_is_told_only_when_asked_about_time(engine, ollama, clock):
    ollama.models = {"smollm2:135m": spec()}
    assert (await ask(engine, thread := Thread(), "Hello")).context == ""
    assert "2 March 2031" in (await ask(engine, thread, "What year is it?")).context


async def test_a_question_about_time_gets_the_minute_each_time(engine, clock):
    assert "23:59" in (await ask(engine, thread := Thread(), "What is the date today?")).context
    clock.append(clock[0] - timedelta(minutes=5))
    assert "23:54" in (await ask(engine, thread, "What is the date today?")).context
