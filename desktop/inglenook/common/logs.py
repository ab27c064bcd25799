"""The log file. It records faults, never what was said in a chat."""

import logging
import traceback
from contextlib import suppress

from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.paths import Home
from inglenook.common.translation import tr

LOG_NAME = "inglenook.log"
_MAX_BYTES = 1_000_000  # past this, the next start begins a new file
log = logging.getLogger("inglenook")


def start_logging(home: Home) -> None:
    try:
        home.logs.mkdir(0o700, exist_ok=True)
        (home.logs / LOG_NAME).touch(0o600)
    except OSError:  # on a full or read-only disk, the chats can still be read
        logging.basicConfig(handlers=[logging.NullHandler()])
        return
    path = home.logs / LOG_NAME
    with suppress(OSError):  # there is none yet, or another process has it open
        if path.stat().st_size > _MAX_BYTES:
            path.replace(f"{path}.1")
    handler = logging.FileHandler(path, encoding="utf-8", delay=True)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # a full disk is reported once, by the write that mattered


def explain(error: BaseException) -> Problem:
    """What to tell the user about `error`. A bug is logged as well."""
    if isinstance(error, InglenookError):
        return error.problem
    # The stack alone: an exception's own text can quote a temporary chat.
    name = type(error).__name__
    log.error("Unexpected %s\n%s", name, "".join(traceback.format_tb(error.__traceback__)))
    detail = f"{name}: {error}"[:300]
    return Problem(
        tr(
            "Something unexpected went wrong ({detail}). See {log_name}.",
            detail=detail,
            log_name=LOG_NAME,
        ),
        Remedy.RETRY,
    )
