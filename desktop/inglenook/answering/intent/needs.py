"""What a question needs of a model, judged from it and from the chat before it."""

from inglenook.common.intent import Intent
from inglenook.composer.auto import Need, thinking_for
from inglenook.composer.snapshot import Effort
from inglenook.context.history import History
from inglenook.gateway.models.model import Model
from inglenook.store.blocks import BlockKind
from inglenook.store.parts import Thinking
from inglenook.store.records import Kind, Message, Role, Thread

_QUICKLY_READ = 4000  # characters


def need_of(intent: Intent, thread: Thread, history: History, current_model: str = "") -> Need:
    """`history` ends with the question."""
    *earlier, question = (message for message in history.messages if message.role is Role.USER)
    has_picture = thread.picture_aware and bool(history.pictures)
    follows_picture = intent.may_follow_up and any(message.pictures for message in earlier[-1:])
    return Need(
        intent.is_hard,
        picture=bool(question.pictures),
        earlier_picture=has_picture,
        about_picture=has_picture and (follows_picture or intent.is_about_picture),
        short_recording=any(item.is_short for item in question.of_kind(Kind.RECORDING)),
        current=current_model or history.last_model,
    )


def thinking_in_chat(effort: Effort, model: Model, history: History, intent: Intent) -> bool | str:
    """The value of Ollama's `think`. Where a change has the chat read again, Auto keeps to one."""
    if effort is not Effort.AUTO or model.family.thinking_is_suffix or not model.thinks:
        return thinking_for(effort, model, intent.is_hard)
    if Effort.OFF not in model.efforts:
        return thinking_for(effort, model, reasoning=True)
    # It turns on while reading again is quick, or has to happen anyway. It never turns off.
    size, last_model, question = len(history.summary), "", history.question
    for message in history.messages:
        if message.role is Role.USER:
            is_cheap = size <= _QUICKLY_READ or last_model != model.name
            thinks = is_cheap and intent.is_hard and message is question
        else:
            last_model = message.model or last_model
            thinks = last_model == model.name and _thought(message)
        if thinks:
            return True
        size += len(message.content + message.context) + _QUICKLY_READ * len(message.attachments)
    return False


def _thought(answer: Message) -> bool:
    was_on = any(block.kind is BlockKind.THINKING for block in answer.blocks)
    return was_on or any(type(part) is Thinking for part in answer.parts)
