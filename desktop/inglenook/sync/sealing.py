"""A record as it is here, and as the server holds it."""

import base64
import json
from typing import Any, NamedTuple

from inglenook.common.translation import tr
from inglenook.sync.cipher import Cipher
from inglenook.sync.protocol import Sealed
from inglenook.sync.records.shapes import FORMAT, Item
from inglenook.sync.records.validation import check_envelope
from inglenook.sync.remote import HaltError


class Record(NamedTuple):
    item: Item
    value: Any
    versions: list[int] | None  # format 1 has none
    format: int = FORMAT


def bundle_of(cipher: Cipher, owner_id: str) -> str:
    return cipher.name("bundle", owner_id)


def seal(cipher: Cipher, record: Record, owner_id: str = "") -> Sealed:
    """It is erased from the server with its own thread, or else with that owner."""
    item = record.item
    key, content = cipher.name(*item), json.dumps(record._asdict()).encode()
    body = base64.b64encode(cipher.seal(key, content)).decode()
    return Sealed(key, bundle_of(cipher, item.thread_id or owner_id), body, item.kind == "deletion")


def unseal(cipher: Cipher, key: str, body: str) -> Record:
    """Raises one of MISSHAPEN for what cannot be read. The value is not checked yet."""
    record = json.loads(cipher.unseal(key, base64.b64decode(body)))
    if record["format"] > FORMAT:
        raise HaltError(tr("Another computer has a newer Inglenook. Update this one."))
    return Record(check_envelope(record), record["value"], record.get("versions"), record["format"])
