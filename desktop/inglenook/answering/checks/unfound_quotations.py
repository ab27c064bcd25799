"""Doubting the quotations that the evidence does not have."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

from inglenook.answering.checks.check import Answer, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.sentences import Sentence
from inglenook.answering.checks.unfound_names import is_translation
from inglenook.search.words import words

_QUOTED = re.compile(
    r'"([^"\n]{1,400})"|„([^“”\n]{1,400})[“”]|“([^”\n]{1,400})”|«([^»\n]{1,400})»|「([^」\n]{1,400})」'
)
_LEFT_OUT = re.compile(r"\[[^\]]*\]|…|\.{3}")
_SHORTEST, _FEWEST_WORDS = 18, 4  # bytes. Fewer are a term or a manner of speaking
_SENTENCES, _ALIKE = 4, 0.5


def unfound_quotations(answer: Answer, evidence: Evidence) -> Iterator[Unfound]:
    quotations = [
        (each.start(n := each.lastindex or 0), each[n]) for each in _QUOTED.finditer(answer.prose)
    ]
    quotations = [(start, text) for start, text in quotations if _is_a_claim(text)]
    if not quotations or is_translation(answer, evidence):
        return
    known = _bare(" ".join(each.text for each in evidence.sentences))
    for start, text in quotations:
        if not all(_bare(part) in known for part in _LEFT_OUT.split(text)):
            yield _with_nearest(Sentence(start, text.rstrip(" .,")), evidence)


def _is_a_claim(text: str) -> bool:
    has_spaces = max(text) < "\u2e80"
    is_suggested = text.endswith(("?", "？"))  # “You could ask…”
    return (
        not is_suggested
        and len(text.encode()) >= _SHORTEST
        and (len(text.split()) >= _FEWEST_WORDS or not has_spaces)
    )


def _bare(text: str) -> str:
    return "".join(words(text))


def _with_nearest(quoted: Sentence, evidence: Evidence) -> Unfound:
    doubted, most = Unfound(quoted.start, quoted.end), _ALIKE
    for source, sentence in islice(evidence.closest(quoted, 2), _SENTENCES):
        text = " ".join(sentence.text[:600].split())
        matcher = SequenceMatcher(None, quoted.text.lower(), text.lower(), autojunk=False)
        if blocks := [each for each in matcher.get_matching_blocks() if each.size > 3]:
            start = max(blocks[0].b - blocks[0].a, 0)
            end = blocks[-1].b + len(quoted.text) - blocks[-1].a
            if " " in text:
                start, end = (
                    text.rfind(" ", 0, start + 1) + 1,
                    f"{text} ".find(" ", min(end - 1, len(text))),
                )
            nearest = text[start:end].rstrip(" .,")
            if (
                share := SequenceMatcher(None, quoted.text, nearest, autojunk=False).ratio()
            ) > most:
                most, doubted = (
                    share,
                    doubted._replace(nearest=nearest, sentence=source.cite(sentence)),
                )
    return doubted
