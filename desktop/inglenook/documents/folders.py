"""Taking in the files of a dropped folder. It blocks."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.progress import counted
from inglenook.documents.intake import add_file
from inglenook.store.blobs import Blobs
from inglenook.store.database import scrub
from inglenook.store.records import MAX_ATTACHMENTS, Attachment
from inglenook.system.win32 import long_path, open_shared

MAX_LISTED = 1000


@dataclass(frozen=True, slots=True)
class FolderFiles:
    name: str
    attachments: tuple[Attachment, ...]
    left_out: tuple[str, ...]  # each with its reason

    def __str__(self) -> str:
        attached = f"Attached {counted(len(self.attachments), 'file')} from “{self.name}”"
        return (
            f"{attached}, and left out {len(self.left_out):,}." if self.left_out else f"{attached}."
        )


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def add_folder(blobs: Blobs, folder: Path, limit: int, room: int) -> FolderFiles:
    attached: list[Attachment] = []
    left_out: list[str] = []
    found = _files_in(folder := long_path(folder, always=True), left_out)
    for path in islice(found, MAX_LISTED):
        name = scrub(path.relative_to(folder).as_posix())
        if is_hidden(path.name):
            left_out.append(f"“{name}” is hidden.")
        elif path.is_symlink():
            left_out.append(f"“{name}” is a link to somewhere else.")
        elif len(attached) >= room:
            left_out.append(f"“{name}” did not fit: a message holds {MAX_ATTACHMENTS} files.")
        else:
            try:
                attached.append(add_file(blobs, path, limit))
            except InglenookError as error:
                if isinstance(error, UnwritableError) and _can_be_read(path):
                    raise
                left_out.append(str(error))
    if next(found, None):
        left_out.append(f"Any files after the first {MAX_LISTED:,} were not looked at.")
    if not (attached or left_out):
        raise InglenookError(f"“{scrub(folder.name)}” is an empty folder.")
    return FolderFiles(scrub(folder.name), tuple(attached), tuple(left_out))


def _can_be_read(path: Path) -> bool:
    with suppress(OSError), open_shared(path):
        return True
    return False


def _files_in(folder: Path, left_out: list[str]) -> Iterator[Path]:
    """Those at the top first. A hidden or linked folder counts as one file."""

    def note(error: OSError) -> None:
        left_out.append(f"“{scrub(Path(error.filename).name)}” could not be opened.")

    for place, folders, files in os.walk(folder, onerror=note):
        passed = [
            name for name in folders if name.startswith(".") or Path(place, name).is_symlink()
        ]
        folders[:] = sorted(set(folders) - set(passed))
        yield from (Path(place, name) for name in sorted(files + passed, key=str.casefold))
