"""A document's text, a part at a time: formatted, or exactly as it is."""

import re
from bisect import bisect_right

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.markdown.typesetter import Typesetter
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.dialog import text_box
from inglenook.ui.widgets.highlight import highlighted
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label, utf16_place

PART = 40_000  # characters, about what can be laid out in a few frames
_EDGE = "\u2063"  # has no width, and marks a passage's two ends through Markdown
_LETTER = re.compile(r"[^\W\d_]")


class _InParts(QWidget):
    def __init__(self, text: str, passage: range, view: QWidget) -> None:
        super().__init__()
        self._text, self._passage = text, passage
        self._starts = _part_starts(text, passage)
        self._index = bisect_right(self._starts, passage.start) - 1
        self.earlier = Button("", "left", "Earlier part", lambda: self.turn(-1))
        self.later = Button("", "right", "Later part", lambda: self.turn(1))
        self.count = Label(size=theme.SMALL, tone="secondary")
        self.setLayout(column(view, row(None, self.earlier, self.count, self.later, None)))
        self.setFocusProxy(view)
        for each in (self.earlier, self.count, self.later):
            each.setVisible(len(self._starts) > 1)

    def turn(self, by: int) -> None:
        self._index += by
        start, end = [*self._starts, len(self._text)][self._index : self._index + 2]
        self.count.setText(f"Part {self._index + 1:,} of {len(self._starts):,}")
        self.earlier.setEnabled(self._index > 0)
        self.later.setEnabled(end < len(self._text))
        cited = range(max(self._passage.start, start) - start, min(self._passage.stop, end) - start)
        self.show_part(self._text[start:end], cited)

    def show_part(self, text: str, passage: range) -> None:
        raise NotImplementedError


class PlainView(_InParts):
    def __init__(self, text: str, passage: range) -> None:
        self.text = text_box("What the model reads", read_only=True)
        self.text.setFont(theme.code_font())
        super().__init__(text, passage, self.text)
        self.turn(0)

    def show_part(self, text: str, passage: range) -> None:
        self.text.setPlainText(text)
        ends = [utf16_place(text, place) for place in (passage.start, passage.stop)]
        self.text.setExtraSelections([highlighted(self.text.document(), *ends)] if passage else [])
        if passage:
            caret = self.text.textCursor()
            caret.setPosition(ends[0])
            self.text.setTextCursor(caret)
            QTimer.singleShot(0, self, self.text.centerCursor)


class FormattedView(_InParts):
    def __init__(self, text: str, passage: range, tasks: Tasks, typesetter: Typesetter) -> None:
        self._area, self.text = QScrollArea(), RichText()
        self._area.setWidget(self.text)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        super().__init__(text, passage, self._area)
        self._tasks, self._typesetter = tasks, typesetter
        self._seeks_passage = False
        self.text.setAccessibleName("Document")
        self.text.grew.connect(self._fit)
        self.turn(0)

    def show_part(self, text: str, passage: range) -> None:
        self._tasks.start(self._typeset(text, passage))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    async def _typeset(self, text: str, passage: range) -> None:
        # Beside letters, where the marks cannot upset a heading, a list or a table.
        if passage and (first := _LETTER.search(text, passage.start, passage.stop)):
            start, end = (
                first.start(),
                passage.start + len(text[passage.start : passage.stop].rstrip(" |\n*~$`")),
            )
            text = f"{text[:start]}{_EDGE}{text[start:end]}{_EDGE}{text[end:]}"
        pieces = await self._typesetter.text(text)
        self._seeks_passage = _EDGE in text
        self.text.setExtraSelections([])
        self.text.show_pieces(pieces)
        self._area.verticalScrollBar().setValue(0)
        self._fit()

    def _fit(self) -> None:
        width = self.width() - 16
        self.text.resize(width, self.text.fit(width))
        document = self.text.document()
        if self._seeks_passage and not (start := document.find(_EDGE)).isNull():
            end = document.find(_EDGE, start)
            top = self.text.cursorRect(start).top()
            self._area.verticalScrollBar().setValue(top - 60)
            if not end.isNull():
                self.text.setExtraSelections(
                    [highlighted(document, start.position(), end.position())]
                )
                self._seeks_passage = self._area.verticalScrollBar().value() < top - 60


def _part_starts(text: str, passage: range) -> list[int]:
    """Between paragraphs where it can be, and not inside the passage."""
    starts = [0]
    while len(text) - starts[-1] > PART:
        low, high = starts[-1] + PART // 2, starts[-1] + PART
        high = passage.start if low < passage.start < high < passage.stop else high
        ends = (text.rfind(gap, low, high) + len(gap) for gap in ("\n\n", "\n", " "))
        starts.append(next((end for end in ends if end > low), high))
    return starts
