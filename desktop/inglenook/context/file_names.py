"""Which files a question names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import PurePosixPath

from inglenook.common.phrases import Say
from inglenook.common.translation import english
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


def listing(names: Sequence[str], characters: int) -> tuple[str, int]:
    """For a model: their count, and as many names as fit. Also how many those are."""
    shown = sum(size <= characters for size in accumulate(len(name) + 2 for name in names))
    rest = f"; and {len(names) - shown:,} more, which are not listed here" * (shown < len(names))
    return f"{english(Say.FILES(count=len(names)))}: {'; '.join(names[:shown])}{rest}", shown


def named_apart(attachments: Sequence[Attachment]) -> tuple[Attachment, ...]:
    """So that the user and the model can tell two files in one message apart."""
    named: dict[str, Attachment] = {}
    for attachment in attachments:
        name, path, copy = attachment.name, PurePosixPath(attachment.name), 1
        while name in named:
            copy += 1
            name = path.with_stem(f"{path.stem} ({copy})").as_posix()
        named[name] = replace(attachment, name=name)
    return tuple(named.values())
