"""What in a message is worth remembering: the user's own statements, word for word.

No model rewrites them, so a memory is never something that the user did not say.
"""

import re
from collections.abc import Iterator

from inglenook.answering.intent.pasted_text import own_paragraphs
from inglenook.memory.remembering import MAX_FACT
from inglenook.memory.secrets import holds_secret, names_secret
from inglenook.search.words import terms

_ASKING = r"what|who|whose|where|when|why|how|which"
_HELPING = r"is|are|do|does|did|can|could|would|should|will"
_SENTENCE_END = re.compile(
    r"(?<!\b[DMS][rst]\.)(?<!Mrs\.)(?<!\.[A-Za-z]\.)(?<!\bam \d\.)(?<!\bam \d\d\.)(?<=[.!?])\s+"
    r"|(?<=[。！？])|\n+"
    rf"|,\s+(?=(?:so )?(?:{_ASKING}|{_HELPING})\b[^.!]*\?)"  # a statement that leads to a question
)
_GREETING = re.compile(r"(?i)(hi|hello|hey|yes|no|ok(ay)?|thanks|by the way)\s*[,!]\s*")
_REMEMBER = re.compile(
    r"(?i)((please )?(remember|note)( that\b|\s*[:,])|you should know( that)?)\s*"
)
_QUESTION = re.compile(
    rf"(?i)(please |now |and |so )?(({_ASKING})('?s)?\b(?! (i|we|my|our|s?he|they)\b)"
    rf"|({_HELPING}) (i|we|it|my|the|this|that|there)\b|remind me|imagine|pretend|suppose|what if)"
    r"|.*[?？]\W*$"
)
_REQUEST = re.compile(
    rf"(?i)(please |now |and |so )?(({_HELPING}) (you|u)"
    r"|write|tell|give|show|list|make|create|explain|describe|say|summari[sz]e|translate|fix|help"
    r"|find|compare|calculate|rewrite|try|continue|thanks?|let|suggest|plan|transcribe|proofread"
    r"|recommend|sort|answer|use|add|remove|change|search|look|check|convert|draft|read"
    r"|draw|generate|compose|outline|brainstorm|shorten|expand|rephrase|reword|edit|correct|solve"
    r"|estimate|extract|format|repeat|reply|respond|debug|implement|print|return|put|turn|keep it"
    r"|(work|figure) out|come up|(design|build|name|pick|choose|review) (an?|the|me|my|this|some)"
    r"|(this|here)( is|'s))\b"
)
_OF_THE_ANSWER = re.compile(r"(?i)(that|this|it|you)(['’](s|re)| (is|was|are))\b")
_OF_THE_FILE = re.compile(r"(?i)\b(this|these|here|attached|screen(shot)?)\b")
_CODE = re.compile(r"[{}=]|[:;]$")
_OF_MINE = re.compile(r"(?i)\b(my|our|i['’]?m|i['’]?ve|i (am|have|was))\b")
_STATES = re.compile(r"(?i)\b(i|my|we|our|is|are|was|were|has|have|lives|works|likes|prefers)\b")


def facts_in(message: str, *, has_files: bool = False) -> list[str]:
    facts = (fact for each in own_paragraphs(message) for fact in _facts(each, has_files))
    return list(dict.fromkeys(facts))


def _facts(paragraph: str, has_files: bool) -> Iterator[str]:
    after_secret = False
    for sentence in _SENTENCE_END.split(paragraph):
        sentence = sentence.strip(" \t-*")
        if greeting := _GREETING.match(sentence):
            sentence = sentence[greeting.end() :]
        if asked := _REMEMBER.match(sentence):
            sentence = sentence[asked.end() :]
        is_safe, after_secret = not (after_secret or holds_secret(sentence)), names_secret(sentence)
        if not (is_safe and terms(sentence) and len(sentence) <= MAX_FACT):
            continue
        if has_files and not asked and _OF_THE_FILE.search(sentence):
            continue  # it means nothing without the file
        if asked or _is_statement(sentence):
            yield sentence
        elif _STATES.search(rest := sentence.partition(", ")[2]) and _is_statement(rest):
            yield rest  # “Write to the landlord, our rent has gone up”
        elif about_me := _personal_part_of_request(sentence):
            yield about_me


def _personal_part_of_request(sentence: str) -> str:
    """Without the order itself, which a model would obey again when it is recalled."""
    is_request = _REQUEST.match(sentence) and not _QUESTION.match(sentence)
    mine = _OF_MINE.search(sentence) if is_request and not _CODE.search(sentence) else None
    return part if mine and len(terms(part := sentence[mine.start() :])) >= 3 else ""


def _is_statement(sentence: str) -> bool:
    if _CODE.search(sentence) or _QUESTION.match(sentence):
        return False
    if _OF_THE_ANSWER.match(sentence) and len(terms(sentence)) < 3:
        return False
    if _REQUEST.match(sentence):
        return False
    return bool(_STATES.search(sentence)) or len(terms(sentence)) >= 3
