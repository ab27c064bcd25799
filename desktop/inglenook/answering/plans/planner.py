"""Making a plan for a question, and carrying it out step by step on its answer."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace

from inglenook.answering.live import LiveAnswer
from inglenook.answering.plans import plan
from inglenook.answering.plans.plan import Action, Task, UnusablePlanError
from inglenook.answering.plans.schedule import Schedule, Scheduler
from inglenook.answering.plans.steps import StepWorker
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.answering.side_question import compact_context
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.intent import Job
from inglenook.common.logs import explain
from inglenook.common.phrases import Say
from inglenook.common.translation import english, tr
from inglenook.composer.auto import usable
from inglenook.context.file_names import is_named
from inglenook.context.source import EARLIER_DOCUMENTS
from inglenook.gateway.calls.wire import ContextShrankError, PromptTooLongError, UnreachableError
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import Block, BlockKind, instruction, text_of_blocks
from inglenook.store.parts import PlanStep, StepState
from inglenook.store.records import Attachment, Kind

PLANNING = PlanStep(Say.MAKE_A_PLAN(), "", state=StepState.RUNNING)
_CHAT_TOKENS, _PLAN_TOKENS = 800, 600
_FEW_FILES = 12  # of a Space's, all of which the model is told of
_PROMPT_TOKENS, _PICTURE_TOKENS, _BYTES_IN_A_TOKEN = 300, 700, 4
_LINE_TOKENS, _FEWEST_TOKENS = 90, 32  # that a step's own words take, and that its result gets
_RESULTS = "That is what was found for my request. Answer all of it from that."
_SOME_FAILED = "Tell me what could not be done, and do not guess at it."


async def make_plan(services: Services, setup: Setup, answer: LiveAnswer) -> list[Task]:
    """Empty if the plan is of no use. The answer's first part, PLANNING, then says why."""
    began, model, question = time.monotonic(), setup.model.name, setup.question
    answer.replace_part(0, replace(PLANNING, model=model))
    answer.doing(tr("Planning"))
    files = _files(setup)
    actions = _actions(files, services.setups.built_in_tools_on(setup))
    before = replace(setup, history=replace(setup.history, messages=setup.history.messages[:-1]))
    try:
        if len(question.attachments) > plan.MAX_STEPS or question.id in setup.history.piles:
            raise UnusablePlanError(Say.PLAN_TOO_MANY_FILES(most=plan.MAX_STEPS))
        reply = await services.calls.fill_in(
            setup,
            compact_context(before, _CHAT_TOKENS),
            plan.instruction_for(question.content, files, actions),
            plan.schema_for(files, actions),
            _PLAN_TOKENS,
        )
        tasks = plan.tasks_in(reply, question.content, files, question.attachments, actions)
        title, state = Say.MADE_A_PLAN(count=len(tasks)), StepState.DONE
    except (UnusablePlanError, PromptTooLongError) as error:
        why = error.why if isinstance(error, UnusablePlanError) else Say.PLAN_MESSAGE_TOO_LONG()
        tasks, title, state = [], Say.NO_PLAN(why=why), StepState.FAILED
    detail = Say.LINES(texts=[task.title for task in tasks]) or title
    seconds = time.monotonic() - began
    answer.replace_part(0, PlanStep(title, detail, model, state=state, seconds=seconds))
    return tasks


async def carry_out(
    services: Services, setup: Setup, answer: LiveAnswer, tasks: Sequence[Task]
) -> Setup:
    """The setup, with the steps' results as its context."""
    schedule, first = _schedule(services, setup, tasks), len(answer.message.parts)
    for number, (task, model) in enumerate(schedule, start=1):
        answer.add_part(
            PlanStep(Say.STEP(number=number, task=task.title), "", model.name if model else "")
        )
    tools, results, any_failed = services.setups.built_in_tools_on(setup), list[Block](), False
    for place, (task, model) in enumerate(schedule, start=first):
        step = answer.message.parts[place]
        assert isinstance(step, PlanStep)
        answer.replace_part(place, replace(step, state=StepState.RUNNING))
        number, name = len(results) + 1, task.file.name if task.file else ""
        answer.doing(tr("Step {number} of {count}", number=number, count=len(schedule)))
        began, room = time.monotonic(), _room(setup, results, len(schedule))
        try:
            own = services.setups.for_helper(setup, model or _for_pictures(services, setup))
            worker = StepWorker(services, own, answer, tools, task, text_of_blocks(results), room)
            result = await worker.run()
        except Exception as error:
            if _ends_the_answer(error):
                raise
            why, any_failed = explain(error).text, True
            said = english(why).partition("\n")[0]
            title = Say.STEP_FAILED(number=number, task=task.title)
            told = f"{english(task.title)}\nThis step failed. {said}"
            step = replace(step, title=title, detail=why, state=StepState.FAILED)
        else:
            told = f"{f'From {name}' if name else english(task.title)}: {result.text}"
            title = Say.STEP_DONE(number=number, task=task.title, result=result.shown)
            step = replace(
                step,
                title=title if result.shown else step.title,
                detail=f"{result.text}\n\n{result.detail}".strip(),
                model=step.model if result.by_model else "",
                citations=result.citations,
                state=StepState.DONE,
                table=result.table,
            )
        results.append(Block(BlockKind.STEP_RESULT, told, name))
        answer.replace_part(place, replace(step, seconds=time.monotonic() - began))
    closing = f"{_RESULTS} {_SOME_FAILED}" if any_failed else _RESULTS
    setup, answer.if_stopped = setup.with_blocks(*results, instruction(closing)), None
    answer.update(blocks=setup.blocks)
    return setup


def _files(setup: Setup) -> list[Attachment]:
    """Of two with one name, the later."""
    question, store = setup.question, setup.store
    earlier = store.messages.attachments_up_to(
        question.parent_id or "", list(Kind), EARLIER_DOCUMENTS
    )
    shared = [*store.space_files.used_by(setup.thread), *setup.history.piled]
    if len(shared) > _FEW_FILES:
        asked = question.content.casefold()
        shared = [file for file in shared if is_named(file.name, asked, loosely=True)][:_FEW_FILES]
    return list({file.name: file for file in (*shared, *earlier, *question.attachments)}.values())


def _actions(files: Sequence[Attachment], tools: Collection[Job | None]) -> list[Action]:
    is_possible = {
        Action.READ: any(file.kind is not Kind.PICTURE for file in files),
        Action.LOOK: any(file.kind is Kind.PICTURE for file in files),
        **{action: job in tools for action, job in plan.JOBS.items()},
    }
    return [action for action in Action if is_possible.get(action, True)]


def _schedule(services: Services, setup: Setup, tasks: Sequence[Task]) -> Schedule:
    gateway = services.gateway

    def tokens_read(task: Task) -> int:
        if task.action is Action.READ and task.file:
            size = setup.store.blobs.size(task.file.digest, Rendition.TEXT)
            return _PROMPT_TOKENS + min(size // _BYTES_IN_A_TOKEN, setup.budget.limit)
        return _PICTURE_TOKENS if task.action is Action.LOOK else _PROMPT_TOKENS

    installed = usable(gateway.models, gateway.settings)
    local = (model for model in installed if not model.remote and model.fits(gateway.machine))
    others = [model for model in local if model.name != setup.model.name]
    return Scheduler(
        setup.model, others, gateway.measurements, gateway.ready, gateway.holds_at_once, tokens_read
    ).schedule(tasks)


def _for_pictures(services: Services, setup: Setup) -> Model:
    """Where the schedule found none, this finds a poorer one or says what to get."""
    return services.setups.for_vision(setup).model


def _room(setup: Setup, results: Sequence[Block], steps: int) -> int:
    """An even share of the tokens that the answer's model has left."""
    so_far = setup.with_blocks(*results, instruction(f"{_RESULTS} {_SOME_FAILED}"))
    left = setup.question_room() - so_far.question_tokens
    return max(left * 4 // 5 // (steps - len(results)) - _LINE_TOKENS, _FEWEST_TOKENS)


def _ends_the_answer(error: Exception) -> bool:
    asks_first = isinstance(error, InglenookError) and error.problem.remedy is Remedy.START
    return asks_first or isinstance(error, UnreachableError | ContextShrankError)
