"""What a connection has seen of its server, and the limits on what that may send."""

from collections.abc import Callable

from inglenook.common.translation import tr

MAX_BYTES = 16 * 2**20  # these three count from the latest request
MAX_MESSAGES = 10_000
MAX_LOG_BYTES = 64 * 2**20
_KEPT_LOG_BYTES = 8192
_FLOODED = tr("It sent far too much, so it was stopped.")


class Watch:
    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        self.fault = ""
        self.gave_up = False  # the server did, as opposed to being stopped
        self.http_status = 0  # of the latest request
        self.log = b""  # the end of its stderr, which is held in memory only
        self.note_request()

    def note_request(self) -> None:
        self._bytes = self._messages = self._log_bytes = 0

    def note_received(self, size: int, messages: int) -> None:
        self._bytes += size
        self._messages += messages
        if self._bytes > MAX_BYTES or self._messages > MAX_MESSAGES:
            self.fail(_FLOODED)

    def note_log(self, data: bytes) -> None:
        self._log_bytes += len(data)
        self.log += data
        if len(self.log) > _KEPT_LOG_BYTES:  # whole lines, since half a secret is not recognised
            self.log = self.log[-_KEPT_LOG_BYTES:].partition(b"\n")[2]
        if self._log_bytes > MAX_LOG_BYTES:
            self.fail(_FLOODED)

    def fail(self, fault: str, *, gave_up: bool = False) -> None:
        """The first fault is the cause."""
        if not self.fault:
            self.fault, self.gave_up = fault, gave_up
        self._stop()
