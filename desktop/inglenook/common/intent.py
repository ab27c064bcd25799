"""What a question wants. answering/intent works it out once, and the later steps read it."""

from dataclasses import dataclass
from enum import Enum, auto


class Job(Enum):
    """What a built-in tool is for."""

    CALCULATE = auto()
    QUERY_TABLES = auto()
    SEARCH_FILES = auto()
    SEARCH_WEB = auto()
    READ_PAGE = auto()


@dataclass(frozen=True, slots=True)
class Intent:
    is_hard: bool = False  # it needs an able model, or thinking
    jobs: frozenset[Job] = frozenset()  # that it seems to have for tools
    may_follow_up: bool = False  # on what came just before
    lacks_subject: bool = False  # “And for cats?”
    is_about_picture: bool = False  # one that is there already
    is_about_chat: bool = False
    is_about_time: bool = False

    wants_all_read: bool = False
    summary_of: frozenset[str] | None = None  # its subject's words; none for the whole thing
    is_of_many_files: bool = False
    is_of_each_file: bool = False

    only_reworks_a_text: bool = False  # then a memory could only end up in someone else's words
    mentions_self: bool = False
    is_personal: bool = False  # and not merely “How do I…”
    topics: frozenset[str] = frozenset()  # of the user's life, asked about as they are now
    facts: tuple[str, ...] = ()  # about the user, word for word, with no secret among them
