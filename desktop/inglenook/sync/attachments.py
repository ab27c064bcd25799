"""Attached files, sent in encrypted chunks so that their size does not matter to memory."""

import asyncio
import hashlib
import re
import tempfile
from typing import BinaryIO, cast

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.blobs import FolderBlobs, Rendition, may_travel
from inglenook.store.database import Row
from inglenook.sync.cipher import Cipher
from inglenook.sync.protocol import CHUNK_BYTES
from inglenook.sync.records.shapes import Item
from inglenook.sync.remote import Remote
from inglenook.sync.sealing import bundle_of

_LOCAL = (Rendition.UNFINISHED, Rendition.LINK, Rendition.PLACES)
_SYNCED = [each for each in Rendition if each not in _LOCAL]


class MissingFileError(InglenookError):
    def __init__(self) -> None:
        super().__init__(tr("A file is missing on the sync server. Sync the computer that has it."))


def travelling(listed: Row) -> Row:
    """Format 2 also sent what had been unlocked with a password."""
    is_unlocked = Rendition.UNLOCKED.name in listed
    allowed = (each.name for each in _SYNCED if may_travel(each, is_unlocked=is_unlocked))
    return {name: listed[name] for name in allowed if name in listed}


class Files:
    """A file's record lists each of its renditions, with the hash and the number of chunks.

    It lists none once the file has been taken off the server.
    """

    def __init__(self, blobs: FolderBlobs, remote: Remote, cipher: Cipher) -> None:
        self._blobs = blobs
        self._remote = remote
        self._cipher = cipher
        self._held: dict[str, set[str]] = {}  # the keys of the server's chunks, by their bundle

    async def send(self, item: Item) -> Row:
        listed, bundle = {}, bundle_of(self._cipher, item.thread_id)
        for rendition in _SYNCED:
            if (version := await self._version(item.id, rendition)) and (
                file := self._blobs.open(item.id, rendition)
            ):
                with file:
                    listed[rendition.name] = [version, await self._upload(bundle, version, file)]
        return listed

    def keys_in(self, listed: Row) -> set[str]:
        return {self._key(version, n) for version, chunks in listed.values() for n in range(chunks)}

    async def is_on_server(self, item: Item, listed: Row) -> bool:
        """It is not if the server went back, or was tidied while the file was on its way."""
        return self.keys_in(listed) <= await self._held_in(bundle_of(self._cipher, item.thread_id))

    @staticmethod
    def changeable_in(listed: Row) -> Row | None:
        """What versions are kept of. Only a file's text, such as a transcript, ever changes."""
        return {"text": listed["TEXT"][0]} if "TEXT" in listed else None

    async def changeable(self, item: Item) -> Row | None:
        version = _is_digest(item.id) and await self._version(item.id, Rendition.TEXT)
        return {"text": version} if version else None

    async def receive(self, item: Item, listed: Row, *, with_text: bool) -> None:
        if not _is_digest(item.id):
            return
        bundle = bundle_of(self._cipher, item.thread_id)
        for rendition in _SYNCED:
            version, chunks = listed.get(rendition.name, (None, 0))
            changeable = with_text and rendition is Rendition.TEXT
            if version is None or (not changeable and self._blobs.has(item.id, rendition)):
                continue
            if version == await self._version(item.id, rendition):
                continue
            with tempfile.SpooledTemporaryFile(CHUNK_BYTES * 4) as scratch:
                for number in range(chunks):
                    key = self._key(version, number)
                    if not (sealed := await self._remote.chunk(bundle, key)):
                        raise MissingFileError
                    scratch.write(self._cipher.unseal(key, sealed))
                scratch.seek(0)
                await asyncio.to_thread(
                    self._blobs.write, item.id, rendition, cast(BinaryIO, scratch)
                )
                self._blobs.rewritten.discard(item.id)  # it came from there

    async def _held_in(self, bundle: str) -> set[str]:
        if bundle not in self._held:
            self._held[bundle] = set(await self._remote.get(f"bundles/{bundle}"))
        return self._held[bundle]

    async def _upload(self, bundle: str, version: str, file: BinaryIO) -> int:
        """Those of its chunks that the server lacks. Returns how many it has in all."""
        chunks, held = -(-file.seek(0, 2) // CHUNK_BYTES), await self._held_in(bundle)
        for number in range(chunks):
            if (key := self._key(version, number)) not in held:
                file.seek(number * CHUNK_BYTES)
                data = await asyncio.to_thread(file.read, CHUNK_BYTES)
                await self._remote.put_chunk(bundle, key, self._cipher.seal(key, data))
                held.add(key)
        return chunks

    async def _version(self, digest: str, rendition: Rendition) -> str | None:
        """None if there is none to send."""
        if not may_travel(rendition, is_unlocked=self._blobs.has(digest, Rendition.UNLOCKED)):
            return None
        if (file := self._blobs.open(digest, rendition)) is None:
            return None
        with file:
            if rendition is Rendition.ORIGINAL:
                return digest
            return hashlib.sha256(await asyncio.to_thread(file.read)).hexdigest()

    def _key(self, version: str, number: int) -> str:
        return self._cipher.name("chunk", version, number)


def _is_digest(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{64}", text))
