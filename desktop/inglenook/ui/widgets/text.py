"""Showing text that came from a user, a model or a file. Qt would read it as markup."""

import sys
from html import escape
from unicodedata import bidirectional

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from inglenook.common.translation import Words, tr
from inglenook.ui.look import theme


def as_tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


def as_menu_text(text: str, limit: int = 60) -> str:
    if isinstance(text, Words) and not text.figures:  # our own, however long it is in this language
        limit = len(text)
    text = " ".join(text.split())
    return (text if len(text) <= limit else f"{text[: limit - 1]}…").replace("&", "&&")


def as_window_title(text: str) -> str:
    return text.replace("[*]", "[*][*]")


def is_right_to_left(text: str) -> bool:
    """By its first letter, as Unicode has it."""
    kinds = () if text.isascii() else map(bidirectional, text)
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


def in_own_direction(line: str) -> str:
    """A painter takes every line to run from the left, and so misplaces its punctuation."""
    if is_right_to_left(line):
        return f"\N{RIGHT-TO-LEFT EMBEDDING}{line}\N{POP DIRECTIONAL FORMATTING}"
    return line


def utf16_place(text: str, place: int) -> int:
    """Qt counts a character such as an emoji as two."""
    return place if text.isascii() else len(text[:place].encode("utf-16-le", "replace")) // 2


class Label(QLabel):
    def __init__(
        self,
        text: str = "",
        size: int = theme.CONTROL,
        tone: str = "",
        *,
        bold: bool = False,
        wrap: bool = False,
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setFont(theme.font(size, bold=bold))
        self.setProperty("tone", tone)
        self.setWordWrap(wrap)
        self.setContentsMargins(0, 1, 0, 0)  # the dots of an Ö can stand above the font's ascent
        if wrap:  # a long path must not force the window wider
            self.setMinimumWidth(40)


class ElidedLabel(Label):
    """One line, which gives way with an ellipsis."""

    def __init__(
        self, text: str = "", size: int = theme.CONTROL, tone: str = "", *, bold: bool = False
    ) -> None:
        super().__init__(text, size, tone, bold=bold)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        if (tip := as_tooltip(self.text() if shown != self.text() else "")) != self.toolTip():
            self.setToolTip(tip)
        with QPainter(self) as painter:
            flags = self.alignment() | Qt.TextFlag.TextSingleLine
            painter.drawText(self.rect(), flags, in_own_direction(shown))


def keys_label(keys: str, *, with_control_key: bool = False) -> str:
    """As this system writes them. On a Mac, Qt's Ctrl is Command, and its Meta is Control."""
    if with_control_key and sys.platform == "darwin":
        keys = keys.replace("Ctrl", "Meta")
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def speed_label(speed: float | None) -> str:
    if speed and speed >= 10:
        return tr("{speed:,} tokens/s", speed=speed)
    return tr("{speed:.1f} tokens/s", speed=speed) if speed else ""
