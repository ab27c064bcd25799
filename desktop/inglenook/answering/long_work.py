"""Work that takes minutes tells its length first, and asks for leave."""

from inglenook.answering.live import LiveAnswer
from inglenook.chats.updates import Ask, Decision
from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.phrases import Phrase, Say
from inglenook.gateway.models.measurements import Measured
from inglenook.gateway.models.model import Model
from inglenook.store.records import Message, Status
from inglenook.store.store import Store

STOPPED = Problem(Say.STOPPED_READING(), Remedy.GO_ON)
_BRIEF_SECONDS = 90
_FEW_STEPS = 30  # more than these is long whatever the guess says
_LAPTOP_BYTES_PER_SECOND = 25e9  # of memory, which a model goes through once for each token
_READS_FASTER_ON_CPU, _READS_FASTER_ON_GPU = 6, 30  # times, than it writes


def seconds_for(model: Model, measured: Measured, read: int, written: int) -> float:
    speed = measured.tokens_per_second or min(_LAPTOP_BYTES_PER_SECOND / max(model.size, 1), 100)
    faster = _READS_FASTER_ON_GPU if measured.gpu_share == 1 else _READS_FASTER_ON_CPU
    return (read / faster + written) / speed


def is_long(steps: int, seconds: float) -> bool:
    return steps > _FEW_STEPS or seconds > _BRIEF_SECONDS


async def begin(store: Store, answer: LiveAnswer, work: Phrase, steps: int, seconds: float) -> None:
    if is_long(steps, seconds):
        length = Say.LONG_WORK(work=work, steps=steps, seconds=round(seconds))
        await ask_leave(store, answer, Ask(length), Say.MAY_STOP(length=length))


async def ask_leave(store: Store, answer: LiveAnswer, ask: Ask, if_put_off: Phrase) -> None:
    answer.if_stopped = not_begun = Problem(if_put_off, Remedy.START)
    has_leave = answer.may_take_long or _was_told_before(store, answer.message)
    if not has_leave and await answer.ask(ask) is Decision.NO:
        raise InglenookError(not_begun.text, not_begun.remedy)
    answer.may_take_long, answer.if_stopped = True, STOPPED


def _was_told_before(store: Store, answer: Message) -> bool:
    """To have the question answered again, after being told, is to agree."""
    versions = map(store.messages.get, store.messages.children(answer.thread_id, answer.parent_id))
    return any(each and (each.is_put_off or each.status is Status.INTERRUPTED) for each in versions)
