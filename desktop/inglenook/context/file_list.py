"""How many files a chat has to draw on, and their names."""

from collections.abc import AsyncIterator

from inglenook.common.phrases import Say
from inglenook.context.file_names import listing
from inglenook.context.source import Context, ContextRequest, key_of
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.parts import Step

_IN_PASSING, _WHEN_ASKED = 600, 12_000  # characters


async def file_list(request: ContextRequest) -> AsyncIterator[Context]:
    """Once in a chat, and again when they change or are asked about."""
    thread, store, is_asked = request.thread, request.store, request.intent.is_about_files
    if not (is_asked or request.work.helper.model.trust.ignores_asides):
        return
    names = [each.name for each in store.space_files.used_by(thread)]
    names += [each.name for each in store.space_files.unread_for(thread)]
    if is_asked:
        names += [each.name for each in store.messages.all_attached(request.question.id)]
    text, shown = listing(names, min(_WHEN_ASKED if is_asked else _IN_PASSING, request.room))
    if names and (is_asked or key_of(text) not in request.told(BlockKind.FILE_LIST)[-1:]):
        block = Block(BlockKind.FILE_LIST, f"(You have {text}.)", keys=(key_of(text),))
        title = Say.LISTED_FILES(shown=shown, count=len(names))
        yield Context(block, step=Step(title, "\n".join(names[:shown])) if is_asked else None)
