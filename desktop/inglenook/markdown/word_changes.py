"""What differs between two texts, word by word, and joining two changes to one text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from inglenook.common.numbers import CJK

_WORD = re.compile(rf"[{CJK}]|(?:[^\W{CJK}]|(?<=\w)['’.,](?=\w))+|\s+|.")
_SHAPE = re.compile(r"\||\n(?!\Z)")  # of tables and paragraphs
_MOST_COMPARED = 12_000  # words and spaces, in lines that differ. More would take seconds


class Did(Enum):
    KEEP = auto()
    REMOVE = auto()
    ADD = auto()


class _Edit(NamedTuple):
    start: int
    end: int
    words: str


def changes(old: str, new: str) -> list[tuple[Did, str]]:
    parts, place = list[tuple[Did, str]](), 0
    for edit in _edits(old, new):
        parts += [(Did.KEEP, old[place : edit.start]), (Did.REMOVE, old[edit.start : edit.end])]
        parts.append((Did.ADD, edit.words))
        place = edit.end
    return [part for part in (*parts, (Did.KEEP, old[place:])) if part[1]]


class Merged(NamedTuple):
    text: str
    has_clash: bool = False


def merged(base: str, mine: str, theirs: str) -> Merged:
    """Where both have changed the same words, mine stay. So do lines of mine that they reshaped."""
    if mine == base:
        return Merged(theirs)
    own, own_lines = list(_edits(base, mine)), list(_changed_lines(base, mine))
    reshaped = [
        lines
        for lines in _changed_lines(base, theirs)
        if _SHAPE.findall(base[lines.start : lines.end]) != _SHAPE.findall(lines.words)
        and any(_clash(lines, each) for each in own_lines)
    ]
    offered = list(_edits(base, theirs))
    others = [
        edit
        for edit in offered
        if not any(_clash(edit, each) for each in own)
        and not any(lines.start <= edit.start <= edit.end <= lines.end for lines in reshaped)
    ]
    parts, place = list[str](), 0
    for edit in sorted([*own, *others], key=lambda each: each[:2]):
        parts += [base[place : edit.start], edit.words]
        place = edit.end
    return Merged("".join([*parts, base[place:]]), bool({*offered} - {*others, *own}))


def _clash(one: _Edit, other: _Edit) -> bool:
    return one[:2] == other[:2] or (one.start < other.end and other.start < one.end)


def _edits(old: str, new: str) -> Iterator[_Edit]:
    """By lines first, so that a long text takes no longer than its changes."""
    for lines in _changed_lines(old, new):
        before, after = old[lines.start : lines.end], lines.words
        if len(_WORD.findall(before + after)) > _MOST_COMPARED:
            yield lines
            continue
        held = None
        for edit in _differences(_WORD.findall(before), _WORD.findall(after)):
            between = before[held.end : edit.start] if held else "."
            if held and not between.strip(" "):  # a space alone is no sign of sameness
                held = _Edit(held.start, edit.end, held.words + between + edit.words)
            else:
                yield from _moved(held, lines.start)
                held = edit
        yield from _moved(held, lines.start)


def _changed_lines(old: str, new: str) -> Iterator[_Edit]:
    return _differences(old.splitlines(keepends=True), new.splitlines(keepends=True))


def _moved(edit: _Edit | None, by: int) -> list[_Edit]:
    return [_Edit(edit.start + by, edit.end + by, edit.words)] if edit else []


def _differences(old: Sequence[str], new: Sequence[str]) -> Iterator[_Edit]:
    starts = list(accumulate(map(len, old), initial=0))
    matcher = SequenceMatcher(lambda part: not part.strip(), old, new, autojunk=False)
    for tag, first, last, start, end in matcher.get_opcodes():
        if tag != "equal":
            yield _Edit(starts[first], starts[last], "".join(new[start:end]))
