"""Which model does each step, and in what order, so that the plan takes the least time."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from inglenook.answering.long_work import seconds_for
from inglenook.answering.plans.plan import Action, Task
from inglenook.gateway.models.measurements import Measurements
from inglenook.gateway.models.model import Model

_DISK_BYTES_PER_SECOND = 500e6  # until a load has been timed
_MOST_OTHERS = 2  # models, besides the chat's
_TOKENS_WRITTEN = {Action.READ: 80, Action.LOOK: 80, Action.WRITE: 200}
_TOKENS_OF_A_CALL = 30

Schedule = list[tuple[Task, Model | None]]  # None where no installed model can do it


@dataclass(frozen=True, slots=True)
class Scheduler:
    chat_model: Model  # it has just made the plan, and writes the answer
    others: Sequence[Model]  # on this computer, and small enough for it
    measurements: Measurements
    loaded: Collection[str]
    holds_at_once: Callable[[Collection[Model]], bool]
    tokens_read: Callable[[Task], int]

    def schedule(self, tasks: Sequence[Task]) -> Schedule:
        able = {task: self._able(task) for task in tasks}
        others = [model for model in self.others if any(model in each for each in able.values())]
        teams = (
            (self.chat_model, *team)
            for size in range(_MOST_OTHERS + 1)
            for team in combinations(others, size)
        )

        def done_by(team: Sequence[Model]) -> Schedule:
            def quickest(task: Task) -> Model | None:
                models = (model for model in team if model in able[task])
                return min(models, key=lambda model: self._seconds(task, model), default=None)

            return self._ordered([(task, quickest(task)) for task in tasks])

        return min(map(done_by, teams), key=self._cost)

    def _able(self, task: Task) -> list[Model]:
        """A very small model misreads, so it helps only where no larger one can."""
        if task.action is Action.LOOK:
            seeing = [model for model in (self.chat_model, *self.others) if model.sees]
            return [model for model in seeing if not model.trust.is_last_resort] or seeing
        is_call = task.action not in (Action.READ, Action.WRITE)
        others = (
            m for m in self.others if not m.trust.is_last_resort and (m.calls_tools or not is_call)
        )
        return [self.chat_model, *others]

    def _ordered(self, steps: Schedule) -> Schedule:
        """Each model's reading together, ending with the model that is needed next."""
        alone = [step for step in steps if step[0].stands_alone]
        later = [step for step in steps if not step[0].stands_alone]
        following = later[0][1] if later else None
        turns = [self.chat_model, *(model for _, model in alone)]
        alone.sort(key=lambda step: (step[1] == following != self.chat_model, turns.index(step[1])))
        return [*alone, *later]

    def _cost(self, steps: Schedule) -> tuple[int, float]:
        """The steps that nobody can do, and the seconds of the rest with their loads."""
        seconds = sum(self._seconds(task, model) for task, model in steps if model)
        held = [self.chat_model, *(model for model in self.others if model.name in self.loaded)]
        for model in (*(model for _, model in steps if model), self.chat_model):
            if model not in held:
                timed = self.measurements[model.name].load_seconds
                seconds += timed or model.size / _DISK_BYTES_PER_SECOND
                held = [*held, model] if self.holds_at_once([*held, model]) else [model]
        return sum(model is None for _, model in steps), seconds

    def _seconds(self, task: Task, model: Model) -> float:
        written = _TOKENS_WRITTEN.get(task.action, _TOKENS_OF_A_CALL)
        return seconds_for(model, self.measurements[model.name], self.tokens_read(task), written)
