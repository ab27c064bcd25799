"""What the window is told of the servers. It holds no secret."""

from dataclasses import dataclass

from inglenook.common.events import Event


@dataclass(frozen=True, slots=True)
class ToolStatus:
    name: str
    description: str
    is_on: bool
    is_always_allowed: bool


@dataclass(frozen=True, slots=True)
class ServerStatus:
    name: str
    definition: str = ""  # what it runs or reaches
    fault: str = ""
    is_valid: bool = True
    is_disabled: bool = False
    is_held: bool = False  # it came from a backup, and the user has yet to agree
    has_plain_secrets: bool = False  # values that are in the file, and belong in the keyring
    keyring_fault: str = ""  # why they could not be moved there
    has_started: bool = False
    tools: tuple[ToolStatus, ...] = ()  # until it has started, only those that are always allowed

    @property
    def can_start(self) -> bool:
        return self.is_valid and not (self.is_disabled or self.is_held)


@dataclass(frozen=True, slots=True)
class McpStatus(Event):
    servers: tuple[ServerStatus, ...] = ()
    fault: str = ""  # of the whole file
