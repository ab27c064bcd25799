"""What the client and the server agree on. docs/sync.md describes the whole."""

from typing import NamedTuple

PROTOCOL = 2  # each page of records names it. The first had no number
MAX_REQUEST_BYTES = 64 * 2**20
BATCH_BYTES = 4 * 2**20  # a batch ends with the record that takes it past this
BATCH_ROWS = 256
CHUNK_BYTES = 2 * 2**20  # of a file


class Sealed(NamedTuple):
    """A record as it is sent."""

    key: str
    bundle: str
    body: str
    closes: bool
