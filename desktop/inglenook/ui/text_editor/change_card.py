"""A change that is on offer, as removed and added words, to keep or discard."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from inglenook.common.translation import tr, tr_as
from inglenook.markdown.word_changes import Did
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel, Label

_AROUND = 70  # characters that show on each side of a change


class ChangeCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.title = ElidedLabel(size=theme.SMALL, tone="secondary")
        self.words = QTextEdit(readOnly=True, tabChangesFocus=True)
        self.words.setObjectName("bare")
        self.words.setAccessibleName(tr("The change"))
        self.words.document().setDocumentMargin(0)
        self.caution = Label(size=theme.SMALL, tone="accent", wrap=True)
        self.discard = Button(tr("Discard"), size=theme.SMALL)
        self.keep = Button(tr_as("a change to a text", "Keep"), look=Look.FILLED, size=theme.SMALL)
        foot = row(self.title, self.discard, self.keep)
        foot.setStretchFactor(self.title, 1)
        self.setLayout(column(self.words, self.caution, foot, spacing=8, margins=(14, 8, 8, 8)))
        self.words.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.hide()

    def show_waiting(self, doing: str) -> None:
        self.title.setText(f"{doing}…")
        self.discard.set_label(tr("Stop"))
        for each in (self.words, self.caution, self.keep):
            each.hide()
        self.show()

    def show_change(
        self, title: str, parts: Sequence[tuple[Did, str]], caution: str, keep: str
    ) -> None:
        colours, cursor = theme.colours(), QTextCursor(self.words.document())
        looks = {did: QTextCharFormat() for did in Did}
        looks[Did.REMOVE].setFontStrikeOut(True)
        looks[Did.REMOVE].setForeground(QColor(colours.accent))
        looks[Did.ADD].setFontUnderline(True)
        looks[Did.ADD].setForeground(QColor(colours.good))
        self.words.clear()
        self.words.setFont(theme.reading_font())
        for number, (did, text) in enumerate(parts):
            if did is Did.ADD and number and parts[number - 1][0] is Did.REMOVE:
                cursor.insertText(" ", looks[Did.KEEP])
            if did is Did.KEEP and len(text) > 3 * _AROUND:
                before, after = (
                    text[:_AROUND] * bool(number),
                    text[-_AROUND:] * (number < len(parts) - 1),
                )
                text = f"{before.rpartition(' ')[0] or before} … {after.partition(' ')[2] or after}"
            cursor.insertText(text, looks[did])
        said = ". ".join(
            tr("Adds: {words}", words=text)
            if did is Did.ADD
            else tr("Removes: {words}", words=text)
            for did, text in parts
            if did is not Did.KEEP
        )
        self.words.setAccessibleDescription(said)
        self.words.moveCursor(QTextCursor.MoveOperation.Start)
        self.title.setText(title)
        self.caution.setText(caution)
        self.caution.setVisible(bool(caution))
        self.discard.set_label(tr("Discard"))
        self.keep.set_label(keep)
        if self.keep.isHidden() or self.isHidden():
            announce(self, f"{said} {caution}")
        for each in (self.words, self.keep, self):
            each.show()
        self._fit()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        most = (self.parentWidget() or self).height() * 2 // 5
        self.words.setFixedHeight(min(round(self.words.document().size().height()) + 6, most))
