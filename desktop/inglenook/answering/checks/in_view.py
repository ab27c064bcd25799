"""Gathering the evidence from a chat. It blocks."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from inglenook.answering.checks.evidence import Evidence, Source
from inglenook.answering.prompt.writer import goes_whole
from inglenook.common.errors import InglenookError
from inglenook.common.stored_names import shown_name
from inglenook.common.translation import english
from inglenook.context.file_names import listing
from inglenook.context.history import History
from inglenook.documents.pages import SCANNED
from inglenook.documents.stored import text_of, words_in_picture
from inglenook.search.citations import SNIPPET
from inglenook.search.passages import excerpts_of
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.parts import Citation, Passage, PlanStep, ToolState, ToolUse
from inglenook.store.records import Attachment, Kind, Message, Role
from inglenook.tools.calculator.sources import calculations_in, results_in

_MOST_CHARACTERS = 400_000  # of sources. Past that, older ones are only searched for spellings
_MOST_BYTES_OF_A_FILE = 3_000_000
_FEWEST_BYTES = 30  # of text in a picture that is a source
_TOLD = (
    BlockKind.FILE_LIST,
    BlockKind.COUNTS,
    BlockKind.DATE,
    BlockKind.ABOUT_ME,
    BlockKind.MEMORIES,
    BlockKind.EDITED_TEXT,
    BlockKind.UNTYPED,
)


def evidence_for(
    history: History,
    answer: Message,
    system: str,
    others: Sequence[Attachment],
    *,
    lacks_subject: bool,
) -> Evidence:
    """`history` ends with the question. `others` are files that it does not hold, as a Space's."""
    attached = [file for message in reversed(history.messages) for file in message.attachments]
    question, found = history.messages[-1], _Gathered(history.blobs, [*attached, *others])
    turns = [pair for pair in pairwise([*history.messages, answer]) if pair[0].role is Role.USER]
    found.add(question, answer)
    has_own = bool(found.sources)
    for asked, answered in reversed(turns[:-1]):
        found.told += [asked.content, answered.file_table.text if answered.file_table else ""]
        found.add(asked, answered)
    found.told += [system, history.summary, *(each.text for each in history.descriptions)]
    found.told += [
        listing([f.name for f in pile], _MOST_CHARACTERS)[0] for pile in history.piles.values()
    ]
    results = dict(results_in(answer))
    return Evidence(
        question.content,
        list(found.sources.values()),
        found.told,
        list(found.unread.values()),
        list(results),
        [str(each.arguments) for each in results.values() if isinstance(each, ToolUse)],
        [_whole(each) for each in question.attachments if found.is_source(each)],
        has_own or lacks_subject,
        bool(history.pictures or answer.pictures),
        found.has_more,
        any(each.of_kind(Kind.RECORDING) for each in history.messages),
        list(calculations_in(answer)),
    )


@dataclass
class _Gathered:
    blobs: Blobs
    files: Sequence[Attachment]  # that a table may be from
    sources: dict[object, Source] = field(default_factory=dict)
    told: list[str] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # by digest
    room: int = _MOST_CHARACTERS
    has_more: bool = False

    def is_source(self, file: Attachment) -> bool:
        return any(file.digest in each.citation.url for each in self.sources.values())

    def add(self, question: Message, answer: Message) -> None:
        passages = {block.mark: block for block in answer.blocks if block.mark}
        uses = [part for part in answer.parts if isinstance(part, ToolUse | PlanStep)]
        for citation in answer.citations:
            if passage := Passage.at(citation.url):
                self._add_passage(citation, passage, passages.get(citation.mark))
        for use in uses:
            self._add_result(use, answer)
        for file in question.attachments:
            self._add_file(file, answer)
        for block in answer.blocks:
            if block.kind is BlockKind.TABLE:
                self._add_table([block.source], block.text)
            elif block.kind in _TOLD:
                self.told.append(block.text)

    def _keep(self, source: Source, key: object = None) -> None:
        key = key or source.citation.url
        if key not in self.sources and self.room > 0:
            self.sources[key], self.room = source, self.room - len(source.text)
        elif key not in self.sources:
            self.unread[str(key)] = source.text

    def _add_passage(self, citation: Citation, passage: Passage, block: Block | None) -> None:
        """The file's own words, since what was sent may be a model's notes on them."""
        text = self._text(passage.digest)
        if (span := citation.span_in(text)) and len(span) < self.room:
            self._keep(Source(citation, text[span.start : span.stop]))
            self.told += block.text.split("\n")[:2] if block else []  # its file, and its heading
        elif block:
            self._keep(Source(citation, block.words, is_word_for_word=False))

    def _add_result(self, use: ToolUse | PlanStep, answer: Message) -> None:
        result = use.result if isinstance(use, ToolUse) else use.detail
        pages = [each for each in use.citations if not Passage.at(each.url)]
        if use.table:
            cells = "\n".join(map(" | ".join, use.table.rows[:200]))
            tables = (block.source for block in answer.blocks if block.kind is BlockKind.TABLE)
            names = list(map(english, use.title.figures.get("names", ())))
            self._add_table(names or list(tables), f"{cells}\n{result}")
        elif pages:
            for page in (each for each in answer.citations if each.url in {p.url for p in pages}):
                text = result if len(pages) == 1 else f"{page.title}\n{page.snippet}"
                self._keep(Source(page, text), (page.url, text))
        elif isinstance(use, ToolUse) and use.state is ToolState.DONE and not use.citations:
            self.told.append(result)

    def _add_table(self, names: Sequence[str], text: str) -> None:
        """A step's title has the name that a file is shown by."""
        known = ((f, (f.name, english(shown_name(f.name)))) for f in self.files)
        if file := next((f for f, own in known for name in names if name.startswith(own)), None):
            self._keep(Source(self._place_of_table(file, names[0]), text, False), text)
        else:
            self.told.append(text)

    def _place_of_table(self, file: Attachment, name: str) -> Citation:
        """Its page, in a document."""
        if page := re.match(r", (?:page|slide)s? (\d+)", name.removeprefix(file.name)):
            marked = rf"(?ms)^\[((?:p\.|slide) {page[1]})\]$.*?^(\|[^\n]*)"
            if row := re.search(marked, self._text(file.digest)):
                url = Passage(file.digest, *row.span(2)).url
                return Citation(f"{file.name}, {row[1]}", url, row[2][:SNIPPET])
        return _whole(file)

    def _add_file(self, file: Attachment, answer: Message) -> None:
        self.told.append(file.name)
        text = self._text(file.digest)
        is_picture = file.kind is Kind.PICTURE
        self.has_more = self.has_more or (SCANNED in text if text else file.kind is not Kind.TEXT)
        if (
            is_picture
            and len((words := words_in_picture(self.blobs, file)).encode()) < _FEWEST_BYTES
        ):
            self.has_more = True
            self.told.append(words)
        elif is_picture or goes_whole(self.blobs, file, answer):
            for source in _passages_of(file, text):
                self._keep(source)

    def _text(self, digest: str) -> str:
        if digest not in self.unread:
            self.unread[digest] = ""
            if 0 < self.blobs.size(digest, Rendition.TEXT) <= _MOST_BYTES_OF_A_FILE:
                with suppress(InglenookError):
                    self.unread[digest] = (
                        text_of(self.blobs, Attachment(digest, "", Kind.TEXT, 0)) or ""
                    )
        return self.unread[digest]


def _whole(file: Attachment) -> Citation:
    return Citation(file.name, Passage(file.digest, 0, 0).url, "")


@lru_cache(maxsize=4)
def _passages_of(file: Attachment, text: str) -> Sequence[Source]:
    """Kept, so that a follow-up is checked sooner."""

    def sources() -> Iterator[Source]:
        for each in excerpts_of(file, text):
            own = text[each.passage.start : each.passage.end]
            title = file.name if file.kind is Kind.PICTURE else f"{file.name}, {each.place}"
            yield Source(Citation(title, each.passage.url, own[:SNIPPET]), own)

    return list(sources())
