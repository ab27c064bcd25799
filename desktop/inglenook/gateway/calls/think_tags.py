"""Finds reasoning that a model writes into its text, and leaves a tag that is only quoted."""

import re
from enum import Enum, auto

from inglenook.gateway.calls.wire import Chunk

OPENING, CLOSING = "<think>", "</think>"
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[,.;:)\"'”’»`]")
_ENDS_A_SENTENCE = re.compile(r"(^|[.!?…。！？][\"”)]?)\s*\Z")
_BEFORE_A_QUOTE = tuple(" \"'“‘«(「")
_AS_TEMPLATES_CLOSE = re.compile(r"[^\n]\n</think>\n\n|\w</think>\n")


class _State(Enum):
    START = auto()
    THINKING = auto()
    UNSURE = auto()  # taken for the answer, unless a closing tag comes
    ANSWER_START = auto()
    ANSWER = auto()


class ThinkTags:
    """Chunks come out as soon as they can. One that is `afresh` corrects a wrong guess."""

    def __init__(self, *, starts_inside: bool = False) -> None:
        self._state = _State.START
        self._inside = starts_inside
        self._text = ""  # everything, until the answer is sure
        self._start = self._given = 0  # after the opening tag; and of what has not come out
        self.found = False
        self.opened = False

    def expect_none(self) -> None:
        """Ollama is splitting the reasoning off itself."""
        if not self._text:
            self._state = _State.ANSWER

    def feed(self, words: str) -> list[Chunk]:
        if self._state is _State.ANSWER_START and (words := words.lstrip()):
            self._state = _State.ANSWER
        if self._state in (_State.ANSWER_START, _State.ANSWER):
            return [Chunk(words)]
        self._text += words
        return self._scan(ended=False)

    def finish(self, *, whole: bool) -> list[Chunk]:
        """`whole` is false for a reply that was cut off, perhaps in the middle of a thought."""
        if self._state in (_State.ANSWER_START, _State.ANSWER):
            return []
        chunks = self._scan(ended=True)
        if self._state is _State.THINKING and whole:
            return [Chunk(self._text, afresh=True)]
        return chunks

    def _scan(self, *, ended: bool) -> list[Chunk]:
        text = self._text
        if self._state is _State.START:
            if OPENING.startswith(text.lstrip()) and not ended:
                return []
            if text.lstrip().startswith(OPENING):
                self.opened = self._inside = True
                self._start = self._given = text.index(OPENING) + len(OPENING)
            self._state = _State.THINKING if self._inside else _State.UNSURE
        place = self._given
        while (place := text.find(CLOSING, place)) >= 0:
            before, after = text[self._start : place], text[place + len(CLOSING) :]
            if not ended and (len(after) < 2 or not after.strip()):
                return self._give(place)
            if _closes(before, after, inside=self._inside):
                self.found, self._state = True, _State.ANSWER_START
                thought = self._give(place) if self._inside else [Chunk("", before.strip(), True)]
                return [*thought, *self.feed(after)]
            place += len(CLOSING)
        tail = text.rfind("<", max(self._given, len(text) - len(CLOSING)))
        may_be_tag = tail >= 0 and CLOSING.startswith(text[tail:]) and not ended
        return self._give(tail if may_be_tag else len(text))

    def _give(self, end: int) -> list[Chunk]:
        new, is_first = self._text[self._given : end], self._given == self._start
        if not self._inside:
            self._given = end
            return [Chunk(new, is_unsure=bool(new))]
        if is_first and not (new := new.lstrip()):
            return []
        self._given = end
        return [Chunk(thoughts=new)]


def _closes(before: str, after: str, *, inside: bool) -> bool:
    """With no opening tag it takes more to be sure, as a wrong guess hides part of an answer."""
    line = before.rpartition("\n")[2]
    if line.replace("```", "").count("`") % 2:
        return False
    goes_on = bool(_SENTENCE_GOES_ON.match(after))
    has_ended = bool(_ENDS_A_SENTENCE.search(before[-40:]))
    if inside:
        return has_ended or not (goes_on and line.endswith(_BEFORE_A_QUOTE))
    if OPENING in before or before.count("```") % 2 or line.startswith("    ") or not after.strip():
        return False
    around = before[-2:] + CLOSING + after[:2]
    return (has_ended and not goes_on) or bool(_AS_TEMPLATES_CLOSE.search(around))
