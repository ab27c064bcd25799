"""What can be done to the chats and Spaces in the sidebar, and the menus that offer it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.chats.updates import UNDO_SECONDS, Listing
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Space, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.widgets.choices import persona_label
from inglenook.ui.widgets.menus import add_item

_MANY_CHATS = 10  # too many to delete by a slip


class ChatActions(QObject):
    opened = Signal(object)  # a Thread
    opened_apart = Signal(object)  # in a window of its own
    export_wanted = Signal(list)  # of Thread
    space_page_wanted = Signal(object)
    moved_into = Signal(str)  # a Space's id
    undoable = Signal(str, object)  # what was done, and the function that undoes it

    def __init__(
        self,
        parent: QWidget,
        client: EngineClient,
        tasks: Tasks,
        listing: Callable[[], Listing],
        open_id: Callable[[], str],
    ) -> None:
        super().__init__(parent)
        self._sidebar = parent
        self._client = client
        self._tasks = tasks
        self._listing = listing
        self._open_id = open_id

    def pin(self, thread: Thread) -> None:
        self._client.run(ENGINE.editor.change, thread.id, pinned=not thread.pinned)

    def move(self, thread_ids: Sequence[str], space_id: str | None) -> None:
        """An archived chat comes back into the list."""
        if space_id:
            self.moved_into.emit(space_id)
        self._client.run(ENGINE.editor.archive, thread_ids, False)
        for thread_id in thread_ids:
            self._client.run(ENGINE.spaces.move, thread_id, space_id)

    def archive(self, thread_ids: Sequence[str], archived: bool) -> None:
        async def archive() -> None:
            await self._client.call(ENGINE.editor.archive, thread_ids, archived)
            if archived:
                said = tr_n(
                    "Archived the chat. Search still looks there.",
                    "Archived {count:,} chats. Search still looks there.",
                    len(thread_ids),
                )
                undo = partial(self.archive, thread_ids, False)
                self.undoable.emit(said, undo)

        self._tasks.start(archive())

    def delete(self, threads: Sequence[Thread]) -> None:
        shown = [thread for thread in threads if thread.id == self._open_id()]

        def undo() -> None:
            for thread in threads:
                self._client.run(ENGINE.trash.restore, thread.id)
            for thread in shown:
                self.opened.emit(thread)

        async def delete() -> None:
            await self._client.call(ENGINE.trash.put, *(thread.id for thread in threads))
            said = (
                tr_n("Deleted {count:,} chat.", "Deleted {count:,} chats.", len(threads))
                if threads[1:]
                else tr("Deleted “{title}”.", title=shown_title(threads[0].title))
            )
            self.undoable.emit(said, undo)

        if len(threads) < _MANY_CHATS:
            self._tasks.start(delete())
            return
        from inglenook.ui.widgets.dialog import Question

        body = tr(
            "You can undo this for {undo_seconds} seconds. After that they are gone for good.",
            undo_seconds=UNDO_SECONDS,
        )
        choices = {tr("Delete"): lambda: self._tasks.start(delete())}
        Question(
            self._sidebar,
            tr_n("Delete {count:,} chat?", "Delete {count:,} chats?", len(threads)),
            body,
            choices,
        ).open()

    def remove_space(self, space: Space) -> None:
        async def remove() -> None:
            removed = await self._client.call(ENGINE.spaces.remove, space.id)
            undo = partial(self._client.run, ENGINE.spaces.restore, space, removed)
            self.undoable.emit(
                tr("Deleted the Space “{space}”. Its chats are kept.", space=space.name), undo
            )

        self._tasks.start(remove())

    def fill_menu(self, menu: QMenu, threads: Sequence[Thread]) -> None:
        only = threads[0] if len(threads) == 1 else None
        if only:
            add_item(menu, tr("Open in a new window"), partial(self.opened_apart.emit, only))
        add_item(menu, tr("Export…"), partial(self.export_wanted.emit, list(threads)))
        if saved := [thread for thread in threads if not thread.temporary]:
            ids, are_archived = [each.id for each in saved], all(each.archived for each in saved)
            if only and not are_archived:
                add_item(menu, tr("Unpin") if only.pinned else tr("Pin"), partial(self.pin, only))
            if spaces := {each.space.id: each.space.name for each in self._listing().spaces}:
                places, now = menu.addMenu(tr("Move to")), {each.space_id for each in saved}
                for space_id, name in [*spaces.items(), (None, tr("No Space"))]:
                    move = partial(self.move, ids, space_id)
                    add_item(places, name, move, checked=now == {space_id})
            archive = partial(self.archive, ids, not are_archived)
            add_item(menu, tr("Unarchive") if are_archived else tr("Archive"), archive)
        menu.addSeparator()
        add_item(menu, tr("Delete"), partial(self.delete, threads))

    def fill_space_menu(self, menu: QMenu, space: Space) -> None:
        add_item(menu, tr("New chat here"), lambda: self.opened.emit(Thread(space_id=space.id)))
        add_item(menu, tr("Files and instructions…"), partial(self.space_page_wanted.emit, space))
        personas = menu.addMenu(tr("Default persona"))
        for name in ["", *(p.name for p in self._client.personas if not p.fault)]:
            choose = partial(self._client.run, ENGINE.spaces.set_persona, space.id, name)
            label = persona_label(name) or tr("As in Settings")
            add_item(personas, label, choose, checked=name == space.persona)
        menu.addSeparator()
        add_item(menu, tr("Delete"), partial(self.remove_space, space))
