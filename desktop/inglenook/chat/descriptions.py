"""Words that stand in for a picture once it is no longer attached."""

from inglenook.chat.caller import Caller
from inglenook.chat.plan import Plan
from inglenook.chat.prompt import Part
from inglenook.errors import InglenookError, Remedy
from inglenook.store.records import Attachment, Role

_INSTRUCTION = "What does {which} show, and what is written in it? Be brief and exact."


async def describe_attached(caller: Caller, plan: Plan) -> None:
    """After an answer, while the model still holds the pictures."""
    prompt = plan.prompt()
    attached = [picture for part in prompt for picture in part.pictures]
    for picture in plan.history.undescribed():
        if picture in attached:
            place = f"image {attached.index(picture) + 1} of the {len(attached)} above"
            instruction = _INSTRUCTION.format(which=place if len(attached) > 1 else "the image")
            if description := await caller.help(plan, prompt, instruction, _cap(plan)):
                _keep(plan, picture, description)


async def describe_alone(caller: Caller, plan: Plan, picture: Attachment, question: str) -> str:
    """Before an answer, for a model that will not see the picture."""
    instruction = _INSTRUCTION.format(which="the image")
    if question:
        instruction += f" Include whatever helps with this question: {question[:500]}"
    description = await caller.help(
        plan, (Part(Role.USER, "", (picture,)),), instruction, _cap(plan)
    )
    if not description:
        raise InglenookError(
            f"{plan.model.name} could not describe “{picture.name}”.", Remedy.RETRY
        )
    _keep(plan, picture, description)
    return description


def _cap(plan: Plan) -> int:
    return 80 if plan.model.toy else min(plan.budget.window // 16, 400)  # a toy invents the rest


def _keep(plan: Plan, picture: Attachment, description: str) -> None:
    plan.store.threads.describe(plan.thread.id, picture.name, picture.digest, description)
