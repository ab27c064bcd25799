"""Work that takes minutes tells its length first, and asks for leave."""

from inglenook.answering.live import LiveAnswer
from inglenook.chats.updates import Ask, Decision
from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.phrases import Phrase, Say
from inglenook.gateway.models.measurements import Measured
from inglenook.gateway.models.model import Model
from inglenook.store.records import Message, Status
from inglenook.store.store import Store

_BRIEF_SECONDS = 90
_FEW_STEPS = 30  # more than these is long whatever the guess says
_LAPTOP_BYTES_PER_SECOND = 25e9  # of memory, which a model goes through once for each token
_READS_FASTER_ON_CPU, _READS_FASTER_ON_GPU = 6, 30  # times, than it writes


def seconds_for(model: Model, measured: Measured, read: int, written: int) -> float:
    speed = measured.tokens_per_second or min(_LAPTOP_BYTES_PER_SECOND / max(model.size, 1), 100)
    faster = _READS_FASTER_ON_GPU if measured.gpu_share == 1 else _READS_FASTER_ON_CPU
    return (read / faster + written) / speed


async def begin(
    store: Store, answer: LiveAnswer, work: Phrase, steps: int, seconds: float, columns: str = ""
) -> None:
    stopped = Problem(Say.STOPPED_READING(), Remedy.GO_ON)
    if steps <= _FEW_STEPS and seconds <= _BRIEF_SECONDS:
        answer.if_stopped = stopped if columns else answer.if_stopped
        return
    length = Say.LONG_WORK(work=work, steps=steps, seconds=round(seconds))
    told = Say.MAY_STOP(length=length)
    if columns:
        length = told = Say.TABLE_TAKES(count=steps, seconds=round(seconds))
    answer.if_stopped = not_begun = Problem(told, Remedy.START)
    has_leave = answer.may_take_long or _was_told_before(store, answer.message)
    if not has_leave and await answer.ask(Ask(length, columns=columns)) is Decision.NO:
        raise InglenookError(not_begun.text, not_begun.remedy)
    answer.may_take_long, answer.if_stopped = True, stopped


def _was_told_before(store: Store, answer: Message) -> bool:
    """To have the question answered again, after being told, is to agree."""
    versions = map(store.messages.get, store.messages.children(answer.thread_id, answer.parent_id))
    return any(each and (each.is_put_off or each.status is Status.INTERRUPTED) for each in versions)
