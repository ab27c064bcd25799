"""Keeps an open text saved, in step with other computers, and undoable past its opening."""

import asyncio

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from inglenook.chats.edited_texts import Editor, OpenText
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.round_trip import from_markdown
from inglenook.store.rows.text_versions import MadeBy
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.text_editor import document
from inglenook.ui.text_editor.box import TextBox

_SAVE_MS = 500


class Keeping(QObject):
    changed = Signal()  # `text`, or whether there is something to undo or redo

    def __init__(
        self, box: TextBox, client: EngineClient, tasks: Tasks, text: OpenText, pieces: Pieces
    ) -> None:
        super().__init__(box)
        self._box, self._client, self._tasks = box, client, tasks
        self._timer = QTimer(self, singleShot=True, interval=_SAVE_MS)
        self._saving: asyncio.Future[OpenText] | None = None
        self._going_back: asyncio.Future[None] | None = None
        self._undone: list[tuple[Pieces, str | None]] = []  # with the Undo that each had
        self._undo_id: str | None = None  # the version before the box's own Undo ends
        self._load(Editor(text), pieces)
        self._timer.timeout.connect(self.save)
        box.textChanged.connect(self._note_typing)
        box.document().undoAvailable.connect(self.changed)
        box.document().redoAvailable.connect(self.changed)
        box.undo_wanted.connect(self.undo)
        box.redo_wanted.connect(self.redo)

    @property
    def is_saved(self) -> bool:
        is_busy = any(work and not work.done() for work in (self._saving, self._going_back))
        return not (is_busy or self._box.document().isModified())

    @property
    def can_undo(self) -> bool:
        return self._box.document().isUndoAvailable() or self._undo_id is not None

    @property
    def can_redo(self) -> bool:
        text = self._box.document()
        return text.isRedoAvailable() or bool(self._undone and not text.isUndoAvailable())

    def save(self, made_by: MadeBy = MadeBy.TYPING, request: str = "") -> None:
        """It goes on if the pane is closed."""
        self._timer.stop()
        if (text := self._box.document()).isModified():
            text.setModified(False)
            pieces, save = document.read(text).pieces, ENGINE.edited_texts.save
            saving = self._client.call(save, self._editor, pieces, made_by, request)
            self._saving = self._client.tasks.start(saving)
            self._saving.add_done_callback(self._note_saved)

    def put(self, pieces: Pieces, made_by: MadeBy, request: str) -> None:
        self.save()
        self._box.put(pieces)
        self.save(made_by, request)

    def undo(self) -> None:
        if self._box.document().isUndoAvailable():
            self._box.undo()
        elif self._undo_id and not (self._going_back and not self._going_back.done()):
            self._going_back = self._tasks.start(self._go_back())
            self._going_back.add_done_callback(self._note_gone_back)

    def redo(self) -> None:
        if self._box.document().isRedoAvailable():
            self._box.redo()
        elif self.can_redo:
            pieces, self._undo_id = self._undone.pop()
            self._box.load(pieces)
            self._box.document().setModified(True)
            self.save(MadeBy.RESTORING)

    async def catch_up(self) -> None:
        """With another window or computer. Unsaved typing wins, and becomes its own version."""
        known = self.text
        stored = await self._client.call(
            ENGINE.edited_texts.get, known.current.thread_id, known.current.source
        )
        if stored is None or stored == known:
            return
        pieces = await asyncio.to_thread(from_markdown, stored.current.markdown)
        if known is self.text and self.is_saved:
            is_same = stored.current.markdown == known.current.markdown
            self._load(Editor(stored), None if is_same else pieces)

    async def _go_back(self) -> None:
        self.save()
        later = [(pieces, self._undo_id) for pieces in self._box.states_to_redo()]
        self._box.setReadOnly(True)  # for a moment, in which typing would be lost
        try:
            text = await self._client.call(ENGINE.edited_texts.undo, self._editor, self._undo_id)
            pieces = await asyncio.to_thread(from_markdown, text.current.markdown) if text else ()
        finally:
            if isValid(self._box):
                self._box.setReadOnly(False)
        self._undo_id = None
        if text:
            self._undone += later
            self._show(text, pieces)

    def _load(self, editor: Editor, pieces: Pieces | None) -> None:
        self._editor, self.text = editor, editor.text
        if pieces is None:
            self.changed.emit()
        else:
            self._undone.clear()
            self._show(editor.text, pieces)

    def _show(self, text: OpenText, pieces: Pieces) -> None:
        self.text, self._undo_id = text, text.current.undo_id
        self._box.load(pieces)
        self._box.document().setModified(False)
        self.changed.emit()

    def _note_typing(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _note_gone_back(self, _going: object) -> None:
        if isValid(self):
            self.changed.emit()

    def _note_saved(self, saving: asyncio.Future[OpenText]) -> None:
        if saving.cancelled() or not isValid(self):
            return
        if saving.exception():  # it has been told, and the next key or closing tries again
            self._box.document().setModified(True)
            self._timer.stop()
        else:
            self.text = saving.result()
            if self._box.document().isUndoAvailable():
                self._undone.clear()
        self.changed.emit()
