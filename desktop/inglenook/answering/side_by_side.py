"""One question, answered by two or three models. Their answers are versions of one."""

from collections.abc import Sequence
from dataclasses import replace

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.gateway.gateway import Gateway
from inglenook.store.records import MAX_SIDE_BY_SIDE, Message, Role, Status, new_id


def answers_to(question: Message, models: Sequence[str]) -> list[Message]:
    """An ordinary answer if no model is named. Rivals are known by being begun at one moment."""
    answer = Message(question.thread_id, question.id, Role.ASSISTANT, status=Status.RUNNING)
    if not models:
        return [answer]
    if not 2 <= len(set(models)) == len(models) <= MAX_SIDE_BY_SIDE:
        raise InglenookError(tr("Choose two or three models to compare."))
    return [replace(answer, id=new_id(), model=name) for name in models]


def can_run_at_once(gateway: Gateway, question: Message, answers: Sequence[Message]) -> bool:
    if question.documents_and_recordings:  # the first transcribes or indexes them for the rest
        return False
    if not gateway.machine.gpu_room:  # on a processor, two at once take twice as long as in turn
        return False
    names = {answer.model for answer in answers}
    return gateway.holds_at_once([model for model in gateway.models if model.name in names])
