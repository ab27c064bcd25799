"""The part of a message that the user wrote, as opposed to what they pasted into it."""

import re

_MOST_CHARACTERS = 20_000  # that are looked at
_LONGEST_RAMBLE = 4000
_BRIEF = 450  # a message this short need not speak of its writer
_MOST_BETWEEN_SELVES = 300  # characters for each "I", "my" or the like
SELF = re.compile(
    r"\b(?:i|im|ive|me|my|mine|myself|we|our|ich|mir|mich|mein\w{0,2}|wir|uns\w{0,4}"
    r"|je|j|m(?=['’])|moi|mon|ma|mes|nous|notre|nos|yo|mis?|mí|nuestr[oa]s?|tengo|estoy|soy|voy|llevo"
    r"|io|mi[oae]|miei|nostr[oaie]|eu|meus?|minhas?|noss[oa]s?|ik|mijn|wij|ons|onze"
    r"|jag|jeg|mój|moj[ae]|mnie|я|мне|меня|мо[йяеёи]|мы|нас|наш\w{0,2})\b|[我私僕]|저는|나는|제가",
    re.IGNORECASE,
)
_SET_OFF = re.compile(
    r"```.*?(?:```|\Z)|\"\"\".*?\"\"\"|-----BEGIN.*?(?:-----END[^\n]*|\Z)"
    r"|(?<!\S)[\"“„«][^\"“”«»]{120,3000}[\"”“»]",
    re.DOTALL,
)
_MACHINE_LINE = re.compile(
    r"^(?:>|[ \t]*(?:Traceback \(|File \".*\", line \d|at \S+ ?\(.*\)$|at \S+:\d|Caused by:|\$ "
    r"|During handling of|The above exception|\[?\d{4}-\d\d-\d\d[T ]\d\d:|goroutine \d|#\d+ +0x"
    r"|(?:def|class|import|function|const) \S.*[:{;)]$|(?:from \S+ )?import [\w.]+$|[{}]"
    r"|\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL)\b|npm (?:ERR|error)|thread '.*' panicked"
    r"|(?:Uncaught )?[\w.$]*(?:Error|Exception|Warning)\b[^\n:]{0,40}:|Exception in thread"
    r"|(?:error|fatal|panic|warning)(?:\[\w+\])?:|\S+:\d+:\d*:? )).*\n?(?:[ \t]+\S.*\n?)*",
    re.MULTILINE,
)
_BARE_SEPARATOR = re.compile(r"[;,](?!\s|\d{3}\b)")
_TEXTS = (
    r"article|text|e-?mail|mail|letter|post|essay|story|passage|paragraph|review|abstract|excerpt"
    r"|transcript|draft|poem|page|report|blog|artikel|brief|texte|lettre|texto|artículo|correo"
)
# A request that hands over a text to be worked on.
_HANDS_OVER = re.compile(
    r"\b(?:summari[sz]e|translate|proofread|paraphrase|tl;?dr|übersetze|traduis|traduce|résume"
    r"|zusammenfassen|fasse)\b|翻译|总结"
    r"|\b(?:rewrite|reword|shorten|edit|improve|correct|critique|explain|reply to|read|check"
    r"|think (?:of|about)) (?:this|the following|the above)(?=\W*(?:$|:|for|please|in|and))"
    rf"|\b(?:this|that|the following|here(?: is|['’]?s)(?: an?| the| my)?|diese[rn]?|cet?|este)"
    rf" (?:\w+ )?(?:{_TEXTS})\b|\b(?:wrote|sent|said|says)(?: me)?(?: this)? ?:$",
    re.IGNORECASE | re.MULTILINE,
)
_LETTER = re.compile(r"(?m)^(?:From|Subject|Sent): |^Dear \w[^\n]{0,40},$|^On .{8,80} wrote:$")


def own_paragraphs(message: str) -> list[str]:
    prose = _MACHINE_LINE.sub("\n", _SET_OFF.sub("\n", message[:_MOST_CHARACTERS]))
    prose = "\n".join(line for line in prose.split("\n") if not _is_table_row(line))
    if letter := _LETTER.search(prose):
        prose = prose[: letter.start()]
    paragraphs = [each for line in prose.split("\n\n") if (each := line.strip())]
    if not paragraphs:
        return []
    for end in (paragraphs[0], paragraphs[-1]):
        if request := _HANDS_OVER.search(end):
            lead = re.match(r"[^:：\n]*", end[request.end() :])
            own = end[: request.end() + len(lead[0] if lead else "")]
            if own != prose.strip():  # the rest is what it hands over
                return [own] if len(own) <= _BRIEF else []
    if len(prose) <= _BRIEF or (len(prose) <= _LONGEST_RAMBLE and _is_personal(paragraphs)):
        return paragraphs
    ends = dict.fromkeys([paragraphs[0], paragraphs[-1]])
    return [end for end in ends if len(end) <= _BRIEF and _is_personal([end])]


def _is_table_row(line: str) -> bool:
    """From a spreadsheet, Markdown or a CSV file."""
    is_csv = len(_BARE_SEPARATOR.findall(line)) > 1 and not SELF.search(line)
    return "\t" in line.strip() or line.count("|") > 1 or is_csv


def _is_personal(paragraphs: list[str]) -> bool:
    """From its start, and all through. An article's “I” is in quotes."""
    unquoted = [re.sub(r'["“][^"“”]*["”]', "", each) for each in paragraphs]
    selves = [len(SELF.findall(each)) for each in unquoted]
    impersonal = sum(len(each) for each, n in zip(paragraphs, selves, strict=True) if not n)
    size = sum(map(len, paragraphs))
    return sum(selves) * _MOST_BETWEEN_SELVES >= size and impersonal * 2 < size
