"""Notices that a model writes the same thing over and over. Rows that differ at all never count."""

import re

_ROUNDS = 30
_FEWEST_ROUNDS, _ENOUGH_CHARACTERS = 5, 4000  # for a long piece, 30 rounds would take minutes
_FEWEST_CHARACTERS = 1000  # less may be a rule, a table's frame or a row of zeros
_LONGEST_PIECE = 4000
_LOOK_EVERY, _END = 100, 40  # characters
_MOST_ASKED_FOR, _SPARE = 1000, 3  # rounds
_NUMBER = re.compile(r"\d[,. ]\d{3}|\d{1,9}")


class Repetition:
    def __init__(self, question: str, shown: str) -> None:
        """The question may ask for a piece many times, or the model be shown many to copy."""
        self._question = question[-_LONGEST_PIECE:]
        self._shown = shown
        self._text = ""
        self._looked_at = 0
        self._was_repeating = False

    def is_found_after(self, more: str) -> bool:
        self._text += more
        if len(self._text) < max(self._looked_at + _LOOK_EVERY, _FEWEST_CHARACTERS):
            return False
        self._looked_at = len(self._text)
        before, self._was_repeating = self._was_repeating, self._ends_in_rounds(self._text)
        return before and self._was_repeating  # one that has just found its way out goes on

    def _ends_in_rounds(self, text: str) -> bool:
        place = len(text)
        earliest = max(len(text) - _LONGEST_PIECE - _END, 0)
        while (place := text.rfind(text[-_END:], earliest, place - 1) + _END) >= _END:
            piece = text[place:]
            rounds = min(_ROUNDS, max(_ENOUGH_CHARACTERS // len(piece), _FEWEST_ROUNDS))
            if text.endswith(piece * max(rounds, _FEWEST_CHARACTERS // len(piece))):
                return text.endswith(piece * self._rounds_asked_for(piece))
        return False

    def _rounds_asked_for(self, piece: str) -> int:
        """`piece` may begin anywhere in what is repeated."""
        if not (plain := _plain(piece)):
            return 0
        wanted, question = [_plain(self._shown).count(plain)], _plain(self._question)
        if any(plain[start:] + plain[:start] in question for start in range(len(plain))):
            wanted += [int(re.sub(r"\D", "", each)) for each in _NUMBER.findall(self._question)]
        return max(each for each in wanted if each <= max(_MOST_ASKED_FOR, wanted[0])) + _SPARE


def _plain(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())
