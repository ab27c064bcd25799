"""How to reach one server."""

import hashlib
import json
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.mcp.snippets import URL_KEYS

CALL_SECONDS, _MOST_SECONDS = 60, 3600
_MAX_NAME = 100
_OLD_TRANSPORT = tr(
    "It uses SSE, an older kind of connection that Inglenook does not have. Look in its "
    "instructions for a “streamable HTTP” address, which often ends in /mcp."
)


@dataclass(frozen=True, slots=True, repr=False)  # it may hold secrets
class Definition:
    name: str
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    # These say how it is used, not what it is:
    disabled: bool = False
    disabled_tools: frozenset[str] = frozenset()
    call_seconds: float = CALL_SECONDS

    @classmethod
    def of(cls, name: str, entry: object) -> "Definition":
        try:
            return _read(name, entry)
        except ValueError as error:
            raise InglenookError(
                tr("Mend the server “{name}”. {error}", name=name[:_MAX_NAME], error=error.args[0])
            ) from None

    @property
    def fingerprint(self) -> str:
        """Changes with anything that could make it another program."""
        what = (self.name, self.command, self.args, self.env, self.cwd, self.url, self.headers)
        return hashlib.sha256(json.dumps(what, sort_keys=True).encode()).hexdigest()

    def with_each_value(self, change: Callable[[str], str]) -> "Definition":
        return replace(
            self,
            command=change(self.command),
            args=tuple(map(change, self.args)),
            env={key: change(value) for key, value in self.env.items()},
            cwd=change(self.cwd),
            url=change(self.url),
            headers={key: change(value) for key, value in self.headers.items()},
        )

    def in_full(self) -> str:
        """All that it would run or send, for the user to read."""
        words = (shlex.quote(word) if " " in word else word for word in (self.command, *self.args))
        lines = [
            self.url or " ".join(words),
            *(f"{key}={value}" for key, value in self.env.items()),
            *(f"{key}: {value}" for key, value in self.headers.items()),
            tr("In the folder {cwd}", cwd=self.cwd) if self.cwd else "",
        ]
        return "\n".join(filter(None, lines))


def _read(name: str, entry: object) -> Definition:
    """A ValueError's text is a sentence on the server, and quotes no value."""
    if not (name.strip() and name.isprintable() and len(name) <= _MAX_NAME):
        raise ValueError(tr("It needs a name of up to {most} ordinary characters.", most=_MAX_NAME))
    if not isinstance(entry, dict):
        raise ValueError(tr("It needs its settings between { and }."))
    command, args = entry.get("command") or "", _texts(entry.get("args"), "args")
    if isinstance(command, list):
        command, *args = *_texts(command, "command"), *args
    url = _text(next(filter(None, map(entry.get, URL_KEYS)), ""), "url").strip()
    command = _text(command, "command").strip()
    if bool(command) == bool(url):
        raise ValueError(tr("It needs either a “command” or a “url”."))
    if url:
        kind = entry.get("type") or entry.get("transport") or entry.get("transportType")
        _check_address(url, str(kind or "").lower())
    return Definition(
        name,
        command,
        tuple(args),
        _pairs(entry.get("env") or entry.get("environment"), "env", r"[^=\s\0]+"),
        _text(entry.get("cwd") or "", "cwd"),
        url,
        _pairs(entry.get("headers"), "headers", r"[A-Za-z0-9_.-]+"),
        entry.get("disabled") in (True, "true") or entry.get("enabled") in (False, "false"),
        frozenset(_texts(entry.get("disabledTools"), "disabledTools")),
        _seconds(entry.get("timeout")),
    )


def _check_address(url: str, kind: str) -> None:
    if url.startswith("${"):  # it is checked when it is used
        return
    try:
        parts = urlsplit(re.sub(r"\$\{[^}]*\}", "1", url))
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise ValueError(tr("It needs a “url” such as https://example.org/mcp."))
    if kind == "sse" or ("http" not in kind and parts.path.rstrip("/").endswith("/sse")):
        raise ValueError(_OLD_TRANSPORT)


def _text(value: object, key: str) -> str:
    if isinstance(value, int | float):
        return json.dumps(value)
    if not isinstance(value, str) or re.search(r"[\0\ud800-\udfff]", value):
        raise ValueError(tr("It has something other than text in “{key}”.", key=key))
    return value


def _texts(values: object, key: str) -> list[str]:
    if not isinstance(values, list | None):
        raise ValueError(tr('It needs a list for “{key}”, such as ["one", "two"].', key=key))
    return [_text(value, key) for value in values or ()]


def _pairs(pairs: Any, key: str, names: str) -> dict[str, str]:
    pairs = pairs or {}
    if not isinstance(pairs, dict) or not all(re.fullmatch(names, name) for name in pairs):
        raise ValueError(
            tr('It needs names and values for “{key}”, such as {"NAME": "value"}.', key=key)
        )
    return {name: _text(value, key) for name, value in pairs.items() if value is not None}


def _seconds(timeout: object) -> float:
    """Some apps count seconds, and others milliseconds."""
    if not isinstance(timeout, int | float) or not 0 < timeout < 10**12:
        return CALL_SECONDS
    return min(timeout / 1000 if timeout > _MOST_SECONDS else timeout, _MOST_SECONDS)
