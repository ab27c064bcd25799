"""Today's date and time zone, once a day in each chat, and the time of day when it is wanted."""

from collections.abc import AsyncIterator
from datetime import datetime

from inglenook.context.source import Context, ContextRequest
from inglenook.store.blocks import Block, BlockKind
from inglenook.tools.calculator.dates import in_words


async def date_and_zone(request: ContextRequest) -> AsyncIterator[Context]:
    is_wanted = request.work.helper.model.trust.ignores_asides or request.intent.is_about_time
    if is_wanted and BlockKind.DATE not in request.withheld:
        moment, with_time = now(), request.intent.is_about_time
        keys = (f"{moment:%Y-%m-%d%z}", *[f"{moment:%Y-%m-%d %H:%M%z}"] * with_time)
        if keys[-1] not in request.told(BlockKind.DATE):
            yield Context(Block(BlockKind.DATE, _note(moment, with_time=with_time), keys=keys))


def now() -> datetime:
    return datetime.now().astimezone()


def _note(moment: datetime, *, with_time: bool) -> str:
    offset, name = f"{moment:%z}", moment.tzname() or ""
    zone = f"UTC{offset[:3]}:{offset[3:5]}"
    if name[:1].isalpha() and not name.startswith("UTC"):
        zone = f"{name}, {zone}"
    time = f" The time is {moment:%H:%M}." if with_time else ""
    return f"(Today is {in_words(moment.date())}.{time} Time zone: {zone}.)"
