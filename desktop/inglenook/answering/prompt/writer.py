"""A thread as the model reads it.

Ollama reads only what is new since its last prompt, so the same history must always give the
same messages, and a longer history must only add to them. See docs/architecture.md.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from inglenook.answering.prompt.tokens import Weight, total, weigh
from inglenook.context.file_names import listing
from inglenook.context.history import History
from inglenook.documents.stored import text_of
from inglenook.gateway.calls.wire import ToolCall
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.blocks import BlockKind
from inglenook.store.parts import Part, Thinking, ToolUse, words_of
from inglenook.store.records import Attachment, Description, Kind, Message, Role

SYSTEM = "system"
SUMMARY_HEADING = "Summary of our conversation so far:"
_TRANSCRIPT_SHOWN = "(I have shown you the transcript.)"
_BRIEF_BYTES = 600  # a document this short goes whole, even beside one that cannot
_LISTED_CHARACTERS, _ROWS_SHOWN = 600, 20
_FRESH_LOOK = "(You have only this description. If it is not enough, offer to look again.)"
_SUMMARISE = "Summarise this."
_NO_RESULT = "This was stopped before it gave a result."


@dataclass(frozen=True, slots=True)
class ToolRound:
    """A call, what the model wrote before it, and its result."""

    words: str
    thinking: str
    call: ToolCall
    result: str
    pictures: tuple[Attachment, ...] = ()  # that came with the result

    def __str__(self) -> str:
        call = f"[{self.call.name}: {dict(self.call.arguments)}]\n{self.result}"
        return "\n\n".join(filter(None, [self.thinking, self.words, call]))


@dataclass(frozen=True)
class PromptMessage:
    role: str
    text: str
    media: tuple[Attachment, ...] = ()  # pictures and short recordings
    message_id: str = ""
    rounds: tuple[ToolRound, ...] = ()  # they come before an answer's text

    @property
    def attached(self) -> tuple[Attachment, ...]:
        return (*(picture for each in self.rounds for picture in each.pictures), *self.media)

    @property
    def pictures(self) -> tuple[Attachment, ...]:
        return tuple(item for item in self.attached if item.kind is Kind.PICTURE)

    @property
    def words(self) -> str:
        """For a reader that knows nothing of tools."""
        return "\n\n".join(filter(None, [*(each.words for each in self.rounds), self.text]))

    @cached_property
    def weight(self) -> Weight:
        seconds = round(sum(item.seconds for item in self.media))
        rounds = (weigh(str(each))._replace(messages=2) for each in self.rounds)
        sizes = [(picture.width, picture.height) for picture in self.pictures]
        return total([weigh(self.text, sizes, seconds), *rounds])


Prompt = tuple[PromptMessage, ...]


def opening(system: str, summary: str = "") -> Prompt:
    messages = [PromptMessage(SYSTEM, system)] if system else []
    if summary:
        messages.append(PromptMessage(Role.USER, f"{SUMMARY_HEADING}\n{summary}"))
    return tuple(messages)


@dataclass(frozen=True, slots=True)
class PromptWriter:
    history: History
    picture_room: int  # how many stay attached: none for a model that cannot see
    picture_aware: bool
    own_turn_only: bool  # a picture is not attached again after its question
    hears: bool

    def write(self, system: str, next_answer: Message) -> Prompt:
        """Each question goes as it went for the answer after it: the last, for `next_answer`."""
        history, attached = self.history, self.attached()
        recalled = (self._described(each.name, each) for each in history.recalled())
        summary = "\n\n".join(filter(None, [history.summary, *recalled]))
        messages = (
            self._as_asked(message, following, attached.get(message.id, ()))
            if message.role is Role.USER
            else self._as_answered(message, attached.get(message.id, ()))
            for message, following in pairwise((*history.messages, next_answer))
        )
        return (*opening(system, summary), *(m for m in messages if m.text or m.rounds))

    def question(self, answer: Message) -> PromptMessage:
        """The last message alone."""
        question = self.history.messages[-1]
        return self._as_asked(question, answer, question.pictures if self.picture_room else ())

    def so_far(self, answer: Message, *, with_thinking: bool = False) -> PromptMessage:
        """The answer that is being written. Thinking is read again only until the next question."""
        pictures = answer.pictures[-self.picture_room :] if self.picture_room else ()
        return self._as_answered(answer, pictures, with_thinking=with_thinking)

    def _as_answered(
        self, answer: Message, pictures: tuple[Attachment, ...], *, with_thinking: bool = False
    ) -> PromptMessage:
        rounds = []
        since: list[Part] = []
        for part in answer.parts:
            if not isinstance(part, ToolUse):
                since.append(part)
                continue
            thinking = "".join(p.text for p in since if isinstance(p, Thinking) and with_thinking)
            returned = [each for each in answer.pictures if each.digest in part.pictures]
            described = (
                self._described(each.name, self.history.description_of(each))
                for each in returned
                if each not in pictures
            )
            result = "\n\n".join([part.result or _NO_RESULT, *described])
            call, seen = (
                ToolCall(part.name, part.arguments),
                filter(pictures.__contains__, returned),
            )
            rounds.append(ToolRound(words_of(since), thinking, call, result, tuple(seen)))
            since = []
        text = _TRANSCRIPT_SHOWN if answer.is_transcript else words_of(since)
        text = answer.file_table.as_markdown(_ROWS_SHOWN) if answer.file_table else text
        return PromptMessage(Role.ASSISTANT, text, (), answer.id, tuple(rounds))

    def attached(self) -> dict[str, tuple[Attachment, ...]]:
        """By message, the newest pictures that fit. The question's own always go."""
        attached, question, room = {}, self.history.question, self.picture_room
        for message in reversed(self.history.messages if room else ()):
            if message is question:
                attached[message.id] = message.pictures
            elif room > 0 and self.picture_aware and not self.own_turn_only:
                attached[message.id] = message.pictures[-room:]
            room -= len(message.pictures)
        return attached

    def _as_asked(
        self, question: Message, answer: Message, pictures: tuple[Attachment, ...]
    ) -> PromptMessage:
        blobs, pieces, media = self.history.blobs, [], list(pictures)
        if pile := self.history.piles.get(question.id):
            pieces.append(f"[{listing([each.name for each in pile], _LISTED_CHARACTERS)[0]}]")
        for item in (each for each in question.attachments if not each.is_stand_in):
            if item.kind is Kind.PICTURE:
                description = self.history.description_of(item)
                if item in pictures:
                    pieces += [f"[image: {item.name}]"] * (len(question.pictures) > 1)
                elif description or not any(item.digest in block.keys for block in answer.blocks):
                    pieces.append(self._described(item.name, description))
                else:
                    pieces.append(f"[image: {item.name}] (You have only its text.)")
                continue
            label = f"[{'recording' if item.kind is Kind.RECORDING else 'file'}: {item.name}]"
            size = blobs.size(item.digest, Rendition.TEXT)
            version = (size, blobs.version(item.digest, Rendition.TEXT))
            if not goes_whole(blobs, item, answer):
                pieces.append(f"{label} (Too long to show whole.)")
            elif (words := _remembered_text(blobs, item, version)) is not None:
                pieces.append(f"{label}\n{words}\n[end]")
            elif self.hears and item.is_short:
                media.append(item)
            else:
                pieces.append(f"{label} (You cannot hear this, and must not guess.)")
        # A small model heeds the language of our own English question only if it stands after it.
        language = (each.text for each in answer.blocks if each.kind is BlockKind.LANGUAGE)
        unasked = " ".join([_SUMMARISE if pile else _unasked(question), *language])
        pieces += [answer.context, "" if answer.is_put_off else question.content or unasked]
        text = "\n\n".join(filter(None, pieces))
        return PromptMessage(Role.USER, text, tuple(media), question.id)

    def _described(self, name: str, description: Description | None) -> str:
        if description is None:
            return f"[image: {name}] (You cannot see this picture, and must not guess.)"
        note = f"[image: {name}]\n{description.text}"
        return f"{note}\n{_FRESH_LOOK}" if self.picture_aware else note


def goes_whole(blobs: Blobs, file: Attachment, answer: Message) -> bool:
    return not answer.documents_left_out or blobs.size(file.digest, Rendition.TEXT) <= _BRIEF_BYTES


@lru_cache(maxsize=32)
def _remembered_text(blobs: Blobs, item: Attachment, _version: object) -> str | None:
    """A prompt is written again at each pause in typing, and its documents seldom change."""
    return text_of(blobs, item)


def _unasked(message: Message) -> str:
    """What attachments that come with no words are taken to ask."""
    if message.pictures:
        return "Describe this image."
    if message.of_kind(Kind.TEXT):
        return _SUMMARISE
    return "Write out exactly what is said in this recording." if message.attachments else ""
