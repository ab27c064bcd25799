"""What can be done to the chats and Spaces in the sidebar, and the menus that offer it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.chats.updates import UNDO_SECONDS, Listing
from inglenook.store.records import Space, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.widgets.menus import add_item
from inglenook.ui.widgets.text import persona_label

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
                what = f"{len(thread_ids):,} chats" if thread_ids[1:] else "the chat"
                undo = partial(self.archive, thread_ids, False)
                self.undoable.emit(f"Archived {what}. Search still looks there.", undo)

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
            what = f"{len(threads):,} chats" if threads[1:] else f"“{threads[0].title}”"
            self.undoable.emit(f"Deleted {what}.", undo)

        if len(threads) < _MANY_CHATS:
            self._tasks.start(delete())
            return
        from inglenook.ui.widgets.dialog import Question

        body = f"You can undo this for {UNDO_SECONDS} seconds. After that they are gone for good."
        choices = {"Delete": lambda: self._tasks.start(delete())}
        Question(self._sidebar, f"Delete {len(threads):,} chats?", body, choices).open()

    def remove_space(self, space: Space) -> None:
        async def remove() -> None:
            removed = await self._client.call(ENGINE.spaces.remove, space.id)
            undo = partial(self._client.run, ENGINE.spaces.restore, space, removed)
            self.undoable.emit(f"Deleted the Space “{space.name}”. Its chats are kept.", undo)

        self._tasks.start(remove())

    def fill_menu(self, menu: QMenu, threads: Sequence[Thread]) -> None:
        only = threads[0] if len(threads) == 1 else None
        if only:
            add_item(menu, "Open in a new window", partial(self.opened_apart.emit, only))
        add_item(menu, "Export…", partial(self.export_wanted.emit, list(threads)))
        if saved := [thread for thread in threads if not thread.temporary]:
            ids, are_archived = [each.id for each in saved], all(each.archived for each in saved)
            if only and not are_archived:
                add_item(menu, "Unpin" if only.pinned else "Pin", partial(self.pin, only))
            if spaces := {each.space.id: each.space.name for each in self._listing().spaces}:
                places, now = menu.addMenu("Move to"), {each.space_id for each in saved}
                for space_id, name in [*spaces.items(), (None, "No Space")]:
                    move = partial(self.move, ids, space_id)
                    add_item(places, name, move, checked=now == {space_id})
            archive = partial(self.archive, ids, not are_archived)
            add_item(menu, "Unarchive" if are_archived else "Archive", archive)
        menu.addSeparator()
        add_item(menu, "Delete", partial(self.delete, threads))

    def fill_space_menu(self, menu: QMenu, space: Space) -> None:
        add_item(menu, "New chat here", lambda: self.opened.emit(Thread(space_id=space.id)))
        add_item(menu, "Files and instructions…", partial(self.space_page_wanted.emit, space))
        personas = menu.addMenu("Default persona")
        for name in ["", *(p.name for p in self._client.personas if not p.fault)]:
            choose = partial(self._client.run, ENGINE.spaces.set_persona, space.id, name)
            label = persona_label(name) or "As in Settings"
            add_item(personas, label, choose, checked=name == space.persona)
        menu.addSeparator()
        add_item(menu, "Delete", partial(self.remove_space, space))
