"""One branch of a thread, as far back as a model still reads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from inglenook.documents.stored import words_in_picture
from inglenook.store.blobs import Blobs
from inglenook.store.records import FEW_FILES, Attachment, Description, Kind, Message, Role, Thread
from inglenook.store.store import Store

_FEW_WORDS = 300  # characters
_RECALLED_PICTURES = 3  # whose descriptions follow the summary


@dataclass(frozen=True, slots=True)
class History:
    messages: tuple[Message, ...]  # since the summary
    blobs: Blobs
    descriptions: tuple[Description, ...]
    summary: str = ""
    summary_id: str = ""  # the last message that the summary covers
    summarised_pictures: tuple[Attachment, ...] = ()
    last_model: str = ""
    names_replace: bool = False  # the HTTP API's rule: a picture replaces those of its name
    # By message, the files that are too many to send. Its own attachments are then empty.
    piles: Mapping[str, tuple[Attachment, ...]] = field(default_factory=dict)

    @classmethod
    def load(
        cls,
        store: Store,
        thread: Thread,
        leaf_id: str | None,
        unsent: Sequence[Message] = (),
        *,
        names_replace: bool = False,
    ) -> "History":
        messages = store.messages.since_summary(leaf_id)
        answers = (m for m in reversed(messages) if m.model and m.content and not m.is_transcript)
        last_model = next((answer.model for answer in answers), "")
        summarised = messages.pop(0) if messages and messages[0].summary else None
        descriptions = store.threads.descriptions(thread.id)
        pictures = (
            store.messages.attachments_up_to(summarised.id, [Kind.PICTURE], _RECALLED_PICTURES)
            if summarised and descriptions
            else ()
        )
        history = cls(
            (*messages, *unsent),
            store.blobs,
            descriptions,
            summarised.summary if summarised else "",
            summarised.id if summarised else "",
            tuple(pictures),
            last_model,
            names_replace,
        )
        if summarised and len(older := store.messages.all_attached(summarised.id)) > FEW_FILES:
            history = replace(history, piles={summarised.id: tuple(older)}, summarised_pictures=())
        for message, answer in zip_longest(history.messages, history.messages[1:]):
            if len(message.attachments) > FEW_FILES or (answer and answer.file_table):
                history = history.with_pile(message)
        return history

    def with_pile(self, question: Message) -> "History":
        if not question.attachments:
            return self
        bare = replace(question, attachments=())
        messages = tuple(bare if each.id == bare.id else each for each in self.messages)
        return replace(self, messages=messages, piles={**self.piles, bare.id: question.attachments})

    @property
    def piled(self) -> list[Attachment]:
        return list(dict.fromkeys(file for pile in self.piles.values() for file in pile))

    def with_descriptions(self, store: Store, thread: Thread) -> "History":
        """As they are stored now."""
        return replace(self, descriptions=store.threads.descriptions(thread.id))

    @property
    def question(self) -> Message | None:
        return next((m for m in reversed(self.messages) if m.role is Role.USER), None)

    @property
    def pictures(self) -> list[Attachment]:
        return [picture for message in self.messages for picture in message.pictures]

    def description_of(self, picture: Attachment) -> Description | None:
        picture = self._current(picture)
        found = [each for each in self.descriptions if each.digest == picture.digest]
        return min(found, key=lambda each: each.name != picture.name, default=None)

    def undescribed(self) -> list[Attachment]:
        pictures = {picture.digest: picture for picture in map(self._current, self.pictures)}
        return [picture for picture in pictures.values() if not self.description_of(picture)]

    def recalled(self) -> list[Description]:
        """Of the pictures from before the summary, and of those whose files were never here."""
        replaced = {each.name for each in self.descriptions if each.digest and self.names_replace}
        fileless = (d for d in self.descriptions if not d.digest and d.name not in replaced)
        summarised = filter(None, map(self._with_its_words, self.summarised_pictures))
        return list(dict.fromkeys([*fileless, *summarised]))

    def _with_its_words(self, picture: Attachment) -> Description | None:
        """They went with its message, and a small model's description may omit them."""
        found, words = self.description_of(picture), words_in_picture(self.blobs, picture)
        if found and 0 < len(words) <= _FEW_WORDS:
            return replace(found, text=f"{found.text}\nIts text: {words}")
        return found

    def _current(self, picture: Attachment) -> Attachment:
        if not self.names_replace:
            return picture
        latest_first = reversed([picture, *self.summarised_pictures, *self.pictures])
        return next(each for each in latest_first if each.name == picture.name)
