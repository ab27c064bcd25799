"""A question's intent, from the classifier's scores and from its form."""

import re

from inglenook.common.intent import Intent, Job
from inglenook.intents.labels import Label, Scores
from inglenook.store.records import Kind, Message
from inglenook.tools.web.page import links_in

MOST_CHARACTERS = 20_000  # that are looked at
_LONG, _READ_WHOLE, _AN_END = 280, 700, 300  # characters
_FEW_WORDS = 5
# A tool or a memory too many costs little. Forgetting the wrong thing costs much.
_MAY_BE, _SURELY = 0.25, 0.7
_SURELY_BY_LETTERS = 0.8  # before minutes of reading. Under it, the answer offers to read all
_MAY_BE_A_SUM = 0.04  # a small model cannot do without the calculator
_CODE = re.compile(
    r"```|[{};]\s*$|=>|\w\(\)|Traceback \(|\bSELECT\b.+\bFROM\b"
    r"|^\s*(def \w+\(|fn \w+\(|class \w+[:(]|import [\w.]+$|#include\b)",
    re.MULTILINE,
)
_WRITTEN_SUM = re.compile(r"\d ?[+*×÷^] ?[\d($€£]|\d [-/x] [\d($€£]|√")


def asking_part(text: str) -> str:
    """What is asked about a long paste stands before it or after it."""
    if len(text) <= _READ_WHOLE:
        return text
    lines = text.strip().splitlines()
    return "\n".join(dict.fromkeys([lines[0][:_AN_END], lines[-1][-_AN_END:]])) if lines else ""


def by_form(question: Message) -> Intent:
    """As much as can be told with no classifier."""
    text = question.content[:MOST_CHARACTERS]
    is_much = len(text) >= _LONG or bool(question.of_kind(Kind.TEXT))
    return Intent(is_hard=is_much or bool(_CODE.search(text)))


def intent_of(question: Message, scores: Scores) -> Intent:
    text, kind = question.content[:MOST_CHARACTERS], scores.kind
    is_hard = by_form(question).is_hard or kind is Label.HARD
    asks = "?" in text or "？" in text
    is_written_sum = _WRITTEN_SUM.search(text) and not _CODE.search(text)
    is_sum = scores[Label.SUM] >= _MAY_BE_A_SUM or is_written_sum
    is_plain_to_see = not scores.is_rough or scores[kind] >= _SURELY_BY_LETTERS
    jobs = {
        Job.CALCULATE: is_sum,
        Job.QUERY_TABLES: asks or is_sum or kind in (Label.WHOLE, Label.EACH, Label.HARD),
        Job.SEARCH_WEB: scores[Label.WEB] >= _MAY_BE,
        Job.READ_PAGE: links_in(text),
    }  # never a search of the files: the passages that match the question go with it anyway
    return Intent(
        is_hard=is_hard,
        jobs=frozenset(filter(jobs.get, jobs)),
        may_follow_up=not is_hard and (asks or len(text.split()) <= _FEW_WORDS),
        lacks_subject=scores.has(Label.FOLLOW_UP),
        is_about_picture=scores.has(Label.PICTURE),
        is_about_chat=scores.has(Label.CHAT),
        is_about_time=scores[Label.TIME] >= _MAY_BE,
        wants_all_read=kind is Label.WHOLE and is_plain_to_see,
        is_of_each_file=scores[Label.EACH] >= _MAY_BE,
        needs_each_file=kind is Label.EACH and is_plain_to_see,
        wants_table=kind is Label.EACH and scores.has(Label.FIELDS),
        adds_up=scores[Label.SUM] >= _MAY_BE,
        wants_rewrite=scores[Label.REWRITE] >= _SURELY,
        is_about_files=scores.has(Label.FILES),
        only_reworks_a_text=scores.has(Label.REWORK),
        is_personal=scores[Label.PERSONAL] >= _MAY_BE / 2 or bool(scores.topics),
        topics=scores.topics if kind is Label.PLAIN else frozenset(),
        wants_all_memories=kind is Label.ABOUT_ME,
        wants_forgetting=scores[Label.FORGET] >= _SURELY,
    )
