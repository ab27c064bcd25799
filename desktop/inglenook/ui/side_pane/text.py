"""A document's text, a part at a time: formatted, as slides, or exactly as it is."""

import re
from bisect import bisect_right

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from inglenook.common.translation import tr
from inglenook.markdown.plain_text import as_plain_text
from inglenook.markdown.typesetter import Typesetter
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.side_pane.quoting import Quoting, selected_in
from inglenook.ui.side_pane.view import View
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.dialog import text_box
from inglenook.ui.widgets.highlight import highlighted
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label, utf16_place

PART, _SLIDES_IN_A_PART = 40_000, 40  # about what can be laid out in a few frames
_EDGE = "\u2063"  # has no width, and marks a span's two ends through Markdown
_INK = re.compile(r"(?m)^ *\d+\. |([^\W_]|[$€£])")  # but not a list's number
_SLIDE = re.compile(r"(?m)^\[slide (\d+)\]$")
_SIDE, _GAP, _ABOVE_A_SPAN = 16, 12, 80


class _InParts(View):
    def __init__(self, text: str, starts: list[int], box: QWidget) -> None:
        super().__init__(text)
        self._starts, self._index, self._span = starts, 0, range(0)
        self.earlier = Button(
            "", "left", tr("Earlier part"), lambda: self._turn_to(self._index - 1)
        )
        self.later = Button("", "right", tr("Later part"), lambda: self._turn_to(self._index + 1))
        self.count = Label(size=theme.SMALL, tone="secondary")
        self.setLayout(column(box, row(None, self.earlier, self.count, self.later, None)))
        self.setFocusProxy(box)
        for each in (self.earlier, self.count, self.later):
            each.setVisible(len(starts) > 1)

    def show_span(self, span: range) -> None:
        self._span = span
        self._turn_to(bisect_right(self._starts, span.start) - 1)

    def show_part(self, text: str, span: range) -> None:
        raise NotImplementedError

    def _turn_to(self, index: int) -> None:
        self._index = index
        start, end = [*self._starts, len(self.text)][index : index + 2]
        self.count.setText(
            tr("Part {index:,} of {count:,}", index=index + 1, count=len(self._starts))
        )
        self.earlier.setEnabled(index > 0)
        self.later.setEnabled(end < len(self.text))
        inside = range(max(self._span.start, start) - start, min(self._span.stop, end) - start)
        self.show_part(self.text[start:end], inside)


class PlainView(_InParts):
    def __init__(self, text: str, name: str, *, is_prose: bool = False) -> None:
        self.box = text_box(name, read_only=True)
        super().__init__(text, _part_starts(text), self.box)
        self._font, self._shown = theme.reading_font if is_prose else theme.code_font, ""
        self.box.setObjectName("bare")
        self.box.setFont(self._font())
        self.box.document().setDocumentMargin(_SIDE)
        flags = self.box.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        self.box.setTextInteractionFlags(flags)
        Quoting(self, self.box)

    def show_part(self, text: str, span: range) -> None:
        if text != self._shown:
            self.box.setPlainText(text)
            self._shown = text
        # Qt makes one character of a carriage return and its line feed.
        ends = [utf16_place(text, at) - text.count("\r\n", 0, at) for at in (span.start, span.stop)]
        self.box.setExtraSelections([highlighted(self.box.document(), *ends)] if span else [])
        if span:
            caret = self.box.textCursor()
            caret.setPosition(ends[0])
            self.box.setTextCursor(caret)
            QTimer.singleShot(0, self, self.box.centerCursor)

    def selected_text(self) -> str:
        return selected_in(self.box)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.StyleChange and self.layout():
            self.box.setFont(self._font())


class _Card(QFrame):
    """A slide, or with no number, all of a part."""

    def __init__(self, parent: QWidget, number: str) -> None:
        super().__init__(parent)
        self.number = number
        self.setObjectName("card" if number else "bare")
        self.body = RichText(self)
        self.body.setAccessibleName(
            tr("Slide {number}", number=number) if number else tr("Document")
        )
        self._label = Label(number, theme.SMALL, "secondary")
        self._label.setParent(self)
        self.show()

    def place(self, top: int, width: int) -> int:
        inset = _SIDE if self.number else 0
        self.body.setGeometry(inset, inset, width - 2 * inset, self.body.fit(width - 2 * inset))
        height = max(self.body.height() + 3 * inset, width * 9 // 16 if self.number else 0)
        self.setGeometry(_SIDE, top, width, height)
        self._label.adjustSize()
        self._label.move(width - inset - self._label.width(), height - inset - 10)
        return top + height + _GAP


class FormattedView(_InParts):
    def __init__(self, text: str, tasks: Tasks, typesetter: Typesetter) -> None:
        self._area, self._sheet = QScrollArea(), QWidget()
        self._sheet.setObjectName("bare")
        self._area.setWidget(self._sheet)
        self._area.setAccessibleName(tr("Document"))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        slides = (
            [each.start() for each in _SLIDE.finditer(text)] if text.startswith("[slide") else []
        )
        super().__init__(text, slides[::_SLIDES_IN_A_PART] or _part_starts(text), self._area)
        self._tasks, self._typesetter, self._slides = tasks, typesetter, len(slides)
        self.cards: list[_Card] = []
        self._sought: _Card | None = None
        self._area.verticalScrollBar().valueChanged.connect(self._tell_slide)

    def show_part(self, text: str, span: range) -> None:
        self._tasks.start(self._typeset(_with_edges(text, span)))

    def selected_text(self) -> str:
        chosen = (card.body.selected for card in self.cards)
        return as_plain_text(next(filter(None, chosen), ())).replace(_EDGE, "")

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    async def _typeset(self, text: str) -> None:
        marks = list(_SLIDE.finditer(text)) if self._slides else []
        ends = [*(each.start() for each in marks[1:]), len(text)]
        parts = [(m[1], text[m.end() : end]) for m, end in zip(marks, ends, strict=False)] or [
            ("", text)
        ]
        typeset = [await self._typesetter.text(words) for _, words in parts]
        if [card.number for card in self.cards] != [number for number, _ in parts]:
            for card in self.cards:
                card.hide()
                card.deleteLater()
            self.cards = [self._new_card(number) for number, _ in parts]
        self._sought = None
        for card, (_, words), pieces in zip(self.cards, parts, typeset, strict=True):
            card.body.setExtraSelections([])
            card.body.show_pieces(pieces)
            self._sought = card if _EDGE in words else self._sought
        self._area.verticalScrollBar().setValue(0)
        self._fit()
        self._tell_slide()

    def _new_card(self, number: str) -> _Card:
        card = _Card(self._sheet, number)
        card.body.grew.connect(self._fit)
        Quoting(self, card.body)
        return card

    def _fit(self) -> None:
        top, width = _GAP, self.width() - 2 * _SIDE
        for card in self.cards:
            top = card.place(top, width)
        self._sheet.resize(self.width(), top)
        if (
            self._sought
            and not (start := (body := self._sought.body).document().find(_EDGE)).isNull()
        ):
            bar, end = self._area.verticalScrollBar(), body.document().find(_EDGE, start)
            place = body.mapTo(self._sheet, QPoint(0, body.cursorRect(start).top())).y()
            bar.setValue(place - _ABOVE_A_SPAN)
            if not end.isNull():
                body.setExtraSelections(
                    [highlighted(body.document(), start.position(), end.position())]
                )
                self._sought = self._sought if bar.value() < place - _ABOVE_A_SPAN else None

    def _tell_slide(self) -> None:
        line = self._area.verticalScrollBar().value() + _ABOVE_A_SPAN + 1
        if reached := [card for card in self.cards if card.number and card.y() <= line]:
            self.move_to(
                tr("Slide {number} of {slides}", number=reached[-1].number, slides=self._slides)
            )


def _with_edges(text: str, span: range) -> str:
    """Beside letters, where the marks cannot upset a heading, a list or a table."""
    slides = [
        each.span() for each in _SLIDE.finditer(text, max(span.start - 20, 0), span.stop + 20)
    ]
    inked = (each.start() for each in _INK.finditer(text, span.start, span.stop) if each[1])
    start = next((at for at in inked if not any(a <= at < b for a, b in slides)), None)
    if start is None:
        return text
    stop = min([span.stop, *(a for a, _ in slides if a > start)])
    end = start + len(text[start:stop].rstrip(" |\n*~$`"))
    return f"{text[:start]}{_EDGE}{text[start:end]}{_EDGE}{text[end:]}"


def _part_starts(text: str) -> list[int]:
    """Between paragraphs where it can be."""
    starts = [0]
    while len(text) - starts[-1] > PART:
        low, high = starts[-1] + PART // 2, starts[-1] + PART
        ends = (text.rfind(gap, low, high) + len(gap) for gap in ("\n\n", "\n", " "))
        starts.append(next((end for end in ends if end > low), high))
    return starts
