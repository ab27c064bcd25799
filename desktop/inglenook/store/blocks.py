"""The pieces of context that go before a question. They are stored with its answer."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from inglenook.store.parts import Citation

_BETWEEN = "\n\n"


class BlockKind(StrEnum):
    """The values are stored."""

    INSTRUCTION = "instruction"  # to the model, on the blocks beside it or on its answer
    DATE = "date"
    LANGUAGE = "language"  # to answer in
    ABOUT_ME = "about_me"
    MEMORIES = "memories"
    PASSAGE = "passage"
    PICTURE_TEXT = "picture_text"  # its key is the picture's digest
    TABLE = "table"
    NO_TABLE = "no_table"  # a file that could not be read as one
    NOT_SEARCHED = "not_searched"
    FILE_LIST = "file_list"
    COUNTS = "counts"  # of the headings, items and rows in a document
    STEP_RESULT = "step_result"
    EDITED_TEXT = "edited_text"  # its keys: the version, and any that only its changes are from
    # These have no text. They are of the prompt's start, which the next turn should keep.
    TOOLS = "tools"  # its keys name those that the model was offered
    THINKING = "thinking"
    UNTYPED = "untyped"  # all of an answer's context, as formats 1 and 2 stored it


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str  # as the model is sent it
    source: str = ""  # the file's name
    place: str = ""
    mark: int = 0  # that an answer cites it by
    # What it was made from, by which a later turn knows that the model has it already: a
    # passage's address, a day, or the hashes of texts.
    keys: tuple[str, ...] = ()
    snippet: str = ""  # a passage's start, as its file has it

    @property
    def citation(self) -> Citation:
        return Citation(f"{self.source}, {self.place}", self.keys[0], self.snippet, self.mark)

    @property
    def words(self) -> str:
        """Without the line that gives its mark."""
        return self.text.partition("\n")[2] if self.mark else self.text


Blocks = tuple[Block, ...]


def instruction(text: str) -> Block:
    return Block(BlockKind.INSTRUCTION, text)


def text_of_blocks(blocks: Iterable[Block]) -> str:
    return _BETWEEN.join(block.text for block in blocks if block.text)


def citations_of(blocks: Iterable[Block]) -> tuple[Citation, ...]:
    return tuple(block.citation for block in blocks if block.mark)


def as_json(blocks: Blocks) -> list[dict[str, Any]]:
    """Each has its length in place of its text, which the `context` column holds."""
    return [
        {key: value for key, value in asdict(block).items() if value and key != "text"}
        | {"length": len(block.text)}
        for block in blocks
        if block.kind is not BlockKind.UNTYPED
    ]


def from_json(stored: list[dict[str, Any]], context: str) -> Iterator[Block]:
    if context and not stored:
        yield Block(BlockKind.UNTYPED, context)
    start = 0
    for fields in stored:
        end, keys = start + fields.pop("length"), tuple(fields.pop("keys", ()))
        yield Block(BlockKind(fields.pop("kind")), context[start:end], keys=keys, **fields)
        start = end + len(_BETWEEN) * (end > start)
