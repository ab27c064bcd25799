"""What a Space's page shows: its instructions, and how each of its files stands."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr, tr_n
from inglenook.documents.about import about
from inglenook.gateway.calls.embedding import embedding_model
from inglenook.gateway.gateway import Gateway
from inglenook.search.index import index_of
from inglenook.spaces.following import MAX_FILES
from inglenook.spaces.indexer import Indexer
from inglenook.spaces.media import MediaReader
from inglenook.store.blobs import Blobs
from inglenook.store.database import scrub
from inglenook.store.recall_file import again_if_lost
from inglenook.store.records import FollowedFolder, Space, SpaceFile
from inglenook.store.rows.recall_entries import Source
from inglenook.store.store import Store

_TO_READ_SCANS = tr("Attach the file to a chat, and a model will try to read them.")


@dataclass(frozen=True, slots=True)
class Listed:
    item: FollowedFolder | SpaceFile
    name: str
    state: str
    is_trouble: bool = False


@dataclass(frozen=True, slots=True)
class SpacePage:
    space: Space
    listed: tuple[Listed, ...]  # folders, then what is wrong, then the rest
    activity: str
    lacks_embedder: bool


class SpacePages:
    def __init__(self, disk: Store, indexer: Indexer, media: MediaReader, gateway: Gateway) -> None:
        self._media = media
        self._disk = disk
        self._indexer = indexer
        self._gateway = gateway

    async def of(self, space_id: str) -> SpacePage:
        disk, indexer = self._disk, self._indexer
        if (space := disk.spaces.get(space_id)) is None:
            raise InglenookError(tr("This Space has been deleted."))
        files, folders = disk.space_files.in_space(space_id), disk.space_files.folders(space_id)
        digests, lacks = [f.digest for f in files], embedding_model(self._gateway.models) is None
        sources = await again_if_lost(index_of(disk).sources)(digests) if files else {}
        media = self._media
        away = {folder.id for folder in folders if folder.problem}

        def listing() -> list[Listed]:
            here = (file for file in files if file.folder_id not in away)
            listed = (_file(media, f, sources.get(f.digest), by_words=lacks) for f in here)
            return sorted(listed, key=lambda each: (not each.is_trouble, each.name.casefold()))

        listed = (*map(_folder, folders), *await asyncio.to_thread(listing))
        return SpacePage(space, listed, indexer.activity or indexer.trouble, lacks and bool(files))


def _folder(folder: FollowedFolder) -> Listed:
    state = folder.problem or tr("Changes in this folder are picked up, on this computer only")
    return Listed(folder, scrub(str(folder.path)), state, bool(folder.problem))


def _file(media: MediaReader, file: SpaceFile, source: Source | None, *, by_words: bool) -> Listed:
    if problem := file.problem or media.problems.get(file.digest):
        return Listed(file, file.name, problem, is_trouble=True)
    if not (source and source.is_whole) or (source.scans and not media.has_tried(file.digest)):
        return Listed(file, file.name, tr("Waiting to be read"))
    if source.scans:
        state = tr_n(
            "{count:,} scanned page could not be read. {to_read_scans}",
            "{count:,} scanned pages could not be read. {to_read_scans}",
            source.scans,
            to_read_scans=_TO_READ_SCANS,
        )
        return Listed(file, file.name, state, is_trouble=True)
    state = tr("Ready")
    if source.unembedded and not by_words:
        state = tr(
            "Can be searched. Still getting ready, {embedded:.0%}",
            embedded=source.embedded / source.entries,
        )
    return Listed(
        file,
        file.name,
        ". ".join(filter(None, [state, _caveats(media.blobs, file.digest, source.version)])),
    )


@lru_cache(maxsize=MAX_FILES)
def _caveats(blobs: Blobs, digest: str, _version: str) -> str:
    return " ".join(about(blobs, digest).caveats)
