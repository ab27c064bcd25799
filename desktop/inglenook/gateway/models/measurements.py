"""What has been seen of each model on this computer."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.store.database import Database

_STATE = "measurements"


@dataclass(frozen=True, slots=True)
class Measured:
    tokens_per_second: float = 0
    load_seconds: float = 0
    gpu_share: float | None = None  # of its bytes, when it was last loaded
    advised_at: int = 0  # the context length for which the user was told that it spills
    thinks_in_text: bool = False  # Ollama does not split its reasoning off
    omits_opening_tag: bool = False  # in its last answer
    ever_omitted_opening_tag: bool | None = None  # None until it has written a whole answer


class Measurements:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._by_name = {
            name: Measured(**row) for name, row in (db.get_state(_STATE) or {}).items()
        }

    def __getitem__(self, name: str) -> Measured:
        return self._by_name.get(name, Measured())

    def note(self, name: str, **seen: Any) -> None:
        self._by_name[name] = replace(self[name], **seen)

    def save(self) -> None:
        """Apart from `note`, because a temporary chat writes nothing."""
        with suppress(InglenookError):  # they can be measured again
            self._db.set_state(_STATE, {name: asdict(m) for name, m in self._by_name.items()})
