"""Spotting a secret by its looks, where it is part of a command, an address or a longer value."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any

VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_SECRET_NAME = re.compile(
    r"(token|secret|passw(or)?d|passphrase|credentials?|cookie|authorization|signature|key"
    r"|(?<![a-z])(auth|pat|pass|pwd|sig|jwt|bearer|session))(?![a-z])",
    re.IGNORECASE,
)
_NAMES_SOMETHING_ELSE = re.compile(
    r"[-_](file|path|dir|url|uri|type|mode|method|name|limit)$|^--no-", re.IGNORECASE
)
_NO_SECRET = re.compile(r"true|false|\d{0,3}|~?/[\w ./-]*\.\w{2,5}|[A-Z]:\\.*", re.IGNORECASE)
_SCHEME = re.compile(r"((Bearer|Basic|Token) +)?", re.IGNORECASE)
_NAMED = re.compile(r"""(?<![\w-])([\w-]++)("?(?:=|: ?)"?)((?:Bearer |Basic )?[^\s&;",]+)""")
_FLAGGED = re.compile(r"(?<!\S)(--?[\w-]{2,}) ([^\s\"'-]\S*)")
_PASSWORD = re.compile(r"(?<=://)((?:\$\{[^{}]*\}|[^\s/:@])*+:)([^\s/]+)(?=@)")
_KNOWN_KIND = re.compile(r"\b(sk-|sk_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|eyJ)[\w.-]{16,}")
_RANDOM = re.compile(r"(?<![\w{:-])(?=[\w-]*\d)[\w-]*?[A-Za-z0-9]{24}[\w-]*")

Swap = Callable[[str], str]


def with_secrets_swapped(value: Any, swap: Swap, name: str = "") -> Any:
    """A copy of JSON in which `swap` has replaced whatever looks like a secret."""
    match value:
        case dict():
            return {key: with_secrets_swapped(each, swap, key) for key, each in value.items()}
        case list():  # arguments, where a flag names the next one
            return [
                with_secrets_swapped(each, swap, _flag(before))
                for before, each in pairwise(["", *value])
            ]
        case str() | int() if _is_secret(name, str(value)):
            return _swap_whole(str(value), swap)
        case str():
            text = _swap_inside(value, swap)
            may_be_random = name not in ("", "command", "cwd") and not value.startswith("/")
            return _RANDOM.sub(lambda found: swap(found[0]), text) if may_be_random else text
    return value


def secrets_in(value: Any) -> list[str]:
    found: list[str] = []

    def note(secret: str) -> str:
        found.append(secret)
        return "${spotted}"

    with_secrets_swapped(value, note)
    return found


def _flag(word: object) -> str:
    return word if isinstance(word, str) and re.fullmatch(r"--?[\w-]{2,}", word) else ""


def _is_secret(name: str, value: str) -> bool:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)
    if not _SECRET_NAME.search(name) or _NAMES_SOMETHING_ELSE.search(name):
        return False
    return not (_NO_SECRET.fullmatch(value) or value.startswith("--"))


def _swap_whole(value: str, swap: Swap) -> str:
    scheme = _SCHEME.match(value)
    assert scheme
    secret = value[scheme.end() :]
    return value if not secret or VARIABLE.search(secret) else scheme[0] + swap(secret)


def _swap_inside(text: str, swap: Swap) -> str:
    def named(found: re.Match[str]) -> str:
        name, sign, value = found.groups()
        if _is_secret(name, value):
            return name + sign + _swap_whole(value, swap)
        rest = re.split(r"(?=\?)|(?<==)(?=[\w-]+[=:])", found[0], maxsplit=1)  # a query, or a=b=c
        return rest[0] + _NAMED.sub(named, rest[1]) if rest[1:] else found[0]

    def after_flag(found: re.Match[str]) -> str:  # in a whole command line
        flag, value = found.groups()
        return f"{flag} {_swap_whole(value, swap)}" if _is_secret(flag, value) else found[0]

    text = _FLAGGED.sub(after_flag, text)
    text = _PASSWORD.sub(lambda found: found[1] + _swap_whole(found[2], swap), text)
    return _KNOWN_KIND.sub(lambda found: swap(found[0]), _NAMED.sub(named, text))
