"""How a script's turn differs from the window's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Overrides:
    persona: str = ""  # for this turn alone
    options: Mapping[str, object] = field(default_factory=dict)  # they win over the persona's
    # Tokens come as they are written, a picture is seen on its own turn only, and no work follows.
    scripted: bool = False
    tidies: bool = False  # pictures are described, and a summary made, before the turn ends
    on_words: Callable[[str], None] | None = None


NO_OVERRIDES = Overrides()
