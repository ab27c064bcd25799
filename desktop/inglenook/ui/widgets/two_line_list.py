"""A list of any length, whose rows have a name and a line on how it stands."""

from collections.abc import Sequence
from typing import Any, Protocol

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inglenook.ui.look import theme
from inglenook.ui.look.icons import draw_icon
from inglenook.ui.widgets.text import as_tooltip, in_own_direction

Index = QModelIndex | QPersistentModelIndex
_TICK_WIDTH = 40


class TwoLines(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def state(self) -> str: ...
    @property
    def is_trouble(self) -> bool: ...


class _Model(QAbstractListModel):
    def __init__(self, view: "TwoLineList") -> None:
        super().__init__(view)
        self.rows: Sequence[TwoLines] = ()
        self._view = view

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, roles = self.rows[index.row()], Qt.ItemDataRole
        if role == roles.ToolTipRole:
            return as_tooltip(f"{row.name}\n{row.state}")
        if role == roles.CheckStateRole and row.name in self._view.tickable:
            is_off = row.name in (self._view.unticked or ())
            return Qt.CheckState.Unchecked if is_off else Qt.CheckState.Checked
        return {
            roles.DisplayRole.value: row.name,
            roles.AccessibleDescriptionRole.value: row.state,
        }.get(role)


class _Delegate(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(0, 48)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours, flags = self._model.rows[index.row()], theme.colours(), QStyle.StateFlag
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        has_focus, is_selected = (
            option.state & flags.State_HasFocus,
            option.state & flags.State_Selected,
        )
        painter.setPen(QColor(colours.accent) if has_focus else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.selection) if is_selected else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(option.rect.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        if (tick := self._model.data(index, Qt.ItemDataRole.CheckStateRole)) is not None:
            _paint_tick(painter, option.rect, is_on=tick is Qt.CheckState.Checked)
        ink, elide = colours.accent if row.is_trouble else colours.secondary, Qt.TextElideMode
        for text, size, colour, cut, top in (
            (row.name, theme.CONTROL, colours.text, elide.ElideMiddle, 6),
            (row.state, theme.SMALL, ink, elide.ElideRight, 25),
        ):
            box = option.rect.adjusted(10 if tick is None else _TICK_WIDTH, top, -10, 0)
            painter.setFont(theme.font(size))
            painter.setPen(QColor(colour))
            shown = painter.fontMetrics().elidedText(text, cut, box.width())
            painter.drawText(box, Qt.TextFlag.TextSingleLine, in_own_direction(shown))
        painter.restore()


def _paint_tick(painter: QPainter, row: QRect, *, is_on: bool) -> None:
    colours, box = theme.colours(), QRectF(row.left() + 11.5, row.center().y() - 7.5, 17, 17)
    painter.setPen(QColor(colours.accent if is_on else colours.secondary))
    painter.setBrush(QColor(colours.accent) if is_on else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, 4, 4)
    if is_on:
        draw_icon(painter, "check", box, colours.background)


class TwoLineList(QListView):
    ticks_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.tickable: set[str] = set()  # the names of the rows that have a tick box
        self.unticked: set[str] | None = None
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self._model))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def selected(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedIndexes())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._tick_at(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._tick_at(event):
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.selected or [self.currentIndex().row()]
        if not (event.key() == Qt.Key.Key_Space and self._tick(chosen)):
            super().keyPressEvent(event)

    def _tick_at(self, event: QMouseEvent) -> bool:
        place = event.position().toPoint()
        return place.x() < _TICK_WIDTH and self._tick([self.indexAt(place).row()])

    def _tick(self, numbers: Sequence[int]) -> bool:
        """Or untick, if they all are ticked. False if they have no box."""
        names = self.tickable & {self._model.rows[number].name for number in numbers if number >= 0}
        if not names or (unticked := self.unticked) is None:
            return False
        self.unticked = unticked - names if unticked & names else unticked | names
        self.show_rows(self._model.rows)
        self.ticks_changed.emit()
        return True

    def show_rows(self, rows: Sequence[TwoLines]) -> None:
        """The selection and the scroll position stay with the names."""
        model, names = self._model, [row.name for row in rows]
        if names == [row.name for row in model.rows]:
            model.rows = rows
            model.dataChanged.emit(model.index(0), model.index(len(rows) - 1))
            return
        chosen, position = (
            {model.rows[n].name for n in self.selected},
            self.verticalScrollBar().value(),
        )
        model.beginResetModel()
        model.rows = rows
        model.endResetModel()
        selection = self.selectionModel()
        for number in (number for number, name in enumerate(names) if name in chosen):
            selection.select(model.index(number), selection.SelectionFlag.Select)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
