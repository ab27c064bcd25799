"""A chat in the order in which every export shows it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from inglenook.documents.stored import text_of
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Kind, Message, Role, Status, Thread


@dataclass(frozen=True, slots=True)
class Section:
    message: Message
    heading: str  # who wrote it, after its number if there are other versions
    about: str  # when, and where another version belongs
    begins_other_versions: bool


@dataclass(frozen=True, slots=True)
class ChatPage:
    thread: Thread
    sections: tuple[Section, ...]
    pictures: Mapping[str, bytes]  # by digest, as PNG or JPEG
    transcripts: Mapping[str, str]


def sections_of(
    thread: Thread, messages: Sequence[Message], other_versions: bool
) -> Iterator[Section]:
    """The branch on show, and then the messages of the other branches."""
    by_id = {message.id: message for message in messages}
    branch, message = [], by_id.get(thread.leaf_id or "")
    while message:
        branch.append(by_id.pop(message.id))
        message = by_id.get(message.parent_id or "")
    shown = [each for each in reversed(branch) if each.status is not Status.DELETED]
    others = [m for m in by_id.values() if other_versions and m.status is not Status.DELETED]
    numbers = {each.id: number for number, each in enumerate([*shown, *others], start=1)}
    for message in (*shown, *others):
        heading = "You" if message.role is Role.USER else message.model or "Answer"
        about = time.strftime("%Y-%m-%d %H:%M", time.localtime(message.created_at))
        if (number := numbers[message.id]) > len(shown):
            before = numbers.get(message.parent_id or "")
            place = "after a deleted message" if message.parent_id else "at the start"
            about += f", after message {before}" if before else f", {place}"
        heading = f"{number}. {heading}" if others else heading
        yield Section(message, heading, about, number == len(shown) + 1)


def page_of(
    thread: Thread, messages: Sequence[Message], blobs: Blobs, other_versions: bool
) -> ChatPage:
    """It blocks."""
    sections, pictures, transcripts = tuple(sections_of(thread, messages, other_versions)), {}, {}
    for item in (item for each in sections for item in each.message.attachments):
        if item.kind is Kind.RECORDING:
            transcripts[item.digest] = text_of(blobs, item) or ""
        elif item.kind is Kind.PICTURE and (file := blobs.open(item.digest, Rendition.FOR_MODEL)):
            with file:
                pictures[item.digest] = file.read()
    return ChatPage(thread, sections, pictures, transcripts)


def heading_of_problem(message: Message) -> str:
    is_whole = message.status is Status.DONE and not message.can_continue
    return "Note" if is_whole else "Not finished"
