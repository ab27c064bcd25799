"""A bar or line chart, painted in the theme's colours."""

from itertools import groupby

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from inglenook.common.local_forms import number_in_words, with_own_mark
from inglenook.common.translation import local_date, tr
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart_data import ChartData, Series
from inglenook.ui.widgets.text import as_tooltip, in_own_direction

_Align = Qt.AlignmentFlag
_GAP, _WIDEST_BAR, _WIDEST_LABEL, _NARROWEST_LABEL, _MOST_DOTS = 8, 56, 140, 44, 60


class Chart(QWidget):
    def __init__(self, parent: QWidget, data: ChartData) -> None:
        super().__init__(parent)
        self.data = data
        self.draw_as(lines=False)

    def draw_as(self, *, lines: bool) -> None:
        self._painter = ChartPainter(self.data, lines=lines)
        self.setAccessibleName(self._painter.name)
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._painter.across:
            distances = [abs(x - event.pos().x()) for x in self._painter.across]
            row = distances.index(min(distances))
            values = (
                f"{series.name}: {with_own_mark(series.cells[row])}" for series in self.data.series
            )
            tip = as_tooltip("\n".join([local_date(self.data.labels[row]), *values]))
            QToolTip.showText(event.globalPos(), tip, self)
            return True
        return super().event(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = theme.reading_font(theme.SMALL)
            self._painter.paint(painter, QRectF(self.rect()), theme.colours(), font)


class ChartPainter:
    def __init__(self, data: ChartData, *, lines: bool) -> None:
        self.data = data
        self.across: list[float] = []  # where each row was last drawn
        names = ", ".join(series.name for series in data.series)
        self.name = (
            tr("Line chart of {names}", names=names)
            if lines
            else tr("Bar chart of {names}", names=names)
        )
        self._lines = lines
        self._ticks = data.ticks(from_zero=not lines)
        self._places = data.places(to_scale=lines)

    def paint(self, painter: QPainter, box: QRectF, colours: theme.Colours, font: QFont) -> None:
        inks = [*map(QColor, (colours.accent, colours.secondary, colours.good, colours.text))]
        painter.setFont(font)
        painter.setPen(QColor(colours.secondary))
        plot = self._paint_axis(painter, box, QColor(colours.line))
        slot = plot.width() / len(self._places)
        margin = min(slot / 2, 32) if self._lines else slot / 2
        length = plot.width() - 2 * margin
        self.across = [plot.left() + margin + place * length for place in self._places]
        self._paint_labels(painter, plot, slot)
        self._paint_legend(painter, plot, inks)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for number, series in enumerate(self.data.series):
            if self._lines:
                self._paint_line(painter, plot, series, inks[number])
            else:
                self._paint_bars(painter, plot, number, inks[number])

    def _down(self, plot: QRectF, value: float) -> float:
        low, high = self._ticks[0], self._ticks[-1]
        return plot.bottom() - (value - low) / (high - low) * plot.height()

    def _paint_axis(self, painter: QPainter, box: QRectF, ink: QColor) -> QRectF:
        """Returns the room that is left for the values."""
        metrics, texts = painter.fontMetrics(), list(map(number_in_words, self._ticks))
        line, left = metrics.height(), max(map(metrics.horizontalAdvance, texts)) + _GAP
        plot = box.adjusted(left, 2 * line + _GAP, 0, -line - _GAP)
        for tick, text in zip(self._ticks, texts, strict=True):
            y = round(self._down(plot, tick))
            painter.fillRect(QRectF(left, y, plot.width(), 1), ink)
            painter.drawText(
                QRectF(-2, y - line / 2, left - _GAP + 2, line), _Align.AlignRight, text
            )
        return plot

    def _paint_labels(self, painter: QPainter, plot: QRectF, slot: float) -> None:
        """As many as fit side by side."""
        metrics, free_from = painter.fontMetrics(), -1.0
        is_roomy = slot >= _NARROWEST_LABEL and not self._lines
        room = int(slot - _GAP if is_roomy else max(slot - _GAP, _WIDEST_LABEL))
        for x, label in sorted(zip(self.across, map(local_date, self.data.labels), strict=True)):
            if x < free_from:
                continue
            text = metrics.elidedText(label, Qt.TextElideMode.ElideRight, room)
            width = metrics.horizontalAdvance(text) + 2
            left = min(max(x - width / 2, 0), plot.right() - width)
            if left >= free_from:
                box = QRectF(left, plot.bottom() + _GAP / 2, width, metrics.height())
                painter.drawText(box, _Align.AlignHCenter, in_own_direction(text))
                free_from = box.right() + (0 if is_roomy else _GAP)

    def _paint_legend(self, painter: QPainter, plot: QRectF, inks: list[QColor]) -> None:
        metrics, left = painter.fontMetrics(), plot.left()
        line, room = metrics.height(), plot.width() / len(self.data.series) - 4 * _GAP
        for series, ink in zip(self.data.series, inks, strict=False):
            text = metrics.elidedText(series.name, Qt.TextElideMode.ElideRight, int(room))
            painter.fillRect(QRectF(left, _GAP / 2 + (line - _GAP) / 2, _GAP, _GAP), ink)
            box = QRectF(left + 1.75 * _GAP, _GAP / 2, room + 2, line)
            painter.drawText(box, _Align.AlignLeft, in_own_direction(text))
            left += metrics.horizontalAdvance(text) + 4 * _GAP

    def _paint_bars(self, painter: QPainter, plot: QRectF, number: int, ink: QColor) -> None:
        count, zero = len(self.data.series), self._down(plot, 0)
        width = min(plot.width() / len(self.across) * 0.7 / count, _WIDEST_BAR)
        for x, value in zip(self.across, self.data.series[number].values, strict=True):
            if value:
                left, height = x + (number - count / 2) * width, self._down(plot, value) - zero
                painter.fillRect(QRectF(left, zero, max(width - 1, 1), height).normalized(), ink)

    def _paint_line(self, painter: QPainter, plot: QRectF, series: Series, ink: QColor) -> None:
        """It breaks where a value is missing."""
        pairs = sorted(zip(self.across, series.values, strict=True), key=lambda pair: pair[0])
        has_dots = len(pairs) <= _MOST_DOTS
        painter.setPen(QPen(ink, 2 if has_dots else 1))  # a wide pen is slow on a long line
        painter.setBrush(ink)
        for _, run in groupby(pairs, key=lambda pair: pair[1] is None):
            points = [QPointF(x, self._down(plot, value)) for x, value in run if value is not None]
            painter.drawPolyline(points)
            for point in points if has_dots or len(points) == 1 else ():
                painter.drawEllipse(point, 2, 2)
