"""Draws the palette's results."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inglenook.ui.look import theme
from inglenook.ui.look.icons import draw_icon
from inglenook.ui.sidebar.model import Index
from inglenook.ui.widgets.text import in_own_direction, utf16_place

_LINE_HEIGHT, _QUOTE_HEIGHT = 34, 18
_ON_THE_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_ON_THE_RIGHT = _ON_THE_LEFT | Qt.AlignmentFlag.AlignRight


@dataclass(frozen=True, slots=True)
class Line:
    icon: str
    title: str
    aside: str  # a day, or a command's keys
    quote: str = ""
    marks: tuple[tuple[int, int], ...] = ()

    @property
    def height(self) -> int:
        return _LINE_HEIGHT + _QUOTE_HEIGHT * bool(self.quote)

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.title, self.quote, self.aside]))


class LineDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line: Line = index.data(Qt.ItemDataRole.UserRole)
        colours, box, state = theme.colours(), QRectF(option.rect), option.state
        is_selected = QStyle.StateFlag.State_Selected in state
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_selected or QStyle.StateFlag.State_MouseOver in state:
            ground = QColor(colours.selection)
            ground.setAlphaF(1 if is_selected else 0.5)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ground)
            painter.drawRoundedRect(box, 8, 8)
        top = QRectF(box.x() + 36, box.y(), box.width() - 48, _LINE_HEIGHT)
        draw_icon(painter, line.icon, QRectF(box.x(), box.y(), 36, _LINE_HEIGHT), colours.secondary)
        painter.setFont(theme.font(theme.SMALL))
        painter.setPen(QColor(colours.secondary))
        painter.drawText(top, _ON_THE_RIGHT, line.aside)
        room = int(top.width()) - painter.fontMetrics().horizontalAdvance(line.aside) - 12
        if line.quote:
            _paint_quote(painter, line, QPointF(top.x(), top.bottom() - 6), int(top.width()))
        painter.setFont(theme.font(theme.CONTROL))
        painter.setPen(QColor(colours.text))
        title = painter.fontMetrics().elidedText(line.title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(top, _ON_THE_LEFT, in_own_direction(title))
        painter.restore()


def _paint_quote(painter: QPainter, line: Line, corner: QPointF, width: int) -> None:
    shown = painter.fontMetrics().elidedText(line.quote, Qt.TextElideMode.ElideRight, width)
    layout, marked, ranges = QTextLayout(shown, painter.font()), QTextCharFormat(), []
    marked.setForeground(QColor(theme.colours().accent))
    for start, end in line.marks:
        ranges.append(each := QTextLayout.FormatRange())
        each.start, each.format = utf16_place(shown, start), marked
        each.length = utf16_place(shown, end) - each.start
    layout.setFormats(ranges)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    layout.draw(painter, corner)
