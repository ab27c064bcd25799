"""Long work that belongs to no one window, such as a download. It can be stopped and resumed."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inglenook.common.errors import Problem
from inglenook.common.logs import explain
from inglenook.common.progress import Meter, OnProgress, Progress
from inglenook.common.translation import tr

GOOD_NEWS_MS = 10_000


@dataclass(frozen=True, slots=True)
class Ending:
    """What is said when a job is no longer running."""

    text: str
    details: str = ""
    place: Path | None = None  # a folder to show
    passing: bool = False  # good news, which need not wait to be dismissed
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class Job:
    title: str
    start: Callable[[OnProgress], asyncio.Future[Any]]
    on_done: Callable[[Any], Ending | None] = lambda _: None
    stoppable: bool = True
    # For a failure that trying again would not mend: a button's label, and what it does.
    mend: Callable[[Problem], tuple[str, Callable[[], None]] | None] = lambda _: None


class JobLine(QObject):
    """Runs jobs one after another."""

    changed = Signal()
    _progressed = Signal(object, object)  # from the engine's thread, or a worker

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job: Job | None = None
        self.progress: Progress | None = None
        self.ending: Ending | None = None
        self.unfinished: Job | None = None  # which `resume` takes up again
        self.failed = False
        self.waiting: deque[Job] = deque()
        self._running: asyncio.Future[Any] | None = None
        self._expiry = QTimer(self, singleShot=True, interval=GOOD_NEWS_MS)
        self._expiry.timeout.connect(lambda: self.say(None))
        self._progressed.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def add(self, job: Job) -> None:
        if not self.holds(job.title):
            self.waiting.append(job)
            self.say(None)
            self._next()

    def holds(self, title: str) -> bool:
        return any(job and job.title == title for job in (self.job, *self.waiting))

    def cancel(self) -> None:
        if self._running and self.job and self.job.stoppable:
            self._running.cancel()

    def cancel_all(self) -> None:
        self.waiting.clear()
        self.cancel()

    def resume(self) -> None:
        if self.unfinished:
            self.add(self.unfinished)

    def say(
        self, ending: Ending | None, unfinished: Job | None = None, *, failed: bool = False
    ) -> None:
        self.ending, self.unfinished, self.failed = ending, unfinished, failed
        self._expiry.stop()
        if ending and ending.passing:
            self._expiry.start()
        self.changed.emit()

    def _next(self) -> None:
        if self.job is None and self.waiting:
            job = self.job = self.waiting.popleft()
            self.progress = Progress(job.title)
            self._running = job.start(Meter(lambda progress: self._progressed.emit(job, progress)))
            self._running.add_done_callback(self._finished)
        self.changed.emit()

    def _show(self, job: Job, progress: Progress) -> None:
        if job is self.job:
            self.progress = progress
            self.changed.emit()

    def _finished(self, outcome: asyncio.Future[Any]) -> None:
        job, reached = self.job, self.progress
        assert job and reached
        self.job = self.progress = None
        if outcome.cancelled():
            text = tr("{title}: stopped.", title=job.title)
            if reached.total:
                share = reached.done / reached.total
                text = tr("{title}: stopped at {share:.0%}.", title=job.title, share=share)
            self.say(Ending(text), job)
        elif error := outcome.exception():
            problem = explain(error)
            self.say(Ending(problem.text, problem=problem), job, failed=True)
        elif ending := job.on_done(outcome.result()):
            self.say(ending)
        self._next()
