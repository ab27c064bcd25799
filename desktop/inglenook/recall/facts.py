"""What in a message is worth remembering: the user's own statements, word for word.

No model rewrites them, so a memory is never something that the user did not say.
"""

import re

from inglenook.recall.words import terms

MAX_FACT = 400
_MAX_MESSAGE = 1500  # anything longer was pasted, and is someone else's words
_MAX_FACTS = 5
_ASKING = r"what|who|whose|where|when|why|how|which"
_HELPING = r"is|are|do|does|did|can|could|would|should|will"
_SENTENCE_END = re.compile(
    r"(?<!\b[DMS][rst]\.)(?<!Mrs\.)(?<!\.[A-Za-z]\.)(?<=[.!?])\s+|(?<=[。！？])|\n+"
    rf"|,\s+(?=(?:so )?(?:{_ASKING}|{_HELPING})\b[^.!]*\?)"  # a statement that leads to a question
)
_GREETING = re.compile(r"(?i)(hi|hello|hey|yes|no|ok(ay)?|thanks|by the way)\s*[,!]\s*")
_REMEMBER = re.compile(
    r"(?i)((please )?(remember|note)( that\b|\s*[:,])|you should know( that)?)\s*"
)
_REQUEST = re.compile(
    rf"(?i)(please |now |and |so )?({_ASKING}|({_HELPING}) (i|you|we|it|my|the|this|that|there)"
    r"|write|tell|give|show|list|make|create|explain|describe|say|summari[sz]e|translate|fix|help"
    r"|find|compare|calculate|rewrite|try|continue|thanks?|let|imagine|pretend|suppose|suggest|plan"
    r"|recommend|sort|answer|use|add|remove|change|search|look|check|convert|draft|read"
    r"|(that|this|it|here)( is|'s| was))\b"
)
_STATES = re.compile(r"(?i)\b(i|my|we|our|is|are|was|were|has|have|lives|works|likes|prefers)\b")
_ENGLISH = re.compile(r"(?i)\b(the|this|these|that|it|me|you|to|for|of|and|with)\b")


def facts_in(message: str) -> list[str]:
    prose = re.sub(r"```.*?(```|\Z)", "", message, flags=re.DOTALL)
    if len(prose) > _MAX_MESSAGE:
        return []
    facts = []
    for sentence in _SENTENCE_END.split(prose):
        sentence = sentence.strip(" \t-*")
        if greeting := _GREETING.match(sentence):
            sentence = sentence[greeting.end() :]
        if asked := _REMEMBER.match(sentence):
            sentence = sentence[asked.end() :]
        if terms(sentence) and len(sentence) <= MAX_FACT and (asked or _is_statement(sentence)):
            facts.append(sentence)
    return facts[:_MAX_FACTS]


def _is_statement(sentence: str) -> bool:
    if re.search(r"^>|[{}=]|[?？:;]$", sentence) or _REQUEST.match(sentence):
        return False
    if _STATES.search(sentence):
        return True
    # In another language there is only its length to go by.
    return not _ENGLISH.search(sentence) and len(terms(sentence)) >= 3
