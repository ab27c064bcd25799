"""Changing mcp.json, and the keyring with it. These calls block."""

import json
from dataclasses import dataclass, field
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.snippets import Entry, parse, pasted

_BLANK = "<type it here>"


@dataclass(frozen=True, slots=True)
class Removed:
    """All that it takes to undo that."""

    name: str
    entry: Any = field(repr=False)
    secrets: dict[str, str] = field(repr=False)


def add(file: ServerFile, text: str) -> list[str]:
    """All of them, or none."""
    entries = pasted(text)
    _require_new(file, list(entries))
    secrets = dict[str, str]()
    for name, entry in entries.items():
        keys.check_blanks(Definition.of(name, entry))
        entries[name], taken = keys.taken_out(entry)
        secrets |= taken
    _save(file, entries, secrets)
    return list(entries)


def text_of(file: ServerFile, name: str) -> str:
    """Its settings for the user to edit, with their values from the keyring."""
    entry = file.entries().get(name, {})
    shown = keys.revealed(entry, keys.kept_for(entry), _BLANK)
    return json.dumps(shown, indent=2, ensure_ascii=False)


def edit(file: ServerFile, name: str, text: str) -> None:
    """`text` is what the user has made of `text_of`."""
    before, edited = file.entries().get(name), parse(text)
    if _BLANK in str(edited):
        raise InglenookError(tr("Put a value in place of {blank}, then save again.", blank=_BLANK))
    keys.check_blanks(Definition.of(name, edited))
    kept = keys.kept_for(before)
    entry, secrets = keys.taken_out(_with_unchanged_parts(edited, before, kept))
    _save(file, {name: entry}, secrets)
    keys.forget(_unused(kept, file.entries()))


def remove(file: ServerFile, name: str) -> Removed:
    entries = file.entries()
    entry = entries.pop(name, None)
    try:
        secrets = _unused(keys.kept_for(entry), entries)
    except InglenookError:  # a server can be removed without a keyring
        secrets = {}
    file.change({name: None})
    keys.forget(secrets)
    return Removed(name, entry, secrets)


def put_back(file: ServerFile, removed: Removed) -> None:
    _require_new(file, [removed.name])
    _save(file, {removed.name: removed.entry}, removed.secrets)


def turn_on(file: ServerFile, name: str) -> None:
    entry = _entry(file, name)
    file.change({name: {key: entry[key] for key in entry if key not in ("disabled", "enabled")}})


def turn_tool(file: ServerFile, name: str, tool: str, on: bool) -> None:
    entry = _entry(file, name)
    off = Definition.of(name, entry).disabled_tools
    file.change({name: entry | {"disabledTools": sorted(off - {tool} if on else off | {tool})}})


def _entry(file: ServerFile, name: str) -> Entry:
    if not isinstance(entry := file.entries().get(name), dict):
        raise InglenookError(tr("The server “{name}” is no longer there.", name=name))
    return entry


def _require_new(file: ServerFile, names: list[str]) -> None:
    if taken := sorted(file.entries().keys() & names):
        raise InglenookError(
            tr(
                "There is already a server named “{taken}”. Remove it first, or change the name.",
                taken=taken[0],
            )
        )


def _with_unchanged_parts(edited: Any, before: Any, kept: dict[str, str]) -> Any:
    """They keep their place in the keyring, so that the server stays the one that was allowed."""
    if isinstance(edited, dict) and isinstance(before, dict):
        return {k: _with_unchanged_parts(each, before.get(k), kept) for k, each in edited.items()}
    return before if keys.revealed(before, kept, _BLANK) == edited else edited


def _unused(kept: dict[str, str], entries: dict[str, Any]) -> dict[str, str]:
    used = keys.kept_for(entries) if kept else {}
    return {key: value for key, value in kept.items() if value and key not in used}


def _save(file: ServerFile, entries: dict[str, Any], secrets: dict[str, str]) -> None:
    keys.store(secrets)
    try:
        file.change(entries)
    except InglenookError:
        keys.forget(secrets)
        raise
