"""Undo for everything that was deleted in the last few seconds."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QTimer

from inglenook.chats.updates import UNDO_SECONDS
from inglenook.common.translation import tr
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.notice import Notice


class _Done(NamedTuple):
    words: str
    undo: Callable[[], object]


class UndoNotice(Notice):
    def __init__(self) -> None:
        super().__init__()
        self._done: list[_Done] = []  # the latest last
        self.undo_all = Button(tr("Undo all"), on_click=self._undo_all)
        self._box.insertWidget(2, self.undo_all)

    def offer(self, words: str, undo: Callable[[], object]) -> None:
        self._done.append(done := _Done(words, undo))
        QTimer.singleShot(UNDO_SECONDS * 1000, self, lambda: self._expire(done))
        self._show_latest()

    def _dismiss(self) -> None:
        self._done.clear()
        super()._dismiss()

    def _expire(self, done: _Done) -> None:
        if done in self._done:
            self._done.remove(done)
            self._show_latest()

    def _undo_latest(self) -> None:
        self._done.pop().undo()
        self._show_latest()

    def _undo_all(self) -> None:
        while self._done:
            self._undo_latest()

    def _show_latest(self) -> None:
        if not self._done:
            self.hide()
            return
        self.undo_all.setVisible(len(self._done) > 1)
        self.say(self._done[-1].words, tr("Undo"), self._undo_latest, calm=True)
