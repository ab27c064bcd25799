"""What a spoken conversation and the window tell each other."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from inglenook.common.errors import Problem
from inglenook.common.events import Event

RATE = 16_000


class TalkState(Enum):
    LISTENING = auto()
    THINKING = auto()
    SPEAKING = auto()


class Recorded(NamedTuple):
    """By the microphone, in 16 bits."""

    data: bytes
    rate: int
    channels: int
    moment: float  # by time.monotonic(), when it was taken from the device


@dataclass(frozen=True, slots=True)
class Hearing(Event):
    """The words so far. They stop any answer."""

    words: str


@dataclass(frozen=True, slots=True)
class VoicePaused(Event):
    """At the first sound of a person, so that their words can be heard. It may be a cough."""

    is_paused: bool


@dataclass(frozen=True, slots=True)
class Said(Event):
    number: int
    words: str
    language: str
    replaces_last: bool  # that was only their start, before a pause


@dataclass(frozen=True, slots=True)
class TalkEnded(Event):
    problem: Problem | None = None  # with none, after a long silence
