"""The tables' process. It takes jobs on stdin and answers on stdout, both as pickles."""

import io
import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import psutil

from inglenook.common.errors import InglenookError, Problem
from inglenook.common.translation import tr
from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.tools.tables.limits import OUT_OF_MEMORY


class Wanted(NamedTuple):
    """Of the app, which alone has a temporary chat's files."""

    digest: str
    rendition: Rendition
    with_content: bool


class Bug(NamedTuple):
    summary: str
    stack: str


def send(pipe: BinaryIO, message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class _App:
    def __init__(self) -> None:
        self._in, self._out = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 1)  # so that nothing a library prints is taken for an answer
        self._process = psutil.Process(pickle.load(self._in))
        threading.Thread(target=self._end_with_it, daemon=True).start()

    def ask(self, message: object) -> Any:
        try:
            send(self._out, message)
            return pickle.load(self._in)
        except (EOFError, OSError, pickle.UnpicklingError):
            os._exit(0)

    def _end_with_it(self) -> None:
        """A query must not go on after the app has been killed."""
        with suppress(psutil.NoSuchProcess):
            while self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(0)


class _AppsBlobs(MemoryBlobs):
    def __init__(self, app: _App) -> None:
        super().__init__()
        self._app = app

    def open(self, digest: str, rendition: Rendition) -> BinaryIO | None:
        content = self._app.ask(Wanted(digest, rendition, with_content=True))
        return None if content is None else io.BytesIO(content)

    def has(self, digest: str, rendition: Rendition) -> bool:
        return bool(self._app.ask(Wanted(digest, rendition, with_content=False)))


def hold_tables() -> int:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the app to act on
    import duckdb

    from inglenook.tools.tables.database import Database

    app = _App()
    database = Database(_AppsBlobs(app))
    answer: object = os.getpid()  # on Windows, the app may have started only a launcher
    while True:
        job, arguments = app.ask(answer)
        try:
            answer = job(database, *arguments)
        except InglenookError as error:
            answer = error.problem
        except (duckdb.OutOfMemoryException, MemoryError):
            answer = Problem(OUT_OF_MEMORY)
        except RecursionError:
            answer = Problem(tr("That is nested too deeply."))
        except Exception as error:  # noqa: BLE001  (the app logs it)
            answer = Bug(type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
