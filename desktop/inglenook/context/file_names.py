"""Which files a question names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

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
