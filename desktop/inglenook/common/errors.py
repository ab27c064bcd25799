"""Failures that a person can understand, as opposed to bugs."""

import errno
import sys
from dataclasses import dataclass
from enum import StrEnum

from inglenook.common.translation import joined_sentences, tr


class Remedy(StrEnum):
    """The button that mends a problem. The values are stored with failed answers."""

    NONE = ""
    RETRY = "retry"
    WAIT = "wait"  # and then retry
    GET_OLLAMA = "get-ollama"
    UPDATE_OLLAMA = "update-ollama"
    GET_MODEL = "get-model"
    GET_WHISPER = "get-whisper"
    SETTINGS = "settings"
    SYNC_SETTINGS = "sync-settings"
    GET_VOICE = "get-voice"
    ALLOW_MICROPHONE = "allow-microphone"
    PERSONAS = "personas"
    UNLOCK = "unlock"  # a file, and then retry
    SPLIT = "split"
    RECOVER = "recover"
    START = "start"  # long work, whose length has been told
    GO_ON = "go-on"  # with long work that was stopped
    CONTINUE = "continue"  # an answer that was cut short


@dataclass(frozen=True, slots=True)
class Problem:
    text: str
    remedy: Remedy = Remedy.NONE
    model: str = ""  # what GET_MODEL downloads, or the digest of what UNLOCK opens


class InglenookError(Exception):
    """Its message names the cause and the way out, and is shown as it is."""

    def __init__(self, text: str, remedy: Remedy = Remedy.NONE, model: str = "") -> None:
        super().__init__(text)
        self.problem = Problem(text, remedy, model)

    def __str__(self) -> str:
        return self.problem.text  # as it is, so that it still knows its English

    def with_cause(self, cause: str) -> "InglenookError":
        return InglenookError(
            joined_sentences(cause, self), self.problem.remedy, self.problem.model
        )


class UnwritableError(InglenookError):
    """The disk is full, or only lets itself be read."""


class DiskFullError(UnwritableError):
    def __init__(self) -> None:
        super().__init__(tr("The disk is full. Free some space, then try again."), Remedy.RETRY)


def file_error(failure: str, error: OSError) -> InglenookError:
    """`failure` says what could not be done, with no full stop."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError()
    kind = UnwritableError if error.errno in (errno.EROFS, errno.EACCES) else InglenookError
    if sys.platform == "win32" and isinstance(error, PermissionError):  # the same error for both
        advice = tr("Close it in any other program, or check that you have permission.")
        return kind(tr("{failure}. {advice}", failure=failure, advice=advice))
    causes: dict[int | None, str] = {
        errno.ENOENT: tr("No such file or directory"),
        errno.EACCES: tr("Permission denied"),
        errno.EROFS: tr("Read-only file system"),
        errno.EISDIR: tr("Is a directory"),
        errno.ENOTDIR: tr("Not a directory"),
        errno.EIO: tr("Input/output error"),
    }
    cause = causes.get(error.errno) or (error.strerror or str(error)).rstrip(".")
    return kind(tr("{failure}: {cause}.", failure=failure, cause=cause))


class PasswordError(InglenookError):
    """A file can be read, given its password."""

    def __init__(self, name: str, *, was_wrong: bool) -> None:
        locked = tr("“{name}” is locked with a password.", name=name)
        super().__init__(
            tr("That is not the password of “{name}”.", name=name) if was_wrong else locked
        )
