"""A server as a child process.

The SDK's own transport holds a line of any length, leaves stderr to fill a file, and lets the
children of a server live on.
"""

import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import anyio
import anyio.lowlevel
from anyio.abc import ObjectReceiveStream, ObjectSendStream, Process
from mcp.shared.message import SessionMessage
from mcp.types import JSONRPCRequest, jsonrpc_message_adapter

from inglenook.common.errors import file_error
from inglenook.common.translation import tr
from inglenook.tools.mcp.programs import Launch
from inglenook.tools.mcp.watch import Watch

_GRACE_SECONDS = 1
_POLL_SECONDS = 0.05
_CLOSED = (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)
# Its input ends when Inglenook does, even by kill -9. It then ends the server's process group.
_WATCHDOG = 'read _; kill -s TERM -- "-$0"; sleep 1; kill -s KILL -- "-$0"'


@asynccontextmanager
async def over_stdio(launch: Launch, watch: Watch) -> AsyncIterator[Any]:
    received, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage]()
    with received, incoming, outgoing, to_send:
        async with _running(launch) as process, anyio.create_task_group() as tasks:
            tasks.start_soon(_read, process, received, watch)
            tasks.start_soon(_write, process, to_send, watch)
            tasks.start_soon(_read_log, process, watch)
            tasks.start_soon(_notice_exit, process, watch)
            try:
                yield incoming, outgoing
            finally:
                tasks.cancel_scope.cancel()


async def _read(process: Process, received: ObjectSendStream[SessionMessage], watch: Watch) -> None:
    assert process.stdout
    unfinished: list[bytes] = []
    with suppress(*_CLOSED):
        async for data in process.stdout:
            *ends, rest = data.split(b"\n")
            watch.note_received(len(data), len(ends))
            await anyio.lowlevel.checkpoint()
            for end in ends:
                line, unfinished = b"".join([*unfinished, end]), []
                try:
                    text = line.decode("utf-8-sig", "replace")
                    message = jsonrpc_message_adapter.validate_json(text, by_name=False)
                except ValueError:  # many servers print a greeting, or their errors, here
                    watch.note_log(line + b"\n")
                else:
                    await received.send(SessionMessage(message))
            unfinished.append(rest)
    await anyio.sleep(_GRACE_SECONDS)  # its exit code says more
    watch.fail(tr("It stopped answering."), gave_up=True)


async def _write(
    process: Process, to_send: ObjectReceiveStream[SessionMessage], watch: Watch
) -> None:
    assert process.stdin
    async for each in to_send:
        if isinstance(each.message, JSONRPCRequest):
            watch.note_request()
        line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
        with suppress(*_CLOSED):
            await process.stdin.send(f"{line}\n".encode())


async def _read_log(process: Process, watch: Watch) -> None:
    assert process.stderr
    with suppress(*_CLOSED):
        async for data in process.stderr:
            watch.note_log(data)


async def _notice_exit(process: Process, watch: Watch) -> None:
    await _exit_of(process)
    await anyio.sleep(4 * _POLL_SECONDS)  # for its last words
    watch.fail(
        tr("It stopped, with exit code {returncode}.", returncode=process.returncode), gave_up=True
    )


async def _exit_of(process: Process) -> None:
    """`wait` would also wait for any child that holds its pipes."""
    while process.returncode is None:  # noqa: ASYNC110
        await anyio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def _running(launch: Launch) -> AsyncIterator[Process]:
    """Neither starting nor ending may be cut short, or a process would be left behind."""
    ending = AsyncExitStack()
    try:
        with anyio.CancelScope(shield=True):
            try:
                process = await _start(launch, ending)
            except OSError as error:
                raise file_error(
                    tr("Could not run {program}", program=launch.program), error
                ) from error
            ending.push_async_callback(_ask_to_end, process)
        yield process
    finally:
        with anyio.CancelScope(shield=True):
            await ending.aclose()


async def _ask_to_end(process: Process) -> None:
    assert process.stdin
    with anyio.move_on_after(_GRACE_SECONDS), suppress(*_CLOSED):
        await process.stdin.aclose()
        await _exit_of(process)


async def _release(process: Process) -> None:
    with anyio.move_on_after(_GRACE_SECONDS), suppress(*_CLOSED):
        await process.aclose()


if sys.platform == "win32":
    from mcp.os.win32.utilities import create_windows_process, terminate_windows_process_tree

    async def _start(launch: Launch, ending: AsyncExitStack) -> Any:
        """In a job, which Windows ends when Inglenook does."""
        pipe: Any = subprocess.PIPE
        process: Any = await create_windows_process(
            launch.program, launch.args, launch.env, pipe, launch.cwd
        )
        ending.push_async_callback(_release, process)
        ending.push_async_callback(terminate_windows_process_tree, process)
        return process

else:
    from mcp.os.posix.utilities import terminate_posix_process_tree

    async def _start(launch: Launch, ending: AsyncExitStack) -> Process:
        process = await anyio.open_process(
            [launch.program, *launch.args], env=launch.env, cwd=launch.cwd, start_new_session=True
        )
        ending.push_async_callback(_release, process)
        ending.push_async_callback(terminate_posix_process_tree, process, _GRACE_SECONDS)
        watchdog = await anyio.open_process(
            ["/bin/sh", "-c", _WATCHDOG, str(process.pid)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": "/usr/bin:/bin"},
            start_new_session=True,
        )
        ending.push_async_callback(_release, watchdog)
        ending.push_async_callback(terminate_posix_process_tree, watchdog, _GRACE_SECONDS)
        return process
