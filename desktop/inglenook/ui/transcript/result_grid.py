"""A query's rows, drawn like a table in an answer's text."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from inglenook.store.parts import ResultTable
from inglenook.transfer.result_csv import as_csv
from inglenook.ui.look import theme
from inglenook.ui.widgets.text import as_tooltip, in_own_direction

Index = QModelIndex | QPersistentModelIndex
_BARE = "QTableView, QHeaderView, QTableView::corner { background: transparent; border: none; }"
_ROWS_IN_VIEW = 12
_ROW_HEIGHT, _WIDEST, _NARROWEST, _PADDING, _SCROLL_BAR = 30, 320, 96, 8, 10
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag


class ResultGrid(QTableView):
    def __init__(self, parent: QWidget, table: ResultTable) -> None:
        super().__init__(parent)
        self._table = table
        self._measured_at = 0
        self.setAccessibleName("Result")
        self.setStyleSheet(_BARE)
        self.setHorizontalHeader(_Header(self, table))
        self.setItemDelegate(_CellPainter(self, table))
        self.setModel(_Cells(self, table))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()

    def fit(self, width: int) -> int:
        """Returns its height."""
        if self._measured_at != (height := theme.zoomed(_ROW_HEIGHT)):
            self._measured_at = height
            self._measure()
        rows = len(self._table.rows)
        needed = self.horizontalHeader().length() + _SCROLL_BAR * (rows > _ROWS_IN_VIEW)
        policy = Qt.ScrollBarPolicy
        for show, is_needed in (
            (self.setHorizontalScrollBarPolicy, needed > width),
            (self.setVerticalScrollBarPolicy, rows > _ROWS_IN_VIEW),
        ):
            show(policy.ScrollBarAlwaysOn if is_needed else policy.ScrollBarAlwaysOff)
        total = height * (min(rows, _ROWS_IN_VIEW) + 1) + _SCROLL_BAR * (needed > width)
        self.setGeometry(0, 0, min(needed, width), total)
        return total

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would copy only one cell, and unguarded."""
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
        elif chosen := self.selectedIndexes():
            rows, columns = sorted({i.row() for i in chosen}), sorted({i.column() for i in chosen})
            first, *rest = (tuple(self._table.rows[r][c] for c in columns) for r in rows)
            text = as_csv(ResultTable(first, tuple(rest)), "\t")
            QGuiApplication.clipboard().setText(text.removesuffix("\r\n"))

    def _measure(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self._measured_at)
        self.horizontalHeader().setFixedHeight(self._measured_at)
        metrics, table = QFontMetrics(_font(bold=True)), self._table
        for place, heading in enumerate(table.columns):
            cells = sorted((row[place] for row in table.rows), key=len)[-3:]
            widest = max(metrics.horizontalAdvance(text[:100]) for text in [heading, *cells])
            width = max(widest + 4 * _PADDING, _NARROWEST)
            self.setColumnWidth(place, min(width, theme.zoomed(_WIDEST)))


def _font(*, bold: bool) -> QFont:
    return theme.font(theme.zoomed(theme.BODY), bold=bold)


def _paint_cell(painter: QPainter, box: QRect, text: str, *, right: bool, bold: bool) -> None:
    colours, inside = (
        theme.colours(),
        box.adjusted(0 if box.left() == 0 else _PADDING, 0, -_PADDING, 0),
    )
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(colours.line))
    painter.setFont(_font(bold=bold))
    painter.setPen(QColor(colours.text))
    words = " ".join(text[:400].split())
    line = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, inside.width())
    side = _Align.AlignRight if right else _Align.AlignLeft
    painter.drawText(inside, side | _Align.AlignVCenter, in_own_direction(line))


class _Header(QHeaderView):
    def __init__(self, parent: QWidget, table: ResultTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._table = table

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        table = self._table
        _paint_cell(painter, rect, table.columns[place], right=place in table.numeric, bold=True)


class _CellPainter(QStyledItemDelegate):
    def __init__(self, parent: QWidget, table: ResultTable) -> None:
        super().__init__(parent)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor(theme.colours().selection))
        right = index.column() in self._table.numeric
        _paint_cell(painter, option.rect, index.data(), right=right, bold=False)


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QWidget, table: ResultTable) -> None:
        super().__init__(parent)
        self._table = table

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._table.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        return _in_role(self._table.rows[index.row()][index.column()], role)

    def headerData(self, place: int, side: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        is_heading = side is Qt.Orientation.Horizontal
        return _in_role(self._table.columns[place] if is_heading else str(place + 1), role)


def _in_role(text: str, role: int) -> str | None:
    if role == _Role.ToolTipRole:
        return as_tooltip(text)
    return text if role == _Role.DisplayRole else None
