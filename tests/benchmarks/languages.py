"""Whether a small model answers in the language that it was asked in."""

from collections import Counter
from unittest import mock

from inglenook.common.languages import odds_of_languages
from inglenook.context import answer_language
from inglenook.store.records import Thread
from tests.benchmarks import public_set, report
from tests.benchmarks.tools import engine_with, with_granite
from tests.support.chats import start
from tests.support.ollama.able_models import GRANITE

LANGUAGES, EACH = ("de", "es", "fr", "ja", "zh"), 8


async def _answered(problems):
    counts = Counter()
    async with engine_with(100) as engine:
        for language in LANGUAGES:
            for question in problems[language][-EACH:]:
                odds = odds_of_languages(
                    (await start(engine, Thread(titled=True), question)).content
                )
                counts[language] += max(odds, key=odds.get) == language
    return counts


def answer_languages():
    async def measure():
        named = await _answered(data["problems"])
        with mock.patch.object(answer_language, "to_name", return_value=""):
            unnamed = await _answered(data["problems"])
        report(
            f"Answers in the question's language, {GRANITE}",
            f"{named.total()} of {EACH * len(LANGUAGES)}",
            "",
            f"{dict(named)}; {unnamed.total()} where the language is not named",
        )

    if data := public_set("mgsm.json"):
        with_granite(measure)
