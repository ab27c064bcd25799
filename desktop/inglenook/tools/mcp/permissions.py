"""What the user has allowed on this computer. It is a file that no backup or sync carries."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.store.files import write_atomically
from inglenook.store.records import Thread
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition

FILE_NAME = "mcp-permissions.json"


@dataclass(slots=True)
class _Saved:
    held: list[str] = field(default_factory=list)  # from a backup, and not yet agreed to
    always: dict[str, list[str]] = field(default_factory=dict)  # tools, by server's fingerprint


class Permissions:
    def __init__(self, home: Home) -> None:
        self.path = home.root / FILE_NAME
        self._servers = ServerFile(home)
        self._in_temporary_chats: set[tuple[str, str, str]] = set()

    def held(self) -> list[str]:
        return self._read().held

    def hold(self, names: Collection[str]) -> None:
        """Starts afresh, with nothing allowed."""
        self._write(_Saved(list(names)))

    def agree(self, names: Collection[str]) -> None:
        saved = self._read()
        if set(names) & set(saved.held):
            saved.held = [name for name in saved.held if name not in names]
            self._write(saved)

    def always(self, server: Definition) -> list[str]:
        return self._read().always.get(server.fingerprint, [])

    def allows(self, server: Definition, tool: str, thread: Thread) -> bool:
        in_this_chat = (thread.id, server.fingerprint, tool) in self._in_temporary_chats
        return in_this_chat or tool in self.always(server)

    def allow(self, server: Definition, tool: str, thread: Thread) -> None:
        if thread.temporary:
            self._in_temporary_chats.add((thread.id, server.fingerprint, tool))
        else:
            saved = self._read()
            saved.always[server.fingerprint] = sorted({*self.always(server), tool})
            self._write(saved)

    def take_back(self, server: Definition, tool: str) -> None:
        saved = self._read()
        saved.always[server.fingerprint] = sorted(set(self.always(server)) - {tool})
        self._write(saved)

    def carry_over(self, old: Definition, new: Definition) -> None:
        """To the same server, now written another way."""
        self._in_temporary_chats |= {
            (thread, new.fingerprint, tool)
            for thread, fingerprint, tool in self._in_temporary_chats
            if fingerprint == old.fingerprint
        }
        if tools := (saved := self._read()).always.get(old.fingerprint):
            saved.always[new.fingerprint] = tools
            self._write(saved)

    def keep_only(self, fingerprints: Collection[str]) -> None:
        """So that a server that is changed, and changed back, asks again."""
        saved = self._read()
        if gone := saved.always.keys() - fingerprints:
            saved.always = {key: saved.always[key] for key in saved.always.keys() - gone}
            self._write(saved)

    def _read(self) -> _Saved:
        try:
            saved = json.loads(self.path.read_bytes())
            always = {key: [*tools] for key, tools in saved["always"].items()}
            return _Saved([*saved["held"]], always)
        except FileNotFoundError:
            return _Saved()
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            try:  # it may have held any of them
                return _Saved(list(self._servers.entries()))
            except InglenookError:
                return _Saved()

    def _write(self, saved: _Saved) -> None:
        write_atomically(self.path, json.dumps(asdict(saved), indent=2).encode())
