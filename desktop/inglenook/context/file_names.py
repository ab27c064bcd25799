"""Which files a question names."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from inglenook.common.intent import Intent
from inglenook.search.words import terms


def is_named(name: str, question: str, *, loosely: bool = False) -> bool:
    """`question` is in lower case. Loosely, “the lease” names lease.pdf."""
    wanted = name.rpartition("/")[2].casefold()
    wanted = PurePosixPath(wanted).stem if loosely else wanted
    return wanted in question and bool(re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", question))


def wants_summary(intent: Intent, names: Iterable[str]) -> bool:
    """Of the whole of files with those names, and not of “the pet policy”."""
    subject = intent.summary_of
    return subject is not None and subject <= {word for name in names for word in terms(name)}
