"""A recording: its player, and its transcript to follow, correct and save."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget
from shiboken6 import isValid

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.media.audio.cues import written_as
from inglenook.media.audio.transcripts import clock
from inglenook.store.blobs import Rendition
from inglenook.store.files import write_atomically
from inglenook.store.records import Attachment
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.side_pane.quoting import Quoting, selected_in
from inglenook.ui.side_pane.transcript_text import TranscriptText
from inglenook.ui.side_pane.view import View
from inglenook.ui.side_pane.waveform import Waveform
from inglenook.ui.sound.player import Player
from inglenook.ui.widgets.buttons import Button, CopyButton, Look
from inglenook.ui.widgets.dialog import text_box
from inglenook.ui.widgets.files import pick_new
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import Label, keys_label

_HINT = tr("Correct any slips here. The model reads it as you leave it.")
_SAVED_AS = {"txt": tr("Text"), "srt": tr("Subtitles (SRT)"), "vtt": tr("Subtitles (VTT)")}


class RecordingView(View):
    """It transcribes as it opens, if that has not been done. Leaving it stops that."""

    told = Signal(str)  # from the engine's thread

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        thread_id: str,
        recording: Attachment,
        player: Player,
        play: Callable[[float, int], Awaitable[None]],
    ) -> None:
        super().__init__("")
        self._client, self._tasks, self._player, self._play = client, tasks, player, play
        self._thread_id, self._recording, self._track = thread_id, recording, 0
        self.play = Button("", "play", tr("Play"), self._play_or_pause, look=Look.FILLED, height=34)
        self.waveform = Waveform(recording.seconds)
        self.status = Label(tr("Transcribing…"), theme.SMALL, "secondary", wrap=True)
        self.lines, self.editor = TranscriptText(), text_box(tr("Transcript to correct"))
        self._boxes = QStackedWidget()
        for box in (self.lines, self.editor):
            self._boxes.addWidget(box)
        self.correct = Button(tr("Correct"), "edit", size=theme.SMALL)
        self.correct.setCheckable(True)
        tip = tr(
            "With the speech model now in use. {keys} brings this text back",
            keys=keys_label("Ctrl+Z"),
        )
        self.again = Button(
            tr("Transcribe again"), "again", tip, self._begin_again, size=theme.SMALL
        )
        self.copy = CopyButton(
            lambda: written_as("txt", self.lines.cues), tip=tr("Copy the transcript")
        )
        self.save = MenuButton(self._fill_saving, tr("Save as"), size=theme.SMALL)
        self.tools = [self.correct, self.copy, self.save]
        for tool in self.tools:
            tool.setEnabled(False)
        top = column(
            row(self.play, self.waveform, spacing=12),
            row(self.status, self.again),
            margins=(16, 0, 16, 0),
        )
        self.setLayout(column(top, self._boxes))
        self.setFocusProxy(self.lines)
        self.again.hide()
        Quoting(self, self.lines)
        self.told.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        self.correct.toggled.connect(self._set_correcting)
        self.waveform.sought.connect(lambda seconds: self.play_from(seconds, self._track))
        self.lines.chosen.connect(lambda cue: self.play_from(cue.start, cue.track))
        player.changed.connect(self._follow_player)
        self._follow_player()

    async def load(self) -> None:
        call, file = self._client.call, (self._thread_id, self._recording)
        try:
            self.waveform.bars = await call(ENGINE.attachments.content, *file, Rendition.THUMBNAIL)
            self.waveform.update()
            await self._show(await call(ENGINE.attachments.transcript, *file, self._tell))
        except InglenookError:
            self.status.hide()
            raise
        self.status.hide()
        for tool in self.tools:
            tool.setEnabled(True)

    def show_span(self, span: range) -> None:
        self.lines.show_span(span)

    def play_span(self, span: range) -> None:
        if cue := self.lines.show_span(span):
            self.play_from(cue.start, cue.track)

    def play_from(self, seconds: float, track: int = 0) -> None:
        self._track = track
        self.lines.follow(seconds, track)
        self._tasks.start(self._play(seconds, track))

    def selected_text(self) -> str:
        return selected_in(self.lines)

    def leave(self) -> None:
        self._player.changed.disconnect(self._follow_player)
        self._keep_corrections()

    def _tell(self, progress: str) -> None:
        if isValid(self):
            self.told.emit(progress)

    def _show_progress(self, progress: str) -> None:
        self.status.setText(f"{progress}…")

    async def _show(self, text: str) -> None:
        cues = await self._client.call(
            ENGINE.attachments.cues, self._thread_id, self._recording, text
        )
        self.text = text
        self.lines.show_cues(cues)

    def _play_or_pause(self) -> None:
        if self._player.holds(self._recording):
            self._player.pause_or_resume()
        else:
            self.play_from(0)

    def _follow_player(self) -> None:
        seconds, playing = (
            self._player.seconds_into(self._recording),
            self._player.is_playing(self._recording),
        )
        self.play.icon_name = "pause" if playing else "play"
        self.play.set_tip(tr("Pause") if playing else tr("Play"))
        self.play.update()
        self.waveform.setValue(round(seconds * 10))
        self.move_to(
            tr(
                "{seconds} of {other_seconds}",
                seconds=clock(seconds),
                other_seconds=clock(max(round(self._recording.seconds), 1)),
            )
        )
        if playing and seconds:
            self.lines.follow(seconds, self._track)

    def _set_correcting(self, is_on: bool) -> None:
        if is_on:
            self.editor.setPlainText(self.text)
            self.status.setText(_HINT)
        else:
            self._keep_corrections()
            self._tasks.start(self._show(self.editor.toPlainText().strip()))
        for widget in (self.status, self.again):
            widget.setVisible(is_on)
        self.correct.set_label(tr("Done") if is_on else tr("Correct"))
        self._boxes.setCurrentIndex(is_on)
        (self.editor if is_on else self.lines).setFocus()

    def _keep_corrections(self) -> None:
        if (
            self._boxes.currentWidget() is self.editor
            and (text := self.editor.toPlainText()) != self.text
        ):
            self._client.run(
                ENGINE.attachments.correct_transcript, self._thread_id, self._recording, text
            )

    def _begin_again(self) -> None:
        self.again.setEnabled(False)
        self._tasks.start(self._transcribe_again())

    async def _transcribe_again(self) -> None:
        fresh, file = ENGINE.attachments.fresh_transcript, (self._thread_id, self._recording)
        try:
            text = await self._client.call(fresh, *file, self._tell)
        finally:
            if isValid(self):
                self.again.setEnabled(True)
        self.editor.selectAll()
        self.editor.insertPlainText(text)  # which, unlike setting it, can be undone
        self.editor.setFocus()
        self.status.setText(
            tr(
                "This is the new text. {keys} brings the earlier one back.",
                keys=keys_label("Ctrl+Z"),
            )
        )

    def _fill_saving(self, menu: QMenu) -> None:
        def save(form: str, path: Path) -> None:
            data = written_as(form, self.lines.cues).encode()
            self._tasks.start(asyncio.to_thread(write_atomically, path, data, private=False))

        for form, label in _SAVED_AS.items():
            name = f"{PurePosixPath(self._recording.name).stem}.{form}"
            add_item(
                menu,
                label,
                partial(pick_new, self, tr("Save the transcript"), name, partial(save, form)),
            )
