"""What a message is made of, in the order in which it happened."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from dataclasses import fields as fields_of
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from inglenook.common.phrases import Phrase, Say, as_data, from_data
from inglenook.common.translation import english, tr
from inglenook.store.file_rows import Column, Conditions, Holds, Row

_WRITTEN_MARK = re.compile(r"\[\d")


@dataclass(frozen=True, slots=True)
class Thinking:
    text: str
    seconds: float = 0  # unknown for an imported answer


class Passage(NamedTuple):
    """Characters in the text of an attached file."""

    digest: str
    start: int
    end: int

    @property
    def url(self) -> str:
        return f"attachment:{self.digest}/{self.start}/{self.end}"

    @classmethod
    def at(cls, url: str) -> "Passage | None":
        found = re.fullmatch(r"attachment:(\w+)/(\d{1,12})/(\d{1,12})", url)
        return cls(found[1], int(found[2]), int(found[3])) if found else None


@dataclass(frozen=True, slots=True)
class Citation:
    title: str
    url: str  # a web page's, or a Passage's
    snippet: str
    mark: int = 0  # that answers cite it by. Formats 1 and 2 went by its place in the answer

    def span_in(self, text: str) -> range:
        """A passage's characters. Empty if the text has changed, and no longer has its start."""
        if (passage := Passage.at(self.url)) is None:
            return range(0)
        is_in_place = text.startswith(self.snippet, passage.start)
        start = passage.start if is_in_place else text.find(self.snippet)
        return (
            range(start, min(start + passage.end - passage.start, len(text)))
            if start >= 0
            else range(0)
        )


@dataclass(frozen=True, slots=True)
class Tie:
    """Between a sentence of an answer and its source."""

    at: int | None  # where its mark is, or belongs. None if the source is only listed
    source: Citation
    sentence: Citation | None = None  # the source's own, if it is a file


@dataclass(frozen=True, slots=True)
class Doubt:
    """Characters of an answer that its sources do not have."""

    start: int
    end: int
    why: Phrase
    nearest: str = ""  # that they do have, to put in its place
    sentence: Citation | None = None  # where that is


@dataclass(frozen=True, slots=True)
class Correction:
    """Characters of an answer that stand in place of the model's."""

    start: int
    end: int
    was: str
    why: Phrase


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    ties: tuple[Tie, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    corrections: tuple[Correction, ...] = ()

    @property
    def as_the_model_wrote(self) -> str:
        text = self.text
        for each in sorted(self.corrections, key=lambda each: -each.start):
            text = text[: each.start] + each.was + text[each.end :]
        return text

    @property
    def added_marks(self) -> dict[int, Tie]:
        """By their place: those of the ties that the model did not mark."""
        placed = ((tie.at, tie) for tie in self.ties if tie.at is not None)
        return {at: tie for at, tie in placed if not _WRITTEN_MARK.match(self.text, at)}

    @property
    def with_marks(self) -> str:
        text = self.text
        for at, tie in sorted(self.added_marks.items(), reverse=True):
            text = f"{text[:at]} [{tie.source.mark}]{text[at:]}"
        return text

    def with_replaced(self, start: int, end: int, words: str) -> "Text":
        """What was found in those characters goes, and what was found after them moves."""

        def moved(spans: tuple[_Span, ...]) -> tuple[_Span, ...]:
            return tuple(
                replace(each, start=each.start + by, end=each.end + by)
                if each.start >= end
                else each
                for each in spans
                if each.start >= end or each.end <= start
            )

        by = len(words) - (end - start)
        ties = (replace(t, at=t.at + by) if t.at and t.at >= end else t for t in self.ties)
        text = self.text[:start] + words + self.text[end:]
        return Text(text, tuple(ties), moved(self.doubts), moved(self.corrections))

    def corrected(self, start: int, end: int, words: str, why: Phrase) -> "Text":
        changed, new = self.with_replaced(start, end, words), (start, start + len(words))
        was = next((c.was for c in self.corrections if c.start == start), self.text[start:end])
        return replace(changed, corrections=(*changed.corrections, Correction(*new, was, why)))


_Span = TypeVar("_Span", Doubt, Correction)


@dataclass(frozen=True, slots=True)
class Step:
    """Work that the app did for an answer, such as having another model describe a picture."""

    title: Phrase
    detail: str
    model: str = ""  # if one did the work
    citations: tuple[Citation, ...] = ()


class ToolState(StrEnum):
    ASKING = "asking"  # for the user's approval
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    DECLINED = "declined"


@dataclass(frozen=True, slots=True)
class ResultTable:
    """What a query gave. An empty cell is empty text."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[int, ...] = ()  # the places of the columns that hold numbers
    is_cut: bool = False  # there were more rows

    def __post_init__(self) -> None:
        places = range(len(self.columns))
        if any(len(row) != len(places) for row in self.rows) or set(self.numeric) - {*places}:
            raise ValueError("the table's rows and columns differ")


@dataclass(frozen=True, slots=True)
class ToolUse:
    name: str
    arguments: Mapping[str, Any]
    title: Phrase  # for the user
    state: ToolState
    result: str = ""  # as the model was sent it
    citations: tuple[Citation, ...] = ()
    table: ResultTable | None = None
    pictures: tuple[str, ...] = ()  # the digests of the answer's attachments that it returned


class StepState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class PlanStep(Step):
    """The making of a plan, or one of its steps."""

    state: StepState = StepState.WAITING
    seconds: float = 0
    table: ResultTable | None = None

    @property
    def cost(self) -> str:
        """Its model, and its time once it has one."""
        time = (
            tr("{seconds:.1f} s", seconds=self.seconds)
            if self.seconds < 10
            else tr("{seconds} s", seconds=round(self.seconds))
        )
        return " · ".join(filter(None, [self.model, time if self.seconds else ""]))


@dataclass(frozen=True)
class FileTable(Step):
    """The same particulars from each of many files. Its detail tells what was guessed."""

    columns: tuple[Column, ...] = ()
    rows: tuple[Row, ...] = ()
    totals: tuple[str, ...] = ()
    is_whole: bool = False
    conditions: Conditions = Conditions()  # noqa: RUF009  (it is immutable)

    @cached_property
    def table(self) -> ResultTable:
        """As it is shown."""
        notes = any(row.note for row in self.rows)
        header = (Say.FILE(), *(each.name for each in self.columns), *[Say.NOTE()] * notes)
        rows = (
            (r.name, *(cell.in_words for cell in r.cells), *[r.note] * notes) for r in self.rows
        )
        return ResultTable(header, tuple(rows), self.numeric)

    @property
    def numeric(self) -> tuple[int, ...]:
        columns = enumerate(self.columns, start=1)
        return tuple(n for n, each in columns if each.holds in (Holds.NUMBER, Holds.MONEY))

    @cached_property
    def text(self) -> str:
        return self.as_markdown(len(self.rows))

    def as_markdown(self, most_rows: int, worded: Callable[[str], str] = english) -> str:
        if not self.rows:
            return ""
        header, rows = self.table.columns, self.table.rows
        lines = (
            " | ".join(" ".join(worded(cell).split()).replace("|", r"\|") for cell in row)
            for row in (header, ["---"] * len(header), *rows[:most_rows])
        )
        more = [Say.MORE_ROWS(count=len(rows) - most_rows)] * (len(rows) > most_rows)
        return "\n\n".join(
            ["\n".join(f"| {line} |" for line in lines), *map(worded, (*more, *self.totals))]
        )


Part = Text | Thinking | Step | ToolUse
Parts = tuple[Part, ...]

PART_TYPES: dict[str, type[Part]] = {
    "text": Text,
    "thinking": Thinking,
    "step": Step,
    "tool": ToolUse,
    "plan_step": PlanStep,
    "file_table": FileTable,
}
_ONLY_IF_SET = ("ties", "doubts", "corrections", "mark")
_NAMES = {kind: name for name, kind in PART_TYPES.items()}


def text_parts(text: str, thinking: str = "") -> Parts:
    return tuple(part for part in (Thinking(thinking), Text(text)) if part.text)


def words_of(parts: Iterable[Part]) -> str:
    return "\n\n".join(part.text for part in parts if isinstance(part, Text | FileTable))


def shown_words_of(parts: Iterable[Part]) -> str:
    """For a person, who is shown a table from many files in their own language."""
    return words_of(
        Text(part.as_markdown(len(part.rows), str)) if isinstance(part, FileTable) else part
        for part in parts
    )


def as_json(parts: Parts) -> list[dict[str, Any]]:
    """Empty for a message that is only text, which most are: its `content` column says it all."""
    if parts == text_parts(words_of(parts)):
        return []
    return [{"type": _NAMES[type(part)], **_as_stored(part)} for part in parts]


def _as_stored(part: Part) -> dict[str, Any]:
    if isinstance(part, FileTable):  # asdict would copy each cell, at every save
        return _stored([(each.name, getattr(part, each.name)) for each in fields_of(part)])
    return asdict(part, dict_factory=_stored)


def _stored(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: as_data(value) for key, value in pairs if value or key not in _ONLY_IF_SET}


def from_json(stored: list[dict[str, Any]], content: str) -> Parts:
    return tuple(map(_part, stored)) or text_parts(content)


def _part(fields: dict[str, Any]) -> Part:
    kind = PART_TYPES[fields.pop("type")]
    fields |= {key: from_data(fields[key]) for key in ("title", "detail") if key in fields}
    if type(title := fields.get("title")) is str:  # as formats 1 and 2 stored it
        fields["title"] = Say.TEXT(text=title)
    if "state" in fields:
        fields["state"] = (ToolState if kind is ToolUse else StepState)(fields["state"])
    if table := fields.get("table"):
        rows, numeric = tuple(map(tuple, table["rows"])), tuple(table.get("numeric", ()))
        fields["table"] = ResultTable(
            tuple(table["columns"]), rows, numeric, table.get("is_cut", False)
        )
    if "citations" in fields:
        fields["citations"] = tuple(Citation(**each) for each in fields["citations"])
    for key, finding in (("ties", Tie), ("doubts", Doubt), ("corrections", Correction)):
        if key in fields:
            fields[key] = tuple(finding(**_with_inner(each)) for each in fields[key])
    if "pictures" in fields:
        fields["pictures"] = tuple(fields["pictures"])
    if kind is FileTable:
        fields["columns"] = tuple(Column(name, Holds(holds)) for name, holds in fields["columns"])
        fields["rows"] = tuple(map(Row.stored_as, from_data(fields["rows"])))
        fields["totals"] = tuple(from_data(fields["totals"]))
        fields["conditions"] = Conditions.stored_as(fields["conditions"])
    return kind(**fields)


def _with_inner(finding: dict[str, Any]) -> dict[str, Any]:
    cited = {key: Citation(**finding[key]) for key in ("source", "sentence") if finding.get(key)}
    return finding | cited | ({"why": from_data(finding["why"])} if "why" in finding else {})
