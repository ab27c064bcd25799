"""Keeps the header up to date: the title, the persona, and the ring that shows the context."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu

from inglenook.answering.personas import Persona
from inglenook.chats.updates import ContextReport, ListChanged, PersonasChanged
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.status import MachineChanged, ModelsChanged
from inglenook.store.records import ChatOptions, Space
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.choices import Choices
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.dialog_opener import DialogOpener
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.widgets.header import Header
from inglenook.ui.widgets.choices import persona_description, persona_label
from inglenook.ui.widgets.menus import add_item

if TYPE_CHECKING:
    from inglenook.ui.dialogs.context import ContextDialog


class HeaderController(QObject):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        header: Header,
        drafts: Drafts,
        dialogs: DialogOpener,
        choices: Choices,
    ) -> None:
        super().__init__(header)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._header = header
        self._drafts = drafts
        self._dialogs = dialogs
        self._choices = choices
        self._measuring = QTimer(self, singleShot=True, interval=100)
        self._measuring.timeout.connect(lambda: tasks.start(self._measure()))
        header.meter.clicked.connect(self.open_context)
        header.space.clicked.connect(lambda: tasks.start(self._open_own_space()))
        header.personas_wanted.connect(self._fill_personas)
        client.announced.connect(self._hear)
        drafts.saved.connect(self.measure_soon)
        choices.changed.connect(self.measure_soon)

    def refresh(self) -> None:
        self._header.show_thread(self._conversation.current)
        self.measure_soon()

    def measure_soon(self) -> None:
        self._measuring.start()

    def open_context(self) -> None:
        self._tasks.start(self._open_context())

    def open_options(self) -> None:
        from inglenook.ui.dialogs.chat_options import ChatOptionsDialog

        name = self._dialogs.persona.casefold()
        persona = next((p for p in self._client.personas if p.name.casefold() == name), Persona(""))
        unticked = self._conversation.current.options.unticked
        dialog = ChatOptionsDialog(self._header, self._conversation.current.options, persona)
        dialog.chosen.connect(lambda new: self._set_options(new._replace(unticked=unticked)))
        dialog.open()

    def open_space(self, space: Space) -> None:
        dialog, thread = self._dialogs.open_space(space), self._conversation.current
        if thread.space_id == space.id:
            dialog.offer_ticks(thread.options.unticked or ())
            dialog.unticked.connect(self._set_unticked)

    def close(self) -> None:
        self._measuring.stop()
        self._client.announced.disconnect(self._hear)

    def _set_options(self, options: ChatOptions) -> None:
        self._conversation.change_thread(options=options)
        self._client.run(ENGINE.drafts.save_options, self._conversation.current)

    def _set_unticked(self, names: list[str]) -> None:
        self._set_options(self._conversation.current.options._replace(unticked=names or None))

    def _fill_personas(self, menu: QMenu) -> None:
        for persona in self._client.personas:
            choose = partial(self._conversation.change_thread, persona=persona.name)
            add_item(
                menu,
                persona_label(persona.name),
                None if persona.fault else choose,
                detail=tr("has a fault")
                if persona.fault
                else persona_description(persona.description),
                checked=persona.name.casefold() == self._dialogs.persona.casefold(),
            )
        menu.addSeparator()
        add_item(menu, tr("Settings for this chat…"), self.open_options)
        add_item(menu, tr("Edit personas…"), self._dialogs.open_personas)

    async def _open_own_space(self) -> None:
        if space := await self._client.call(ENGINE.spaces.get, self._conversation.current.space_id):
            self.open_space(space)

    async def _open_context(self) -> None:
        from inglenook.ui.dialogs.context import ContextDialog

        if report := await self._report():
            dialog = ContextDialog(self._header, report, self._conversation.current.picture_aware)
            dialog.looked_again.connect(self._drafts.look_again)
            dialog.awareness_chosen.connect(
                lambda on: self._tasks.start(self._set_aware(dialog, on))
            )
            dialog.open()

    async def _set_aware(self, dialog: "ContextDialog", aware: bool) -> None:
        self._conversation.change_thread(picture_aware=aware)
        if report := await self._report():
            dialog.show_report(report)

    async def _report(self) -> ContextReport | None:
        thread, draft = self._conversation.current, self._drafts.next_question
        return await self._client.call(ENGINE.runner.report, thread, draft, self._choices.snapshot)

    async def _measure(self) -> None:
        thread, header = self._conversation.current, self._header
        if not self._drafts.loaded:
            return
        self._dialogs.persona = await self._client.call(ENGINE.setups.persona_name, thread)
        space = await self._client.call(ENGINE.spaces.get, thread.space_id)
        if space and not thread.title and self._conversation.current == thread:
            header.title.setText(tr("New chat in {space}", space=space.name))
        label = persona_label(self._dialogs.persona)
        if thread.options.system or thread.options.sampling:
            label = tr("{persona}, adjusted", persona=label)
        header.persona.show_label(label)
        header.persona.show()
        has_content = bool(self._conversation.items or self._drafts.next_question)
        header.meter.show_report(await self._report() if has_content else None)

    def _hear(self, event: Event) -> None:
        if isinstance(event, MachineChanged | ModelsChanged | PersonasChanged | ListChanged):
            self.measure_soon()
