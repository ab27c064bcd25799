"""What sync tells the window about itself."""

import re
from dataclasses import dataclass

from inglenook.common.errors import InglenookError
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.server.address import is_this_machine


@dataclass(frozen=True, slots=True)
class SyncStatus(Event):
    address: str = ""  # empty until it is set up
    working: bool = False
    synced_at: float = 0
    trouble: str = ""
    halted: bool = False
    needs_consent: bool = False  # to an address that is not encrypted


@dataclass(frozen=True, slots=True)
class SnapshotsPulled(Event):
    scopes: frozenset[str]


def parse_server_address(text: str) -> str:
    """Without a scheme it is HTTPS, except on this machine."""
    address = text.strip().rstrip("/")
    if "://" not in address:
        address = f"http{'' if is_this_machine(f'//{address}') else 's'}://{address}"
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?(/[\w./~-]*)?", address):
        raise InglenookError(
            tr("“{text}” is not an address, such as https://sync.example.org.", text=text)
        )
    return address


def is_unprotected(address: str) -> bool:
    """Whether the token would cross a network in the clear."""
    return address.strip().startswith("http://") and not is_this_machine(address.strip())
