"""The sentences of a text that bear on a question, word for word, chosen with no model."""

import re
from collections import Counter
from collections.abc import Callable

from inglenook.search.words import terms

_SENTENCE = re.compile(r"\S.{0,400}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,300}\S*", re.MULTILINE)
_GAP = " … "


def quote(text: str, question: str, room: int, count: Callable[[str], int]) -> str:
    """As many as `count` to no more than `room`, in their order. With no match, its start."""
    sentences = list(dict.fromkeys(_SENTENCE.findall(text)))
    wanted = set(terms(question))
    shared = [wanted.intersection(terms(sentence)) for sentence in sentences]
    spread = Counter(term for each in shared for term in each)
    scores = [sum(1 / spread[term] for term in each) for each in shared]
    # A heading or a label may match, with its value in the sentence after it.
    scores = [own + before / 2 for own, before in zip(scores, [0, *scores], strict=False)]
    kept: list[int] = []
    for place in sorted(range(len(sentences)), key=lambda place: -scores[place]):
        room -= count(sentences[place])
        if kept and (room < 0 or (any(scores) and not scores[place])):
            break
        kept.append(place)
    joined = (f"{' ' if n - 1 in kept else _GAP}{sentences[n]}" for n in sorted(kept))
    return "".join(joined).removeprefix(_GAP)
