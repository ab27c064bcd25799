"""What a chat's tables may take."""

import psutil

from inglenook.common.translation import tr

LOAD_SECONDS, QUERY_SECONDS = 300, 10
OUT_OF_MEMORY = tr("That needs more memory than tables may use.")
_MOST_MEMORY = 2 * 2**30


def memory() -> int:
    return min(psutil.virtual_memory().total // 4, _MOST_MEMORY)
