"""A thread's title: the question's first words at once, and a model's own after the answer."""

import re
import textwrap

from inglenook.common.stored_names import BRANCH
from inglenook.store.records import Draft

INSTRUCTION = (
    "What exactly did I ask about? Reply with a title of two to five words, using my own key words "
    "in my own language, and nothing else."
)


CAP_TOKENS = 32  # some scripts take a token for every two letters
MAX_LENGTH = 60
_LONGEST = 80  # of a model's own
_NO_TITLE = re.compile(r":$|://|\]\(|^\[\d")  # a preamble, a link, or a passage's mark


def one_line(text: str, limit: int = 200) -> str:
    return " ".join(text[: limit * 4].split())[:limit]


def first_words(draft: Draft) -> str:
    text = one_line(draft.text.lstrip()) or draft.attachments[0].name
    lines = textwrap.wrap(text, MAX_LENGTH - 1) or ["New chat"]
    return lines[0] + ("…" if len(lines) > 1 else "")


def title_from(reply: str, conversation: str) -> str:
    """Nothing if the reply is no title: small models often chat on, or invent a subject."""
    line = re.sub(r"^\W*title\W*:", "", reply.strip().partition("\n")[0], flags=re.IGNORECASE)
    title = one_line(line).strip(" #*`\"'“”‘’«».。")
    most_words = 8 if line.rstrip().endswith((".", "!", "?")) else 10  # a sentence is seldom one
    if (
        not 2 <= len(title) <= _LONGEST
        or len(title.split()) > most_words
        or _NO_TITLE.search(title)
    ):
        return ""
    # Stems of long words, numbers, and pairs of characters for scripts that have no spaces.
    stems = re.findall(
        r"[^\W\d\u2e80-\U0003ffff]{4}|[\u2e80-\U0003ffff]{2}|\d{2}", title.casefold()
    )
    spoken = conversation.casefold()
    return title if any(stem in spoken for stem in stems) else ""


def of_a_branch(title: str) -> str:
    return BRANCH + title.removeprefix(BRANCH)
