"""Menus that are built as they open, so that they are never out of date."""

from collections.abc import Callable

from PySide6.QtCore import QEasingCurve, QPoint, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QAction, QKeyEvent, QPainter
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.text import as_menu_text

MORPH_MS = 200


def new_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def add_item(
    menu: QMenu,
    text: str,
    on_choose: Callable[[], object] | None = None,
    *,
    detail: str = "",
    checked: bool | None = None,
) -> QAction:
    """Without `on_choose` it is a caption."""
    action = menu.addAction(as_menu_text(text) + (f"\t{as_menu_text(detail)}" if detail else ""))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.setEnabled(on_choose is not None)
    if on_choose:
        action.triggered.connect(lambda: on_choose())
    return action


def pop_up(menu: QMenu, anchor: QWidget) -> None:
    """Towards the middle of the window, so that it stays inside it."""
    size, window = menu.sizeHint(), anchor.window()
    place = anchor.mapTo(window, QPoint())
    x = 0 if place.x() + size.width() <= window.width() else anchor.width() - size.width()
    below = place.y() + anchor.height() + size.height() <= window.height()
    y = anchor.height() + 4 if below or place.y() < size.height() else -size.height() - 4
    # No leave event comes if the choice opens a dialog.
    menu.aboutToHide.connect(lambda: anchor.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    menu.popup(anchor.mapToGlobal(QPoint(x, y)))
    if anchor.hasFocus():
        enabled = [action for action in menu.actions() if action.isEnabled() and action.text()]
        for action in ([action for action in enabled if action.isChecked()] or enabled)[:1]:
            menu.setActiveAction(action)


class MenuButton(Button):
    """Opens a menu. Its label can morph to a new value, which holds at once."""

    def __init__(
        self,
        fill: Callable[[QMenu], None],
        label: str = "",
        icon: str = "",
        tip: str = "",
        *,
        look: Look = Look.QUIET,
        size: int = theme.CONTROL,
    ) -> None:
        self._old_label = ""
        self._morph: QVariantAnimation | None = None
        super().__init__(label, icon, tip, self.open_menu, look=look, size=size, chevron="down")
        self._fill = fill

    @property
    def morphing(self) -> bool:
        return self._morph is not None

    def open_menu(self) -> None:
        self._end_morph()
        menu = new_menu(self)
        self._fill(menu)
        pop_up(menu, self)

    def show_label(self, label: str, *, animate: bool = False) -> None:
        if label == self.label:
            return
        self._end_morph()
        self._old_label = self.label
        self.set_label(label)
        if animate and self.isVisible():
            self._morph = morph = QVariantAnimation(self)
            morph.setStartValue(0.0)
            morph.setEndValue(1.0)
            morph.setDuration(MORPH_MS)
            morph.setEasingCurve(QEasingCurve.Type.OutCubic)
            morph.valueChanged.connect(self._redraw)
            morph.finished.connect(self._end_morph)
            morph.start()

    def sizeHint(self) -> QSize:
        size = super().sizeHint()
        if self._morph:
            old = self.width_for(self._old_label)
            size.setWidth(round(old + (size.width() - old) * self._morph.currentValue()))
        return size

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self.open_menu()
        else:
            super().keyPressEvent(event)

    def paint_face(self, painter: QPainter, ink: str) -> None:
        if self._morph:
            progress = self._morph.currentValue()
            painter.setOpacity(1 - progress)
            self.paint_label(painter, ink, self._old_label)
            painter.setOpacity(progress)
        self.paint_label(painter, ink, self.label)

    def _end_morph(self) -> None:
        if self._morph:
            self._morph.stop()
            self._morph.deleteLater()
            self._morph = None
            self._redraw()

    def _redraw(self) -> None:
        self.updateGeometry()
        self.update()
