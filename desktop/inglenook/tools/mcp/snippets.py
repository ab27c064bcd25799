"""Servers as READMEs and other apps write them: JSON, or nearly."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

Entry = dict[str, Any]  # one server, as it was written

MAX_CHARACTERS = 1_000_000
URL_KEYS = ("url", "serverUrl", "httpUrl")
_LIST_KEYS = ("mcpServers", "servers", "context_servers", "mcp")
TOKEN = re.compile(
    r"""
      "(?P<plain>(?:[^"\\\n]|\\.)*+)"
    | [“”„"](?P<curly>(?:[^“”"\\\n]|\\.)*+)[“”"]
    | (?P<gap>//.*|\#.*|/\*[\s\S]*?(?:\*/|\Z)|```.*|(?:\.\.\.|…)[ ]*,?|[\s\ufeff\u200b]+)
    | [“”„"].* | .
    """,
    re.VERBOSE,
)
_BARE_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\(?!\\)")
_RUNNERS_WORDS = re.compile(r"-.*|run|exec|dlx|tool|npx|/c|\w+=.*|[A-Z_]+")
_NO_SERVER = tr(
    "There is no server in that. Paste the part of its instructions that has "
    "“mcpServers” in it, or its web address."
)


def parse(text: str) -> Entry:
    """Forgives comments, spare commas, curly quotes and missing outer braces."""
    if len(text) > MAX_CHARACTERS:
        raise InglenookError(tr("The text is too long to be a list of servers."))
    tokens: list[str] = []
    last = None  # the place of the latest token that is no gap
    for match in TOKEN.finditer(text):
        if match.lastgroup == "gap":
            tokens.append("\n" * match[0].count("\n") or " ")  # so that lines keep their numbers
            continue
        if match[0] in "]}" and last is not None and tokens[last] == ",":
            tokens[last] = ""
        last = len(tokens)
        tokens.append(_quoted(match[match.lastgroup]) if match.lastgroup else match[0])
    clean = "".join(tokens).rstrip().removesuffix(",")
    try:
        whole = clean if clean.lstrip().startswith("{") else f"{{{clean}}}"
        parsed: Entry = json.loads(whole, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:  # its text may hold a secret, so only the line is named
        raise InglenookError(
            tr(
                "The text has a mistake on line {lineno}. Look there for a missing comma, "
                "quote or bracket.",
                lineno=error.lineno,
            )
        ) from None
    except _RepeatedError as error:
        raise InglenookError(tr("The text has “{error}” twice. Remove one.", error=error)) from None
    except (RecursionError, ValueError):
        raise InglenookError(tr("The text is not a list of servers.")) from None
    return parsed


def entries_in(document: Entry) -> dict[str, Any]:
    """The object that names the servers, which may be the document itself."""
    for key in _LIST_KEYS:
        if isinstance(inner := document.get(key), dict) and not _is_server(inner):
            return entries_in(inner) if key == "mcp" else inner
    return document


def pasted(text: str) -> dict[str, Any]:
    if re.fullmatch(r"https?://\S+", text.strip()):
        text = json.dumps({"url": text.strip()})
    if not re.search(r"[\"”“]\s*:", text):
        raise InglenookError(_NO_SERVER)
    entries = entries_in(parse(text))
    if _is_server(entries):
        return {_name_for(entries): entries}
    if not any(isinstance(entry, dict) for entry in entries.values()):
        raise InglenookError(_NO_SERVER)
    return entries


class _RepeatedError(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, Any]]) -> Entry:
    found: Entry = {}
    for key, value in pairs:
        if key in found:
            raise _RepeatedError(key[:60])
        found[key] = value
    return found


def _quoted(inside: str) -> str:
    """JSON would read C:\\tools\\node.exe with a tab and a line break in it."""
    return json.dumps(inside) if _BARE_WINDOWS_PATH.match(inside) else f'"{inside}"'


def _is_server(entry: Entry) -> bool:
    return any(isinstance(entry.get(key), str | list) for key in ("command", *URL_KEYS))


def _name_for(entry: Entry) -> str:
    if isinstance(entry.get("name"), str):
        return str(entry["name"])
    if url := next(filter(None, map(entry.get, URL_KEYS)), None):
        try:
            return urlsplit(str(url)).hostname or "server"
        except ValueError:
            return "server"
    args = entry["args"] if isinstance(entry.get("args"), list) else []
    command = str(entry.get("command"))
    words = (str(word) for word in args if not _RUNNERS_WORDS.fullmatch(str(word)))
    is_runner = re.search(r"(npx|uvx?|bunx|pipx|node|docker|cmd|python[\d.]*)(\.\w+)?$", command)
    program = next(words, command) if is_runner else command
    return re.split(r"[/\\]", program)[-1].partition("@")[0] or "server"
