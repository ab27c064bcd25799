"""Records for dictation, or passes the sound on as it comes. It stays in memory."""

import asyncio
import io
import time
import wave
from array import array
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QIODevice, QMicrophonePermission, QObject, Qt, Signal

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.talking.updates import RATE, Recorded
from inglenook.ui.sound.qt_multimedia import require_sound

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QAudioSource

MAX_SECONDS = 600
NOT_ALLOWED = tr("Inglenook may not use the microphone. Allow it in the system's privacy settings.")


def permission() -> Qt.PermissionStatus:
    app = QCoreApplication.instance()
    assert app
    return app.checkPermission(QMicrophonePermission())


def microphone_names() -> list[str]:
    require_sound()
    from PySide6.QtMultimedia import QMediaDevices

    return [each.description() for each in QMediaDevices.audioInputs()]


class Microphone(QObject):
    heard = Signal(object)  # what was Recorded, unless it is kept
    level = Signal(float)  # from 0 to 1
    ended = Signal()  # by itself: the time is up, or the device has gone

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._source: QAudioSource | None = None
        self._sound = bytearray()
        self._keeps = True

    @property
    def is_on(self) -> bool:
        return self._source is not None

    async def ask_leave(self) -> None:
        app = QCoreApplication.instance()
        if app and permission() is Qt.PermissionStatus.Undetermined:
            answered = asyncio.Event()
            app.requestPermission(QMicrophonePermission(), self, lambda _: answered.set())
            await answered.wait()

    def start(self, name: str = "", *, keeps: bool = True) -> None:
        """The one with that name, if it is plugged in."""
        require_sound()
        from PySide6.QtMultimedia import QAudioFormat, QAudioSource, QMediaDevices

        if permission() is Qt.PermissionStatus.Denied:
            raise InglenookError(NOT_ALLOWED, Remedy.ALLOW_MICROPHONE)
        named = (each for each in QMediaDevices.audioInputs() if each.description() == name)
        device = next(named, QMediaDevices.defaultAudioInput())
        if device.isNull():
            raise InglenookError(
                tr("No microphone was found. Connect one, then try again."), Remedy.RETRY
            )
        wanted = device.preferredFormat()
        wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
        (plain := QAudioFormat(wanted)).setSampleRate(RATE)
        plain.setChannelConfig(QAudioFormat.ChannelConfig.ChannelConfigMono)
        is_plain = not keeps and device.isFormatSupported(plain)
        source = QAudioSource(device, plain if is_plain else wanted, self)
        stream = source.start()
        if stream is None:
            source.deleteLater()
            raise InglenookError(
                tr("The microphone could not be opened. Another program may hold it."), Remedy.RETRY
            )
        self._source, self._sound, self._keeps = source, bytearray(), keeps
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
        if self._keeps:
            self._sound += data
        elif data:
            shape = self._source.format()
            self.heard.emit(
                Recorded(data, shape.sampleRate(), shape.channelCount(), time.monotonic())
            )
        samples = array("h", data[: len(data) // 2 * 2])[::8]
        self.level.emit((max(map(abs, samples), default=0) / 32768) ** 0.5)
        if len(self._sound) >= self._source.format().bytesForDuration(1_000_000) * MAX_SECONDS:
            self.ended.emit()

    def _note_failure(self) -> None:
        if self._source and self._source.state().name == "StoppedState":
            self.ended.emit()
