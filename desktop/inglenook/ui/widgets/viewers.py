"""A diagram or a long list, in a dialog of its own."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr, tr_n
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog, text_box
from inglenook.ui.widgets.layout import column, row

_TEXT_SHOWN = 1_000_000  # characters


class _Canvas(QWidget):
    def __init__(self, image: QImage) -> None:
        super().__init__()
        self._image = image

    def paintEvent(self, _event: QPaintEvent) -> None:
        room = self.size().boundedTo(self._image.size() * 2)
        box = QRect()
        box.setSize(self._image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self._image)


class DiagramViewer(Dialog):
    def __init__(self, parent: QWidget, image: QImage) -> None:
        window = parent.window()
        super().__init__(parent, tr("Diagram"), window.width() - 80, window.height() - 60)
        self.image, canvas = image, _Canvas(image)
        canvas.setAccessibleName(tr("Diagram"))
        close = Button(tr("Close"), on_click=self.reject, look=Look.OUTLINED)
        box = column(canvas, row(None, close), spacing=12, margins=MARGINS)
        box.setStretchFactor(canvas, 1)
        self.setLayout(box)
        self.setFocus()


class TextViewer(Dialog):
    def __init__(self, parent: QWidget, name: str, text: str, *, prose: bool = False) -> None:
        super().__init__(parent, name, 760, 600)
        if len(text) > _TEXT_SHOWN:
            more = tr_n(
                "{count:,} more character", "{count:,} more characters", len(text) - _TEXT_SHOWN
            )
            text = f"{text[:_TEXT_SHOWN]}\n\n[{more}]"
        self.text = text_box(name, text, read_only=True)
        if not prose:
            self.text.setFont(theme.code_font())
        close = Button(tr("Close"), on_click=self.reject, look=Look.OUTLINED)
        self.setLayout(column(self.text, row(None, close), spacing=12, margins=MARGINS))
