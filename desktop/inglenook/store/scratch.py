"""Folders for work in progress. They can hold every chat, so none may outlast a crash for long."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inglenook.common.errors import file_error
from inglenook.common.translation import tr

_PREFIX, _LOCK = ".scratch-", ".lock"


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    from filelock import FileLock

    sweep_scratch(parent)
    folder = parent / f"{_PREFIX}{uuid.uuid4().hex}"
    try:
        parent.mkdir(0o700, parents=True, exist_ok=True)
        try:
            with FileLock(folder.with_suffix(_LOCK), mode=0o600):  # which says that it is in use
                folder.mkdir(0o700)
                yield folder
        finally:
            _remove(folder)
    except OSError as error:
        raise file_error(tr("Could not write in {parent}", parent=parent), error) from error


def sweep_scratch(parent: Path) -> None:
    """Removes those whose process has died."""
    for name in {path.name.removesuffix(_LOCK) for path in parent.glob(f"{_PREFIX}*")}:
        from filelock import FileLock

        with suppress(OSError):  # which its Timeout is
            with FileLock(parent / (name + _LOCK), timeout=0):
                pass
            _remove(parent / name)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(_LOCK).unlink()
