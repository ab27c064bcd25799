"""What a plan is, how a model is asked for one, and what is made of its reply."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from inglenook.chats.titles import one_line
from inglenook.common.errors import InglenookError
from inglenook.common.intent import Job
from inglenook.common.phrases import Phrase, Say
from inglenook.context.file_names import is_named
from inglenook.documents.tables import is_table
from inglenook.store.database import scrub
from inglenook.store.records import Attachment, Kind

MAX_STEPS = 6
_TASK_CHARACTERS = 200


class Action(StrEnum):
    READ = "read"
    LOOK = "look"
    SEARCH = "search"  # the chat's documents and its Space
    WEB = "web"
    CALCULATE = "calculate"
    WRITE = "write"


JOBS = {
    Action.SEARCH: Job.SEARCH_FILES,
    Action.WEB: Job.SEARCH_WEB,
    Action.CALCULATE: Job.CALCULATE,
}
_EXPLAINED = {
    Action.READ: "reads one document",
    Action.LOOK: "looks at one picture",
    Action.SEARCH: "searches all of my files",
    Action.WEB: "searches the web",
    Action.CALCULATE: "does sums, on one table or on earlier results",
    Action.WRITE: "drafts text from earlier results",
}
_EXAMPLE_TASK = "Who signed it?"
_EXAMPLE = (
    'For “Who signed a.pdf and b.pdf?” the plan is {"steps": [{"do": "read", "file": "a.pdf", '
    f'"task": "{_EXAMPLE_TASK}"}}, {{"do": "read", "file": "b.pdf", "task": "{_EXAMPLE_TASK}"}}]}}'
)


@dataclass(frozen=True, slots=True)
class Task:
    action: Action
    wanted: str
    file: Attachment | None = None

    @property
    def stands_alone(self) -> bool:
        """It uses no other step's result, so it can run at any time."""
        return self.action in (Action.READ, Action.LOOK)

    @property
    def title(self) -> Phrase:
        say = {
            Action.READ: Say.TO_READ,
            Action.LOOK: Say.TO_LOOK,
            Action.SEARCH: Say.TO_SEARCH,
            Action.WEB: Say.TO_SEARCH_THE_WEB,
            Action.CALCULATE: Say.TO_CALCULATE_FROM if self.file else Say.TO_CALCULATE,
            Action.WRITE: Say.TO_WRITE,
        }[self.action]
        return say(name=self.file.name if self.file else "", wanted=self.wanted)


class UnusablePlanError(InglenookError):
    def __init__(self, why: Phrase) -> None:
        super().__init__(why)
        self.why = why


def instruction_for(request: str, files: Sequence[Attachment], actions: Collection[Action]) -> str:
    listed = "".join(f"\n- {file.name} ({_kind_of(file)})" for file in files)
    offered = "".join(f"\n- {action}: {_EXPLAINED[action]}" for action in actions)
    return (
        f"Plan the fewest steps, at most {MAX_STEPS}, that gather what is needed to answer my "
        f"request. A step does one of these:{offered}\n{_EXAMPLE}\n\n"
        f"My files:{listed or ' none'}\n\nMy request: {request}\n\nGive its plan, in JSON."
    )


def schema_for(files: Sequence[Attachment], actions: Collection[Action]) -> dict[str, Any]:
    fields = {
        "do": {"enum": list(actions)},
        "file": {"enum": [*(file.name for file in files), ""]},
        "task": {"type": "string", "maxLength": _TASK_CHARACTERS},
    }
    step = {"type": "object", "properties": fields, "required": list(fields)}
    steps = {"type": "array", "items": step, "minItems": 1, "maxItems": MAX_STEPS}
    return {"type": "object", "properties": {"steps": steps}, "required": ["steps"]}


def tasks_in(
    reply: object,
    request: str,
    files: Sequence[Attachment],
    attached: Collection[Attachment],
    actions: Collection[Action],
) -> list[Task]:
    """A file that is `attached` to the request gets a step even if the model forgot it."""
    steps = reply.get("steps") if isinstance(reply, dict) else reply
    if not (steps and isinstance(steps, list) and all(isinstance(each, dict) for each in steps)):
        raise UnusablePlanError(Say.PLAN_MISSING())
    wanted = one_line(request, _TASK_CHARACTERS) or "what it holds"
    planned = (_task(each, files, actions) for each in steps)
    # A small model may copy the example, whatever was asked.
    own = (replace(t, wanted=wanted) if t.wanted == _EXAMPLE_TASK else t for t in planned)
    tasks = list(dict.fromkeys(own))
    used = {task.file for task in tasks}
    forgotten = [Task(action_for(file), wanted, file) for file in attached if file not in used]
    tasks = [*forgotten, *tasks]
    while tasks and tasks[-1].action is Action.WRITE:  # that is the answer itself
        tasks.pop()
    if not tasks:
        raise UnusablePlanError(Say.PLAN_NEEDLESS())
    if len(tasks) > MAX_STEPS:
        raise UnusablePlanError(Say.PLAN_TOO_LONG(most=MAX_STEPS))
    return tasks


def action_for(file: Attachment) -> Action:
    """The kind of file decides: a table is never added up by eye."""
    if file.kind is Kind.PICTURE:
        return Action.LOOK
    return Action.CALCULATE if is_table(file.name) else Action.READ


def _kind_of(file: Attachment) -> str:
    return {Action.LOOK: "picture", Action.CALCULATE: "table"}.get(action_for(file), "document")


def _task(step: Mapping[str, Any], files: Sequence[Attachment], can: Collection[Action]) -> Task:
    action, name, wanted = (step.get(key) or "" for key in ("do", "file", "task"))
    if not (isinstance(action, str) and isinstance(name, str) and isinstance(wanted, str)):
        raise UnusablePlanError(Say.PLAN_MISSING())
    action, wanted = action.strip().lower(), one_line(scrub(wanted), _TASK_CHARACTERS)
    if not wanted:
        raise UnusablePlanError(Say.PLAN_WITHOUT_AIM())
    file = _file_named(name, files)
    if name and file is None and action != Action.WEB:
        raise UnusablePlanError(Say.PLAN_UNKNOWN_FILE(name=one_line(scrub(name))))
    if action not in can:
        raise UnusablePlanError(Say.PLAN_UNKNOWN_ACTION(action=one_line(scrub(action))))
    if action in (Action.WEB, Action.WRITE):
        return Task(Action(action), wanted)
    if file and (action != Action.CALCULATE or is_table(file.name)):
        return Task(action_for(file), wanted, file)
    if action in (Action.READ, Action.LOOK):
        raise UnusablePlanError(Say.PLAN_WITHOUT_FILE())
    return Task(Action(action), wanted)


def _file_named(name: str, files: Sequence[Attachment]) -> Attachment | None:
    exact = (file for file in files if file.name == name)
    alike = [file for file in files if is_named(file.name, name.casefold(), loosely=True)]
    return next(exact, alike[0] if len(alike) == 1 else None)
