"""One app for each data folder: a second launch hands over to the first."""

import json
import os
import time
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, Signal

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.system.win32 import let_another_program_come_forward

if TYPE_CHECKING:
    from PySide6.QtNetwork import QLocalServer, QLocalSocket

ACTIVATION_TOKEN = "XDG_ACTIVATION_TOKEN"
_PATIENCE_SECONDS = 15  # the first may be starting, or still closing


@dataclass(frozen=True, slots=True)
class LaunchRequest:
    """What a launch asks for."""

    files: tuple[Path, ...] = ()
    quick: bool = False
    background: bool = False
    capture: bool = False  # a part of the screen, for the quick bar
    quit: bool = False
    activation_token: str = ""  # Wayland lets a window come forward only with one

    @property
    def wants_window(self) -> bool:
        return bool(self.files) or not (self.quick or self.background)


class Instance(QObject):
    requested = Signal(object)  # the LaunchRequest of a later launch

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.home = home
        self._activation_token = os.environ.get(ACTIVATION_TOKEN, "")
        self._lock = QLockFile(str(home.window_lock))
        self._lock.setStaleLockTime(0)  # stale when its process is gone, however old it is
        self._server: QLocalServer | None = None

    def claim(self, request: LaunchRequest) -> bool:
        """True if this is the app. Otherwise the request has gone to the one that is."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._lock.tryLock(0):
            if self._lock.error() is not QLockFile.LockError.LockFailedError:
                return True  # a full disk: the chats can still be read
            if self._hand_over(request):
                return False
            if time.monotonic() > deadline:
                raise InglenookError(
                    tr("Inglenook is already open, but does not answer. Close it.")
                )
            time.sleep(0.05)
        return True

    def listen(self) -> None:
        """A launch that comes before this keeps trying."""
        from PySide6.QtNetwork import QLocalServer

        if self._lock.isLocked():
            self._server = server = QLocalServer(self)
            server.setSocketOptions(QLocalServer.SocketOption.UserAccessOption)
            server.newConnection.connect(lambda: self._greet(server.nextPendingConnection()))
            QLocalServer.removeServer(self._name())
            server.listen(self._name())

    def stop_listening(self) -> None:
        if self._server:
            self._server.close()

    def release(self) -> None:
        self._lock.unlock()

    def _name(self) -> str:
        import hashlib

        return f"inglenook-{hashlib.sha256(bytes(self.home.root.resolve())).hexdigest()[:16]}"

    def _hand_over(self, request: LaunchRequest) -> bool:
        from PySide6.QtNetwork import QLocalSocket

        socket = QLocalSocket()
        socket.connectToServer(self._name())
        if not socket.waitForConnected(1000):
            return False
        names = [str(path.absolute()) for path in request.files]
        rest = astuple(replace(request, activation_token=self._activation_token))[1:]
        let_another_program_come_forward()
        socket.write(json.dumps([names, *rest]).encode() + b"\n")
        return socket.waitForReadyRead(_PATIENCE_SECONDS * 1000)

    def _greet(self, socket: "QLocalSocket") -> None:
        def read() -> None:
            if socket.canReadLine():
                names, *rest = json.loads(bytes(socket.readLine().data()))
                socket.write(b"\n")
                socket.flush()
                self.requested.emit(LaunchRequest(tuple(map(Path, names)), *rest))

        socket.readyRead.connect(read)
        socket.disconnected.connect(socket.deleteLater)
