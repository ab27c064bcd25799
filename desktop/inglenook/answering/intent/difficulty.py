"""Whether a question needs an able model, or thinking."""

import re

from inglenook.store.records import Kind, Message

_LONG = 280  # characters
_ANALYSIS = re.compile(
    r"\b(why|compar(e|ing|ison)|prove|proof|step[ -]by[ -]step|analy[sz](e|is)|explain|derive"
    r"|debug|refactor|calculate|solve|evaluate|optimi[sz]e|pros and cons|trade-?offs?"
    r"|differences? between|pourquoi|warum|por qu[eé]|perch[eé]|почему)\b|为什么|比较|なぜ",
    re.IGNORECASE,
)
CODE = re.compile(
    r"```|[{};]\s*$|=>|\w\(\)|Traceback \(|\bSELECT\b.+\bFROM\b"
    r"|^\s*(def \w+\(|fn \w+\(|class \w+[:(]|import [\w.]+$|#include\b)",
    re.MULTILINE,
)


def is_hard(question: Message) -> bool:
    text = question.content
    is_much = len(text) >= _LONG or question.of_kind(Kind.TEXT)
    return bool(is_much or _ANALYSIS.search(text) or CODE.search(text))
