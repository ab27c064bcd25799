"""Draws the sidebar's rows, and turns clicks and keys on them into requests."""

from collections.abc import Collection

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from inglenook.chats.updates import ARCHIVE, ListedSpace
from inglenook.common.translation import tr
from inglenook.store.records import Space, Thread
from inglenook.ui.look import theme
from inglenook.ui.look.icons import draw_icon
from inglenook.ui.sidebar.model import (
    SPACES,
    Archive,
    Heading,
    Index,
    Line,
    NewIn,
    SidebarModel,
    text_of,
)
from inglenook.ui.widgets.files import local_paths
from inglenook.ui.widgets.text import in_own_direction

ROW_HEIGHT = 34
_SELECTING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_END_WIDTH = 32  # of the button at a row's end


class ChatList(QListView):
    chosen = Signal(object)  # a Line
    menu_wanted = Signal(object, QPoint)
    delete_wanted = Signal(object)
    space_wanted = Signal()
    files_dropped = Signal(object, object)  # on a Space, and their paths

    def __init__(self, model: SidebarModel) -> None:
        super().__init__()
        self.rows = model
        self.open_id = ""
        self.has_several = False  # selected
        self.drop_target = ""  # the id of the Space that files are being held over
        self.answering: Collection[str] = ()
        self.expanded: Collection[str] = ()
        self.setModel(model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(tr("Chats"))
        self.setFont(theme.font(theme.CONTROL))
        self.setUniformItemSizes(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setEditTriggers(QListView.EditTrigger.EditKeyPressed)
        self.setDragDropMode(QListView.DragDropMode.DragDrop)
        self.setDragDropOverwriteMode(True)
        self.setDropIndicatorShown(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        bar = self.verticalScrollBar()
        bar.setEnabled(False)
        bar.rangeChanged.connect(lambda _, maximum: bar.setEnabled(maximum > 0))

    @property
    def selected(self) -> list[Thread]:
        """Empty unless there are several."""
        rows = sorted(index.row() for index in self.selectedIndexes())
        threads = [line for row in rows if isinstance(line := self.rows.lines[row], Thread)]
        return threads if len(threads) > 1 else []

    def select(self, thread_ids: Collection[str]) -> None:
        selection = QItemSelection()
        for row, line in enumerate(self.rows.lines):
            if isinstance(line, Thread) and line.id in thread_ids:
                selection.select(self.rows.index(row), self.rows.index(row))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged = self.state() is QListView.State.DraggingState
        place, selected = event.position().toPoint(), self.selected
        super().mouseReleaseEvent(event)
        line, is_selecting = self._line_at(place), event.modifiers() & _SELECTING
        if event.button() is not Qt.MouseButton.LeftButton or not line or dragged or is_selecting:
            return
        at_end = place.x() > self.viewport().width() - _END_WIDTH
        if isinstance(line, Heading):
            if at_end and line.text == SPACES:
                self.space_wanted.emit()
        elif at_end and not isinstance(line, NewIn | Archive):
            if line in selected:
                self.select({thread.id for thread in selected})
            self.menu_wanted.emit(line, self.viewport().mapToGlobal(place))
        else:
            self.chosen.emit(line)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()):
            event.accept()
        else:
            super().dragEnterEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        if local_paths(event.mimeData()):
            self._hold_over(self._space_under(event))
        else:
            super().dragMoveEvent(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._hold_over(None)
        super().dragLeaveEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if not (paths := local_paths(event.mimeData())):
            super().dropEvent(event)
        elif space := self._space_under(event):
            self.files_dropped.emit(space, paths)
        self._hold_over(None)

    def _space_under(self, event: QDropEvent) -> Space | None:
        """Takes the event if there is one."""
        line = self._line_at(event.position().toPoint())
        space = line.space if isinstance(line, ListedSpace | NewIn) else None
        event.setDropAction(Qt.DropAction.CopyAction)  # never a move, which deletes the file
        event.setAccepted(space is not None)
        return space

    def _hold_over(self, space: Space | None) -> None:
        self.drop_target = space.id if space else ""
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = event.pos()
        if event.reason() is QContextMenuEvent.Reason.Keyboard:
            place = self.visualRect(self.currentIndex()).center()
        if isinstance(line := self._line_at(place), Thread | ListedSpace):
            self.menu_wanted.emit(line, self.viewport().mapToGlobal(place))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index, editing = self.currentIndex(), self.state() is QListView.State.EditingState
        line = self.rows.lines[index.row()] if index.isValid() and not editing else None
        if line and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(line)
        elif isinstance(line, Thread | ListedSpace) and event.key() == Qt.Key.Key_Delete:
            self.delete_wanted.emit(line)
        elif self.selected and event.key() == Qt.Key.Key_Escape:
            self.select({self.open_id})
        elif line and event.key() == Qt.Key.Key_Home:  # Qt would stop at the heading
            first = next(
                n for n, each in enumerate(self.rows.lines) if not isinstance(each, Heading)
            )
            self.setCurrentIndex(self.rows.index(first))
        else:
            super().keyPressEvent(event)

    def _line_at(self, place: QPoint) -> Line | None:
        index = self.indexAt(place)
        return self.rows.lines[index.row()] if index.isValid() else None


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: ChatList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(100, ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, colours = self._view.rows.lines[index.row()], theme.colours()
        box = QRect(option.rect).adjusted(0, 1, -1, -1)
        end = QRectF(box.right() - _END_WIDTH, box.top(), _END_WIDTH, box.height())
        words = box.adjusted(10, 0, -10, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(line, Heading):
            words.translate(0, 4)
            if line.text == SPACES:
                draw_icon(painter, "plus", end.translated(0, 4), colours.secondary, 14)
            painter.setFont(theme.font(11, bold=True))
        else:
            self._paint_ground(painter, box, line, option.state)
            if self._paint_end(painter, end, line, option.state):
                words.setRight(int(end.left()) - 2)
            if isinstance(line, ListedSpace | Archive):
                key = ARCHIVE if isinstance(line, Archive) else line.space.id
                chevron = "down" if key in self._view.expanded else "right"
                place = QRectF(words.left() - 4, box.top(), 16, box.height())
                draw_icon(painter, chevron, place, colours.secondary)
            if not isinstance(line, Thread) or line.space_id or line.archived:
                words.setLeft(words.left() + 16)
            painter.setFont(theme.font(theme.CONTROL))
        named = isinstance(line, Thread | ListedSpace)
        painter.setPen(QColor(colours.text if named else colours.secondary))
        text = painter.fontMetrics().elidedText(
            text_of(line), Qt.TextElideMode.ElideRight, words.width()
        )
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        painter.drawText(words, flags, in_own_direction(text))
        painter.restore()

    def _paint_ground(
        self, painter: QPainter, box: QRect, line: Line, state: QStyle.StateFlag
    ) -> None:
        colours = theme.colours()
        ground = QColor(colours.selection)
        if not (isinstance(line, Thread) and line.id == self._view.open_id):
            ground.setAlphaF(0.55 if state & QStyle.StateFlag.State_MouseOver else 0)
        if state & QStyle.StateFlag.State_Selected and self._view.has_several:
            ground = QColor(colours.toggled) if isinstance(line, Thread) else ground
        focused = bool(state & QStyle.StateFlag.State_HasFocus)
        if isinstance(line, ListedSpace) and line.space.id == self._view.drop_target:
            ground, focused = QColor(colours.toggled), True
        painter.setPen(QColor(colours.accent) if focused else Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

    def _paint_end(
        self, painter: QPainter, end: QRectF, line: Line, state: QStyle.StateFlag
    ) -> bool:
        """Whether the row has anything at its end."""
        colours = theme.colours()
        if isinstance(line, Thread | ListedSpace) and state & QStyle.StateFlag.State_MouseOver:
            draw_icon(painter, "more", end, colours.secondary)
        elif isinstance(line, ListedSpace | Archive):
            painter.setFont(theme.font(theme.SMALL))
            painter.setPen(QColor(colours.secondary))
            right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(end.adjusted(-20, 0, -10, 0), right, str(line.count))
        elif isinstance(line, Thread) and line.id in self._view.answering:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent))
            painter.drawEllipse(end.center(), 3.5, 3.5)
        elif isinstance(line, Thread) and line.pinned and line.space_id:
            draw_icon(painter, "pin", end, colours.secondary, 14)
        else:
            return False
        return True
