"""The things that are stored, as plain values that any thread may hold."""

import re
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from inglenook.common.errors import Problem, Remedy
from inglenook.common.phrases import Phrase, Say
from inglenook.common.stored_names import NOT_READ
from inglenook.store.blocks import Blocks, text_of_blocks
from inglenook.store.parts import (
    Citation,
    FileTable,
    Parts,
    PlanStep,
    Step,
    Text,
    ToolUse,
    text_parts,
    words_of,
)

MAX_ATTACHMENTS = 2000  # in one message
FEW_FILES = 20  # more in one message are a pile, which is searched as a Space's files are
MAX_SIDE_BY_SIDE = 3  # answers to one question
SHORT_CLIP_SECONDS = 30  # the most that a model can hear for itself
TEMPORARY = "temporary-"
_MARK = re.compile(r"(?<=[\[,; –-])\d{1,4}(?=[\d,; –-]*\])")  # in an answer that was never checked
QUICK = f"{TEMPORARY}quick-"  # of the quick-ask bar's thread


def new_id(*, temporary: bool = False) -> str:
    """Unique across computers. A temporary id says that what it names stays off the disk."""
    return (TEMPORARY if temporary else "") + uuid.uuid4().hex


def is_temporary(thread_id: str) -> bool:
    return thread_id.startswith(TEMPORARY)


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"


class Status(StrEnum):
    DONE = "done"
    RUNNING = "running"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    FAILED = "failed"
    DELETED = "deleted"  # emptied. It keeps its place, for the messages that follow it


class Kind(StrEnum):
    PICTURE = "picture"
    TEXT = "text"
    RECORDING = "recording"


class Origin(StrEnum):
    """How a chat came to be, where that needs telling."""

    NONE = ""
    KEPT = "kept"  # in the place of one that was deleted, and also written in


class FoundIn(StrEnum):
    """What the words that a search finds are in."""

    TITLE = "title"  # the entry's id is the thread's
    MESSAGE = "message"
    TRANSCRIPT = "transcript"  # its id is the recording's digest
    DESCRIPTION = "description"  # its id is `Description.id`
    TEXT = "text"  # that is edited beside the chat. Its id is the text's source
    FILE = "file"  # these are in the recall index, and not in that of the chats


@dataclass(frozen=True, slots=True)
class Attachment:
    digest: str
    name: str
    kind: Kind
    size: int
    width: int = 0
    height: int = 0
    seconds: float = 0

    @property
    def is_short(self) -> bool:
        return self.seconds <= SHORT_CLIP_SECONDS

    @property
    def is_stand_in(self) -> bool:
        return self.name.endswith(NOT_READ)


@dataclass(frozen=True, slots=True)
class Draft:
    text: str = ""
    attachments: tuple[Attachment, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.attachments)

    def as_question(self, thread_id: str, parent_id: str | None) -> "Message":
        parts = text_parts(self.text)
        return Message(thread_id, parent_id, Role.USER, parts, attachments=self.attachments)


@dataclass(frozen=True, slots=True)
class Space:
    id: str
    name: str
    persona: str = ""
    instructions: str = ""  # they follow the system prompt of each chat in it


@dataclass(frozen=True, slots=True)
class FollowedFolder:
    id: str
    space_id: str
    path: Path
    problem: str = ""  # while there is one, its files are kept but not searched


@dataclass(frozen=True, slots=True)
class SpaceFile:
    id: str
    space_id: str
    folder_id: str | None  # None for one that was dropped
    name: str  # in a followed folder, the path from that folder's own name on
    digest: str = ""  # empty if it could not be read
    size: int = 0
    stamp: str = ""  # of a followed file: it changes when the file does
    problem: str = ""


class ChatOptions(NamedTuple):
    """What one chat sets for itself, over its persona. The sampling's names are Ollama's."""

    system: str | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    num_predict: int | None = None
    # Its Space's files that it leaves out: by name and by digest, since either may change.
    unticked: Sequence[str] | None = None

    @property
    def chosen(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def unticked_count(self) -> int:
        return sum(not re.fullmatch("[0-9a-f]{64}", each) for each in self.unticked or ())

    @property
    def sampling(self) -> dict[str, Any]:
        return self._replace(system=None, unticked=None).chosen


@dataclass(frozen=True, slots=True)
class Thread:
    id: str = field(default_factory=new_id)
    title: str = ""
    titled: bool = False  # false while the title is just the first words of the question
    space_id: str | None = None
    persona: str = ""  # empty: the Space's, else the default
    pinned: bool = False
    picture_aware: bool = True
    leaf_id: str | None = None  # the end of the branch on show
    created_at: float = field(default_factory=time.time)
    updated_at: float = field(default_factory=time.time)
    options: ChatOptions = ChatOptions()  # noqa: RUF009  (it is immutable)
    archived: bool = False  # it has left the list, and can still be found
    origin: Origin = Origin.NONE  # until the user has dismissed the line that tells it

    @property
    def temporary(self) -> bool:
        return is_temporary(self.id)

    @property
    def quick(self) -> bool:
        return self.id.startswith(QUICK)

    @property
    def draft_key(self) -> str:
        """With no question yet it has no lasting id, so its draft is filed under its Space."""
        return self.id if self.leaf_id or self.temporary else f"new:{self.space_id or ''}"

    @property
    def queue_key(self) -> str:
        """Of the draft that waits for the answer to end."""
        return f"{self.id}:queued"

    @property
    def is_listed(self) -> bool:
        """Side questions and the API's volatile threads have no title."""
        return not self.temporary or (bool(self.title) and not self.quick)

    @property
    def private(self) -> bool:
        """Whether it must leave no trace, not even in settings, and is kept from memories."""
        return self.temporary and not self.quick


@dataclass(frozen=True, slots=True)
class Description:
    """Words that stand in for a picture."""

    name: str
    digest: str  # empty in a session that was taken over from another server, without its files
    text: str

    @property
    def id(self) -> str:
        return f"{self.digest}:{self.name}"


@dataclass(frozen=True, slots=True)
class Memory:
    number: int
    id: str
    text: str
    thread_id: str | None  # where it was learnt
    title: str  # of that thread
    explicit: bool  # the user asked for it, or edited it
    created_at: float
    message_id: str | None = None  # that it was taken from


@dataclass(frozen=True, slots=True)
class Message:
    thread_id: str
    parent_id: str | None
    role: Role
    parts: Parts = ()
    id: str = field(default_factory=new_id)
    attachments: tuple[Attachment, ...] = ()
    status: Status = Status.DONE
    problem: Problem | None = None
    model: str = ""
    reason: str = ""  # why Auto chose the model
    tokens_per_second: float = 0
    summary: str = ""  # of its branch, up to and including this message
    created_at: float = field(default_factory=time.time)
    # What this answer's model was sent with the question:
    blocks: Blocks = ()  # memories, passages and the like
    documents_left_out: bool = False  # they were too long to send whole
    is_transcript: bool = False  # of the question's recordings, made with no chat model

    @property
    def content(self) -> str:
        return words_of(self.parts)

    @property
    def context(self) -> str:
        return text_of_blocks(self.blocks)

    @property
    def tool_uses(self) -> tuple[ToolUse, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolUse))

    @property
    def edit_key(self) -> str:
        """Of the draft that holds an unfinished edit of it."""
        return f"{self.thread_id}:edit:{self.id}"

    @property
    def can_continue(self) -> bool:
        is_cut = self.problem is not None and self.problem.remedy is Remedy.CONTINUE
        is_broken_off = self.status in (Status.STOPPED, Status.INTERRUPTED, Status.FAILED)
        has_words = any(each.text for each in self.texts) and not self.is_put_off
        return (is_cut or is_broken_off) and self.role is Role.ASSISTANT and has_words

    @property
    def file_table(self) -> FileTable | None:
        return next((part for part in self.parts if isinstance(part, FileTable)), None)

    @property
    def is_put_off(self) -> bool:
        """Its long work was not begun, or was stopped."""
        return self.problem is not None and self.problem.remedy in (Remedy.START, Remedy.GO_ON)

    @property
    def reads_all(self) -> bool:
        """Of its documents, or set out to."""
        return self.is_put_off or any(
            step.kind in ("read_all", "read_every") for step in self._step_titles
        )

    @property
    def read_only_a_part(self) -> bool:
        """Of its documents."""
        read = (
            step.figures["some"].figures for step in self._step_titles if "some" in step.figures
        )
        is_part = any(each["read"] < each["total"] for each in read)
        return is_part or any(step.kind == "no_passage_of" for step in self._step_titles)

    @property
    def _step_titles(self) -> list[Phrase]:
        titles = (part.title for part in self.parts if type(part) is Step)
        return [title for title in titles if isinstance(title, Phrase)]

    @property
    def is_planned(self) -> bool:
        return any(isinstance(part, PlanStep) for part in self.parts)

    @property
    def citations(self) -> tuple[Citation, ...]:
        """What the model was given for this answer, each with its mark."""
        citing = (part for part in self.parts if isinstance(part, Step | ToolUse))
        given = enumerate((citation for part in citing for citation in part.citations), start=1)
        return tuple(each if each.mark else replace(each, mark=number) for number, each in given)

    @property
    def texts(self) -> tuple[Text, ...]:
        return tuple(part for part in self.parts if isinstance(part, Text))

    @property
    def sources(self) -> tuple[Citation, ...]:
        """Those that it used, in the order in which it did."""
        tied = {tie.source.mark: tie.source for text in self.texts for tie in text.ties}
        written = {int(mark) for mark in _MARK.findall(self.content)} if not tied else set()
        return tuple((tied or {c.mark: c for c in self.citations if c.mark in written}).values())

    @property
    def unused_sources(self) -> tuple[Citation, ...]:
        used = {each.mark for each in self.sources}
        return tuple({each.mark: each for each in self.citations if each.mark not in used}.values())

    @property
    def findings(self) -> list[Phrase]:
        """What was corrected and what is doubted, a line for each."""
        lines = list[Phrase]()
        for each in self.texts:
            for fix in each.corrections:
                lines.append(
                    Say.CORRECTED(was=fix.was, now=each.text[fix.start : fix.end], why=fix.why)
                )
            for doubt in each.doubts:
                say = Say.DOUBTED_WITH_NEAREST if doubt.nearest else Say.DOUBTED
                words = each.text[doubt.start : doubt.end]
                lines.append(say(why=doubt.why, text=words, nearest=doubt.nearest))
        for row in self.file_table.rows if self.file_table else ():
            doubted = (cell for cell in row.cells if cell.doubt)
            notes = (Say.DOUBTED(why=cell.doubt, text=cell.written) for cell in doubted)
            lines += (Say.OF_ATTACHMENT(name=row.name, note=note) for note in notes)
        return list(dict.fromkeys(lines))

    def cited_at(self, url: str) -> Citation | None:
        ties = [tie for text in self.texts for tie in text.ties]
        doubts = [doubt for text in self.texts for doubt in text.doubts]
        sentences = [each.sentence for each in ties] + [each.sentence for each in doubts]
        every = (*(tie.source for tie in ties), *self.citations, *sentences)
        return next((each for each in every if each and each.url == url), None)

    def of_kind(self, kind: Kind) -> tuple[Attachment, ...]:
        return tuple(item for item in self.attachments if item.kind is kind)

    @property
    def pictures(self) -> tuple[Attachment, ...]:
        return self.of_kind(Kind.PICTURE)

    @property
    def documents_and_recordings(self) -> tuple[Attachment, ...]:
        return tuple(item for item in self.attachments if item.kind is not Kind.PICTURE)
