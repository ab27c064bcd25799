"""The line that says how a chat came to be."""

from PySide6.QtCore import QObject

from inglenook.common.translation import tr
from inglenook.store.records import Origin
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.widgets.notice import Notice

_WORDS = {
    Origin.KEPT: tr(
        "This chat was deleted on one computer, and continued on another or from a "
        "backup. It is kept as a new chat, so that nothing is lost."
    ),
}


class OriginLine(QObject):
    def __init__(self, conversation: Conversation, notice: Notice) -> None:
        super().__init__(notice)
        self._conversation = conversation
        self._notice = notice
        conversation.changed.connect(self._refresh)
        notice.dismissed.connect(lambda: conversation.change_thread(origin=Origin.NONE))

    def _refresh(self) -> None:
        if not (words := _WORDS.get(self._conversation.current.origin)):
            self._notice.hide()
        elif self._notice.isHidden():
            self._notice.say(words, calm=True)
