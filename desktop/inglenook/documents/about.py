"""How a document was read: by which readers, and what they could not read."""

import json
from dataclasses import asdict, dataclass

from inglenook.common.phrases import Say, as_data, from_data
from inglenook.documents.reading import Layout
from inglenook.store.blobs import Blobs, Rendition

READERS_VERSION = 5  # text that an earlier one made is made again


@dataclass(frozen=True, slots=True)
class About:
    version: int = 1
    layout: Layout = Layout.PLAIN
    notes: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()  # their labels

    @property
    def caveats(self) -> list[str]:
        pictures = [Say.PICTURES_UNREAD(count=len(self.pictures))] if self.pictures else []
        return [*pictures, *self.notes]

    def save(self, blobs: Blobs, digest: str) -> None:
        stored = asdict(self) | {"notes": as_data(self.notes)}
        blobs.write(digest, Rendition.ABOUT, json.dumps(stored).encode())


def about(blobs: Blobs, digest: str) -> About:
    file = blobs.open(digest, Rendition.ABOUT)
    if file is None:
        return About()
    with file:
        stored = json.load(file)
    return About(
        stored["version"],
        Layout(stored["layout"]),
        tuple(from_data(stored["notes"])),
        tuple(stored["pictures"]),
    )
