"""A query's rows, drawn like a table in an answer's text."""

from heapq import nlargest

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from inglenook.common.local_forms import with_own_mark
from inglenook.common.translation import Words, tr
from inglenook.markdown.pieces import Style
from inglenook.store.parts import ResultTable
from inglenook.ui.look import theme
from inglenook.ui.transcript.table_saving import to_paste
from inglenook.ui.widgets.text import as_tooltip, in_own_direction

Index = QModelIndex | QPersistentModelIndex
_BARE = "QTableView, QHeaderView, QTableView::corner { background: transparent; border: none; }"
_ROWS_IN_VIEW = 12
_ROW_HEIGHT, _WIDEST, _NARROWEST, _PADDING, _SCROLL_BAR = 30, 320, 96, 8, 10
_NARROWED = 150
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag


class ResultGrid(QTableView):
    def __init__(self, table: ResultTable) -> None:
        super().__init__()
        self.table = table
        self._measured_at, self._widths = 0, list[int]()
        self.setAccessibleName(tr("Result"))
        self.setStyleSheet(_BARE)
        self.setHorizontalHeader(_Header(self))
        self.setItemDelegate(CellPainter(self))
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()

    def show_table(self, table: ResultTable) -> None:
        """Where it has only grown, the selection and the place in it stay."""
        had, now, cells, top = len(self.table.rows), len(table.rows), self.cells, QModelIndex()
        if table.columns != self.table.columns or now < had:
            cells.beginResetModel()
            self.table = table
            cells.endResetModel()
        elif now > had:
            cells.beginInsertRows(top, had, now - 1)
            self.table = table
            cells.endInsertRows()
        self.table, self._measured_at = table, 0
        self.viewport().update()

    def tip_at(self, index: Index) -> str:
        return self.table.rows[index.row()][index.column()]

    def is_editable(self, index: Index) -> bool:
        return False

    def text_to_edit(self, index: Index) -> str:
        return ""

    def style_at(self, index: Index) -> Style:
        return Style.PLAIN

    def fit(self, width: int) -> int:
        """Returns its height."""
        if self._measured_at != (height := theme.zoomed(_ROW_HEIGHT)):
            self._measured_at = height
            self._measure()
        self._fit_columns(width - _SCROLL_BAR * (len(self.table.rows) > _ROWS_IN_VIEW))
        rows = len(self.table.rows)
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
            first, *rest = (tuple(self.table.rows[r][c] for c in columns) for r in rows)
            numeric = tuple(n for n, each in enumerate(columns) if each in self.table.numeric)
            text = to_paste(ResultTable(first, tuple(rest), numeric))
            QGuiApplication.clipboard().setText(text.removesuffix("\r\n"))

    def _measure(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self._measured_at)
        self.horizontalHeader().setFixedHeight(self._measured_at)
        self._widths = []
        metrics, table = QFontMetrics(_font(bold=True)), self.table
        for place, heading in enumerate(table.columns):
            cells = nlargest(3, (row[place] for row in table.rows), key=len)
            widest = max(metrics.horizontalAdvance(text[:100]) for text in [heading, *cells])
            width = max(widest + 4 * _PADDING, _NARROWEST)
            self._widths.append(min(width, theme.zoomed(_WIDEST)))

    def _fit_columns(self, room: int) -> None:
        """Wide columns of words give way a little, before the table has to be moved sideways."""
        widths, least = list(self._widths), theme.zoomed(_NARROWED)
        spare = [max(w - least, 0) * (n not in self.table.numeric) for n, w in enumerate(widths)]
        share = min(max(sum(widths) - room, 0) / max(sum(spare), 1), 1)
        for place, width in enumerate(widths):
            self.setColumnWidth(place, int(width - spare[place] * share))


def _font(*, bold: bool) -> QFont:
    return theme.font(theme.zoomed(theme.BODY), bold=bold)


def _paint_cell(painter: QPainter, box: QRect, text: str, style: Style, *, right: bool) -> None:
    colours = theme.colours()
    inside = box.adjusted(0 if box.left() == 0 else _PADDING, 0, -_PADDING, 0)
    painter.fillRect(box.left(), box.bottom(), box.width(), 1, QColor(colours.line))
    painter.setFont(_font(bold=Style.BOLD in style))
    painter.setPen(QColor(colours.secondary if Style.STRUCK in style else colours.text))
    words = " ".join(text[:400].split())
    line = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, inside.width())
    side = (_Align.AlignRight if right else _Align.AlignLeft) | _Align.AlignVCenter
    drawn = painter.drawText(inside, side, in_own_direction(line))
    if style & (Style.DOUBTED | Style.CORRECTED) and line:
        is_doubted = Style.DOUBTED in style
        ink = QColor(colours.accent if is_doubted else colours.good)
        painter.setPen(QPen(ink, 1.5, Qt.PenStyle.DashLine if is_doubted else Qt.PenStyle.DotLine))
        painter.drawLine(drawn.bottomLeft(), drawn.bottomRight())


class _Header(QHeaderView):
    def __init__(self, grid: ResultGrid) -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self._grid = grid

    def paintSection(self, painter: QPainter, rect: QRect, place: int) -> None:
        table = self._grid.table
        _paint_cell(painter, rect, table.columns[place], Style.BOLD, right=place in table.numeric)


class CellPainter(QStyledItemDelegate):
    def __init__(self, grid: ResultGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(option.rect, QColor(theme.colours().selection))
        right = index.column() in self._grid.table.numeric
        _paint_cell(painter, option.rect, index.data(), self._grid.style_at(index), right=right)


class _Cells(QAbstractTableModel):
    def __init__(self, grid: ResultGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._grid.table.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._grid.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_editable = index.isValid() and self._grid.is_editable(index)
        return super().flags(index) | Qt.ItemFlag(Qt.ItemFlag.ItemIsEditable.value * is_editable)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        if role == _Role.ToolTipRole:
            return as_tooltip(self._grid.tip_at(index))
        if role == _Role.AccessibleDescriptionRole:
            return self._grid.tip_at(index)
        text = self._grid.table.rows[index.row()][index.column()]
        if role != _Role.DisplayRole:
            return self._grid.text_to_edit(index) if role == _Role.EditRole else None
        is_plain = index.column() in self._grid.table.numeric and not isinstance(text, Words)
        return with_own_mark(text) if is_plain else text

    def headerData(self, place: int, side: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        is_heading = side is Qt.Orientation.Horizontal
        text = self._grid.table.columns[place] if is_heading else str(place + 1)
        if role == _Role.ToolTipRole:
            return as_tooltip(text)
        return text if role == _Role.DisplayRole else None
