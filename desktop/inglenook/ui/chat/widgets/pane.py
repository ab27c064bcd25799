"""The widgets of a chat, and where they go. What they do is in controller.py."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QKeyEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.chat.widgets.header import Header
from inglenook.ui.composer.composer import Composer
from inglenook.ui.composer.editor import Editor, may_hold_offers
from inglenook.ui.look import theme
from inglenook.ui.transcript.rows import RowHost
from inglenook.ui.transcript.view import Transcript
from inglenook.ui.widgets.job_bar import JobBar
from inglenook.ui.widgets.layout import column
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.undo import UndoNotice


class _Pages(QStackedWidget):
    """Asks for no room of its own, so that in a small window it gives way to the composer."""

    def hasHeightForWidth(self) -> bool:
        return False

    def heightForWidth(self, _width: int) -> int:
        return 0


class ChatPane(QWidget):
    escaped = Signal()

    def __init__(self, client: EngineClient, host: RowHost, editor: Editor) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.header = Header()
        self.transcript = Transcript(host)
        self.pages = _Pages()
        self.pages.addWidget(self.transcript)
        self.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notice = Notice()
        self.origin = Notice()
        self.undo = UndoNotice()
        self.editing = Notice(closable=False)
        self.download, self.transfer = JobBar(client.downloads), JobBar(client.transfers)
        self.composer = Composer(client, host.attachments, editor)
        self.foot = column(
            self.origin,
            self.download,
            self.transfer,
            self.undo,
            self.notice,
            self.editing,
            self.composer,
            spacing=8,
        )
        self.box = box = column(self.header, self.pages, self.foot, spacing=0)
        box.setStretchFactor(self.pages, 1)
        self.setLayout(box)
        self.setFocusProxy(self.composer.editor)
        self.composer.editor.paged.connect(self.transcript.scroll_pages)
        self.transcript.passed_end.connect(self.composer.editor.setFocus)
        self.transcript.zoomed.connect(client.zoom)
        self.download.refresh()
        self.transfer.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.StyleChange and self.layout():  # such as the text's size
            self._arrange()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        side = theme.side_margin(self.width())
        self.foot.setContentsMargins(side, 4, side, 16)
        self.header.set_brief(self.width() < 620)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editor = self.composer.editor
        if event.key() == Qt.Key.Key_Escape:
            self.escaped.emit()
        elif event.text().strip() and event.text().isprintable() and not editor.hasFocus():
            editor.setFocus()  # typing anywhere goes to the composer
            editor.insertPlainText(event.text())
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if may_hold_offers(event.mimeData()):
            # Never a move: the source would delete its file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.composer.set_dropping(True)

    def dragLeaveEvent(self, _event: QDragLeaveEvent) -> None:
        self.composer.set_dropping(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.composer.set_dropping(False)
        self.composer.editor.insertFromMimeData(event.mimeData())
        self.composer.editor.setFocus()
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
