"""A chat in the order in which every export shows it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import local_date, tr
from inglenook.documents.about import about
from inglenook.documents.stored import text_of
from inglenook.documents.stored_documents import picture_in
from inglenook.media.pictures import prepare_picture
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.parts import Step, Text
from inglenook.store.records import Attachment, Kind, Message, Role, Status, Thread
from inglenook.store.rows.text_versions import TextVersion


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
    pictures: Mapping[str, bytes]  # PNG or JPEG, by digest or by the label that a text has for it
    transcripts: Mapping[str, str]
    is_alone: bool = False  # one answer or text, with nothing of the chat round it


def sections_of(
    thread: Thread, messages: Sequence[Message], texts: Sequence[TextVersion], other_versions: bool
) -> Iterator[Section]:
    """The branch on show, the texts that were edited, and the messages of the other branches."""
    by_id = {message.id: message for message in messages}
    branch, message = [], by_id.get(thread.leaf_id or "")
    while message:
        branch.append(by_id.pop(message.id))
        message = by_id.get(message.parent_id or "")
    shown = [each for each in reversed(branch) if each.status is not Status.DELETED]
    others = [m for m in by_id.values() if other_versions and m.status is not Status.DELETED]
    numbers = {each.id: number for number, each in enumerate([*shown, *others], start=1)}

    def section(message: Message) -> Section:
        heading = tr("You") if message.role is Role.USER else message.model or tr("Answer")
        about = _when(message.created_at)
        if (number := numbers[message.id]) > len(shown):
            before = numbers.get(message.parent_id or "")
            if before:
                about = tr("{time}, after message {number}", time=about, number=before)
            elif message.parent_id:
                about = tr("{time}, after a deleted message", time=about)
            else:
                about = tr("{time}, at the start", time=about)
        heading = f"{number}. {heading}" if others else heading
        return Section(message, heading, about, number == len(shown) + 1)

    yield from map(section, shown)
    answers = {message.id: message for message in messages}
    for text in reversed(texts):
        own = as_answer(text, answers.get(text.source))
        yield Section(own, tr("Your text: {name}", name=text.name), _when(text.saved_at), False)
    yield from map(section, others)


def as_answer(text: TextVersion, original: Message | None) -> Message:
    """With those of the original's sources that it still has a mark for."""
    known = (*original.sources, *original.citations) if original else ()
    answer = Message(text.thread_id, None, Role.ASSISTANT, (Text(text.markdown),), id=text.id)
    citing = replace(answer, parts=(Step(Say.TEXT(text=""), "", "", known), *answer.parts))
    step = Step(Say.TEXT(text=""), "", "", citing.sources)
    return replace(answer, parts=(step, *answer.parts))


def _when(moment: float) -> str:
    day, clock = time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)).split()
    return f"{local_date(day)} {clock}"


def page_of(thread: Thread, sections: Iterable[Section], blobs: Blobs) -> ChatPage:
    """It blocks."""
    sections, pictures, transcripts = tuple(sections), {}, {}
    for item in (item for each in sections for item in each.message.attachments):
        if item.kind is Kind.RECORDING:
            transcripts[item.digest] = text_of(blobs, item) or ""
        elif item.kind is Kind.PICTURE and (file := blobs.open(item.digest, Rendition.FOR_MODEL)):
            with file:
                pictures[item.digest] = file.read()
    return ChatPage(
        replace(thread, title=shown_title(thread.title)), sections, pictures, transcripts
    )


def page_alone(thread: Thread, answer: Message, blobs: Blobs, file_digest: str = "") -> ChatPage:
    """A copy of a file gets that file's pictures back. It blocks."""
    page = page_of(thread, [Section(answer, "", "", False)], blobs)
    pictures, file = dict(page.pictures), Attachment(file_digest, thread.title, Kind.TEXT, 0)
    for index, label in enumerate(about(blobs, file_digest).pictures if file_digest else ()):
        if f"[{label}, not read" in answer.content:
            with suppress(InglenookError):  # its words stay in its place
                data = picture_in(blobs, file, index)[1]
                pictures[label] = prepare_picture(data, label).for_model
    return replace(page, pictures=pictures, is_alone=True)


def heading_of_problem(message: Message) -> str:
    is_whole = message.status is Status.DONE and not message.can_continue
    return tr("Note") if is_whole else tr("Not finished")
