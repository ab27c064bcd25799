"""What the client and the server agree on. docs/sync.md describes the whole."""

MAX_REQUEST_BYTES = 64 * 2**20
BATCH_BYTES = 4 * 2**20  # a batch ends with the record that takes it past this
BATCH_ROWS = 256
CHUNK_BYTES = 2 * 2**20  # of a file
MAX_SNAPSHOTS = 4096  # for each user
