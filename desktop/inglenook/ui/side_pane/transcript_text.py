"""A transcript in paragraphs, in which one line is current."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QPlainTextEdit

from inglenook.common.translation import tr
from inglenook.media.audio.cues import Cue, paragraphs_of
from inglenook.media.audio.transcripts import clock
from inglenook.ui.look import theme
from inglenook.ui.widgets.highlight import highlighted
from inglenook.ui.widgets.text import utf16_place


class TranscriptText(QPlainTextEdit):
    chosen = Signal(object)  # a Cue

    def __init__(self) -> None:
        super().__init__()
        self.cues: Sequence[Cue] = ()
        self.current: Cue | None = None
        self._starts: list[int] = []  # of each cue, in the document
        self._stamps: list[tuple[int, int]] = []
        self._found = (0, 0)
        self.setObjectName("bare")
        self.setAccessibleName(tr("Transcript"))
        self.setAccessibleDescription(tr("Enter plays from here"))
        self.setReadOnly(True)
        self.setTabChangesFocus(True)
        flags = self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        self.setTextInteractionFlags(flags)
        self.document().setDocumentMargin(16)
        self.setFont(theme.reading_font())

    def show_cues(self, cues: Sequence[Cue]) -> None:
        self.cues, self.current, self._found = cues, None, (0, 0)
        self._starts, self._stamps, parts, length = [], [], list[str](), 0
        for paragraph in paragraphs_of(cues):
            first = paragraph[0]
            stamp = clock(first.start)
            if first.track:
                stamp = tr("Track {number}, {time}", number=first.track + 1, time=stamp)
            self._stamps.append((length, length + len(stamp)))
            parts.append(f"{stamp}\n")
            length += len(stamp) + 1
            for cue in paragraph:
                self._starts.append(length)
                parts.append(cue.words + ("\n\n" if cue is paragraph[-1] else " "))
                length += utf16_place(parts[-1], len(parts[-1]))
        self.setPlainText("".join(parts).rstrip())
        self._colour()

    def show_span(self, span: range) -> Cue | None:
        """Of the stored transcript. Returns the line that it begins in."""
        inside = [
            n
            for n, c in enumerate(self.cues)
            if c.at < span.stop and span.start < c.at + len(c.words)
        ]
        if not inside:
            return None
        ends = zip((inside[0], inside[-1]), (span.start, span.stop), strict=True)
        start, end = (
            self._starts[n]
            + utf16_place(
                self.cues[n].words, min(max(at - self.cues[n].at, 0), len(self.cues[n].words))
            )
            for n, at in ends
        )
        self._found = start, end
        self._go_to(start)
        self._colour()
        return self.cues[inside[0]]

    def follow(self, seconds: float, track: int) -> None:
        reached = [
            n
            for n, cue in enumerate(self.cues)
            if cue.track == track and cue.start <= seconds + 0.05
        ]
        if (cue := self.cues[reached[-1]] if reached else None) is not self.current:
            self.current = cue
            self._colour()
            if reached and not self.textCursor().hasSelection():
                self._go_to(self._starts[reached[-1]])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() is Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.StyleChange and getattr(self, "cues", None):
            self.setFont(theme.reading_font())
            self._colour()

    def _choose(self) -> None:
        place = self.textCursor().position()
        place = next((end + 1 for start, end in self._stamps if start <= place <= end), place)
        if self.cues:
            self.chosen.emit(self.cues[max(bisect_right(self._starts, place) - 1, 0)])

    def _go_to(self, place: int) -> None:
        caret = self.textCursor()
        caret.setPosition(place)
        is_in_view = self.viewport().rect().adjusted(0, 0, 0, -60).contains(self.cursorRect(caret))
        self.setTextCursor(caret)
        if not is_in_view:
            self.centerCursor()

    def _colour(self) -> None:
        colours, marks = theme.colours(), [highlighted(self.document(), *self._found)]
        tinted = [(each, colours.secondary) for each in self._stamps]
        if self.current:
            start, words = self._starts[self.cues.index(self.current)], self.current.words
            tinted.append(((start, start + utf16_place(words, len(words))), colours.accent))
        for ends, colour in tinted:
            marks.append(mark := highlighted(self.document(), *ends))
            mark.format.clearBackground()
            mark.format.setForeground(QColor(colour))
        self.setExtraSelections(marks)
