"""Progress in a terminal or a log."""

import sys
import time
from collections.abc import Callable

from inglenook.common.progress import Meter, OnProgress, Progress

_WORTH_A_LINE = 10_000_000  # bytes
_A_MOMENT, _BETWEEN_LINES = 0.3, 5  # seconds


def progress_lines() -> OnProgress:
    """A line on stderr for each step, and one for each tenth of a long one."""
    last = ("", 0)

    def show(progress: Progress) -> None:
        nonlocal last
        is_long = progress.total > (_WORTH_A_LINE if progress.in_bytes else 100)
        reached = (progress.step, progress.done * 10 // progress.total if is_long else 0)
        if reached != last:
            last = reached
            figures = f": {progress.figures}" if is_long else ""
            print(progress.step + figures, file=sys.stderr, flush=True)

    return Meter(show)


def indexing_lines() -> Callable[[str], None]:
    """A line on stderr when work turns out to take more than a moment, and then now and again."""
    due = 0.0

    def show(activity: str) -> None:
        nonlocal due
        now = time.monotonic()
        if not due:
            due = now + _A_MOMENT
        elif now >= due:
            due = now + _BETWEEN_LINES
            print(f"inglenook: {activity}", file=sys.stderr, flush=True)

    return show
