"""What the engine hands to those who show chats."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from inglenook.common.errors import Problem
from inglenook.common.events import Event
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import (
    Attachment,
    Draft,
    FollowedFolder,
    FoundIn,
    Message,
    Space,
    SpaceFile,
    Thread,
)
from inglenook.store.rows.text_versions import ListedText

MAX_HITS = 40  # of a search of every chat
UNDO_SECONDS = 10
ARCHIVE = "archive"


class Decision(Enum):
    NO = auto()
    ONCE = auto()
    ALWAYS = auto()


@dataclass(frozen=True, slots=True)
class Ask:
    """What an answer needs the user's leave for: to use a tool, or else to begin long work."""

    text: str
    arguments: Mapping[str, object] | None = None  # that the tool would be given
    server: str = ""  # the tool's
    columns: str = ""  # of the table that is to be made, for the user to change

    @property
    def is_for_tool(self) -> bool:
        return self.arguments is not None


@dataclass(frozen=True, slots=True)
class Entry:
    """A message in its place in the tree."""

    message: Message
    siblings: tuple[str, ...] = ()  # its own id among them, oldest first
    activity: str | Ask = ""  # what a running answer is waiting for
    remembered: tuple[str, ...] = ()  # the facts that were taken from a question
    # The answers that were asked for side by side, this one among them, until the chat goes on.
    rivals: tuple["Entry", ...] = ()


@dataclass(frozen=True, slots=True)
class OpenedChat:
    thread: Thread
    entries: tuple[Entry, ...]
    draft: Draft
    snapshot: Snapshot
    queued: Draft = Draft()  # noqa: RUF009  (it is immutable)
    texts: tuple[ListedText, ...] = ()


@dataclass(frozen=True, slots=True)
class ListedSpace:
    space: Space
    count: int
    threads: tuple[Thread, ...]  # empty while the Space is collapsed


@dataclass(frozen=True, slots=True)
class Listing:
    spaces: tuple[ListedSpace, ...] = ()
    temporary: tuple[Thread, ...] = ()
    threads: tuple[Thread, ...] = ()
    has_more: bool = False
    archived_count: int = 0
    archived: tuple[Thread, ...] = ()  # empty while they are folded away
    expanded: frozenset[str] = frozenset()  # the ids of Spaces, and ARCHIVE


@dataclass(frozen=True, slots=True, eq=False)
class Removed:
    """From a Space, for Undo to put back."""

    files: tuple[SpaceFile, ...]
    folders: tuple[FollowedFolder, ...]


@dataclass(frozen=True, slots=True)
class Hit:
    """Something that Find has found."""

    thread: Thread
    kind: FoundIn
    moment: float
    message_id: str = ""
    line: str = ""
    marks: tuple[tuple[int, int], ...] = ()  # the ranges of `line` that match
    digest: str = ""  # of the recording or the picture that it is in, or an edited text's source
    more: int = 0  # if not 0, it only stands for so many further matches in its chat
    file: Attachment | None = None  # with no message, it is of the thread's Space


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Of the words that Find was given, in one chat."""

    message_id: str
    number: int  # among those in its message, or in its recording's transcript
    recording: Attachment | None = None
    line: str = ""  # of that transcript


@dataclass(frozen=True, slots=True)
class SentMessage:
    """One message of a prompt, for reading."""

    role: str
    text: str
    pictures: tuple[Attachment, ...]
    tokens: int


@dataclass(frozen=True, slots=True)
class ContextReport:
    model: str
    context_length: int
    threshold: int  # tokens at which older messages are summarised
    limit: int  # the context length less the room for a reply
    messages: tuple[SentMessage, ...]
    standing_in: tuple[Attachment, ...]  # pictures of which only a description is sent

    @property
    def used(self) -> int:
        return sum(message.tokens for message in self.messages)


@dataclass(frozen=True, slots=True)
class ListChanged(Event):
    pass


@dataclass(frozen=True, slots=True)
class SpaceFilesChanged(Event):
    """Files or folders were added to a Space, or removed."""


@dataclass(frozen=True, slots=True)
class ThreadChanged(Event):
    thread: Thread


@dataclass(frozen=True, slots=True)
class ThreadRemoved(Event):
    thread_id: str


@dataclass(frozen=True, slots=True)
class ThreadReplaced(Event):
    """It was deleted elsewhere, and lives on as another. Its removal follows."""

    thread_id: str
    successor: Thread


@dataclass(frozen=True, slots=True)
class BranchChanged(Event):
    """The branch on show now ends with these entries."""

    thread: Thread
    entries: tuple[Entry, ...]


@dataclass(frozen=True, slots=True)
class MessageChanged(Event):
    """Carries the whole message, so that hearing it twice or late does no harm."""

    message: Message
    activity: str | Ask = ""


@dataclass(frozen=True, slots=True)
class MessagesRewritten(Event):
    """They were edited, deleted or brought back, each in its place."""

    thread_id: str
    entries: tuple[Entry, ...]


@dataclass(frozen=True, slots=True)
class QueuedChanged(Event):
    """The question that waits for a chat's answer to end. An empty one is none."""

    thread_id: str
    draft: Draft


@dataclass(frozen=True, slots=True)
class TextsChanged(Event):
    """One of those that are edited beside a chat has been saved or deleted."""

    thread_id: str
    texts: tuple[ListedText, ...]


@dataclass(frozen=True, slots=True)
class ChangedElsewhere(Event):
    """Another process, or sync, has written to the database."""


@dataclass(frozen=True, slots=True)
class HousekeepingFailed(Event):
    problem: Problem


@dataclass(frozen=True, slots=True)
class PersonasChanged(Event):
    pass


@dataclass(frozen=True, slots=True)
class PersonaRenamed(Event):
    old: str
    new: str
