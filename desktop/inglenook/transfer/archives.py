"""The files of an export, whether it is a ZIP, a folder, or either with ZIPs inside."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.translation import joined_sentences, tr
from inglenook.documents.intake import open_file
from inglenook.store.files import require_room
from inglenook.transfer.backup import ZIP_FAULTS

MAX_INNER_ZIPS = 100
MAX_GROWTH = 100  # times the size of the ZIP that holds them
_MAX_LOOKED_INTO_BYTES = 200_000_000  # listing a ZIP inside another means reading all of it
_CHATS_FILE = re.compile(r"(conversations(-\d+)?|.*chats?-export.*)\.json")
_CHATS_ZIP = re.compile(r"(?i)conversations.*\.zip")


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # without its folders
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def holds_chats(self) -> bool:
        return bool(_CHATS_FILE.fullmatch(self.name))


def may_be_export(folder: Path) -> bool:
    """Without a walk through all that a folder holds."""
    patterns = ("conversations*.json", "conversations-[0-9][0-9][0-9]*", "*/Conversations_*.zip")
    return any(any(folder.glob(pattern)) for pattern in patterns)


def on_disk(paths: Iterable[Path]) -> list[Member]:
    plain = (path for path in paths if path.is_file() and not path.is_symlink())
    return [Member(path.name, path.stat().st_size, partial(open_file, path)) for path in plain]


@contextmanager
def members_of(path: Path) -> Iterator[list[Member]]:
    try:
        if path.is_dir():  # such as the one that a browser made of a ZIP
            yield on_disk(sorted(path.rglob("*")))
        else:
            with zipfile.ZipFile(path) as zipped:
                yield _listed(zipped)
    except ZIP_FAULTS as error:
        raise InglenookError(
            tr(
                "“{name}” is damaged, cut short or has a password. Download it again.",
                name=path.name,
            )
        ) from error
    except OSError as error:
        raise file_error(tr("Could not read “{name}”", name=path.name), error) from error


def inner_exports(members: Sequence[Member]) -> list[Member]:
    """As in the export of OpenAI's Privacy Portal. Only one level is looked at."""
    if any(each.holds_chats for each in members):
        return []
    zips = [each for each in members if each.name.lower().endswith(".zip")]
    if named := [each for each in zips if _CHATS_ZIP.fullmatch(each.name)]:
        return named
    is_little = sum(each.size for each in zips) <= _MAX_LOOKED_INTO_BYTES
    return list(filter(_has_chats, zips[:MAX_INNER_ZIPS])) if is_little else []


@contextmanager
def unpacked(path: Path, zips: Sequence[Member], scratch: Path) -> Iterator[list[Member]]:
    """The files of ZIPs that are in `path`."""
    if len(zips) > MAX_INNER_ZIPS:
        raise _unpack_it(path, tr("It holds over {most} ZIP files.", most=MAX_INNER_ZIPS))
    if (is_packed := path.is_file()) and zips:
        if (size := sum(each.size for each in zips)) > MAX_GROWTH * path.stat().st_size:
            raise _unpack_it(
                path, tr("It holds ZIP files of over {most} times its size.", most=MAX_GROWTH)
            )
        require_room(scratch, size)
    with ExitStack() as on_exit:
        members = []
        for each in zips:
            file = on_exit.enter_context(each.open())
            if is_packed:  # there, each step back would unpack it again from its start
                copy = on_exit.enter_context(tempfile.TemporaryFile(dir=scratch))
                shutil.copyfileobj(file, copy)
                file = copy
            members += _listed(on_exit.enter_context(zipfile.ZipFile(file)))
        yield members


def _unpack_it(path: Path, why: str) -> InglenookError:
    advice = tr("Import the ZIP files in “{name}” one by one.", name=path.name)
    return InglenookError(joined_sentences(advice, why))


def _has_chats(inner: Member) -> bool:
    with suppress(*ZIP_FAULTS), inner.open() as file, zipfile.ZipFile(file) as zipped:
        return any(each.holds_chats for each in _listed(zipped))
    return False


def _listed(zipped: zipfile.ZipFile) -> list[Member]:
    return [
        Member(re.split(r"[\\/]", entry.filename)[-1], entry.file_size, partial(zipped.open, entry))
        for entry in zipped.infolist()
        if not entry.filename.startswith("__MACOSX/")
    ]
