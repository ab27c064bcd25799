"""What fills a window's frame: the sidebar, a chat, and the commands that work on them."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QDialog, QMenuBar, QWidget

from inglenook.chats.updates import Hit
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import tr
from inglenook.store.records import FoundIn, Thread
from inglenook.ui.app.frame import Frame
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.chat.controller import Chat
from inglenook.ui.look import theme
from inglenook.ui.palette.commands import Action, Commands
from inglenook.ui.sidebar.sidebar import Sidebar
from inglenook.ui.widgets.access import move_focus
from inglenook.ui.widgets.text import as_window_title

if TYPE_CHECKING:
    from inglenook.ui.palette.dialog import Palette
    from inglenook.ui.side_pane.pane import SidePane

_BESIDE_THE_CHAT, _NARROWEST = 1000, 420  # pixels: of the window, and of the chat or the pane


class _Scrim(QWidget):
    """Dims the chat behind the drawer."""

    clicked = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("scrim")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self.clicked.emit()


class MainWindow(QWidget):
    window_wanted: ClassVar[Signal] = Signal(object)  # for a Thread
    quit_wanted: ClassVar[Signal] = Signal()
    quick_wanted: ClassVar[Signal] = Signal()
    closed = Signal()

    def __init__(
        self, frame: Frame, client: EngineClient, actions: Sequence[Action["MainWindow"]]
    ) -> None:
        super().__init__(frame)
        self.frame = frame
        self._docked = True  # the user's wish for a wide window
        self._drawer_open = False
        self.commands = Commands(self, actions)
        self.command_palette: Palette | None = None
        self.chat: Chat = Chat(frame, client, frame.editor)
        self.chat.pane.setParent(self)
        self._scrim = _Scrim(self)
        self.sidebar: Sidebar = Sidebar(
            client, self.chat.tasks, self.commands.fill_menus, self.commands.keys
        )
        self.sidebar.setParent(self)
        if sys.platform == "darwin":
            self.commands.fill_menus(bar := QMenuBar(frame))
            bar.addMenu(tr("Window")).addAction(tr("Minimise"), "Ctrl+M", frame.showMinimized)

        self.chat.changed.connect(self._show_chat)
        self.chat.dismissed.connect(self.close_drawer)
        self.chat.attachments.side_made.connect(self._take_side)
        self.chat.attachments.side_changed.connect(self._follow_side)
        self.chat.pane.header.sidebar_button.clicked.connect(self.toggle_sidebar)
        self._scrim.clicked.connect(self.toggle_sidebar)
        self.sidebar.chats.opened.connect(self.open)
        self.sidebar.chats.opened_apart.connect(self.window_wanted)
        self.sidebar.list.itemDelegate().closeEditor.connect(lambda: self.chat.pane.setFocus())
        self.sidebar.chats.undoable.connect(self.chat.pane.undo.offer)
        self.sidebar.new_chat.clicked.connect(self.commands["new_chat"].trigger)
        self.sidebar.search.clicked.connect(self.commands["search"].trigger)
        self.sidebar.status.models_wanted.connect(self.commands["models"].trigger)
        self.sidebar.chats.space_page_wanted.connect(self.chat.header.open_space)
        self.sidebar.chats.export_wanted.connect(self.chat.transfers.export)
        self.sidebar.new_temporary.clicked.connect(self.commands["new_temporary"].trigger)
        self.sidebar.settings.clicked.connect(self.commands["settings"].trigger)
        frame.hidden.connect(client.sync_soon)
        frame.closed.connect(self._close)
        frame.fill(self)

    def open(self, thread: Thread) -> None:
        self.chat.open(thread)
        self.close_drawer()

    def step(self, by: int) -> None:
        if thread := self.sidebar.neighbour(by):
            self.open(thread)

    def toggle_sidebar(self) -> None:
        if self._has_drawer():
            self._drawer_open = not self._drawer_open
        else:
            self._docked = not self._docked
        self._arrange()

    def close_drawer(self) -> None:
        if self._drawer_open:
            self.toggle_sidebar()
        self.chat.pane.setFocus()

    def add_space(self) -> None:
        self._reveal_sidebar()
        self.sidebar.add_space()

    def rename_chat(self) -> None:
        self._reveal_sidebar()
        self.sidebar.begin_rename(self.chat.current.id)

    def switch_focus(self) -> None:
        side = self._open_side()
        if self.sidebar.list.hasFocus():
            self.close_drawer()
        elif side and side.view and not side.has_focus:
            side.view.setFocus()
        else:
            self._reveal_sidebar()
            self.sidebar.focus_list()

    def begin_finding(self) -> None:
        if (side := self._open_side()) and (side.has_focus or side.covers_chat):
            side.finding.begin()
        elif self.chat.current.leaf_id:
            self.chat.finding.begin()

    def open_menu(self) -> None:
        self._reveal_sidebar()
        self.sidebar.menu.open_menu()

    def open_palette(self) -> None:
        from inglenook.ui.palette.dialog import Palette

        if self.command_palette is None:
            chat, spaces = self.chat, self.sidebar.spaces
            self.command_palette = Palette(self, chat.client, chat.tasks, self.commands, spaces)
            self.command_palette.space_chosen.connect(
                lambda space: self.open(Thread(space_id=space.id))
            )
            self.command_palette.chosen.connect(self._open_hit)
            self.command_palette.dismissed.connect(self.chat.pane.setFocus)
        self.command_palette.begin()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def talk(self) -> None:
        if self.chat.pane.isHidden():
            self.chat.attachments.close_side()
        self.chat.talking.toggle()

    def choose_model(self) -> None:
        self.chat.composer.controls.model.open_menu()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:  # in the sidebar
            self.chat.talking.end()
            self.close_drawer()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _close(self) -> None:
        for dialog in self.frame.findChildren(QDialog):  # one may be running a loop of its own
            dialog.hide()
        self.chat.close()
        self.closed.emit()

    def _open_hit(self, hit: Hit) -> None:
        if hit.message_id or hit.file or hit.kind is FoundIn.TEXT:
            self.close_drawer()
            self.chat.reveal(hit)
        else:
            self.open(hit.thread)

    def _reveal_sidebar(self) -> None:
        if self.sidebar.isHidden():
            self.toggle_sidebar()

    def _open_side(self) -> "SidePane | None":
        side = self.chat.attachments.side
        return side if side and not side.isHidden() else None

    def _has_drawer(self) -> bool:
        """The sidebar gives way to the side pane."""
        is_tight = _BESIDE_THE_CHAT <= self.width() < theme.SIDEBAR + 2 * _NARROWEST
        return self.width() < theme.NARROW or (is_tight and self._open_side() is not None)

    def _take_side(self, side: QWidget) -> None:
        side.setParent(self)
        side.stackUnder(self._scrim)

    def _follow_side(self) -> None:
        self._arrange()
        self.commands.enable_all()
        if not self._open_side():
            self.chat.pane.setFocus()

    def _arrange(self) -> None:
        narrow, side = self._has_drawer(), self._open_side()
        self._drawer_open = self._drawer_open and narrow
        left = theme.SIDEBAR if self._docked and not narrow else 0
        self.sidebar.setGeometry(0, 0, theme.SIDEBAR, self.height())
        self.sidebar.setVisible(bool(left) or self._drawer_open)
        self._scrim.setGeometry(self.rect())
        self._scrim.setVisible(self._drawer_open)
        room, covers = self.width() - left, self.width() < _BESIDE_THE_CHAT
        taken = 0
        if side:
            wanted = side.wanted_width or room * 9 // 20
            taken = room if covers else min(max(wanted, _NARROWEST), room - _NARROWEST)
            side.set_covering(covers)
            side.setGeometry(self.width() - taken, 0, taken, self.height())
        self.chat.pane.setGeometry(left, 0, room - taken or room, self.height())
        self.chat.pane.setVisible(taken < room)
        self.chat.pane.header.sidebar_button.setVisible(not left)
        if self.command_palette:
            self.command_palette.arrange()

    def _show_chat(self) -> None:
        thread = self.chat.current
        # The desktop records window titles, so a temporary chat's stays out of them.
        title = tr("Temporary chat") if thread.temporary else shown_title(thread.title)
        self.frame.setWindowTitle(as_window_title(f"{title} – Inglenook" if title else "Inglenook"))
        if self._drawer_open and thread.id != self.sidebar.list.open_id:
            self.toggle_sidebar()
        self.sidebar.mark_open(thread)
        self.commands.enable_all()
