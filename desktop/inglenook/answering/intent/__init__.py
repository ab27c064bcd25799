"""Step 1: understand the question."""

import re

from inglenook.answering.intent import documents
from inglenook.answering.intent.difficulty import is_hard
from inglenook.answering.intent.facts import facts_in
from inglenook.answering.intent.jobs import jobs_in
from inglenook.answering.intent.pasted_text import SELF
from inglenook.common.intent import Intent
from inglenook.memory import topics
from inglenook.search.words import terms
from inglenook.store.records import Message

_MOST_CHARACTERS = 20_000  # that are looked at
_FEW_WORDS, _FEW_TERMS = 5, 3
# One that is already there, as opposed to "a Docker image" or "photosynthesis".
_PICTURE = re.compile(
    r"\b(th(e|is|at|ese|ose)|my|la|l'|cette|das|dem|diese[ms]|esta|questa|na|im) ?"
    r"(pic(ture)?s?|photo(graph)?s?|image[mns]?|screenshots?|fotos?|bild(er|es)?|immagin[ei])\b"
    r"|\b(фото(графи\w+)?|картинк\w+)\b|图片|照片|写真|画像|사진",
    re.IGNORECASE,
)
_ABOUT_TIME = re.compile(
    r"\b(today|tonight|tomorrow|yesterday|date|time ?zone|ago|how old"
    r"|(what|which|this|next|last|current) (day|week|month|year)|(days|weeks) (until|since)"
    r"|heute|datum|aujourd|hoy|fecha|oggi|hoje|vandaag)\b|今天|今日",
    re.IGNORECASE,
)
_THE_CHAT = re.compile(r"(?i)\b(our|this|the) (chat|conversation|discussion)\b")
_FOLLOWS_ON = re.compile(
    r"(?i)^\W*(and|what about|how about)\b|\b(it|that|they|them|those|he|she)\b"
)
_ANYONES = re.compile(  # an "I" that makes a question no more personal
    r"(?i)\bhow (?:do|can|should|would) (?:i|we)\b|\b(?:tell|give|show|write|make|help|teach) me\b"
    r"|\bwie (?:kann|\w+e) ich\b|\b(?:erkläre?|schreibe?|gib) mir\b|\w-moi\b|\bpuis-je\b|[帮给]我"
)
_REWORKS = re.compile(r"(?i)\W*((can|could) you |please )*(proofread|translate|spell-?check)\b")


def understand(question: Message) -> Intent:
    text, hard = question.content[:_MOST_CHARACTERS], is_hard(question)
    is_brief = len(text.split()) <= _FEW_WORDS
    return Intent(
        is_hard=hard,
        jobs=jobs_in(text),
        may_follow_up=not hard and (is_brief or "?" in text or "？" in text),
        lacks_subject=bool(_FOLLOWS_ON.search(text)) and len(terms(text)) <= _FEW_TERMS,
        is_about_picture=bool(_PICTURE.search(text)),
        is_about_chat=bool(_THE_CHAT.search(text)),
        is_about_time=bool(_ABOUT_TIME.search(text)),
        wants_all_read=bool(documents.READ_ALL.search(text))
        or documents.summary_subject(text) == frozenset(),
        summary_of=documents.summary_subject(text),
        is_of_many_files=bool(documents.OF_MANY.search(text)),
        is_of_each_file=bool(documents.OF_EACH.search(text)),
        only_reworks_a_text=bool(_REWORKS.match(text)),
        mentions_self=bool(SELF.search(text)),
        is_personal=bool(SELF.search(_ANYONES.sub("", text))),
        topics=frozenset(topics.asked_in(text)),
        facts=tuple(facts_in(text, has_files=bool(question.attachments))),
    )
