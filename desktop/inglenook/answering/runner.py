"""Starting and stopping answers. The window and the command line both come through here."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeGuard

from inglenook.answering import side_by_side
from inglenook.answering.file_table.choosing import FEWEST_FILES
from inglenook.answering.idle.idle_work import IdleWork
from inglenook.answering.learning import Learning
from inglenook.answering.live import LiveAnswer
from inglenook.answering.options import IN_THE_WINDOW, TurnOptions
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.answering.split import split_draft
from inglenook.answering.turn import Turn
from inglenook.chats.updates import ContextReport, Decision
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.logs import explain
from inglenook.common.translation import tr
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Scope, Snapshot
from inglenook.context.file_names import named_apart
from inglenook.store.database import scrub
from inglenook.store.records import (
    MAX_ATTACHMENTS,
    Draft,
    Message,
    Role,
    Status,
    Thread,
)


class Runner:
    def __init__(
        self, services: Services, scopes: Scopes, on_answered: Callable[[Thread], None]
    ) -> None:
        self._on_answered = on_answered  # for the window's turns, once a chat has none running
        self._scopes = scopes
        self._services = services
        self._threads = services.threads
        self._editor = services.editor
        self._setups = services.setups
        self._running: dict[str, tuple[Turn, asyncio.Task[Message]]] = {}  # by answer
        self._closing = False
        self.idle_work = IdleWork(services)
        self._learning = Learning(services)

    def submit(
        self,
        thread: Thread,
        draft: Draft,
        snapshot: Snapshot,
        instead_of: Message | None = None,
        options: TurnOptions = IN_THE_WINDOW,
    ) -> None:
        """From the composer: at the end of the branch on show, or beside an earlier question."""
        thread = self._threads.latest(thread)
        if instead_of:
            key = instead_of.edit_key
            self.send(thread, instead_of.parent_id, draft, snapshot, draft_key=key, options=options)
            with suppress(InglenookError):
                self._services.memories.unlearn(instead_of.id)
        else:
            key = thread.draft_key
            self.send(thread, thread.leaf_id, draft, snapshot, draft_key=key, options=options)
        with suppress(InglenookError):  # the question is sent, which is what matters
            self._scopes.adopt(Scope.of(thread), snapshot)
        self._threads.leave_off_at(thread)

    def send(
        self,
        thread: Thread,
        parent_id: str | None,
        draft: Draft,
        snapshot: Snapshot,
        *,
        side_question_of: Thread | None = None,
        draft_key: str | None = None,
        options: TurnOptions = IN_THE_WINDOW,
    ) -> asyncio.Task[Message]:
        """Stores the question, and a new thread with it. If this raises, nothing was stored."""
        if not draft:
            raise InglenookError(tr("There is nothing to send."))
        if len(draft.attachments) > MAX_ATTACHMENTS:
            raise InglenookError(
                tr("A message can hold up to {most:,} attachments.", most=MAX_ATTACHMENTS)
            )
        if parent_id in self._running:
            raise InglenookError(tr("This chat is still being answered. Wait, or stop the answer."))
        thread = self._threads.latest(thread)
        draft = Draft(scrub(draft.text).strip("\n"), named_apart(draft.attachments))
        question, setup = draft.as_question(thread.id, parent_id), None
        intent = self._services.understanding.so_far(question)
        if side_question_of is None and not options.side_by_side:
            # Any other trouble is for the answer to show, with the question safely stored.
            with suppress(InglenookError):
                setup = self._setups.for_question(
                    thread, snapshot, question, intent, options
                ).fitted()
            if setup and not self._may_be_a_table(question):
                setup.check_question()
        answer, *rivals = side_by_side.answers_to(question, options.side_by_side)
        thread = self._editor.append(
            thread,
            [question, answer],
            draft_key,
            listed=not (side_question_of or (thread.temporary and not options.caller.has_lulls)),
            rivals=rivals,
        )
        if rivals:
            return self._start_side_by_side(thread, question, [answer, *rivals], snapshot, options)
        return self._start(thread, question, answer, snapshot, side_question_of, options, setup)

    def regenerate(
        self,
        thread_id: str,
        question_id: str,
        snapshot: Snapshot,
        side_question_of: Thread | None = None,
        *,
        reads_all: bool = False,
    ) -> asyncio.Task[Message]:
        """Another answer beside the earlier ones. It is made in the way that the last one was."""
        messages = self._threads.store_of(thread_id).messages
        question = messages.get(question_id)
        if not _is_question(question):  # imported chats can be like that
            raise InglenookError(
                tr("Ask a new question instead. There is none before this answer.")
            )
        last = messages.get("".join(messages.children(thread_id, question_id)[-1:]))
        plans = bool(last and last.is_planned and not reads_all)
        reads_all, each = reads_all or bool(last and last.reads_all), bool(last and last.file_table)
        options = TurnOptions(plans=plans, reads_all=reads_all, each=each)
        answer = Message(thread_id, question_id, Role.ASSISTANT, status=Status.RUNNING)
        thread = self._editor.append(self._threads.thread(thread_id), [answer])
        return self._start(thread, question, answer, snapshot, side_question_of, options)

    def resume(
        self,
        thread_id: str,
        answer_id: str,
        snapshot: Snapshot,
        after: Sequence[asyncio.Task[Message]] = (),
    ) -> asyncio.Task[Message]:
        """Goes on with an answer in the same message, by the model that began it."""
        messages = self._threads.store_of(thread_id).messages
        answer = messages.get(answer_id)
        question = messages.get(answer.parent_id or "") if answer else None
        if answer and answer.status is Status.RUNNING:
            raise InglenookError(tr("This chat is still being answered. Wait, or stop the answer."))
        if not (answer and _is_question(question)):
            raise InglenookError(
                tr("Ask a new question instead. There is none before this answer.")
            )
        options = TurnOptions(continues=True)
        if not (answer.content.strip() or answer.tool_uses):
            options = TurnOptions(plans=answer.is_planned)
            answer = replace(answer, parts=(), blocks=())
        answer = replace(answer, status=Status.RUNNING, problem=None, summary="")
        messages.rewrite(answer)
        self._threads.unfinished.begin(answer)
        is_installed = any(each.name == answer.model for each in self._services.gateway.models)
        snapshot = replace(snapshot, model=answer.model) if is_installed else snapshot
        thread = self._threads.thread(thread_id)
        return self._start(thread, question, answer, snapshot, None, options, after=after)

    async def go_first(self, side_thread_id: str) -> None:
        """Pauses the answers that a side question waits for. They go on after it."""
        paused = [
            turn
            for turn, _ in self._running.values()
            if turn.thread.id != side_thread_id and turn.is_writing
        ]
        await self.stop_answers(*(turn.answer.message.id for turn in paused))
        side = [self._running[each][1] for each in self.answers_in(side_thread_id)]
        for each in self.answers_in(side_thread_id):
            self._running[each][0].answer.waiting("")
        for turn in paused:
            if turn.answer.message.status is Status.STOPPED and not self._closing:
                self.resume(turn.thread.id, turn.answer.message.id, turn.snapshot, after=side)

    def decide(self, answer_id: str, decision: Decision, entered: str = "") -> None:
        """On what that answer asks."""
        if running := self._running.get(answer_id):
            running[0].answer.decide(decision, entered)

    def put_off_long_work(self, thread_id: str) -> None:
        for answer in (self._running[each][0].answer for each in self.answers_in(thread_id)):
            if answer.asking and not answer.asking.is_for_tool:
                answer.decide(Decision.NO)

    async def wait_for(self, thread_id: str) -> None:
        while answers := self.answers_in(thread_id):
            await asyncio.wait([self._running[answer_id][1] for answer_id in answers])

    async def stop_answers(self, *answer_ids: str) -> None:
        await asyncio.sleep(0)  # a task cancelled before its first step would save nothing
        tasks = [self._running[each][1] for each in answer_ids if each in self._running]
        if cancelled := [task for task in tasks if task.cancel()]:
            await asyncio.wait(cancelled)

    async def stop(self, thread_id: str) -> None:
        """Every answer in the thread, on show or not."""
        await self.stop_answers(*self.answers_in(thread_id))

    async def end_work(self, thread_id: str) -> None:
        """Before a thread is deleted."""
        await self.end_work_on(thread_id, *self.answers_in(thread_id))

    async def end_work_on(self, thread_id: str, *message_ids: str) -> None:
        """Before those are changed. The thread's other answers go on."""
        await self.stop_answers(*message_ids)
        await self.idle_work.cancel(thread_id)

    async def correct_summary(self, thread_id: str, message_id: str, summary: str) -> None:
        await self.idle_work.cancel(thread_id)  # it may be summarising the uncorrected text
        self._editor.correct_summary(thread_id, message_id, summary)

    def typing(self, thread: Thread, draft: Draft, snapshot: Snapshot) -> None:
        """Loads the model and reads the thread in, so that the wait is over before Enter."""

        async def set_up() -> Setup:
            # Even the choice of a model or a tool would tell another computer about the draft.
            if not self._services.gateway.is_on_this_computer:
                return self.set_up(thread, Draft(), snapshot)
            await self._services.understanding.of(draft.as_question(thread.id, None))
            return self.set_up(thread, draft, snapshot)

        if not self.answers_in(thread.id):
            self.idle_work.while_typing(thread.id, set_up)

    async def report(
        self, thread: Thread, draft: Draft, snapshot: Snapshot, options: TurnOptions = IN_THE_WINDOW
    ) -> ContextReport | None:
        """What the model would be sent. None while no model could be asked."""
        try:
            return await asyncio.to_thread(self.set_up(thread, draft, snapshot, options).report)
        except InglenookError:
            return None

    def split(self, thread: Thread, draft: Draft, snapshot: Snapshot) -> tuple[Draft, Draft]:
        """The part of a draft that fits in one message, and the rest."""
        return split_draft(self.set_up(thread, draft, snapshot), draft)

    def set_up(
        self, thread: Thread, draft: Draft, snapshot: Snapshot, options: TurnOptions = IN_THE_WINDOW
    ) -> Setup:
        """What would happen if `draft` were sent now."""
        thread = self._threads.latest(thread)
        question = draft.as_question(thread.id, thread.leaf_id)
        intent = self._services.understanding.so_far(question)
        return self._setups.for_question(thread, snapshot, question, intent, options)

    async def close(self) -> None:
        self._closing = True
        await self.stop_answers(*self._running)
        await self._pause_idle_work()
        await self._learning.finish()

    @asynccontextmanager
    async def without_idle_work(self) -> AsyncIterator[None]:
        """For work that someone waits for, and that is no answer."""
        await self._pause_idle_work()
        try:
            yield
        finally:
            self._resume_idle_work()

    def answers_in(self, thread_id: str) -> list[str]:
        return [key for key, (turn, _) in self._running.items() if turn.thread.id == thread_id]

    def _start_side_by_side(
        self,
        thread: Thread,
        question: Message,
        answers: Sequence[Message],
        snapshot: Snapshot,
        options: TurnOptions,
    ) -> asyncio.Task[Message]:
        """Returns the first one's task."""
        at_once = side_by_side.can_run_at_once(self._services.gateway, question, answers)
        options = replace(options, shares_slot=question.id if at_once else "")
        tasks: list[asyncio.Task[Message]] = []
        for answer in answers:
            own, after = replace(snapshot, model=answer.model), () if at_once else tuple(tasks)
            tasks.append(self._start(thread, question, answer, own, None, options, None, after))
        return tasks[0]

    def _start(
        self,
        thread: Thread,
        question: Message,
        answer: Message,
        snapshot: Snapshot,
        side_question_of: Thread | None,
        options: TurnOptions = IN_THE_WINDOW,
        setup: Setup | None = None,
        after: Sequence[asyncio.Task[Message]] = (),
    ) -> asyncio.Task[Message]:
        live = LiveAnswer(
            self._threads.unfinished, answer, options.caller, self._while_asking, self._others_wait
        )
        live.doing(tr("Waiting for its turn") if after else tr("Starting"))
        turn = Turn(self._services, thread, snapshot, question, live, options, setup)
        task = asyncio.create_task(self._run(turn, side_question_of, after))
        self._running[answer.id] = (turn, task)
        return task

    async def _run(
        self, turn: Turn, side_question_of: Thread | None, after: Sequence[asyncio.Task[Message]]
    ) -> Message:
        live = turn.answer
        try:
            if after:
                await asyncio.wait(after)
            await self._pause_idle_work()
            if side_question_of:
                await turn.run_side_question(self._threads.latest(side_question_of))
            elif setup := await turn.run():
                answer = live.finish(Status.DONE, turn.caveat)
                self.idle_work.after_answer(setup, answer.id)
                if turn.options.caller.tidies:
                    await self.idle_work.describe_and_summarise(setup, answer.id)
            return live.finish(Status.DONE, turn.caveat)
        except asyncio.CancelledError:
            if self._closing and not live.if_stopped:
                return live.finish(Status.INTERRUPTED)
            return live.finish(Status.STOPPED, live.if_stopped)
        except Exception as error:  # noqa: BLE001  (shown on the answer, and logged if a bug)
            problem = explain(error)
            if problem.remedy is Remedy.SPLIT:  # it has left the composer, where splitting is done
                problem = replace(problem, remedy=Remedy.RETRY)
            return live.finish(Status.FAILED, problem)
        finally:
            del self._running[live.message.id]
            learning = self._learning.begin(turn)
            is_windows = turn.options.caller.decide is None
            if is_windows and not (self._closing or self.answers_in(turn.thread.id)):
                self._on_answered(turn.thread)
            self._resume_idle_work()
            if learning and live.message.status is Status.DONE:
                await asyncio.wait([learning])

    def _may_be_a_table(self, question: Message) -> bool:
        """Then its files need not fit in one message."""
        has_many = len(question.attachments) >= FEWEST_FILES
        return has_many and self._services.understanding.at_a_glance(question).wants_table

    def _others_wait(self, thread_id: str) -> bool:
        others = (turn.answer for turn, _ in self._running.values() if turn.thread.id != thread_id)
        return not all(each.asking or each.goes_last for each in others)

    @asynccontextmanager
    async def _while_asking(self) -> AsyncIterator[None]:
        """A person may take hours to reply."""
        self._resume_idle_work()
        yield
        await self._pause_idle_work()

    async def _pause_idle_work(self) -> None:
        await self.idle_work.pause()
        await self._services.indexer.pause()

    def _resume_idle_work(self) -> None:
        if not self._closing and all(turn.answer.asking for turn, _ in self._running.values()):
            self.idle_work.resume()
            self._services.indexer.resume()


def _is_question(message: Message | None) -> TypeGuard[Message]:
    return bool(message and message.role is Role.USER and message.status is not Status.DELETED)
