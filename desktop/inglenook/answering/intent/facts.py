"""What in a message is worth remembering: the user's own statements, word for word.

No model rewrites them, so a memory is never something that the user did not say.
"""

import re
from itertools import pairwise
from statistics import mean

from inglenook.answering.intent.pasted_text import own_paragraphs
from inglenook.intents.classifier import names_a_secret
from inglenook.intents.labels import Classify, Label, Scores
from inglenook.memory.remembering import MAX_FACT
from inglenook.memory.secrets import is_secret, may_be_secret

_MOST_SENTENCES, _MOST_CLAUSES = 60, 6
_BRIEF = 450  # characters: a longer text is the user's own only if much of it is about them
_SURE, _IN_A_STORY, _OF_A_REQUEST, _OWN_STORY = 0.55, 0.3, 0.9, 0.35
_SURE_BY_LETTERS = 0.7
_SENTENCE_END = re.compile(
    # Not after "Dr.", "Mrs.", "U.S." or the "3." of a German date.
    r"(?<!\b[DFHMS][rst]\.)(?<!Mrs\.)(?<!\.[A-Za-z]\.)(?<=[.!?])\s+(?<! \d\. )|(?<=[。！？।])|\n+"
)
_CLAUSE_END = re.compile(r", |[，、]")
_ASKS = re.compile(r"[?？؟]\W*$")
_CODE = re.compile(r"[{}=]|[:;：]$")
_SHORTEST = 6  # bytes


async def facts_in(message: str, classify: Classify) -> list[str]:
    paragraphs = [_sentences(each) for each in own_paragraphs(message)]
    if sum(map(len, paragraphs)) > _MOST_SENTENCES:
        paragraphs = [each for each in paragraphs[:1] + paragraphs[1:][-1:] if _is_brief(each)]
    sentences = [each for paragraph in paragraphs for each in paragraph]
    scores = dict(zip(sentences, await classify(sentences), strict=True))
    own = await _without_what_is_handed_over(paragraphs, scores, classify)
    kept = [sentence for paragraph in own for sentence in paragraph]
    return list(dict.fromkeys(await _facts(kept, scores, classify)))


def _sentences(paragraph: str) -> list[str]:
    found = (each.strip(" \t-*") for each in _SENTENCE_END.split(paragraph))
    return [each for each in found if each]


def _is_brief(sentences: list[str]) -> bool:
    return sum(map(len, sentences)) <= _BRIEF


async def _without_what_is_handed_over(
    paragraphs: list[list[str]], scores: dict[str, Scores], classify: Classify
) -> list[list[str]]:
    if not paragraphs:
        return []
    first, last = paragraphs[0], paragraphs[-1]
    for place, sentence in enumerate(first):
        lead, *rest = re.split(r": |：", sentence, maxsplit=1)
        if _hands_over((await classify([lead]))[0] if rest else scores[sentence]):
            return [first[:place]]
    if len(paragraphs) > 1 and any(_hands_over(scores[each]) for each in last):
        return [last]
    every = [each for paragraph in paragraphs for each in paragraph]
    if _is_brief(every) or mean(scores[each][Label.FACT] for each in every) >= _OWN_STORY:
        return paragraphs
    return [each for each in paragraphs[:1] + paragraphs[1:][-1:] if _is_brief(each)]


def _hands_over(scores: Scores) -> bool:
    return scores.has(Label.REWORK) or scores.has(Label.WHOLE)


async def _facts(sentences: list[str], scores: dict[str, Scores], classify: Classify) -> list[str]:
    # Alone, a sentence from the middle of a story could be anyone's. A request is never part of it.
    signs = (scores[each] for each in sentences if not scores[each].is_rough)
    is_story = len(sentences) > 1 and any(each[Label.FACT] >= _IN_A_STORY for each in signs)
    wanted, least = (Label.STATEMENT, _IN_A_STORY) if is_story else (Label.FACT, _SURE)
    facts = []
    for before, sentence in pairwise(["", *sentences]):
        # “I changed my password. It is…”
        its = scores[sentence]
        named = (each for each in (before, sentence) if names_a_secret(each))
        if is_secret(sentence, its) or any(may_be_secret(each, scores[each]) for each in named):
            continue
        if _is_kept(sentence, its, wanted, least) and not may_be_secret(sentence, its):
            facts.append(sentence)
        elif its.kind is Label.PLAIN and not its.has(Label.STATEMENT):
            facts += await _personal_clauses(sentence, classify)
    return facts


async def _personal_clauses(sentence: str, classify: Classify) -> list[str]:
    """Without the request itself, which a model would obey again when it is recalled."""
    if not 1 < len(clauses := _CLAUSE_END.split(sentence)) <= _MOST_CLAUSES:
        return []
    scored = zip(clauses, await classify(clauses), strict=True)
    return [
        c
        for c, its in scored
        if _is_kept(c, its, Label.FACT, _OF_A_REQUEST) and not may_be_secret(c, its)
    ]


def _is_kept(text: str, scores: Scores, label: Label, least: float) -> bool:
    least = max(least, _SURE_BY_LETTERS) if scores.is_rough else least
    has_form = len(text.encode(errors="replace")) >= _SHORTEST and len(text) <= MAX_FACT
    is_other = scores.kind is Label.FORGET or _ASKS.search(text)
    return has_form and scores[label] >= least and not (is_other or _CODE.search(text))
