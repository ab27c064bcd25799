"""What in a message is worth remembering: the user's own statements, word for word.

No model rewrites them, so a memory is never something that the user did not say.
"""

import re

from inglenook.recall.words import terms

MAX_FACT = 400
_MAX_MESSAGE = 1500  # anything longer was pasted, and is someone else's words
_MAX_FACTS = 5
_SENTENCE_END = re.compile(r"(?<![A-Z][a-z]\.)(?<!Mrs\.)(?<=[.!?])\s+|(?<=[。！？])|\n+")
_REMEMBER = re.compile(r"(please\s+)?(remember|note)(\s+that\b|\s*[:,])\s*", re.IGNORECASE)
_NOT_A_STATEMENT = re.compile(
    r"(please\s+|now\s+|and\s+|so\s+)?(what|who|whose|where|when|why|how|which|is|are|do|does|did"
    r"|can|could|would|should|will|write|tell|give|show|list|make|create|explain|describe|say"
    r"|summari[sz]e|translate|fix|help|find|compare|calculate|rewrite|try|go|continue|thanks?"
    r"|hi|hello|yes|no|ok(ay)?|that|this|it|you|here|let|imagine|pretend|suppose|suggest|answer"
    r"|use|add|remove|change|search|look|check|convert|generate|draft|split|read)\b",
    re.IGNORECASE,
)
_GREETING = re.compile(r"(hi|hello|hey|yes|no|ok(ay)?|thanks|by the way)\s*[,!]\s*", re.IGNORECASE)


def facts_in(message: str) -> list[str]:
    prose = re.sub(r"```.*?(```|\Z)", "", message, flags=re.DOTALL)
    if len(prose) > _MAX_MESSAGE:
        return []
    facts = []
    for sentence in _SENTENCE_END.split(prose):
        sentence = sentence.strip(" \t-*")
        for opener in (_GREETING, _REMEMBER):
            if match := opener.match(sentence):
                sentence = sentence[match.end() :]
        is_question = sentence.endswith(("?", "？", ":")) or _NOT_A_STATEMENT.match(sentence)
        is_code_or_quote = re.search(r"^>|[{};=]", sentence)
        is_sentence = (len(sentence.split()) >= 3 and terms(sentence)) or len(terms(sentence)) >= 4
        if is_sentence and not (is_question or is_code_or_quote) and len(sentence) <= MAX_FACT:
            facts.append(sentence)
    return facts[:_MAX_FACTS]
