"""How a document was read: by which readers, and what they could not read."""

import json
from dataclasses import asdict, dataclass, replace

from inglenook.common.phrases import Say, as_data, from_data
from inglenook.documents.reading import Layout
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment, Kind

READERS_VERSION = 6  # text that an earlier one made is made again


@dataclass(frozen=True, slots=True)
class About:
    version: int = 1
    layout: Layout = Layout.PLAIN
    notes: tuple[str, ...] = ()
    pictures: tuple[str, ...] = ()  # their labels
    seconds: float = 0  # of a recording in a Space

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
        stored.get("seconds", 0),
    )


def as_its_kind(blobs: Blobs, file: Attachment) -> Attachment:
    """A Space lists all its files as documents."""
    known = about(blobs, file.digest)
    kinds = {Layout.PICTURE: Kind.PICTURE, Layout.RECORDING: Kind.RECORDING}
    kind, seconds = kinds.get(known.layout, file.kind), file.seconds or known.seconds
    return replace(file, kind=kind, seconds=seconds)
