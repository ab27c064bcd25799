"""mcp.json. One that cannot be read is never written."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.store.files import write_atomically
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.rewriting import with_values_of
from inglenook.tools.mcp.snippets import MAX_CHARACTERS, Entry, entries_in, parse

FILE_NAME = "mcp.json"
MAX_SERVERS = 200


class ServerFile:
    def __init__(self, home: Home) -> None:
        self.path = home.root / FILE_NAME

    def entries(self) -> dict[str, Any]:
        entries = entries_in(self._document())
        if len(entries) > MAX_SERVERS:
            raise InglenookError(
                tr(
                    "{path} has more than {most} servers. Remove some.",
                    path=self.path,
                    most=MAX_SERVERS,
                )
            )
        return entries

    def change(self, changes: Mapping[str, Entry | None]) -> None:
        """None removes a server. Comments are kept if only values change, and all else always."""
        document = self._parsed(text := _text_of(self.path))
        entries = entries_in(document)
        for name, entry in changes.items():
            entries[name] = entry
            if entry is None:
                del entries[name]
        if len(entries) > MAX_SERVERS:
            raise InglenookError(
                tr("There can be up to {most} servers. Remove some first.", most=MAX_SERVERS)
            )
        whole = {"mcpServers": entries} if entries is document else document
        changed = with_values_of(document, text) or _as_text(whole)
        write_atomically(self.path.resolve(), changed.encode(errors="backslashreplace"))

    def for_backup(self) -> bytes | None:
        """Without the values that belong in the keyring. In a broken file they cannot be found."""
        with suppress(InglenookError, RecursionError):
            if entries := self.entries():
                safe = {name: keys.left_out(entry) for name, entry in entries.items()}
                return _as_text({"mcpServers": safe}).encode(errors="backslashreplace")
        return None

    def _document(self) -> Entry:
        return self._parsed(_text_of(self.path))

    def _parsed(self, text: str) -> Entry:
        try:
            return parse(text)
        except InglenookError as error:
            fault = tr("Mend {path}. {fault}", path=self.path, fault=str(error))
            raise InglenookError(fault) from None


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(4 * MAX_CHARACTERS + 4)
        return data.decode(json.detect_encoding(data))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise file_error(tr("Could not read {path}", path=path), error) from error
    except UnicodeError:
        raise InglenookError(
            tr("{path} cannot be read. Save it again as UTF-8.", path=path)
        ) from None


def _as_text(document: Entry) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
