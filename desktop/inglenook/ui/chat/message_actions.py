"""What the controls on a message do. Those that involve the composer are passed on as signals."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.chats.titles import first_words
from inglenook.chats.updates import Decision
from inglenook.common.errors import Problem, Remedy
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.markdown.citations import MOMENT
from inglenook.markdown.findings import PUT_BACK, PUT_IN
from inglenook.store.file_rows import Cell
from inglenook.store.parts import Citation, Passage, Text, shown_words_of
from inglenook.store.records import QUICK, Draft, Message, Role, Status
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.attachment_actions import AttachmentActions
from inglenook.ui.chat.problems import as_it_stands
from inglenook.ui.composer.controls import describe_model
from inglenook.ui.sound.voice import Voice
from inglenook.ui.transcript.rows import Item
from inglenook.ui.widgets.menus import add_item


class MessageActions(QObject):
    edit_wanted = Signal(object)  # a question
    text_wanted = Signal(object)  # an answer, to work on beside the chat
    regenerate_wanted = Signal(object, str)  # an answer, and perhaps another model
    picked = Signal(str)  # the model whose answer the user goes on with
    reading_wanted = Signal(object)  # an Item
    mend_wanted = Signal(object, object)  # a Problem, and the function that tries again
    resume_wanted = Signal(object)  # an answer
    reading_all_wanted = Signal(object)  # an answer that read only a part
    branched = Signal(object)  # into this Thread
    undoable = Signal(str, object)  # what was done, and the function that undoes it

    def __init__(
        self, window: QWidget, client: EngineClient, tasks: Tasks, attachments: AttachmentActions
    ) -> None:
        super().__init__(window)
        self._tasks = tasks
        self.attachments = attachments
        self.voice = Voice(self, client)
        self._window = window
        self._client = client

    def read_aloud(self, item: Item) -> None:
        self.reading_wanted.emit(item)

    def edit(self, message: Message) -> None:
        (self.edit_wanted if message.role is Role.USER else self.text_wanted).emit(message)

    def regenerate(self, answer: Message, model: str = "") -> None:
        self.regenerate_wanted.emit(answer, model)

    def mend(self, answer: Message, problem: Problem, model: str = "") -> None:
        again = partial(self.regenerate, answer, model)
        if problem.remedy is Remedy.UNLOCK:
            self.attachments.unlock(answer, problem.model, again)
            return
        is_cut = problem.remedy is Remedy.CONTINUE
        self.mend_wanted.emit(problem, partial(self.resume, answer) if is_cut else again)

    def read_all(self, answer: Message) -> None:
        self.reading_all_wanted.emit(answer)

    def resume(self, answer: Message) -> None:
        self.resume_wanted.emit(answer)

    def as_it_stands(self, problem: Problem) -> Problem:
        return as_it_stands(problem, self._client)

    def fill_more(self, message: Message, menu: QMenu) -> None:
        if message.role is Role.ASSISTANT and message.content:
            copy = partial(
                QGuiApplication.clipboard().setText, shown_words_of(message.parts).strip()
            )
            add_item(menu, tr("Copy as Markdown"), copy)
            if message.can_continue:
                add_item(menu, tr("Continue"), partial(self.resume, message))
            if message.status is not Status.RUNNING:
                self._add_saving(message, menu)
        if not message.thread_id.startswith(QUICK):
            add_item(menu, tr("Branch into a new chat"), partial(self.branch_off, message))
        menu.addSeparator()
        is_question = message.role is Role.USER
        label = tr("Delete with its answer") if is_question else tr("Delete")
        add_item(menu, label, partial(self.delete, message))

    def _add_saving(self, answer: Message, menu: QMenu) -> None:
        from inglenook.ui.export.saving import add_save_items

        page = partial(self._client.call, ENGINE.transfer.page_of_answer, answer)
        name = first_words(
            Draft(answer.content.lstrip("#*| \n").partition("\n")[0] or tr("Answer"))
        )
        menu.addSeparator()
        add_save_items(menu, self._window, self._client, name.rstrip("*,:…"), page)
        menu.addSeparator()

    def branch_off(self, message: Message) -> None:
        async def branch() -> None:
            self.branched.emit(await self._client.call(ENGINE.messages.branch_off, message))

        self._tasks.start(branch())

    def delete(self, message: Message) -> None:
        async def delete() -> None:
            deleted = await self._client.call(ENGINE.messages.delete, message)
            said = (
                tr("Deleted the answer.")
                if message.role is Role.ASSISTANT
                else tr("Deleted the question and its answer.")
            )
            undo = partial(self._client.run, ENGINE.messages.restore, deleted)
            self.undoable.emit(said, undo)

        self._tasks.start(delete())

    def fill_other_models(self, answer: Message, menu: QMenu) -> None:
        others = [model for model in self._client.models if model.name != answer.model]
        add_item(menu, tr("Regenerate with…") if others else tr("No other model is installed"))
        for model in others:
            again = partial(self.regenerate, answer, model.name)
            add_item(menu, model.name, again, detail=describe_model(model, self._client.machine))

    def decide(self, answer: Message, decision: Decision, entered: str = "") -> None:
        self._client.run(ENGINE.runner.decide, answer.id, decision, entered)

    def open_cell(self, answer: Message, row: int, column: int) -> None:
        assert answer.file_table
        if (found := answer.file_table.rows[row]).digest:
            cell = found.cells[column] if column >= 0 else Cell()
            start = "" if cell.is_corrected or not cell.end else cell.written.partition(" ")[0]
            url = Passage(found.digest, cell.start, cell.end).url
            self.attachments.open_citation(answer, Citation(found.name, url, start))

    def correct_cell(self, answer: Message, row: int, column: int, typed: str) -> None:
        async def correct() -> None:
            was = await self._client.call(ENGINE.file_tables.correct, answer, row, column, typed)
            undo = partial(self._client.run, ENGINE.file_tables.correct, answer, row, column, was)
            self.undoable.emit(tr("Corrected the cell."), undo)

        self._tasks.start(correct())

    def forget(self, question: Message) -> None:
        self._client.run(ENGINE.memories.forget_message, question.id)

    def switch_branch(self, thread_id: str, message_id: str) -> None:
        self._client.run(ENGINE.editor.switch_branch, thread_id, message_id)

    def go_on_with(self, answer: Message) -> None:
        self.switch_branch(answer.thread_id, answer.id)
        self.picked.emit(answer.model)

    def follow_link(self, answer: Message, url: str) -> None:
        """A model can write any link, so each must match something of the answer's."""
        scheme, _, place = url.partition(":")
        first, _, second = place.partition("/")
        if cited := answer.cited_at(url) if Passage.at(url) else None:
            self.attachments.open_citation(answer, cited)
        elif not (second.isdecimal() and len(second) < 10):
            return
        elif f"{scheme}:" == MOMENT and any(
            first in c.url for c in (*answer.citations, *answer.sources)
        ):
            self.attachments.open_moment(answer, first, int(second))
        elif f"{scheme}:" in (PUT_IN, PUT_BACK):
            for number, part in enumerate(answer.parts):
                if str(number) == first and isinstance(part, Text):
                    self._change(answer, number, part, int(second), puts_in=f"{scheme}:" == PUT_IN)

    def _change(
        self, answer: Message, number: int, text: Text, start: int, *, puts_in: bool
    ) -> None:
        async def change(changed: Text, said: str) -> None:
            await self._client.call(ENGINE.messages.change_text, answer, number, text, changed)
            undo = partial(
                self._client.run, ENGINE.messages.change_text, answer, number, changed, text
            )
            self.undoable.emit(said, undo)

        for doubt in (d for d in text.doubts if d.start == start and d.nearest and puts_in):
            changed = text.corrected(start, doubt.end, doubt.nearest, Say.PUT_IN_BY_YOU())
            self._tasks.start(change(changed, tr("Put in “{nearest}”.", nearest=doubt.nearest)))
        for fix in (c for c in text.corrections if c.start == start and not puts_in):
            self._tasks.start(
                change(
                    text.with_replaced(start, fix.end, fix.was),
                    tr("Put back “{was}”.", was=fix.was),
                )
            )

    def open_summary(self, message: Message) -> None:
        from inglenook.ui.dialogs.summary import SummaryDialog

        def save(text: str) -> None:
            self._client.run(ENGINE.runner.correct_summary, message.thread_id, message.id, text)

        SummaryDialog(self._window, message.summary, save).open()
