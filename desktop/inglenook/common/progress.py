"""How far long work has come, how fast it goes, and the words for that."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf

from inglenook.common.translation import joined_words, tr

_TELL_SECONDS = 0.2
_RECENT_SECONDS = 8  # the speed is that of this last stretch
_SETTLED_SECONDS = 1
_PACE_SECONDS = 8  # after which a model's loading no longer skews the pace


@dataclass(frozen=True, slots=True)
class Progress:
    step: str
    done: int = 0
    total: int = 0  # zero where the end is not known
    per_second: float = 0
    in_bytes: bool = True

    @property
    def figures(self) -> str:
        if not self.total:
            return ""
        amount = file_size if self.in_bytes else lambda n: joined_words("{n:,}", n=n)
        parts = [tr("{done} of {total}", done=amount(self.done), total=amount(self.total))]
        if self.per_second > 0 and self.done < self.total:
            left = (self.total - self.done) / self.per_second
            parts.append(tr("{amount}/s", amount=amount(self.per_second)))
            parts.append(tr("{seconds:time} left", seconds=left))
        return " · ".join(parts)


OnProgress = Callable[[Progress], None]


def unwatched(_progress: Progress) -> None:
    pass


class Meter:
    """Passes progress on a few times a second, with its speed."""

    def __init__(self, tell: OnProgress, clock: Callable[[], float] = time.monotonic) -> None:
        self._tell = tell
        self._clock = clock
        self._last = Progress("")
        self._samples: deque[tuple[float, int]] = deque()

    def __call__(self, progress: Progress) -> None:
        now, samples = self._clock(), self._samples
        # A resumed download leaps from nothing to what it had, which is no speed.
        if progress.step != self._last.step or not self._last.done:
            samples.clear()
        elif samples and now - samples[-1][0] < _TELL_SECONDS and progress.done != progress.total:
            return
        samples.append((now, progress.done))
        while len(samples) > 2 and now - samples[0][0] > _RECENT_SECONDS:
            samples.popleft()
        since, had = samples[0]
        speed = (progress.done - had) / (now - since) if now - since >= _SETTLED_SECONDS else 0
        self._last = replace(progress, per_second=speed)
        self._tell(self._last)


class Countdown:
    """The time that is left, judged by the pace since it was made."""

    def __init__(self, done: float, total: float) -> None:
        self._began, self._had, self._total = time.monotonic(), done, total

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def seconds_left(self, done: float) -> float:
        return self.elapsed / (done - self._had) * (self._total - done) if done > self._had else 0

    def with_time_left(self, step: str, done: float) -> str:
        """The step alone while there is nothing to tell."""
        if (seconds := self.seconds_left(done)) < 60:
            return step
        return tr("{step}, about {seconds:time} left", step=step, seconds=seconds)


class Wait:
    """Tells how work is going while someone waits for it, and gives up on what would take long."""

    def __init__(
        self,
        tell: Callable[[str], None] = lambda _: None,
        most_seconds: float = inf,
        is_called_away: Callable[[], bool] = bool,
    ) -> None:
        self._is_called_away = is_called_away
        self.tell = tell
        self._most_seconds = most_seconds
        self._doing, self._countdown = "", Countdown(0, 0)
        self.gave_up = False

    @property
    def is_for_all_of_it(self) -> bool:
        return self._most_seconds == inf

    def goes_on(self, doing: str, done: int, total: int) -> bool:
        if doing != self._doing:
            self._doing, self._countdown = doing, Countdown(done, total)
        countdown = self._countdown
        step = tr("{step}, {share:.0%}", step=doing, share=done / total)
        self.tell(countdown.with_time_left(step, done))
        is_known = countdown.elapsed > min(_PACE_SECONDS, self._most_seconds)
        if is_long := is_known and countdown.seconds_left(done) > self._most_seconds:
            self.gave_up = True
        return not (is_long or self._is_called_away())


def file_size(size: float) -> str:
    return joined_words("{size:size}", size=size)


def memory_size(size: int) -> str:
    """As on the computer's label."""
    return tr("{gigabytes} GB", gigabytes=-(-size // 2**30))
