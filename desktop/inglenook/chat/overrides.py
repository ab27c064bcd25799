"""How a script's turn differs from the window's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from inglenook.gateway.wire import Delivery
from inglenook.store.records import Thread


@dataclass(frozen=True, slots=True)
class Overrides:
    persona: str = ""  # for this turn alone
    options: Mapping[str, object] = field(default_factory=dict)  # they win over the persona's
    # A picture is seen on its own turn only, and no helper work follows.
    scripted: bool = False
    tidies: bool = False  # pictures are described, and a summary made, before the turn ends
    on_words: Callable[[str], None] | None = None

    def delivery(self, thread: Thread) -> Delivery:
        if not self.scripted:
            return Delivery.BURSTS
        # An answer on the disk has to be saved as it grows.
        return Delivery.WHOLE if thread.temporary and not self.on_words else Delivery.TOKENS


NO_OVERRIDES = Overrides()
