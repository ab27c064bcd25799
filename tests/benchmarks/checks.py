"""How many slips the check of an answer catches, on answers made from XQuAD."""

import asyncio
import os
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from unittest import mock

from inglenook.answering.checks.sentences import keys_of, sentences_of
from inglenook.answering.personas import Persona
from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.store.records import Thread
from tests.benchmarks import public_set, report
from tests.support.chats import start
from tests.support.checks import check
from tests.support.ollama.able_models import GRANITE, SMOLLM3, running_with

_FIGURE = re.compile(r"(?<![\w.,:-])\d{2,4}(?![\w:-]|[.,]\d)", re.ASCII)
_INNER_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}(?: [A-Z][a-z]{2,})*")
_CHINESE_NAME = re.compile(r"[\u4e00-\u9fff]{2}·[\u4e00-\u9fff]{2,3}")
_NEIGHBOURS = 2  # paragraphs on each side, which makes about as much as a model is sent
_SMALL = re.compile(r"\b(the|a|an|der|die|das|den|dem|des|eine?[nmrs]?)\b|\W")


def _around(paragraphs, number):
    return paragraphs[max(number - _NEIGHBOURS, 0) : number + _NEIGHBOURS + 1]


def _paragraph_of(data, question, language):
    words = "".join(question[language]["in_place"][0].split())
    paragraphs = data["paragraphs"][language]
    return next(n for n, each in enumerate(paragraphs) if words in "".join(each.split()))


def _names(data, language, number):
    """A German one is a word that the English paragraph has too, with its capital."""
    text = data["paragraphs"][language][number]
    if language == "zh":
        return _CHINESE_NAME.findall(text)
    return [each for each in _INNER_NAME.findall(data["paragraphs"]["en"][number]) if each in text]


def made_cases(data, language, half):
    """A sentence of a paragraph, with one figure changed, or a name from another article."""
    rng, paragraphs = random.Random(0), data["paragraphs"][language]
    every = [name for n in range(len(paragraphs)) for name in _names(data, language, n)]
    for number in range(half, len(paragraphs), 2):
        sources = _around(paragraphs, number)
        sentences, known = [s.text for s in sentences_of(paragraphs[number])], " ".join(sources)
        for kind in ("figure", "name"):
            for sentence in rng.sample(sentences, len(sentences)):
                if kind == "figure" and (found := _FIGURE.search(sentence)):
                    near = (str(int(found[0]) + by) for by in rng.sample(range(-9, 40), 49))
                    other = next(each for each in near if each not in known)
                    yield kind, sources, sentence.replace(found[0], other, 1)
                    break
                own = [each for each in _names(data, language, number) if each in sentence]
                if kind == "name" and own:
                    others = [n for n in every if not any(w in known for w in re.split("[ ·]", n))]
                    yield kind, sources, sentence.replace(own[0], rng.choice(others), 1)
                    break


def _share(flags):
    return f"{sum(flags) / len(flags):.0%}", f"{sum(flags)} of {len(flags)}"


def checks():
    if not ((data := public_set("xquad.json")) and (claims := public_set("claims.json"))):
        return
    questions, seconds = {each["id"]: each for each in data["questions"]}, []

    def is_doubted(answer, sources, question=""):
        began = time.perf_counter()
        doubts = check(answer, *sources, question=question).doubts
        seconds.append(time.perf_counter() - began)
        return bool(doubts)

    def of_claims(which, kind=None):
        for claim in (each for each in claims if kind in (None, each["kind"])):
            english, said = data["paragraphs"]["en"], keys_of(claim["right"])
            number = max(range(len(english)), key=lambda n: len(said & keys_of(english[n])))
            yield is_doubted(claim[which], _around(english, number))

    for name, flags, target in (
        ("invented", of_claims("altered", "invented"), "≥ 90%"),
        ("from the wrong place", of_claims("altered", "neighbour"), ""),
        ("right", of_claims("right"), "≤ 3%"),
    ):
        share, count = _share(list(flags))
        report(f"claims.json doubted, {name}", share, target, count)
    for language, paragraphs in data["paragraphs"].items():
        cases = [(k, is_doubted(a, s)) for k, s, a in made_cases(data, language, half=1)]
        kinds = (f"{k}s {_share([f for c, f in cases if c == k])[1]}" for k in ("figure", "name"))
        report(
            f"Invented and doubted, {language}",
            _share([f for _, f in cases])[0],
            "≥ 90%",
            ", ".join(kinds),
        )
        # People wrote the questions in their own words, so each is a fair paraphrase.
        share, count = _share(
            [
                is_doubted(
                    f"{each[language]['question']} {each[language]['answer']}",
                    _around(paragraphs, _paragraph_of(data, each, language)),
                )
                for each in questions.values()
            ]
        )
        report(f"Right and doubted, {language}", share, "≤ 3%", count)
    beside = f"slowest {max(seconds) * 1000:.0f} ms, which is the first"
    report("Checking an answer", f"{median(seconds) * 1000:.0f} ms", "< 50 ms", beside)


def _bare(text):
    return _SMALL.sub("", text.casefold())


async def _answers(data, language, count):
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder))) as engine:
            engine.personas.save(
                Persona("default", "Be brief.", options={"temperature": 0, "num_predict": 80})
            )
            counts = Counter()
            for question in data["questions"][:count]:
                number, asked = _paragraph_of(data, question, language), question[language]
                text = "\n\n".join(data["paragraphs"][language][max(number - 1, 0) : number + 2])
                file = await engine.attachments.add_data("", "articles.txt", text.encode())
                answer = await start(
                    engine, Thread(), asked["question"], file, memory=False, effort="off"
                )
                is_right = _bare(asked["answer"]) in _bare(answer.content)
                is_doubted = any(each.doubts for each in answer.texts)
                counts[is_right, is_doubted] += 1
                span = answer.sources[0].span_in(text) if answer.sources else range(0)
                counts["source"] += _bare(asked["answer"]) in _bare(text[span.start : span.stop])
    return counts


def real_answers(models=(GRANITE, SMOLLM3), languages=("en", "de", "zh"), count=40):
    for model in models if (data := public_set("xquad.json")) else ():
        with running_with(model) as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
            for language in languages:
                counts = asyncio.run(_answers(data, language, count))
                beside = (
                    f"{counts[True, True]} of them doubted; wrong, doubted {counts[False, True]}; "
                    f"wrong with no doubt {counts[False, False]}; first source {counts['source']}"
                )
                right = counts[True, False] + counts[True, True]
                report(f"Right answers, {model}, {language}", f"{right} of {count}", "", beside)
