"""A chat from another program, in the one shape that every reader gives it."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from inglenook.common.phrases import Say
from inglenook.common.translation import tr, tr_n
from inglenook.store.parts import Citation, Parts, Step, ToolState, ToolUse, text_parts
from inglenook.store.records import Role

_LATEST_MOMENT = 32_500_000_000  # the year 3000: anything later is in milliseconds or finer
_EARLIEST_MOMENT = 200_000  # some systems cannot show a day before 1970 in any time zone
_CITED = re.compile("\ufdda([^\ufdda\ufddb]*)\ufddb")
_MOST_OF_A_RESULT = 4000  # characters; it is sent to the model with every later question
_ROLES = {
    "user": Role.USER,
    "human": Role.USER,
    "assistant": Role.ASSISTANT,
    **dict.fromkeys(["system", "developer", "tool"]),
}


@dataclass(frozen=True, slots=True)
class File:
    name: str
    read: Callable[[int], bytes] | None  # up to that many bytes. None if the export lacks it


@dataclass(slots=True)
class Node:
    """A message. One without a role is not for the eye, and only links those around it."""

    parent: str | None
    role: Role | None = None
    content: str = ""
    thinking: str = ""
    model: str = ""
    created_at: float = 0
    files: list[File] = field(default_factory=list)
    uses: list[ToolUse] = field(default_factory=list)
    sources: list[Citation] = field(default_factory=list)

    @property
    def is_shown(self) -> bool:
        has_any = self.content.strip() or self.thinking or self.files or self.uses
        return self.role is not None and bool(has_any)

    def cite(self, title: object, url: object) -> str:
        """Returns the mark for its text. It gets a number once the answer's steps are joined."""
        if not re.fullmatch(r"https?://\S+", address := text(url)):
            return ""
        self.sources.append(Citation(text(title) or address, address, ""))
        return f"\ufdda{address}\ufddb"

    def parts(self, content: str) -> Parts:
        sources = list(self.sources)
        if _CITED.search(content):
            sources = list({each.url: each for each in sources}.values())
            numbers = {each.url: f"[{number}]" for number, each in enumerate(sources, start=1)}
            content = _CITED.sub(lambda found: numbers.get(found[1], ""), content)
        found = (
            [Step(Say.USED_SOURCES(count=len(sources)), "", "", tuple(sources))] if sources else []
        )
        return (*text_parts("", self.thinking), *self.uses, *found, *text_parts(content))


@dataclass(slots=True)
class ForeignChat:
    key: str  # names its program and itself, the same in every export
    title: str
    nodes: dict[str, Node]
    leaf: str | None = None
    created_at: float = 0
    updated_at: float = 0
    pinned: bool = False
    skipped: list[str] = field(default_factory=list)
    system: str = ""

    def tidy(self) -> None:
        """Leaves only what is shown, parents first, with each answer's steps as one message."""
        shown, stand_ins = self._without_hidden()
        children = defaultdict(list)
        for key, node in shown.items():
            children[node.parent].append(key)
        self.nodes, joined = {}, dict[str | None, str]()
        for key, node in shown.items():
            only_child = len(children[node.parent]) == 1
            node.parent = joined.get(node.parent, node.parent)
            before = self.nodes.get(node.parent or "")
            if node.parent and before and only_child and node.role is before.role is Role.ASSISTANT:
                joined[key] = node.parent
                before.content = "\n\n".join(filter(None, [before.content, node.content]))
                before.thinking = "\n\n".join(filter(None, [before.thinking, node.thinking]))
                before.model = node.model or before.model
                before.files += node.files
                before.uses += node.uses
                before.sources += node.sources
            else:
                node.created_at = node.created_at or (before or self).created_at
                self.nodes[key] = node
        leaf = stand_ins.get(self.leaf or "")
        ends = [key for key in shown if key not in children]
        leaf = leaf or max(reversed(ends), key=lambda key: shown[key].created_at, default=None)
        self.leaf = joined.get(leaf, leaf)

    def _without_hidden(self) -> tuple[dict[str, Node], dict[str, str | None]]:
        """The shown nodes, and for every node the nearest shown one at or above it."""
        children = defaultdict(list)
        for key, node in self.nodes.items():
            children[node.parent if node.parent in self.nodes else None].append(key)
        shown: dict[str, Node] = {}
        stand_ins: dict[str, str | None] = {}
        waiting = children[None][::-1]
        while waiting:
            node = self.nodes[key := waiting.pop()]
            node.parent = stand_ins.get(node.parent or "")
            stand_ins[key] = key if node.is_shown else node.parent
            if node.is_shown:
                shown[key] = node
            waiting += children[key][::-1]
        if lost := sum(n.is_shown for key, n in self.nodes.items() if key not in stand_ins):
            self.skipped.append(
                tr_n(
                    "{count:,} of its messages follows itself in a circle.",
                    "{count:,} of its messages follow one another in a circle.",
                    lost,
                )
            )
        return shown, stand_ins


@dataclass(frozen=True, slots=True)
class Unreadable:
    """In the place of a chat."""

    what: str
    is_fault: bool = True  # of the file, rather than something in it that is no chat
    is_aside: bool = False  # the file comes with an export, whose chats are in another


Chats = Generator[ForeignChat | Unreadable, None, None]
OnRead = Callable[[int, int], None]  # bytes read, and bytes in all


def text(value: object) -> str:
    """A field that should be text. JSON can spell half a character, and SQLite cannot hold one."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def role_of(author: object, skipped: list[str]) -> Role | None:
    """None if its messages are not shown. An unknown author is noted in `skipped`."""
    name = text(author).strip().casefold()
    if name not in _ROLES:
        skipped.append(
            tr("A message is from an unknown sender, “{author}”.", author=text(author)[:40])
        )
    return _ROLES.get(name)


def fields(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Mapping[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def moment(value: object) -> float:
    """Seconds since 1970, from a number or a date. Zero if it is neither."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
            # Go writes "2026-01-02 03:04:05.678 +0100 CET m=+0.5".
            day, _, rest = value.strip().partition(" ")
            value = datetime.fromisoformat(f"{day} {''.join(rest.split()[:2])}".strip()).timestamp()
        seconds = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError, OSError):
        return 0
    for divisor in (1, 1e3, 1e6, 1e9):
        if _EARLIEST_MOMENT < seconds / divisor < _LATEST_MOMENT:
            return seconds / divisor
    return 0


def from_data_url(name: str, url: str) -> File:
    header, _, data = url.partition(",")
    if header.startswith("data:") and header.endswith(";base64"):
        return File(name, lambda _limit: base64.b64decode(data))
    return File(name, None)


def from_text(name: str, content: object) -> File:
    """An export may have a document's words, and not the file."""
    if not (words := text(content)):
        return File(name, None)
    is_text = name.lower().endswith((".txt", ".md", ".csv"))
    return File(name if is_text else f"{name}.txt", lambda _limit: words.encode())


def tool_use(name: object, arguments: object, result: str) -> ToolUse:
    called, shown = (
        text(name)[:100] or "tool",
        {text(k): text(str(v))[:_MOST_OF_A_RESULT] for k, v in fields(arguments).items()},
    )
    return ToolUse(
        called,
        shown,
        Say.USED(tool=called),
        ToolState.DONE,
        result[:_MOST_OF_A_RESULT] or "(No result was kept.)",
    )


def written_document(content: object, language: object = "") -> str:
    """A canvas or an artifact, as a part of the answer."""
    if not (kind := re.sub(r"\W", "", text(language))):
        return text(content)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text(content)))])
    return f"{fence}{kind}\n{text(content)}\n{fence}"


def json_in(value: object) -> object:
    try:
        return json.loads(text(value))
    except (ValueError, RecursionError):
        return value
