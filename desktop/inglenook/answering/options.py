"""Who is asking, and how a turn differs from an ordinary one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from inglenook.chats.updates import Ask, Decision
from inglenook.store.blocks import BlockKind


@dataclass(frozen=True, slots=True)
class Caller:
    """What a turn may use. The defaults are the window's."""

    gets_tools: bool = True
    withheld: frozenset[BlockKind] = frozenset()
    keeps_pictures: bool = True  # or else each is seen on its own turn, and replaces its namesake
    waits_for_meaning: bool = True  # or else its question is classed by its letters alone
    is_checked: bool = True  # its answer is tied to its sources, doubted and corrected
    has_lulls: bool = True  # for a title, descriptions and a summary
    tidies: bool = False  # pictures are described, and a summary made, before the turn ends
    in_bursts: bool = True  # no slower to the eye, and lighter than token by token
    decide: Callable[[Ask], Decision] | None = None  # in place of a person, who would be asked
    on_words: Callable[[str], None] | None = None  # gets none that might have to be taken back
    on_progress: Callable[[str], None] | None = None  # of indexing, which is then waited for


@dataclass(frozen=True, slots=True)
class TurnOptions:
    persona: str = ""  # for this turn alone
    sampling: Mapping[str, object] = field(default_factory=dict)  # it wins over the persona's
    caller: Caller = field(default_factory=Caller)
    plans: bool = False  # the request is split into steps first
    reads_all: bool = False  # of the documents, whatever the question seems to want
    each: bool = False  # the answer is a table, with a row for each file
    is_spoken: bool = False  # the answer is read aloud, whatever the chat's settings say
    continues: bool = False  # the answer has words already, and goes on from them
    side_by_side: tuple[str, ...] = ()  # each of these models answers
    shares_slot: str = ""  # in the queue, with the other turns that have this name


IN_THE_WINDOW = TurnOptions()
ALOUD = TurnOptions(caller=Caller(in_bursts=False), is_spoken=True)
