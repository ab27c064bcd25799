"""What the window says when memories were forgotten, or ought to be looked at."""

from PySide6.QtCore import QObject

from inglenook.common.events import Event
from inglenook.common.translation import tr, tr_n
from inglenook.memory.events import Forgotten, Reviewed
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.chat.widgets.pane import ChatPane


class MemoryNotices(QObject):
    def __init__(self, client: EngineClient, pane: ChatPane) -> None:
        super().__init__(pane)
        self._client = client
        self._pane = pane
        client.announced.connect(self._hear)

    def _hear(self, event: Event) -> None:
        match event:
            case Forgotten(memories):

                def undo() -> None:
                    for memory in memories:
                        self._client.run(ENGINE.memories.restore, memory)

                self._pane.undo.offer(tr("Forgot one memory."), undo)
            case Reviewed(secrets, doubtful):
                said = [
                    tr_n(
                        "Removed {count:,} secret, such as a password, from Memory.",
                        "Removed {count:,} secrets, such as a password, from Memory.",
                        secrets,
                    )
                ] * bool(secrets)
                said += [tr("Check Memory: some of it does not seem to be about you.")] * bool(
                    doubtful
                )
                button = tr("Check") if doubtful else ""
                self._pane.notice.say(" ".join(said), button, self._check, calm=True)

    def _check(self) -> None:
        from inglenook.ui.dialogs.doubtful_memories import DoubtfulMemories

        DoubtfulMemories(self._pane, self._client).open()
