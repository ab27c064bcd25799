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
    insists_on_all: bool = False  # by a click on “Read all of it”, so this is no guess
    is_of_each_file: bool = False  # perhaps
    needs_each_file: bool = False  # surely
    wants_table: bool = False  # of the same particulars from each file
    adds_up: bool = False
    wants_rewrite: bool = False  # of a text, sentence for sentence
    is_about_files: bool = False  # which there are, or how many

    only_reworks_a_text: bool = False  # then a memory could only end up in someone else's words
    is_personal: bool = False  # and not merely “How do I…”
    topics: frozenset[str] = frozenset()  # of the user's life, asked about as they are now
    wants_all_memories: bool = False
    wants_forgetting: bool = False
