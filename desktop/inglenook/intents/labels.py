"""What a sentence can be classed as. resources/intents/README.md says what each label means."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto


class Label(StrEnum):
    PLAIN = auto()
    WHOLE = auto()
    EACH = auto()
    SUM = auto()
    HARD = auto()
    ABOUT_ME = auto()
    FORGET = auto()
    FACT = auto()
    SECRET = auto()

    PERSONAL = auto()
    FOLLOW_UP = auto()
    TIME = auto()
    WEB = auto()
    PICTURE = auto()
    CHAT = auto()
    REWORK = auto()
    REWRITE = auto()
    FIELDS = auto()
    FILES = auto()
    STATEMENT = auto()

    DATE = auto()
    MONEY = auto()
    TOTAL = auto()

    NAME = auto()
    HOME = auto()
    WORK = auto()
    AGE = auto()
    CAR = auto()
    DIET = auto()


KINDS = tuple(Label)[:9]  # a sentence is of one of these, and has any of the others
TOPICS = tuple(Label)[-6:]  # a person has one of each at a time, so the latest word on it holds


@dataclass(frozen=True, slots=True)
class Scores:
    chances: Mapping[Label, float]
    is_rough: bool  # by letters alone, which are often sure and wrong

    def __getitem__(self, label: Label) -> float:
        return self.chances[label]

    @property
    def kind(self) -> Label:
        return max(KINDS, key=self.__getitem__)

    @property
    def topics(self) -> frozenset[str]:
        return frozenset(filter(self.has, TOPICS))

    def has(self, label: Label) -> bool:
        return self[label] >= 0.5


Classify = Callable[[Sequence[str]], Awaitable[list[Scores]]]
