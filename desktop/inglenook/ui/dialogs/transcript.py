"""Reading, correcting and copying a recording's transcript."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from inglenook.common.errors import Problem
from inglenook.search.matching import occurrences
from inglenook.store.records import Attachment
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, CopyButton, Look
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog, line_edit, text_box
from inglenook.ui.widgets.highlight import highlighted
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import remedy_label
from inglenook.ui.widgets.text import ElidedLabel, Label, keys_label, utf16_place

_HINT = "Correct any slips here. The model reads it as you leave it."


class TranscriptDialog(WorkingDialog):
    """Transcribes as it opens, if that has not been done. Closing it cancels that."""

    mend_wanted = Signal(object)  # a Problem
    _progressed = Signal(str)  # from the engine's thread

    def __init__(
        self,
        parent: QWidget,
        client: EngineClient,
        thread_id: str,
        recording: Attachment,
        at_words: str = "",
    ):
        super().__init__(parent, recording.name, 640, 480)
        self._client = client
        self._thread_id = thread_id
        self._recording = recording
        self._saved: str | None = None
        self.status = Label("Transcribing…", tone="secondary", wrap=True)
        self.text = text_box("Transcript", read_only=True)
        self.copy = CopyButton(self.text.toPlainText, "Copy")
        self.close_button = Button("Cancel", on_click=self.accept, look=Look.FILLED)
        title = ElidedLabel(recording.name, theme.BODY, bold=True)
        tip = f"With the speech model now in use. {keys_label('Ctrl+Z')} brings this text back"
        self.again = Button("Transcribe again", "again", tip, self._begin_again)
        foot = row(self.copy, self.again, None, self.close_button)
        self.search = line_edit("Find in this transcript", "Find")
        self.search.setFixedWidth(180)
        self.search.textEdited.connect(lambda: self._mark_next(from_start=True))
        QShortcut(QKeySequence.StandardKey.Find, self, self._begin_finding)
        head = row(title, self.search, spacing=12)
        head.setStretchFactor(title, 1)
        self.setLayout(
            column(head, self.status, self.text, self.notice, foot, spacing=8, margins=MARGINS)
        )
        self.again.hide()
        self.text.setFocus()
        self._progressed.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        self._transcribing = self.tasks.start(self._transcribe(at_words))

    def commit(self) -> None:
        self._transcribing.cancel()
        text, thread_id, recording = self.text.toPlainText(), self._thread_id, self._recording
        if self._saved not in (None, text):
            self.tasks.start(
                self._client.call(ENGINE.attachments.correct_transcript, thread_id, recording, text)
            )

    def complain(self, problem: Problem) -> None:
        def mend() -> None:
            self.mend_wanted.emit(problem)
            self.reject()

        super().complain(problem)
        self.notice.say(problem.text, remedy_label(problem), mend)
        self.status.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.search.hasFocus() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._mark_next()
        else:
            super().keyPressEvent(event)

    def _begin_finding(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _mark_next(self, *, from_start: bool = False) -> None:
        """Coloured and not selected, or it would be typed over."""
        text, caret = self.text.toPlainText(), self.text.textCursor()
        spans = occurrences(text, self.search.text())
        places = [(utf16_place(text, start), utf16_place(text, end)) for start, end in spans[:500]]
        after = caret.position() if self.text.extraSelections() and not from_start else -1
        marks = []
        for start, end in ([each for each in places if each[0] > after] or places)[:1]:
            caret.setPosition(start)
            self.text.setTextCursor(caret)
            self.text.centerCursor()
            marks.append(highlighted(self.text.document(), start, end))
        self.text.setExtraSelections(marks)

    async def _transcribe(self, at_words: str) -> None:
        thread_id, recording, report = self._thread_id, self._recording, self._progressed.emit
        self._saved = await self._client.call(
            ENGINE.attachments.transcript, thread_id, recording, report
        )
        self.text.setPlainText(self._saved)
        self.text.setReadOnly(False)
        self.search.setText(at_words)
        self._mark_next()
        self.status.setText(_HINT)
        self.again.show()
        self.close_button.set_label("Done")

    def _begin_again(self) -> None:
        if self._transcribing.done():
            self._transcribing = self.tasks.start(self._transcribe_again())

    async def _transcribe_again(self) -> None:
        thread_id, recording, report = self._thread_id, self._recording, self._progressed.emit
        self.status.setText("Transcribing again…")
        text = await self._client.call(
            ENGINE.attachments.fresh_transcript, thread_id, recording, report
        )
        self.text.selectAll()
        self.text.insertPlainText(text)  # which, unlike setting it, can be undone
        self.text.setFocus()
        self.status.setText(_HINT)
        self.notice.say(
            "This takes the place of the earlier text.", "Undo", self.text.undo, calm=True
        )

    def _show_progress(self, progress: str) -> None:
        if not self._transcribing.done():
            self.status.setText(f"{progress}…")
