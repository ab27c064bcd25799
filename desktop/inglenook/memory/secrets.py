"""Telling a password, a key or a card's number from the other things that people say."""

import re

_NAMED = (
    r"pass(?:word|phrase|code|wd|key)s?|pass(?= *[:=])|pwd?|pins?(?: (?:code|number))?|cv[cv]2?"
    r"|(?:api|access|secret|private|ssh|licen[cs]e|product|recovery|encryption|wi-?fi)[ _-]?keys?"
    r"|(?:api|access|auth|bearer|github|my) token|token(?= *[:=])|secret(?= *[:=])"
    r"|(?:recovery|seed) (?:phrase|words)|(?:recovery|backup|security|2fa|unlock|login) codes?"
    r"|credentials|login(?= is\b| *[:=])|social security number|ssn|national insurance number"
    r"|\w*(?:passwort|kennwort|wachtwoord)|geheimzahl|mot de passe|code secret|contraseña|clave"
    r"|senha|hasło|пароль"
)
_GIVEN_AS = (
    r"is|are|was|be|to|now|it'?s|ist|lautet|est|es|é|è|jest|это"  # the words before its value
)
_SECRET = re.compile(
    rf"\b(?:{_NAMED})\b(?! (?:manager|polic|reset))"
    rf"(?:.{{0,60}}?(?:\b(?:{_GIVEN_AS})\b|[:=–—]| - |[\"“'`]\S+[\"”'`])|'s\b|\W*$"
    r"|\W+(?:\S+ +){0,3}\S*(?:\d{3}|[^\W\d]\d|\d[^\W\d])| +\S+$)"
    rf"|\b(?:is|as|for) (?:my|our|the) (?:\S+ ){{0,2}}(?:{_NAMED})\b"
    r"|密码|密碼|パスワード|暗証番号|비밀번호"
    r"|\b(?:log|sign) ?in (?:with|using) \S*[\d/:]"
    r"|://[^\s/:]+:\S+@|BEGIN [A-Z ]*PRIVATE KEY|\b\d{3}-\d\d-\d{4}\b"
    r"|\b(?:sk|pk|ghp|gho|hf|xox[abp]|glpat|ingle)[-_][\w-]{12}",
    re.IGNORECASE,
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_=]{20,}")
_CARD = re.compile(r"(?<![\d+])\d(?:[ -]?\d){12,18}(?!\d)")
_ONLY_NAMED = re.compile(rf"(?i)\b(?:{_NAMED})\b")


def holds_secret(text: str) -> bool:
    is_key = (len(re.findall(r"\d", word)) >= 3 for word in _LONG_WORD.findall(text))
    return bool(_SECRET.search(text)) or any(is_key) or any(map(_is_card, _CARD.findall(text)))


def names_secret(text: str) -> bool:
    """The next sentence may then give it: “I changed my password. It is…”"""
    return bool(_ONLY_NAMED.search(text))


def _is_card(number: str) -> bool:
    """By Luhn's check."""
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
