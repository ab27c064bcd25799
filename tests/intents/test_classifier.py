import json

import pytest

from inglenook.gateway.calls.queue import Ticket
from inglenook.intents import classifier, examples
from inglenook.intents.classifier import Classifier, by_letters
from inglenook.intents.labels import KINDS, Label
from inglenook.search.embedder import Embedder
from tests.benchmarks.intents import SENTENCES


def test_the_networks_were_fitted_from_todays_examples():
    about = json.loads((classifier.FITTED / "about.json").read_bytes())
    now = (examples.digest(), examples.words_of_secrets())
    assert (about["examples"], about["words of secrets"]) == now, "Run tests.support.fit_intents"


def test_each_example_has_one_kind_and_none_is_in_the_benchmark():
    known = examples.examples()
    assert [each for each in known if len(each.labels.intersection(KINDS)) != 1] == []
    measured = {line.split("\t")[2] for line in SENTENCES.read_text("utf-8").splitlines()}
    assert measured.isdisjoint(each.text for each in known)


@pytest.mark.parametrize("text", ["", "\ud800", "?" * 100_000], ids=range(3))
def test_any_text_has_scores(text):
    (scores,) = by_letters([text])
    assert sum(scores[kind] for kind in KINDS) == pytest.approx(1, abs=0.001)


async def test_the_starter_sets_search_model_is_known_by_its_vectors(real_engine):
    await real_engine.gateway.refresh()
    texts, embedder = ["Boil it down to the essentials"], real_engine.gateway.embedder(Ticket())
    (scores,) = await real_engine.classifier.classify(texts, embedder)
    assert scores.kind is Label.WHOLE and [scores] != by_letters(texts)


async def test_another_model_gets_a_network_of_its_own_and_keeps_it(engine, monkeypatch):
    async def embed(texts):
        return [[1.0, 0.0] if "zebra" in text else [0.0, 1.0] for text in texts]

    made_up = [
        examples.Example(frozenset([Label.SUM if n % 2 else Label.FACT]), "zebra" * (n % 2) + "a")
        for n in range(400)
    ]
    monkeypatch.setattr(examples, "examples", lambda: made_up)
    embedder, first = Embedder("other", embed), engine.classifier
    assert await first.classify(["zebra"], embedder) == by_letters(["zebra"])
    await first.fit(embedder, lambda: False)
    for each in (first, Classifier(engine.threads.disk.recall)):
        assert (await each.classify(["zebra"], embedder))[0].kind is Label.SUM
