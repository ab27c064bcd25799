"""A chat's tables, kept in a process of their own.

DuckDB can neither be interrupted within a function, nor count the memory that one takes.
A process can be measured and ended, whatever it is doing.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Concatenate, ParamSpec, TypeVar, cast

import psutil

from inglenook.common.errors import InglenookError, Problem, Remedy, file_error
from inglenook.common.logs import log
from inglenook.common.translation import tr
from inglenook.store.blobs import Blobs
from inglenook.system.win32 import NO_CONSOLE
from inglenook.tools.tables import limits
from inglenook.tools.tables.program import Bug, Wanted, send

if TYPE_CHECKING:
    from inglenook.tools.tables.database import Database

P = ParamSpec("P")
T = TypeVar("T")
FLAG = "--hold-tables"  # cli.py knows it too, but must not import this
_KEPT_CHATS, _KEPT_SECONDS = 2, 600
_WATCH_SECONDS = 0.02
_SPARE_BYTES = 256 * 2**20  # for Python, and for DuckDB's own code


class TableProcess:
    """It starts at its first job. Once it has been ended, the next job loads the tables again."""

    _kept: ClassVar[dict[tuple[Blobs, str], "TableProcess"]] = {}

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._turn = asyncio.Lock()
        self._users = 0
        self._expiry: asyncio.Task[None] | None = None
        self._started: subprocess.Popen[bytes] | None = None
        self._process: psutil.Process | None = None

    @classmethod
    @asynccontextmanager
    async def of(cls, blobs: Blobs, thread_id: str) -> AsyncIterator["TableProcess"]:
        """Kept for a while, so that the next question finds its tables loaded."""
        key = (blobs, thread_id)
        cls._kept[key] = tables = cls._kept.pop(key, None) or cls(blobs)
        for old in list(cls._kept)[:-_KEPT_CHATS]:
            cls._drop(old)
        tables._users += 1
        try:
            async with tables._turn:
                yield tables
        finally:
            tables._users -= 1
            tables._expire_later(key)

    @property
    def is_running(self) -> bool:
        return self._started is not None

    async def load(
        self, job: Callable[Concatenate["Database", P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """For the app's own SQL, whose memory grows only with the files."""
        return cast(T, await self._run(job, arguments, limits.LOAD_SECONDS, is_trusted=True))

    async def query(
        self, job: Callable[Concatenate["Database", P], T], *arguments: P.args, **_: P.kwargs
    ) -> T:
        """For a model's."""
        return cast(T, await self._run(job, arguments, limits.QUERY_SECONDS, is_trusted=False))

    @classmethod
    def _drop(cls, key: tuple[Blobs, str]) -> None:
        if (tables := cls._kept.get(key)) and not tables._users:
            del cls._kept[key]
            expiry, tables._expiry = tables._expiry, None
            if expiry:
                expiry.cancel()
            tables._end()

    def _expire_later(self, key: tuple[Blobs, str]) -> None:
        """With a task, since the loop's end cancels that, and so ends the process too."""

        def expire(task: "asyncio.Task[None]") -> None:
            if task is self._expiry:
                self._drop(key)

        earlier, self._expiry = self._expiry, asyncio.create_task(asyncio.sleep(_KEPT_SECONDS))
        self._expiry.add_done_callback(expire)
        if earlier:
            earlier.cancel()

    async def _run(
        self, job: object, arguments: object, seconds: float, *, is_trusted: bool
    ) -> object:
        if self._started and self._started.poll() is not None:  # something else has ended it
            self._end()
        if not self._started:
            self._start()
            pid = await self._watched(os.getpid(), limits.LOAD_SECONDS, None)
            self._process = psutil.Process(pid)
        # Loading may have left it with more than the limit, which is not the query's doing.
        most_bytes = None if is_trusted else max(limits.memory(), self._bytes()) + _SPARE_BYTES
        match answer := await self._watched((job, arguments), seconds, most_bytes):
            case Problem():
                raise InglenookError(answer.text, answer.remedy)
            case Bug(kind, stack):
                log.error("Unexpected %s in the tables' process\n%s", kind, stack)
                raise InglenookError(
                    tr("Something unexpected went wrong ({kind}).", kind=kind), Remedy.RETRY
                )
        return answer

    async def _watched(self, message: object, seconds: float, most_bytes: int | None) -> Any:
        """Unless it answers, the process is ended. So Stop ends it too."""
        assert self._started
        loop, is_answered = asyncio.get_running_loop(), False
        deadline = loop.time() + seconds
        exchange = loop.run_in_executor(None, self._exchange, self._started, message)
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                if most_bytes and self._bytes() > most_bytes:
                    raise InglenookError(limits.OUT_OF_MEMORY)
                if loop.time() > deadline:
                    raise InglenookError(
                        tr(
                            "That took over {seconds} seconds, and was stopped.",
                            seconds=f"{seconds:g}",
                        )
                    )
            answer, is_answered = exchange.result(), True
            return answer
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            raise InglenookError(tr("The work on the tables stopped unexpectedly.")) from error
        finally:
            if not is_answered:
                exchange.cancel()
                self._end()

    def _exchange(self, started: "subprocess.Popen[bytes]", message: object) -> object:
        """Blocks."""
        to_it, from_it = cast(BinaryIO, started.stdin), cast(BinaryIO, started.stdout)
        send(to_it, message)
        while isinstance(answer := pickle.load(from_it), Wanted):
            send(to_it, self._supply(answer))
        return answer

    def _supply(self, wanted: Wanted) -> bytes | bool | None:
        if not wanted.with_content:
            return self._blobs.has(wanted.digest, wanted.rendition)
        try:
            if (file := self._blobs.open(wanted.digest, wanted.rendition)) is None:
                return None
            with file:
                return file.read()
        except OSError as error:
            raise file_error(tr("Could not read the table's file"), error) from error

    def _start(self) -> None:
        is_bundle = getattr(sys, "frozen", False)
        try:
            self._started = subprocess.Popen(
                [sys.executable, *(() if is_bundle else ("-P", "-m", "inglenook")), FLAG],
                env=os.environ | {"PYINSTALLER_RESET_ENVIRONMENT": "1"},  # to find its libraries
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # it could quote the tables
                creationflags=NO_CONSOLE,
            )
        except OSError as error:
            raise file_error(tr("Could not start the work on the tables"), error) from error

    def _bytes(self) -> int:
        with suppress(psutil.Error):
            return self._process.memory_info().rss if self._process else 0
        return 0

    def _end(self) -> None:
        started, self._started, self._process = self._started, None, None
        if started:
            started.kill()  # a launcher takes its program along
            threading.Thread(target=_reap, args=[started], name="tables-reaper").start()


def _reap(started: "subprocess.Popen[bytes]") -> None:
    """Blocks, while the system takes back its memory."""
    started.wait()
    with suppress(OSError), started:  # which closes its pipes
        pass
