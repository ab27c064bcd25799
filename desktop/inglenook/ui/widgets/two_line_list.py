"""A list of any length, whose rows have a name and a line on how it stands."""

from collections.abc import Sequence
from typing import Any, Protocol

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inglenook.ui.look import theme
from inglenook.ui.widgets.text import as_tooltip, in_own_direction

Index = QModelIndex | QPersistentModelIndex


class TwoLines(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def state(self) -> str: ...
    @property
    def is_trouble(self) -> bool: ...


class _Model(QAbstractListModel):
    rows: Sequence[TwoLines] = ()

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row, roles = self.rows[index.row()], Qt.ItemDataRole
        if role == roles.ToolTipRole:
            return as_tooltip(f"{row.name}\n{row.state}")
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
        ink, elide = colours.accent if row.is_trouble else colours.secondary, Qt.TextElideMode
        for text, size, colour, cut, top in (
            (row.name, theme.CONTROL, colours.text, elide.ElideMiddle, 6),
            (row.state, theme.SMALL, ink, elide.ElideRight, 25),
        ):
            box = option.rect.adjusted(10, top, -10, 0)
            painter.setFont(theme.font(size))
            painter.setPen(QColor(colour))
            shown = painter.fontMetrics().elidedText(text, cut, box.width())
            painter.drawText(box, Qt.TextFlag.TextSingleLine, in_own_direction(shown))
        painter.restore()


class TwoLineList(QListView):
    def __init__(self, name: str) -> None:
        super().__init__()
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
