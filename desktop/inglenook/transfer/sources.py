"""Telling what a file is by its content, and reading the chats in it. These calls block."""

import json
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.intake import open_file
from inglenook.transfer import (
    archives,
    chatgpt,
    claude,
    claude_downloads,
    json_stream,
    ollama_app,
    open_webui,
)
from inglenook.transfer.archives import Member
from inglenook.transfer.backup import MANIFEST, ZIP_FAULTS
from inglenook.transfer.foreign import Chats, File, OnRead, Unreadable, fields, text
from inglenook.transfer.outcomes import FileKind

_HEAD_BYTES = 2**20
_GGUF = b"GGUF"
_ZIP = b"PK\x03\x04"
_TELLTALE = re.compile(r'"(mapping|history|chat)"\s*:\s*\{|"(chat_messages|export_url)"\s*:')
_NAMES_FILE = "conversation_asset_file_names.json"
_MAX_NAMES_BYTES = 50_000_000


def identify(path: Path) -> FileKind:
    """Never raises: attaching the file says what is wrong with it."""
    with suppress(InglenookError, OSError):
        head = b"" if path.is_dir() else _head(path)
        if head.startswith(_GGUF):
            return FileKind.MODEL
        if head.startswith(ollama_app.MAGIC):
            return FileKind.CHATS if ollama_app.is_its_database(path) else FileKind.ATTACHMENT
        if head.startswith(_ZIP) or (path.is_dir() and archives.may_be_export(path)):
            with archives.members_of(path) as members:
                if _is_backup(members):
                    return FileKind.BACKUP
                if any(each.holds_chats for each in members) or archives.inner_exports(members):
                    return FileKind.CHATS
            if claude_downloads.holds_other_things(path):
                return FileKind.CHATS
        start = _as_text(head)
        if start.startswith(("[", "{")) and _TELLTALE.search(start):
            with open_file(path) as file:
                first = fields(next(json_stream.items(path.name, file), None))
            is_chat = any(program.is_chat(first) for program in (chatgpt, claude, open_webui))
            if is_chat or claude_downloads.is_manifest(first):
                return FileKind.CHATS
    return FileKind.ATTACHMENT


def read_chats(path: Path, on_read: OnRead, taken: Collection[str], scratch: Path) -> Chats:
    """`taken` names the files of this import that chats have come from so far."""
    head = b"" if path.is_dir() else _head(path)
    if head.startswith(ollama_app.MAGIC) and ollama_app.is_its_database(path):
        yield from ollama_app.read_chats(path, on_read)
    elif _as_text(head).startswith(("[", "{")):
        members = _beside(path)
        yield from _chats_in(members[:1], members, on_read, taken)
    elif path.is_dir() or head.startswith(_ZIP):
        with archives.members_of(path) as outer:
            if _is_backup(outer):
                raise InglenookError(
                    tr("“{name}” is a backup. Restore it, rather than import it.", name=path.name)
                )
            with archives.unpacked(path, archives.inner_exports(outer), scratch) as inner:
                members = outer + inner
                if shards := [each for each in members if each.holds_chats]:
                    yield from _chats_in(shards, members, on_read, taken)
                elif claude_downloads.holds_other_things(path):
                    yield claude_downloads.no_chats_in(path, taken)
                else:
                    raise not_an_export(path)
    else:
        raise not_an_export(path)


def _chats_in(
    shards: Sequence[Member], members: Sequence[Member], on_read: OnRead, taken: Collection[str]
) -> Chats:
    yield from _missing_shards(members)
    find_file = _Assets(members).find
    done, total = 0, sum(each.size for each in shards)
    for shard in sorted(shards, key=lambda each: each.name):
        try:
            with shard.open() as file:
                for number, item in enumerate(json_stream.items(shard.name, file), start=1):
                    on_read(done + file.tell(), total)
                    if chatgpt.is_chat(record := fields(item)):
                        yield chatgpt.read_chat(record, find_file)
                    elif claude.is_chat(record):
                        yield claude.read_chat(record)
                    elif open_webui.is_chat(record):
                        yield open_webui.read_chat(record)
                    elif claude_downloads.is_manifest(record):
                        yield from claude_downloads.still_to_download(shard.name, record, taken)
                    else:
                        yield Unreadable(
                            tr(
                                "Item {number:,} of “{name}” is not a chat.",
                                number=number,
                                name=shard.name,
                            ),
                            False,
                        )
        except InglenookError as error:  # the other shards may be sound
            yield Unreadable(str(error))
        done += shard.size


def _is_backup(members: Sequence[Member]) -> bool:
    return any(each.name == MANIFEST for each in members)


def not_an_export(path: Path) -> InglenookError:
    return InglenookError(
        tr(
            "“{name}” holds no chats from ChatGPT, Claude, Open WebUI or the Ollama app.",
            name=path.name,
        )
    )


class _Assets:
    """ChatGPT's files, whose names begin with their ids."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._members = {each.name: each for each in members}
        self._sorted = sorted(self._members)
        self._real_names: dict[str, object] = {}
        for names in _small_json(members, _NAMES_FILE):
            self._real_names |= fields(names)

    def find(self, file_id: str, name: str) -> File:
        place = bisect_left(self._sorted, file_id)
        for stored in self._sorted[place : place + 8]:
            if stored.startswith(file_id) and not stored[len(file_id) :][:1].isalnum():
                real = self._real_names.get(stored) or self._real_names.get(file_id)
                return File(text(real) or name or stored, partial(self._read, stored))
        return File(name or file_id, None)

    def _read(self, stored: str, limit: int) -> bytes:
        try:
            with self._members[stored].open() as file:
                return file.read(limit)
        except (*ZIP_FAULTS, OSError) as error:
            raise ValueError(stored) from error


def _missing_shards(members: Sequence[Member]) -> Iterator[Unreadable]:
    manifests = list(_small_json(members, "export_manifest.json"))
    listed = re.findall(r"conversations-\d+\.json", str(manifests))
    for name in sorted(set(listed) - {each.name for each in members}):
        yield Unreadable(tr("“{name}” is listed in the export, but is not in it.", name=name))


def _small_json(members: Sequence[Member], name: str) -> Iterator[object]:
    """An export in parts may have one in each."""
    for member in (each for each in members if each.name == name):
        with suppress(ValueError, RecursionError), member.open() as file:
            yield json.loads(file.read(_MAX_NAMES_BYTES))


def _head(path: Path) -> bytes:
    with open_file(path) as file:
        return file.read(_HEAD_BYTES)


def _as_text(head: bytes) -> str:
    return head.decode(json.detect_encoding(head), errors="replace").lstrip()


def _beside(path: Path) -> list[Member]:
    """A bare JSON file, and then the pictures that were unpacked along with it."""
    nearby = archives.on_disk([*path.parent.glob("file[-_]*"), path.with_name(_NAMES_FILE)])
    return [Member(path.name, path.stat().st_size, partial(open_file, path)), *nearby]
