"""The side pane's frame: a header line, one view, and that view's tools."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.side_pane.find_row import FindRow
from inglenook.ui.side_pane.text import PlainView
from inglenook.ui.side_pane.view import View
from inglenook.ui.widgets.access import announce, move_focus
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import clear, column, row
from inglenook.ui.widgets.notice import Notice, remedy_label
from inglenook.ui.widgets.text import ElidedLabel, Label, as_window_title, keys_label

_GRIP = 6
_EXACT = tr("What the model reads")


class _Grip(QWidget):
    dragged = Signal(int)  # to this place across the screen

    def __init__(self, pane: QWidget) -> None:
        super().__init__(pane)
        self.setCursor(Qt.CursorShape.SplitHCursor)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        pass

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.dragged.emit(round(event.globalPosition().x()))


class SidePane(QFrame):
    changed = Signal()  # it has opened or closed, or wants another width
    quoted = Signal(str)
    mend_wanted = Signal(object)  # a Problem

    def __init__(self, parent: QWidget, zoom_text: Callable[[int], None]) -> None:
        super().__init__(parent)
        self.setObjectName("side")
        self.tasks = Tasks(self._complain)  # of the view on show
        self.wanted_width = 0  # until the user has dragged it
        self.covers_chat = False
        self._zoom_text, self._span = zoom_text, range(0)
        self.back = Button("", "left", tr("Back to the chat"), self.dismiss)
        self.name = ElidedLabel(size=theme.BODY, bold=True)
        self.place = Label(size=theme.SMALL, tone="secondary")
        self.find_button = Button(
            "", "search", tr("Find ({keys})", keys=keys_label("Ctrl+F")), self._toggle_finding
        )
        self.close_button = Button("", "close", tr("Close"), self.dismiss)
        header = row(
            self.back, 4, self.name, None, self.place, 4, self.find_button, self.close_button
        )
        header.setContentsMargins(12, 10, 12, 10)
        self.finding = FindRow(self.tasks, lambda: self.view.text if self.view else "")
        self.views = QStackedWidget()
        self.caveats = Label(size=theme.SMALL, tone="secondary", wrap=True)
        self.notice = Notice()
        self.exact = Button("", "eye", _EXACT)
        self.exact.setCheckable(True)
        self.smaller = Button("", "minus", tr("Zoom out"), lambda: self.zoom(-1))
        self.larger = Button("", "plus", tr("Zoom in"), lambda: self.zoom(1))
        self._tools = row()
        foot = row(self._tools, None, self.exact, self.smaller, self.larger)
        below = column(self.caveats, self.notice, foot, spacing=8, margins=(12, 8, 12, 12))
        box = column(header, self.finding, self.views, below, spacing=0, margins=(1, 0, 0, 0))
        box.setStretchFactor(self.views, 1)
        self.setLayout(box)
        self._grip = _Grip(self)
        self._grip.dragged.connect(self._drag_to)
        self.finding.found.connect(self.show_span)
        self.exact.toggled.connect(self._show_exact)
        self.set_covering(False)
        self.hide()

    @property
    def view(self) -> View | None:
        return view if isinstance(view := self.views.currentWidget(), View) else None

    @property
    def has_focus(self) -> bool:
        return self.isVisible() and self.isAncestorOf(self.window().focusWidget())

    def show_view(
        self,
        name: str,
        view: View,
        caveats: str = "",
        tools: Sequence[QWidget] = (),
        *,
        exact: bool,
    ) -> None:
        """With `exact`, its text can be seen as the model reads it. Call `empty` first."""
        self.name.setText(name)
        self.setAccessibleName(name)
        self.setWindowTitle(as_window_title(name))
        self.caveats.setText(caveats)
        self.caveats.setVisible(bool(caveats))
        self.exact.setVisible(exact)
        for tool in (*view.tools, *tools):
            self._tools.addWidget(tool)
        self._add(view)
        self.show()
        self.changed.emit()
        self.layout().activate()  # type: ignore[union-attr]
        view.setFocus()
        announce(self, tr("{name} is open beside the chat", name=name))

    def empty(self) -> None:
        self.tasks.cancel()
        self.exact.setChecked(False)
        self._span = range(0)
        while view := self.view:
            view.leave()
            self.views.removeWidget(view)
            view.deleteLater()
        clear(self._tools)
        for each in (self.notice, self.finding):
            each.hide()

    def dismiss(self) -> None:
        if not self.isHidden():
            self.hide()
            self.empty()
            self.changed.emit()

    def show_span(self, span: range) -> None:
        self._span = span
        if self.view:
            self.view.show_span(span)

    def zoom(self, steps: int) -> None:
        if not (self.view and self.view.zoom(steps)):
            self._zoom_text(steps)

    def set_covering(self, covers_chat: bool) -> None:
        self.covers_chat = covers_chat
        self.back.setVisible(covers_chat)
        self._grip.setVisible(not (covers_chat or self.isWindow()))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return (
            move_focus(self, forwards) if self.isWindow() else super().focusNextPrevChild(forwards)
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.finding.isVisible():
            self._toggle_finding()
        else:
            self.dismiss()

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.dismiss()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._grip.setGeometry(0, 0, _GRIP, self.height())
        self._grip.raise_()

    def _add(self, view: View) -> None:
        self.views.addWidget(view)
        self.place.setText(view.place)
        view.moved.connect(self.place.setText)
        view.quoted.connect(self.quoted)
        view.can_quote = True

    def _toggle_finding(self) -> None:
        if self.finding.isHidden():
            self.finding.begin()
        elif self.view:
            self.finding.hide()
            self.view.setFocus()

    def _show_exact(self, exact: bool) -> None:
        if exact and self.views.count() == 1 and self.view:
            self._add(PlainView(self.view.text, _EXACT))
        self.views.setCurrentIndex(exact)
        if self.view and self.isVisible():
            self.place.setText(self.view.place)
            if exact or self._span:
                self.view.show_span(self._span)

    def _drag_to(self, x: int) -> None:
        self.wanted_width = max(self.mapToGlobal(self.rect().topRight()).x() - x, 1)
        self.changed.emit()

    def _complain(self, problem: Problem) -> None:
        self.notice.say(problem.text, remedy_label(problem), lambda: self.mend_wanted.emit(problem))
