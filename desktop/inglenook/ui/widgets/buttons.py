"""Flat buttons, painted in the theme's colours."""

from collections.abc import Callable
from enum import Enum, auto

from PySide6.QtCore import QMimeData, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QGuiApplication, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.look.icons import draw_icon
from inglenook.ui.widgets.text import as_tooltip

_ICON = 16


class Look(Enum):
    QUIET = auto()
    PLAIN = auto()
    OUTLINED = auto()
    ACCENT = auto()
    FILLED = auto()


class Button(QAbstractButton):
    """An icon, a label, or both. Its label is never read as markup or a mnemonic."""

    def __init__(
        self,
        label: str = "",
        icon: str = "",
        tip: str = "",
        on_click: Callable[[], object] | None = None,
        *,
        look: Look = Look.QUIET,
        size: int = theme.CONTROL,
        height: int = 28,
        chevron: str = "",
    ) -> None:
        super().__init__()
        self.look = look
        self.icon_name = icon
        self.chevron = chevron
        self.padding = 12 if look in (Look.OUTLINED, Look.FILLED) else 8
        self.radius = height // 2 if look is Look.FILLED and not label else 8
        self.shy_of: QWidget | None = None  # shows only while the pointer is over that widget
        self._height = height
        self._tip = tip
        self._subject = ""
        self.setFont(theme.font(size))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.set_label(label)
        self.set_tip(tip)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def set_label(self, label: str) -> None:
        self.label = label
        self._name()
        self.updateGeometry()
        self.update()

    def set_tip(self, tip: str) -> None:
        self._tip = tip
        self.setToolTip(as_tooltip(tip))
        self._name()

    def set_subject(self, subject: str) -> None:
        """What it belongs to, which the eye can see and a screen reader has to be told."""
        self._subject = subject
        self._name()

    def _name(self) -> None:
        own = self.label or ("" if self.isCheckable() and self._subject else self._tip)
        parts = dict.fromkeys(filter(None, [self._subject, own]))
        self.setAccessibleName(": ".join(parts))
        # Or else Qt would give out the tooltip, with its markup.
        self.setAccessibleDescription(" " if self._tip in parts else self._tip)

    def sizeHint(self) -> QSize:
        return QSize(self.width_for(self.label), self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), 72), self._height)

    def width_for(self, label: str) -> int:
        if not label:
            return self._height
        extras = (_ICON + 6 if self.icon_name else 0) + (_ICON + 2 if self.chevron else 0)
        return self.fontMetrics().horizontalAdvance(label) + extras + 2 * self.padding + 1

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.shy_of and not (self.shy_of.underMouse() or self.hasFocus()):
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            self.paint_face(painter, self._paint_ground(painter))

    def paint_face(self, painter: QPainter, ink: str) -> None:
        self.paint_label(painter, ink, self.label)

    def paint_label(self, painter: QPainter, ink: str, label: str, indent: int = 0) -> None:
        box = QRectF(self.rect())
        if not label:
            if self.icon_name:
                draw_icon(painter, self.icon_name, box, ink)
            return
        box.adjust(self.padding + indent, 0, -self.padding, 0)
        if self.icon_name:
            draw_icon(painter, self.icon_name, QRectF(box.left(), 0, _ICON, box.height()), ink)
            box.setLeft(box.left() + _ICON + 6)
        if self.chevron:
            box.setRight(box.right() - _ICON - 2)
            draw_icon(painter, self.chevron, QRectF(box.right() + 4, 0, _ICON, box.height()), ink)
        shown = self.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.setPen(QColor(ink))
        is_centred = self.look in (Look.OUTLINED, Look.FILLED) and not (
            self.icon_name or self.chevron
        )
        place = Qt.AlignmentFlag.AlignCenter if is_centred else Qt.AlignmentFlag.AlignVCenter
        painter.drawText(box, place | Qt.TextFlag.TextSingleLine, shown)

    def _paint_ground(self, painter: QPainter) -> str:
        """Returns the colour to write on it in."""
        colours = theme.colours()
        active = self.isEnabled() and (self.underMouse() or self.isDown())
        ground = QColor(colours.selection if active else Qt.GlobalColor.transparent)
        ink = {Look.QUIET: colours.secondary, Look.ACCENT: colours.accent}.get(
            self.look, colours.text
        )
        if self.look is Look.FILLED:
            ground, ink = QColor(colours.accent).darker(110 if active else 100), colours.background
        elif self.isChecked():
            ground, ink = QColor(colours.toggled), colours.accent
        elif self.look is Look.OUTLINED and not active:
            ground = QColor(colours.composer)
        if self.hasFocus():
            painter.setPen(
                QPen(QColor(colours.text if ink == colours.background else colours.accent), 2)
            )
        else:
            painter.setPen(QColor(colours.line if self.look is Look.OUTLINED else ground))
        painter.setBrush(ground)
        radius, inset = self.radius, 1 if self.hasFocus() else 0.5
        box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
        painter.drawRoundedRect(box, radius, radius)
        return ink


class CopyButton(Button):
    def __init__(
        self, content: Callable[[], str | QMimeData], label: str = "", tip: str = tr("Copy")
    ) -> None:
        super().__init__(label, "copy", tip, self._copy, size=theme.SMALL)
        self._content = content

    def _copy(self) -> None:
        if isinstance(content := self._content(), str):
            QGuiApplication.clipboard().setText(content)
        else:
            QGuiApplication.clipboard().setMimeData(content)
        self._show("check")
        QTimer.singleShot(1500, self, lambda: self._show("copy"))

    def _show(self, icon: str) -> None:
        self.icon_name = icon
        self.update()


class Switch(Button):
    def __init__(self, name: str) -> None:
        super().__init__(tip=name)
        self.setCheckable(True)
        self.setFixedSize(40, 24)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            painter.setPen(
                QPen(QColor(colours.text), 1.5) if self.hasFocus() else Qt.PenStyle.NoPen
            )
            painter.setBrush(QColor(colours.accent if self.isChecked() else colours.line))
            painter.drawRoundedRect(QRectF(1, 1, 38, 22), 11, 11)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.background if self.isChecked() else colours.secondary))
            painter.drawEllipse(QRectF(20 if self.isChecked() else 4, 4, 16, 16))
