"""Fits the networks that come with the app. Run it after changing resources/intents/*.tsv.

.venv/bin/python -m tests.support.fit_intents
"""

import json
import pickle

import numpy as np
import ollama

from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.intents import classifier, examples
from tests.support.ollama.multilingual_embedder import running_embedder
from tests.support.ollama.real import CACHE, running_ollama


def vectors_of(texts, model, running):
    """Kept, so that only new lines take time."""
    path = CACHE.root / f"vectors-{model.partition(':')[0]}.pickle"
    known = pickle.loads(path.read_bytes()) if path.exists() else {}
    if new := [text for text in dict.fromkeys(texts) if text not in known]:
        with running() as address, ollama.Client(address, trust_env=False) as client:
            made = client.embed(model, new).embeddings
        known |= zip(new, np.array(made, np.float32), strict=True)
        path.write_bytes(pickle.dumps(known))
    return [known[text] for text in texts]


def main():
    folder, texts, probes = classifier.FITTED, [each.text for each in examples.examples()], {}
    folder.mkdir(exist_ok=True)
    (folder / f"{classifier.LETTERS_ALONE}.npz").write_bytes(bytes(classifier.fit()))
    for model, running in ((EMBEDDER.tag, running_embedder), ("all-minilm", running_ollama)):
        probe, *vectors = vectors_of([classifier.PROBE, *texts], model, running)
        probes[name := model.partition(":")[0]] = [round(float(each), 4) for each in probe]
        (folder / f"{name}.npz").write_bytes(bytes(classifier.fit(vectors)))
    about = {"examples": examples.digest(), "words of secrets": examples.words_of_secrets()}
    text = json.dumps(about | {"probes": probes}, ensure_ascii=False)
    (folder / "about.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
