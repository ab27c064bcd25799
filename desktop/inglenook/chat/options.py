"""How a turn differs from an ordinary one in the window."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class TurnOptions:
    persona: str = ""  # for this turn alone
    sampling: Mapping[str, object] = field(default_factory=dict)  # it wins over the persona's
    # The HTTP API's: no tools, a picture is seen on its own turn only, and no idle work follows.
    scripted: bool = False
    plans: bool = False  # the request is split into steps first
    continues: bool = False  # the answer has words already, and goes on from them
    side_by_side: tuple[str, ...] = ()  # each of these models answers
    shares_slot: str = ""  # in the queue, with the other turns that have this name
    tidies: bool = False  # pictures are described, and a summary made, before the turn ends
    on_words: Callable[[str], None] | None = None  # gets none that might have to be taken back
    on_long_work: Callable[[str], None] | None = None  # is told its length, instead of asking
    on_progress: Callable[[str], None] | None = None  # of indexing, which is then waited for
    can_approve: bool = True  # someone is there to allow a tool's use
    allowed_servers: frozenset[str] = frozenset()  # MCP servers whose calls need no approval


IN_THE_WINDOW = TurnOptions()
