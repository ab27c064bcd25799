"""A recording: a play button, its waveform and its length."""

import asyncio
from typing import Protocol

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from inglenook.common.translation import tr
from inglenook.media.audio.transcripts import clock
from inglenook.store.records import Attachment
from inglenook.ui.look import theme
from inglenook.ui.sound.player import Player
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row


class RecordingHost(Protocol):
    @property
    def player(self) -> Player: ...
    def play(self, recording: Attachment) -> None: ...
    def open_attachment(self, attachment: Attachment) -> None: ...
    async def waveform(self, recording: Attachment) -> bytes: ...


class _Waveform(Button):
    def __init__(self, recording: Attachment, player: Player) -> None:
        super().__init__(
            tip=tr("The transcript of {name}", name=recording.name), size=theme.SMALL, height=40
        )
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.bars = b""
        self._recording = recording
        self._player = player

    def paint_face(self, painter: QPainter, ink: str) -> None:
        colours, recording, metrics = theme.colours(), self._recording, self.fontMetrics()
        position = self._player.seconds_into(recording)
        length = clock(position or max(round(recording.seconds), 1))
        line = QRectF(4, 2, self.width() - 8, 18)
        room = int(line.width()) - metrics.horizontalAdvance(length) - 8
        painter.setPen(QColor(colours.text))
        painter.drawText(
            line, metrics.elidedText(recording.name, Qt.TextElideMode.ElideMiddle, room)
        )
        painter.setPen(QColor(ink))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, length)
        step = line.width() / max(len(self.bars), 1)
        for number, bar in enumerate(self.bars):
            played = number < len(self.bars) * position / recording.seconds
            height = 1.5 + 14 * bar / 255
            box = QRectF(4 + number * step, 29 - height / 2, step * 0.6, height)
            painter.fillRect(box, QColor(colours.accent if played else ink))


class RecordingView(QWidget):
    def __init__(self, recording: Attachment, host: RecordingHost) -> None:
        super().__init__()
        self._recording = recording
        self._player = host.player
        self.play = Button(
            "", "play", tr("Play"), lambda: host.play(recording), look=Look.FILLED, height=30
        )
        self.waveform = _Waveform(recording, host.player)
        self.waveform.clicked.connect(lambda: host.open_attachment(recording))
        self.setLayout(row(4, self.play, self.waveform))
        self._player.changed.connect(self._show_progress)
        loading = asyncio.ensure_future(self._fetch(host))
        self.destroyed.connect(lambda: loading.cancel())
        self._show_progress()

    async def _fetch(self, host: RecordingHost) -> None:
        self.waveform.bars = await host.waveform(self._recording)
        self.waveform.update()

    def _show_progress(self) -> None:
        playing = self._player.is_playing(self._recording)
        self.play.icon_name = "pause" if playing else "play"
        self.play.set_tip(tr("Pause") if playing else tr("Play"))
        self.update()
