"""The line above a chat: its title, its persona, and how full its context is."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from inglenook.chats.updates import ContextReport
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import joined_words, tr, tr_n
from inglenook.store.records import Thread
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton
from inglenook.ui.widgets.text import ElidedLabel, Label

_RING = 24


class ContextMeter(Button):
    def __init__(self) -> None:
        super().__init__(tip=tr("See what the model will be sent"), size=theme.SMALL)
        self.share = 0.0
        self.brief = False
        self.hide()

    def show_report(self, report: ContextReport | None) -> None:
        self.setVisible(report is not None)
        if report:
            self.share = min(report.used / report.context_length, 1)
            self.relabel()

    def relabel(self) -> None:
        share = max(self.share, 0.01)
        brief = joined_words("{share:.0%}", share=share)
        self.set_label(brief if self.brief else tr("{share:.0%} of context", share=share))

    def width_for(self, label: str) -> int:
        return super().width_for(label) + _RING

    def paint_face(self, painter: QPainter, ink: str) -> None:
        colours, ring = theme.colours(), QRectF(9, self.height() / 2 - 6, 12, 12)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(colours.line), 2.5))
        painter.drawEllipse(ring)
        painter.setPen(QPen(QColor(colours.accent), 2.5))
        painter.drawArc(ring, 90 * 16, -round(self.share * 360 * 16))
        self.paint_label(painter, ink, self.label, indent=_RING)


class Header(QWidget):
    personas_wanted = Signal(QMenu)  # to be filled with them

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(48)
        self.sidebar_button = Button(icon="sidebar", tip=tr("Show the sidebar"))
        self.title = ElidedLabel(size=theme.BODY, bold=True)
        self.temporary = Label(tr("Temporary, not saved"), theme.SMALL, "accent")
        self.persona = MenuButton(
            self.personas_wanted.emit, tip=tr("Persona: how the model behaves")
        )
        self.persona.setMaximumWidth(160)
        self.persona.set_subject(tr("Persona"))
        self.space = Button(tr("Files"), "folder", tip=tr("Files and instructions of this Space"))
        self.space.hide()
        self._files = tr("Files")
        self.texts = Button("", "edit", tip=tr("Open what you edited in this chat"))
        self.texts.hide()
        self._texts = ""
        self.meter = ContextMeter()
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.temporary.hide()
        self.persona.hide()
        box = row(
            self.sidebar_button,
            8,
            self.title,
            self.temporary,
            8,
            self.texts,
            self.space,
            self.persona,
            self.meter,
        )
        box.setContentsMargins(12, 0, 12, 0)
        box.setStretchFactor(self.title, 1)
        self.setLayout(box)

    def show_thread(self, thread: Thread) -> None:
        self.title.setText(shown_title(thread.title) or tr("New chat"))
        self.temporary.setVisible(thread.temporary)
        self.space.setVisible(thread.space_id is not None)
        left_out = thread.options.unticked_count
        self._files = (
            tr_n("Files, {count:,} left out", "Files, {count:,} left out", left_out)
            if left_out
            else tr("Files")
        )
        self.space.set_label(self.space.label and self._files)

    def show_texts(self, count: int) -> None:
        self._texts = (
            tr("Your text") if count == 1 else tr_n("{count:,} text", "{count:,} texts", count)
        )
        self.texts.set_label("" if self.meter.brief else self._texts)
        self.texts.setVisible(count > 0)

    def set_brief(self, brief: bool) -> None:
        if brief != self.meter.brief:
            self.meter.brief = brief
            self.meter.relabel()
            self.space.set_label("" if brief else self._files)
            self.texts.set_label("" if brief else self._texts)
            self.temporary.setText(tr("Temporary") if brief else tr("Temporary, not saved"))
