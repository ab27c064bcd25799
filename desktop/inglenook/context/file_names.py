"""Which files a question names."""

import re
from pathlib import PurePosixPath


def is_named(name: str, question: str, *, loosely: bool = False) -> bool:
    """`question` is in lower case. Loosely, “the lease” names lease.pdf."""
    wanted = name.rpartition("/")[2].casefold()
    wanted = PurePosixPath(wanted).stem if loosely else wanted
    return wanted in question and bool(re.search(rf"(?<!\w){re.escape(wanted)}(?!\w)", question))
