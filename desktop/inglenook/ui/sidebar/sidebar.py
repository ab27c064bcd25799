"""The sidebar, and what can be done to the chats and Spaces in it."""

import asyncio
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QFrame, QListView, QMenu, QSizePolicy, QWidget

from inglenook.chats.updates import ARCHIVE, ListChanged, ListedSpace, Listing
from inglenook.common.events import Event
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Space, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.sidebar.chat_actions import ChatActions
from inglenook.ui.sidebar.model import Archive, Line, MoreIn, NewIn, SidebarModel, lines_of
from inglenook.ui.sidebar.status import StatusButton
from inglenook.ui.sidebar.view import ChatList
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item, new_menu

PAGE = 60


class _WideButton(Button):
    """With its shortcut at the far end."""

    def __init__(self, label: str, icon: str, keys: str, look: Look) -> None:
        super().__init__(label, icon, look=look, height=34)
        self._keys = keys
        self.padding = 10
        self.setFont(theme.font(theme.CONTROL, bold=look is Look.PLAIN))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def paint_face(self, painter: QPainter, ink: str) -> None:
        super().paint_face(painter, ink)
        painter.setFont(theme.font(theme.SMALL))
        painter.setPen(QColor(theme.colours().secondary))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(self.rect().adjusted(0, 0, -10, 0), right, self._keys)


class Sidebar(QFrame):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        fill_menu: Callable[[QMenu], None],
        keys: dict[str, str],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._client = client
        self._tasks = tasks
        self._listing = Listing()
        self._limit = PAGE
        self._expanded: set[str] = set()
        self._whole: set[str] = set()
        self._stale = False
        self._loading: asyncio.Future[None] | None = None
        self._kept_expanded: frozenset[str] | None = None  # None until it has been read
        self.model = SidebarModel(self)
        self.list = ChatList(self.model)
        self.list.expanded = self._expanded
        self.chats = chats = ChatActions(
            self, client, tasks, lambda: self._listing, lambda: self.list.open_id
        )
        self.several = MenuButton(
            lambda menu: chats.fill_menu(menu, self.list.selected), look=Look.ACCENT
        )
        unselect = Button(
            "", "close", tr("Select none"), lambda: self.list.select({self.list.open_id})
        )
        self._several_bar = QWidget()
        self._several_bar.setLayout(row(self.several, None, unselect, margins=(0, 4, 15, 0)))
        self._several_bar.hide()
        self.new_chat = _WideButton(tr("New chat"), "plus", keys["new_chat"], Look.PLAIN)
        self.search = _WideButton(tr("Search chats"), "search", keys["search"], Look.QUIET)
        self.new_temporary = _WideButton(tr("Temporary chat"), "clock", "", Look.QUIET)
        self.status = StatusButton(client)
        self.menu = MenuButton(fill_menu, icon="menu", tip=tr("Menu"))
        self.settings = Button(icon="sliders", tip=tr("Settings"))
        top = column(
            self.new_chat, self.search, self.new_temporary, spacing=0, margins=(0, 0, 11, 0)
        )
        foot = row(self.status, None, self.menu, self.settings, spacing=0, margins=(0, 4, 15, 0))
        self.setLayout(
            column(top, self.list, self._several_bar, foot, spacing=2, margins=(12, 11, 0, 14))
        )

        client.announced.connect(self._hear)
        self.model.renamed.connect(self._rename)
        self.model.moved.connect(chats.move)
        self.model.archived.connect(partial(chats.archive, archived=True))
        chats.moved_into.connect(self._expanded.add)
        self.list.selectionModel().selectionChanged.connect(self._show_selected)
        self.list.chosen.connect(self._choose)
        self.list.menu_wanted.connect(self._show_menu)
        self.list.delete_wanted.connect(self.delete)
        self.list.space_wanted.connect(self.add_space)
        self.list.files_dropped.connect(client.add_to_space)
        self.list.files_dropped.connect(lambda space, _: chats.space_page_wanted.emit(space))
        self.list.itemDelegate().closeEditor.connect(self.reload)
        self.list.verticalScrollBar().valueChanged.connect(self._load_more_near_end)

    def mark_open(self, thread: Thread) -> None:
        if thread.id != self.list.open_id and thread.space_id and thread not in self.model.lines:
            self._expanded.add(thread.space_id)
            self.reload()
        if thread.id != self.list.open_id:
            self.list.select({thread.id})
        self.list.open_id = thread.id
        self.list.viewport().update()

    def neighbour(self, step: int) -> Thread | None:
        threads = [line for line in self.model.lines if isinstance(line, Thread)]
        ids = [thread.id for thread in threads]
        start = ids.index(self.list.open_id) if self.list.open_id in ids else -max(step, 0)
        return threads[(start + step) % len(threads)] if threads else None

    def reload(self) -> asyncio.Future[None]:
        self._stale = True
        if self._loading is None or self._loading.done():
            self._loading = self._tasks.start(self._load())
        return self._loading

    def focus_list(self) -> None:
        for number, line in enumerate(self.model.lines):
            if _id_of(line) == self.list.open_id:
                self.list.setCurrentIndex(self.model.index(number))
        self.list.setFocus()

    def begin_rename(self, line_id: str) -> None:
        for number, line in enumerate(self.model.lines):
            if _id_of(line) == line_id:
                self.list.setCurrentIndex(self.model.index(number))
                self.list.edit(self.model.index(number))

    def spaces(self) -> list[Space]:
        return [each.space for each in self._listing.spaces]

    def add_space(self) -> None:
        self._tasks.start(self._add_space())

    def delete(self, line: Thread | ListedSpace) -> None:
        if isinstance(line, ListedSpace):
            self.chats.remove_space(line.space)
        else:
            self.chats.delete(self.list.selected if line in self.list.selected else [line])

    def _hear(self, event: Event) -> None:
        if isinstance(event, ListChanged):
            self.reload()

    async def _load(self) -> None:
        while self._stale:
            self._stale = False
            expanded = None if self._kept_expanded is None else frozenset(self._expanded)
            self._listing = await self._client.call(ENGINE.threads.listing, self._limit, expanded)
            self._keep_expanded()
            self.list.answering = self._client.answering.values()
            self.list.viewport().update()
            whole = {*self._whole, self.list.open_id}
            lines = list(lines_of(self._listing, self._expanded, date.today(), whole))
            renaming = self.list.state() is QListView.State.EditingState
            if lines != self.model.lines and not renaming:
                self._show(lines)

    def _keep_expanded(self) -> None:
        if self._kept_expanded is None:
            self._kept_expanded = self._listing.expanded
            self._expanded |= self._kept_expanded
            self._stale |= self._expanded != self._kept_expanded
        if self._expanded != self._kept_expanded:
            self._kept_expanded = frozenset(self._expanded)
            self._client.run(ENGINE.threads.keep_expanded, self._kept_expanded)

    def _show(self, lines: list[Line]) -> None:
        """Keeps the scroll position and the keyboard's place."""
        bar, index = self.list.verticalScrollBar(), self.list.currentIndex()
        position, place = bar.value(), index.row()
        ids = [_id_of(line) for line in lines]
        if index.isValid() and (current := _id_of(self.model.lines[place])) and current in ids:
            place = ids.index(current)
        selected = {thread.id for thread in self.list.selected} & set(ids)
        self.model.show_lines(lines)
        if index.isValid():
            self.list.setCurrentIndex(self.model.index(min(place, len(lines) - 1)))
        self.list.select(selected if len(selected) > 1 else {self.list.open_id})
        self._show_selected()
        self.list.doItemsLayout()
        bar.setValue(position)

    def _load_more_near_end(self, position: int) -> None:
        bar = self.list.verticalScrollBar()
        idle = self._loading is None or self._loading.done()
        if idle and self._listing.has_more and position > bar.maximum() - bar.pageStep():
            self._limit *= 2
            self.reload()

    def _choose(self, line: Line) -> None:
        match line:
            case Thread():
                self.chats.opened.emit(line)
            case MoreIn(space):
                self._whole ^= {space.id}
                self.reload()
            case NewIn(space):
                self.chats.opened.emit(Thread(space_id=space.id))
            case ListedSpace(space):
                self._expanded ^= {space.id}
                self.reload()
            case Archive():
                self._expanded ^= {ARCHIVE}
                self.reload()

    def _rename(self, line: Thread | ListedSpace, name: str) -> None:
        if isinstance(line, Thread):
            self._client.run(ENGINE.editor.rename, line.id, name)
        else:
            self._client.run(ENGINE.spaces.rename, line.space.id, name)

    async def _add_space(self) -> None:
        space = await self._client.call(ENGINE.spaces.add, "")
        self._expanded.add(space.id)
        await self.reload()
        self.begin_rename(space.id)

    def _show_selected(self) -> None:
        count = len(self.list.selected)
        self.list.has_several = bool(count)
        self.list.viewport().update()
        self.several.show_label(tr_n("{count:,} chat selected", "{count:,} chats selected", count))
        self._several_bar.setVisible(bool(count))

    def _show_menu(self, line: Thread | ListedSpace, place: QPoint) -> None:
        menu = new_menu(self)
        if line in (selected := self.list.selected):
            self.chats.fill_menu(menu, selected)
        else:
            add_item(menu, tr("Rename"), partial(self.begin_rename, _id_of(line)))
            if isinstance(line, Thread):
                self.chats.fill_menu(menu, [line])
            else:
                self.chats.fill_space_menu(menu, line.space)
        menu.popup(place)


def _id_of(line: Line) -> str:
    if isinstance(line, ListedSpace):
        return line.space.id
    return line.id if isinstance(line, Thread) else ""
