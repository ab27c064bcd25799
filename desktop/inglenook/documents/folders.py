"""Taking in many files at once: a folder's, or a large selection. These calls block."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.stored_names import NOT_READ
from inglenook.common.translation import english, joined_sentences, tr, tr_n
from inglenook.documents import intake
from inglenook.store.blobs import Blobs
from inglenook.store.database import scrub
from inglenook.store.records import MAX_ATTACHMENTS, Attachment
from inglenook.system.win32 import long_path, open_shared

_MOST_PASSED_OVER = 5 * MAX_ATTACHMENTS


@dataclass(frozen=True, slots=True)
class FolderFiles:
    name: str  # empty for files that were chosen together
    attachments: tuple[Attachment, ...]
    left_out: tuple[str, ...]  # each with its reason

    def __str__(self) -> str:
        count = sum(not each.is_stand_in for each in self.attachments)
        attached = (
            tr_n(
                "Attached {count:,} file from “{name}”.",
                "Attached {count:,} files from “{name}”.",
                count,
                name=self.name,
            )
            if self.name
            else tr_n("Attached {count:,} file.", "Attached {count:,} files.", count)
        )
        left_out = tr_n("Left out {count:,} file.", "Left out {count:,} files.", len(self.left_out))
        return joined_sentences(attached, self.left_out and left_out)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def listed(paths: Sequence[Path], room: int) -> tuple[list[tuple[str, Path]], list[str]]:
    """The files, each by its path within its folder, and what is left out. None is opened."""
    files, left_out = list[tuple[str, Path]](), list[str]()
    for given in paths:
        is_folder = (top := long_path(given, always=True)).is_dir()
        for path in _files_in(top, left_out) if is_folder else [given]:
            base = top if len(paths) == 1 else top.parent
            name = scrub(path.relative_to(base).as_posix() if is_folder else path.name)
            if is_folder and is_hidden(path.name):
                left_out.append(tr("“{name}” is hidden.", name=name))
            elif is_folder and path.is_symlink():
                left_out.append(tr("“{name}” is a link to somewhere else.", name=name))
            else:
                files.append((name, path))
            if len(files) > room or len(left_out) > _MOST_PASSED_OVER:
                raise InglenookError(
                    tr(
                        "Choose fewer files: up to {most:,} can be taken at once. For more, have a "
                        "Space follow their folder.",
                        most=MAX_ATTACHMENTS,
                    )
                )
    if not (files or left_out):
        raise InglenookError(tr("“{name}” is an empty folder.", name=scrub(paths[0].name)))
    return files, left_out


def add_or_stand_in(blobs: Blobs, name: str, path: Path, limit: int) -> tuple[Attachment, str]:
    """With why it could not be read. That is then its text, so that an answer can say so too."""
    try:
        return intake.add_file(blobs, path, limit, name=name), ""
    except InglenookError as error:
        if isinstance(error, UnwritableError) and _can_be_read(path):
            raise
        why = str(error)
    return intake.add(
        blobs, name + NOT_READ, io.BytesIO(data := english(why).encode()), len(data)
    ), why


def _can_be_read(path: Path) -> bool:
    with suppress(OSError), open_shared(path):
        return True
    return False


def _files_in(folder: Path, left_out: list[str]) -> Iterator[Path]:
    """Those at the top first. A hidden or linked folder counts as one file."""

    def note(error: OSError) -> None:
        left_out.append(tr("“{name}” could not be opened.", name=scrub(Path(error.filename).name)))

    for place, folders, files in os.walk(folder, onerror=note):
        passed = [
            name for name in folders if name.startswith(".") or Path(place, name).is_symlink()
        ]
        folders[:] = sorted(set(folders) - set(passed))
        yield from (Path(place, name) for name in sorted(files + passed, key=str.casefold))
