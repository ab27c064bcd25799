"""Going on with an answer that was stopped or cut short, in the same message."""

import re
from dataclasses import replace

from inglenook.answering.prompt.writer import Prompt, PromptMessage
from inglenook.answering.setup import Setup
from inglenook.gateway.calls.wire import Chunk, OnText
from inglenook.store.records import Message, Role

_ASK = "Your answer stops at “{}”. Write the rest of it now, from there to its end."
_LEAD_IN = re.compile(r"^(Sure|Certainly|Of course|Here)\b.*\b(rest|remaining|continu).*\n+")
_NEW_BLOCK = re.compile(r"(\d+[.)]|[-*+•]|#+) |```|\|")
_NO_SPACE_BETWEEN = re.compile(
    r".[\s.,;:!?)]|[\s(].|\d\d|.?[\u2e80-\u9fff\uff00-\uffef]", re.DOTALL
)
_LAST_CHARACTERS = 30
_HELD_CHARACTERS = 160  # before it is plain that the model does not repeat the last words
_LEAST_OVERLAP = 6
_SPARE_TOKENS = 80


def prompt_for(setup: Setup, prompt: Prompt, answer: Message) -> Prompt:
    """It ends in the open answer, where the model's template allows that."""
    so_far, budget = setup.writer.so_far(answer), setup.budget
    while budget.count([*prompt, so_far]) > budget.limit - _SPARE_TOKENS and (
        so_far.rounds or len(so_far.text) > _HELD_CHARACTERS
    ):
        kept = so_far.text if so_far.rounds else f"…{so_far.text[len(so_far.text) // 4 :]}"
        so_far = replace(so_far, text=kept, rounds=so_far.rounds[1:])
    if setup.model.continues_answers or not so_far.text:
        return (*prompt, so_far)
    return (*prompt, so_far, PromptMessage(Role.USER, _ASK.format(_last_words(so_far.text))))


class Joiner:
    """Passes on what is new, without what the model repeats of the answer so far."""

    def __init__(self, so_far: str, on_text: OnText) -> None:
        self._so_far = so_far
        self._last = _last_words(so_far)
        self._on_text = on_text
        self._held: str | None = ""

    def add(self, chunk: Chunk) -> None:
        if chunk.afresh:
            self._held = ""
        if self._held is None:
            self._on_text(chunk)
            return
        self._held += chunk.words
        self._on_text(replace(chunk, words=""))
        start = self._held.lstrip(' \n…“"')
        if start.lower() in self._so_far.lower():  # it may have begun again from further back
            return
        if (found := re.search(re.escape(self._last), self._held, re.IGNORECASE)) and (
            rest := self._held[found.end() :]
        ).strip(' \n.…”"'):
            self._release(self._after_the_last_word(rest))
        elif len(start) > _HELD_CHARACTERS:
            self.finish()

    def finish(self) -> None:
        if not (held := _LEAD_IN.sub("", self._held or "").lstrip("…")).strip():
            return
        if found := re.search(re.escape(self._last), held, re.IGNORECASE):
            self._release(self._after_the_last_word(held[found.end() :].rstrip('”"')))
            return
        start, so_far = held.lstrip(), self._so_far.rstrip().lower()
        overlap = max(n for n in range(len(start) + 1) if so_far.endswith(start[:n].lower()))
        is_whole_word = overlap and so_far[:-overlap][-1:].isspace()
        if overlap >= _LEAST_OVERLAP or is_whole_word:
            self._release(self._after_the_last_word(start[overlap:]))
        elif start.rstrip(' .…”"').lower() in so_far and len(start) > _LEAST_OVERLAP:
            self._held = None  # it only repeated itself
        elif _NEW_BLOCK.match(held) and not self._so_far.endswith("\n"):
            self._release(f"\n{held}")
        else:
            self._release(held if _NO_SPACE_BETWEEN.match(self._so_far[-1] + held) else f" {held}")

    def _after_the_last_word(self, words: str) -> str:
        """Without the space or line break that the answer has there already."""
        space = self._so_far[len(self._so_far.rstrip()) :]
        return words.removeprefix(space) if words.startswith(space) else words.lstrip(" ")

    def _release(self, words: str) -> None:
        self._held = None
        self._on_text(Chunk(words))


def _last_words(text: str) -> str:
    end = text.rstrip()[-_LAST_CHARACTERS:].rpartition("\n")[2]
    return (end.partition(" ")[2] if len(end) == _LAST_CHARACTERS else "").strip() or end.strip()
