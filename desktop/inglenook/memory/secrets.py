"""Telling a password, a key or a card's number from the other things that people say."""

import re

from inglenook.intents.classifier import names_a_secret
from inglenook.intents.labels import Label, Scores

# A code is kept out on far less than an even chance, and on less still for each sign of one.
_MAY_BE = (0.2, 0.04, 0.001, 0)  # with none, the look of a code, a word for a secret, and both
_KEY = re.compile(
    r"://[^\s/:]+:\S+@|BEGIN [A-Z ]*PRIVATE KEY|\b\d{3}-\d\d-\d{4}\b"
    r"|\b(?:sk|pk|ghp|gho|hf|xox[abp]|glpat|ingle)[-_][\w-]{12}"
)
_LIKE_A_CODE = re.compile(
    r"[\d〇零一二三四五六七八九]{3}|\d[- ]\d\d?[- ]\d|[A-Za-z]\d|\d[A-Za-z]{3}|\w[!#$*_]\w"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_=]{20,}")
_CARD = re.compile(r"(?<![\d+])\d(?:[ -]?\d){12,18}(?!\d)")


def has_form_of_secret(text: str) -> bool:
    is_key = (len(re.findall(r"\d", word)) >= 3 for word in _LONG_WORD.findall(text))
    return bool(_KEY.search(text)) or any(is_key) or any(map(_is_card, _CARD.findall(text)))


def is_secret(text: str, scores: Scores) -> bool:
    return scores.kind is Label.SECRET or has_form_of_secret(text)


def may_be_secret(text: str, scores: Scores) -> bool:
    signs = bool(_LIKE_A_CODE.search(text)) + 2 * names_a_secret(text)
    return scores[Label.SECRET] >= _MAY_BE[signs] or has_form_of_secret(text)


def _is_card(number: str) -> bool:
    """By Luhn's check."""
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
