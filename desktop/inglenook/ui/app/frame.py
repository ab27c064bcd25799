"""A window's frame. It shows a text box that works before the rest of the app has loaded."""

from PySide6.QtCore import QByteArray, QEvent, QSettings, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QHideEvent,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QFrame, QWidget

from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.ui.composer.editor import Editor, may_hold_offers
from inglenook.ui.look import theme
from inglenook.ui.widgets.layout import column, size_within_screen


class Frame(QWidget):
    painted = Signal()
    activated = Signal()
    hidden = Signal()
    closed = Signal()

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.setWindowTitle("Inglenook")
        self.setMinimumSize(400, 360)
        self.setAcceptDrops(True)
        size_within_screen(self, 1180, 780)
        self._placement = QSettings(str(home.window_place), QSettings.Format.IniFormat)
        self.fault = ""  # with that file, which is then left as it is
        self.editor = Editor()
        self._content: QWidget = _Outline(self, self.editor)
        # What the user does before `fill`:
        self._offers: list[object] = []
        self.entered: str | None = None  # the text at the first Enter
        self.editor.offered.connect(self._note_offers)
        self.editor.submitted.connect(self._note_submitted)
        self.editor.setFocus()

    def show_where_it_was(self) -> None:
        geometry = self._placement.value("geometry")
        is_read = geometry is None or (
            type(geometry) is QByteArray and self.restoreGeometry(geometry)
        )
        if not is_read or self._placement.status() is QSettings.Status.FormatError:
            self.fault = tr(
                "Delete {placement}: the window's place cannot be read from it.",
                placement=self._placement.fileName(),
            )
        self.show()

    def fill(self, content: QWidget) -> None:
        """`content` has taken the editor over."""
        outline, self._content = self._content, content
        content.setGeometry(self.rect())
        content.show()
        outline.hide()  # not deleted: a screen reader may be asking about it
        self.setAcceptDrops(False)
        self.editor.setFocus()

    def replay(self) -> None:
        """Hands on what was dropped or pasted before there was a chat to take it."""
        self.editor.offered.disconnect(self._note_offers)
        self.editor.submitted.disconnect(self._note_submitted)
        if self._offers:
            self.editor.offered.emit(self._offers)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if may_hold_offers(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # never a move, which deletes the file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.editor.insertFromMimeData(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def paintEvent(self, _event: QPaintEvent) -> None:
        self.painted.emit()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._content.setGeometry(self.rect())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.hidden.emit()

    def closeEvent(self, _event: QCloseEvent) -> None:
        if not self.fault:
            self._placement.setValue("geometry", self.saveGeometry())
        self.closed.emit()

    def _note_offers(self, offers: list[object]) -> None:
        self._offers += offers

    def _note_submitted(self) -> None:
        if self.entered is None:
            self.entered = self.editor.toPlainText()


class _Outline(QWidget):
    """The sidebar and the composer, empty, each exactly where the real one will be."""

    def __init__(self, frame: QWidget, editor: Editor) -> None:
        super().__init__(frame)
        self._sidebar, composer = QFrame(self), QFrame()
        self._sidebar.setObjectName("sidebar")
        composer.setObjectName("composer")
        composer.setProperty("focused", True)
        composer.setLayout(column(editor, margins=(16, 14, 16, 54)))
        self._box = column(None, composer)
        self.setLayout(self._box)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        left = theme.SIDEBAR if self.width() >= theme.NARROW else 0
        side = theme.side_margin(self.width() - left)
        self._sidebar.setGeometry(0, 0, left, self.height())
        self._box.setContentsMargins(left + side, 0, side, 16)
        self._box.activate()
