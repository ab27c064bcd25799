"""The parts of the app that sync changes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from inglenook.composer.cache import SnapshotCache
from inglenook.store.blobs import FolderBlobs
from inglenook.store.store import Store


@dataclass(frozen=True, slots=True)
class Links:
    store: Store
    files: FolderBlobs
    snapshots: SnapshotCache
    personas: Callable[[], Path]
    erase_thread: Callable[[str], Awaitable[None]]
    erase_space_file: Callable[[str], Awaitable[None]]
    on_pulled: Callable[[], None]
