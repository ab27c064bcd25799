"""The panel for a side question. Its thread lives in memory, and ends with the panel."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.gateway.status import WAITS_FOR_THE_SLOT
from inglenook.store.records import Draft, Message, Thread, new_id
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.look import theme
from inglenook.ui.transcript.row_kinds import side_row
from inglenook.ui.transcript.rows import Item, RowHost
from inglenook.ui.transcript.view import Transcript
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel, Label


class SideQuestionPanel(QFrame):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        host: RowHost,
        main: Thread,
    ) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._client = client
        self._main = main
        self._went_first = ""  # the answer's id
        self._side = replace(main, id=new_id(temporary=True), title="", leaf_id=None)
        self.tasks = tasks
        self.transcript = Transcript(host, side_row, margin=15)
        self.transcript.setFixedHeight(0)
        self.transcript.arranged.connect(self._fit)
        self.conversation = Conversation(client, tasks, self.transcript)
        self.conversation.current = self._side
        self.close_button = Button(icon="close", tip=tr("Close the side question"))
        title = Label(tr("Side question"), theme.SMALL, "accent", bold=True)
        hint = ElidedLabel(tr("not saved · Esc closes"), theme.SMALL, "secondary")
        self.go_first = Button(
            tr("Go first"),
            tip=tr("Pause the other answer. It goes on by itself after this one"),
            on_click=self._go_first,
            look=Look.ACCENT,
            size=theme.SMALL,
        )
        self.conversation.updated.connect(self._offer_to_go_first)
        heading = row(
            title, hint, None, self.go_first, self.close_button, spacing=8, margins=(15, 0, 8, 0)
        )
        self.setLayout(column(heading, self.transcript, spacing=0, margins=(0, 5, 0, 4)))
        self.go_first.hide()

    async def ask(self, draft: Draft, snapshot: Snapshot) -> None:
        side, main = self.conversation.current, self._main
        await self._client.call(
            ENGINE.runner.send, side, side.leaf_id, draft, snapshot, side_question_of=main
        )

    async def retry(self, answer: Message, snapshot: Snapshot) -> None:
        side, main, question_id = self._side, self._main, answer.parent_id or ""
        await self._client.call(ENGINE.runner.regenerate, side.id, question_id, snapshot, main)

    def discard(self) -> None:
        side_id = self._side.id
        self.tasks.cancel()
        self.conversation.close()
        self._client.tasks.start(self._client.call(ENGINE.trash.erase, side_id))
        self.hide()
        self.deleteLater()

    def _go_first(self) -> None:
        self._went_first = self.transcript.items[-1].message.id
        self.go_first.hide()
        self.tasks.start(self._client.call(ENGINE.runner.go_first, self._side.id))

    def _offer_to_go_first(self, item: Item) -> None:
        is_waiting = item.entry.activity == WAITS_FOR_THE_SLOT
        self.go_first.setVisible(is_waiting and item.message.id != self._went_first)

    def _fit(self) -> None:
        wanted = self.transcript.content_height if self.transcript.items else 0
        self.transcript.setFixedHeight(min(wanted, self.window().height() * 2 // 5))
