"""The quick-ask bar: a small chat above all windows, which is kept only if it is asked to be."""

import time
from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QCursor,
    QGuiApplication,
    QKeySequence,
    QMouseEvent,
    QShortcut,
)
from PySide6.QtWidgets import QFrame, QLayout, QSizePolicy, QWidget

from inglenook.common.translation import tr
from inglenook.store.records import new_id
from inglenook.ui.app.actions import ACTIONS
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.chat.controller import Chat
from inglenook.ui.composer.editor import Editor
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import move_focus
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row, size_within_screen
from inglenook.ui.widgets.text import ElidedLabel, Label, keys_label

REMEMBERED_SECONDS = 300  # called up again within this time, it carries on
_WIDTH = 680
_MENU_HEIGHT = 270  # of the slash commands, which float above the composer


class QuickBar(QFrame):
    kept = Signal(object)  # the Thread that it has become
    closed = Signal()

    def __init__(self, client: EngineClient) -> None:
        super().__init__()
        self.setObjectName("quick")
        self.setWindowTitle(tr("Quick ask – Inglenook"))
        self.setWindowFlags(
            Qt.WindowType.Dialog
            | Qt.WindowType.FramelessWindowHint
            | Qt.WindowType.WindowStaysOnTopHint
        )
        self.chat = chat = Chat(self, client, Editor(), quick=True)
        self._left_at = -float("inf")
        self.hint = ElidedLabel(tr("not saved · Esc closes"), theme.SMALL, "secondary")
        new_keys, keep_keys = keys_label("Ctrl+N"), keys_label("Ctrl+Enter")
        self.fresh = Button(tr("New"), tip=new_keys, on_click=self.begin_afresh, size=theme.SMALL)
        self.keep = Button(
            tr("Open as a chat"), "", keep_keys, self._keep_soon, look=Look.ACCENT, size=theme.SMALL
        )
        title = Label(tr("Quick ask"), theme.SMALL, "accent", bold=True)
        close = Button("", "close", tr("Close"), self.close)
        heading = row(
            title, 4, self.hint, None, self.fresh, self.keep, close, margins=(22, 6, 14, 0)
        )
        box = column(heading, chat.pane, spacing=0)
        box.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.setLayout(box)
        chat.pane.header.hide()
        chat.pane.pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        shared: dict[str, Callable[[], object]] = {  # with the window's keys
            "new_chat": self.begin_afresh,
            "attach": chat.attaching.pick_files,
            "screenshot": chat.attaching.attach_screenshot,
            "dictate": chat.sound.dictate,
            "talk": chat.talking.toggle,
            "close": self.close,
            "larger": lambda: client.zoom(1),
            "smaller": lambda: client.zoom(-1),
            "usual": lambda: client.zoom(0),
            "earlier": lambda: chat.pane.transcript.step(-1),
            "later": lambda: chat.pane.transcript.step(1),
        }
        keys = {action.id: action.keys for action in ACTIONS}
        for name, run in shared.items():
            for sequence in QKeySequence.listFromString(keys[name]):
                QShortcut(sequence, self, run)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.keep.click)
        chat.dismissed.connect(self.close)
        chat.attachments.side_made.connect(_as_a_window)
        for change in (chat.changed, chat.slash_menu.toggled, chat.pane.transcript.arranged):
            change.connect(self._fit)

    def bring_up(self) -> None:
        """On the screen where the pointer is. On Wayland the desktop places it, in the middle."""
        if self.isHidden():
            if time.monotonic() - self._left_at > REMEMBERED_SECONDS:
                self.begin_afresh()
            for bar in (self.chat.pane.download, self.chat.pane.transfer):
                bar.skip_old_news()
            room = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
            self.chat.pane.setFixedWidth(width := min(_WIDTH, room.width() - 20))
            self._fit()
            if _places_itself():
                self.move(QPoint(room.center().x() - width // 2, room.top() + room.height() // 8))
            self.show()
        self.raise_()
        self.activateWindow()
        self.chat.pane.setFocus()

    def begin_afresh(self) -> None:
        old = self.chat.current
        self.chat.new_chat()
        if old.quick:
            self.chat.client.run(ENGINE.trash.erase, old.id)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self.windowHandle().startSystemMove()

    def closeEvent(self, _event: QCloseEvent) -> None:
        self._left_at = time.monotonic()
        self.chat.sound.hush()
        self.chat.attachments.close_side()
        self.hide()
        self.closed.emit()

    def _keep_soon(self) -> None:
        if self.chat.conversation.items:
            self.chat.tasks.start(self._keep())

    async def _keep(self) -> None:
        thread_id, call = self.chat.current.id, self.chat.client.call
        self.keep.setEnabled(False)
        self.keep.set_label(tr("Opens when the answer is done"))
        try:
            await call(ENGINE.runner.wait_for, thread_id)
            if thread_id != self.chat.current.id:
                return
            self.chat.drafts.save()
            self.kept.emit(await call(ENGINE.editor.keep, thread_id, id=new_id()))
            await call(ENGINE.trash.erase, thread_id)
        finally:
            self.keep.setEnabled(True)
            self.keep.set_label(tr("Open as a chat"))
        self.close()

    def _fit(self) -> None:
        chat, transcript = self.chat, self.chat.pane.transcript
        for button in (self.fresh, self.keep):
            button.setVisible(bool(transcript.items))
        wanted = transcript.content_height if transcript.items else 0
        wanted = max(wanted, 0 if chat.slash_menu.isHidden() else _MENU_HEIGHT)
        # It grows downwards, so from the middle of the screen it has less room.
        room = self.screen().availableSize().height() // (2 if _places_itself() else 3)
        chat.pane.pages.setFixedHeight(min(wanted, room))


def _as_a_window(side: QWidget) -> None:
    """The bar has no room beside its chat."""
    side.setWindowFlag(Qt.WindowType.Dialog)
    size_within_screen(side, _WIDTH, 760)


def _places_itself() -> bool:
    return QGuiApplication.platformName() != "wayland"
