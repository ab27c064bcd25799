"""Records for dictation. The sound stays in memory."""

import io
import wave
from array import array
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QIODevice, QMicrophonePermission, QObject, Qt, Signal

from inglenook.common.errors import InglenookError
from inglenook.ui.sound.qt_multimedia import require_sound

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSource

MAX_SECONDS = 600
NOT_ALLOWED = "Inglenook may not use the microphone. Allow it in the system's privacy settings."


def permission() -> Qt.PermissionStatus:
    app = QCoreApplication.instance()
    assert app
    return app.checkPermission(QMicrophonePermission())


class Microphone(QObject):
    level = Signal(float)  # from 0 to 1
    ended = Signal()  # by itself: the time is up, or the device has gone

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._source: QAudioSource | None = None
        self._sound = bytearray()

    @property
    def is_on(self) -> bool:
        return self._source is not None

    def start(self) -> None:
        require_sound()
        from PySide6.QtMultimedia import QAudioFormat, QAudioSource, QMediaDevices

        if permission() is Qt.PermissionStatus.Denied:
            raise InglenookError(NOT_ALLOWED)
        device = QMediaDevices.defaultAudioInput()
        if device.isNull():
            raise InglenookError("No microphone was found. Connect one, then try again.")
        wanted = device.preferredFormat()
        wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        source = QAudioSource(device, wanted, self)
        stream = source.start()
        if stream is None:
            source.deleteLater()
            raise InglenookError("The microphone could not be opened. Another program may hold it.")
        self._source, self._sound = source, bytearray()
        stream.readyRead.connect(lambda: self._read(stream))
        source.stateChanged.connect(self._note_failure)

    def stop(self) -> bytes:
        """What was recorded, as WAV."""
        source, self._source, output = self._source, None, io.BytesIO()
        if source:
            shape = source.format()
            source.stop()
            source.deleteLater()
            with wave.open(output, "wb") as file:
                file.setparams((shape.channelCount(), 2, shape.sampleRate(), 0, "NONE", ""))
                file.writeframes(self._sound)
        self._sound = bytearray()
        return output.getvalue()

    def _read(self, stream: QIODevice) -> None:
        if self._source is None:
            return
        data = bytes(stream.readAll().data())
        self._sound += data
        samples = array("h", data[: len(data) // 2 * 2])[::8]
        self.level.emit((max(map(abs, samples), default=0) / 32768) ** 0.5)
        if len(self._sound) >= self._source.format().bytesForDuration(1_000_000) * MAX_SECONDS:
            self.ended.emit()

    def _note_failure(self) -> None:
        if self._source and self._source.state().name == "StoppedState":
            self.ended.emit()
