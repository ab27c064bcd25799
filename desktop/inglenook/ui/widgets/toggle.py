"""A chip that is on or off."""

from PySide6.QtCore import QVariantAnimation
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap

from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.menus import MORPH_MS


class Toggle(Button):
    def __init__(self, name: str, icon: str) -> None:
        super().__init__(name, icon, height=30)
        self.name = name
        self.padding = 10
        self.radius = 15
        self.setCheckable(True)
        self.set_subject(name)
        self._before = QPixmap()
        self._fade = QVariantAnimation(self, startValue=1.0, endValue=0.0, duration=MORPH_MS)
        self._fade.valueChanged.connect(lambda: self.update())
        self.pressed.connect(self._fade.stop)

    def show_state(self, on: bool, *, animate: bool) -> None:
        """The new state holds at once; only its look fades over."""
        if on != self.isChecked():
            self._fade.stop()
            if animate and self.isVisible():
                self._before = self.grab()
                self._fade.start()
            self.setChecked(on)

    def set_brief(self, brief: bool) -> None:
        self.set_label("" if brief else self.name)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._fade.state() is QVariantAnimation.State.Running:
            with QPainter(self) as painter:
                painter.setOpacity(self._fade.currentValue())
                painter.drawPixmap(0, 0, self._before)
