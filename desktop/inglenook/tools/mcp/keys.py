"""What a server's settings keep in the keyring: putting it in, and taking it out again.

That is every value of `env` and `headers`, and whatever elsewhere looks like a secret.
"""

import json
import os
import re
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store import secrets
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.spotting import VARIABLE, Swap, secrets_in, with_secrets_swapped

HIDDEN = "•••"
_LEFT_OUT = "${keyring:left-out}"  # stands for a value in a backup
_ALL_PRIVATE = ("env", "environment", "headers")
_REFERENCE = re.compile(r"\$\{keyring:([\w-]+)\}")
_ONLY_NAMES = re.compile(r"(\$\{(keyring:[\w-]+|(env:)?\w+)\})*")
_TO_BE_FILLED = re.compile(r"<.*>|\[.*\]|(?i:your[-_ ].*|.*[-_ ]here)|x{3,}|\.\.\.")
_PIECE = 600  # characters, since Windows keeps no more than 2,560 bytes under one name
_SHORTEST_HIDDEN = 8  # of a value that does not look secret, or "true" would be hidden too
_MISSING = tr(
    "A key, password or other value of its settings is not on this computer. "
    "Click Edit in Settings, under Tools, and type it in."
)


def taken_out(entry: Any) -> tuple[Any, dict[str, str]]:
    """A copy that refers to the keyring, and what is to be kept there."""
    taken: dict[str, str] = {}

    def take(value: str) -> str:
        starts = range(0, len(value), _PIECE)
        taken.update(pieces := {uuid.uuid4().hex[:16]: value[n : n + _PIECE] for n in starts})
        return "".join(f"${{keyring:{key}}}" for key in pieces)

    return _with_private_swapped(entry, take), taken


def left_out(entry: Any) -> Any:
    """A copy without what belongs in the keyring."""
    return _with_private_swapped(entry, lambda _: _LEFT_OUT)


def has_plain_values(entry: Any) -> bool:
    return bool(left_out(entry) != entry)


def references_in(value: object) -> set[str]:
    return set(_REFERENCE.findall(str(value)))


def kept_for(value: object) -> dict[str, str]:
    """Blocks. All that it refers to. A value in the keyring may itself refer to another."""
    kept = _read_all(references_in(value))
    return kept | _read_all(references_in(_put_in(str(value), kept, "")) - kept.keys())


def store(values: Mapping[str, str]) -> None:
    """Blocks. All of them, or none. They are read back, since the only other copy is to go."""
    try:
        for key, value in values.items():
            secrets.write_secret(f"mcp:{key}", value)
        if _read_all(values) != values:
            raise InglenookError(
                tr("The keyring, where your computer keeps passwords, lost a value.")
            )
    except InglenookError:
        forget(values)
        raise


def forget(keys: Iterable[str]) -> None:
    """Blocks. What cannot be removed does no harm there."""
    with suppress(InglenookError):
        for key in keys:
            secrets.write_secret(f"mcp:{key}", "")


def revealed(value: Any, kept: Mapping[str, str], missing: str) -> Any:
    """A copy of JSON with what `kept_for` found, and `missing` for what it did not."""
    match value:
        case dict():
            return {key: revealed(each, kept, missing) for key, each in value.items()}
        case list():
            return [revealed(each, kept, missing) for each in value]
        case str():
            return _put_in(_put_in(value, kept, missing), kept, missing)
    return value


def filled_in(definition: Definition) -> tuple[Definition, list[str]]:
    """Blocks. With the values of its ${variables}, and what no error of its may quote."""
    if not all((kept := kept_for([_values_of(definition), definition.cwd])).values()):
        raise InglenookError(_MISSING)
    filled = definition.with_each_value(
        lambda text: VARIABLE.sub(_from_environment, revealed(text, kept, ""))
    )
    values = [*filled.env.values(), *filled.headers.values(), *kept.values()]
    return filled, spotted_in(filled) + [each for each in values if len(each) >= _SHORTEST_HIDDEN]


def spotted_in(definition: Definition) -> list[str]:
    return secrets_in(_values_of(definition))


def check_blanks(definition: Definition) -> None:
    """Refuses an example's blanks, and the variables that only another app can fill in."""
    if found := re.search(r"\$\{(input:|workspace|config:)[^{}]*\}", str(_values_of(definition))):
        raise InglenookError(
            tr("Put your own value in place of {found}, then try again.", found=found[0])
        )
    if any(map(_TO_BE_FILLED.fullmatch, spotted_in(definition))):
        raise InglenookError(tr("Put your own key or password where the example has a blank."))


def shown(definition: Definition) -> str:
    """A value that is still in the file shows, so that a backup's server can be judged."""
    masked = with_secrets_swapped(_values_of(definition), lambda _: _LEFT_OUT)
    return re.sub(f"({_REFERENCE.pattern})+", HIDDEN, replace(definition, **masked).in_full())


def hidden(text: str, known: Iterable[str], shortest: int = 4) -> str:
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, HIDDEN)
    return text


def _values_of(definition: Definition) -> dict[str, Any]:
    return {
        "command": definition.command,
        "args": list(definition.args),
        "env": dict(definition.env),
        "url": definition.url,
        "headers": dict(definition.headers),
    }


def _with_private_swapped(entry: Any, swap: Swap) -> Any:
    if not isinstance(entry, dict):
        return with_secrets_swapped(entry, swap)
    return {
        key: _all_swapped(value, swap)
        if key in _ALL_PRIVATE
        else with_secrets_swapped(value, swap, key)
        for key, value in entry.items()
    }


def _all_swapped(value: Any, swap: Swap) -> Any:
    match value:
        case dict():
            return {key: _all_swapped(each, swap) for key, each in value.items()}
        case list():
            return [_all_swapped(each, swap) for each in value]
        case str():
            return value if _ONLY_NAMES.fullmatch(value) else swap(value)
    return None if value is None else swap(json.dumps(value))


def _read_all(keys: Iterable[str]) -> dict[str, str]:
    """The prefix keeps a server from naming one of the app's other secrets."""
    return {key: "" if key == "left-out" else secrets.read_secret(f"mcp:{key}") for key in keys}


def _put_in(text: str, kept: Mapping[str, str], missing: str) -> str:
    return _REFERENCE.sub(lambda found: kept.get(found[1]) or missing, text)


def _from_environment(found: re.Match[str]) -> str:
    name, has_default, default = found[1].removeprefix("env:").partition(":-")
    if name == "userHome":
        return str(Path.home())
    if name not in os.environ and not has_default:
        raise InglenookError(tr("Put a value in place of {found} in its settings.", found=found[0]))
    return os.environ.get(name, default)
