"""Plays one recording at a time."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QObject, QUrl, Signal

from inglenook.common.errors import InglenookError, Problem
from inglenook.common.translation import tr
from inglenook.store.records import Attachment
from inglenook.ui.sound.qt_multimedia import require_sound

if TYPE_CHECKING:
    from PySide6.QtMultimedia import QMediaPlayer


def _keep_off_pythons_lock(sender: QObject) -> None:
    """At its first disconnection, PySide takes Python's lock to look for an override.

    If that is on FFmpeg's thread, which then holds a lock of Qt's, the window freezes for good.
    """
    QObject.disconnect(sender.objectNameChanged.connect(sender.deleteLater))


class Player(QObject):
    changed = Signal()
    failed = Signal(object)  # a Problem

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._digest, self._track = "", 0
        self._start: tuple[float, int] | None = (
            None  # the seconds and the track, until it has loaded
        )
        self._media: QMediaPlayer | None = None

    def is_playing(self, recording: Attachment) -> bool:
        return self.holds(recording) and self._media is not None and self._media.isPlaying()

    def holds(self, recording: Attachment) -> bool:
        return recording.digest == self._digest

    def seconds_into(self, recording: Attachment) -> float:
        return self._media.position() / 1000 if self._media and self.holds(recording) else 0

    def pause_or_resume(self) -> None:
        if self._media:
            self._media.pause() if self._media.isPlaying() else self._media.play()

    def play(
        self, recording: Attachment, source: Path | bytes, seconds: float = 0, track: int = 0
    ) -> None:
        require_sound()
        from PySide6.QtMultimedia import QAudioOutput, QMediaDevices, QMediaPlayer

        if self._media and self.holds(recording) and track == self._track and not self._start:
            self._media.setPosition(round(seconds * 1000))
            self._media.play()
            return
        self.stop()
        self._track = track
        if QMediaDevices.defaultAudioOutput().isNull():
            raise InglenookError(tr("There is no speaker to play it on. Connect one."))
        self._digest = recording.digest
        self._media = media = QMediaPlayer(self)
        media.setAudioOutput(output := QAudioOutput(media))
        for each in (media, output):
            _keep_off_pythons_lock(each)
        media.positionChanged.connect(self.changed)
        media.playingChanged.connect(self.changed)
        self._start = (seconds, track) if seconds or track else None
        media.mediaStatusChanged.connect(self._note_status)
        media.errorOccurred.connect(
            lambda _, cause: self.failed.emit(
                Problem(tr("Could not play “{name}”: {cause}", name=recording.name, cause=cause))
            )
        )
        if isinstance(source, Path):
            media.setSource(QUrl.fromLocalFile(source))
        else:
            buffer = QBuffer(media)
            buffer.setData(source)
            buffer.open(QBuffer.OpenModeFlag.ReadOnly)
            media.setSourceDevice(buffer)
        media.play()

    def stop(self) -> None:
        if media := self._media:
            self._media, self._digest = None, ""
            media.stop()
            media.deleteLater()
            self.changed.emit()

    def _note_status(self, status: "QMediaPlayer.MediaStatus") -> None:
        if status.name == "EndOfMedia":
            self.stop()
        elif status.name == "LoadedMedia" and self._media and self._start:
            (seconds, track), self._start = self._start, None
            if track:
                self._media.setActiveAudioTrack(track)
            self._media.setPosition(round(seconds * 1000))
