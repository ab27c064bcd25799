"""Which files a question names."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import PurePosixPath

from inglenook.common.progress import counted
from inglenook.store.records import Attachment


def is_named(name: str, question: str, *, loosely: bool = False) -> bool:
    """`question` is in lower case. Loosely, “the lease” names lease.pdf."""
    wanted = name.rpartition("/")[2].casefold()
    wanted = PurePosixPath(wanted).stem if loosely else wanted
    return wanted in question and bool(re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", question))


def named_among(documents: Sequence[Attachment], question: str) -> list[Attachment]:
    """In full if it names any so, or else loosely."""
    lowered = question.casefold()
    in_full = [each for each in documents if is_named(each.name, lowered)]
    return in_full or [each for each in documents if is_named(each.name, lowered, loosely=True)]


def in_named_folder(files: Sequence[Attachment], question: str) -> list[Attachment]:
    """All of them, unless it names a folder that only some are in."""
    folders = {file: set(map(_spaced, file.name.split("/")[:-1])) for file in files}
    named = {each for own in folders.values() for each in own if each in _spaced(question)}
    named -= set.intersection(*folders.values()) if folders else set()
    return [file for file in files if folders[file] & named] or list(files)


def _spaced(text: str) -> str:
    return " " + re.sub(r"[\W_]+", " ", text.casefold()).strip() + " "


def listing(names: Sequence[str], characters: int) -> tuple[str, int]:
    """For a model: their count, and as many names as fit. Also how many those are."""
    shown = sum(size <= characters for size in accumulate(len(name) + 2 for name in names))
    rest = f"; and {len(names) - shown:,} more, which are not listed here" * (shown < len(names))
    return f"{counted(len(names), 'file')}: {'; '.join(names[:shown])}{rest}", shown
