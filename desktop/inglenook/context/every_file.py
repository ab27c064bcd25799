"""Going through every file, for a request that is about all of them or about each."""

import asyncio
from collections.abc import AsyncIterator, Sequence

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.progress import Countdown, Wait
from inglenook.common.stored_names import NOT_READ
from inglenook.common.translation import english, tr
from inglenook.context.citing import cited
from inglenook.context.counts import counts
from inglenook.context.file_names import listing
from inglenook.context.notes import NoteTaker, as_excerpt, sought_in
from inglenook.context.one_file import BRIEF_TOKENS, PASSAGE_ROOM, NoMatchError, glean
from inglenook.context.source import Context, ContextRequest, Source
from inglenook.documents.pages import has_words
from inglenook.documents.stored import text_of
from inglenook.search.passages import Excerpt, excerpts_of
from inglenook.store.blobs import Blobs
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.parts import Step
from inglenook.store.records import Attachment

_ALL = "These are all {} of my files."
_NOTES = "This is from each of my {} files."
_NOTHING = "(Nothing came from {}. Tell me so.)"
_MOST_TOKENS, _NOTE_TOKENS, _LEAST_SHARE = 6000, 250, 100
_MOST_OF_A_QUESTION, _MOST_LISTED = 1000, 600  # characters


async def every_file(
    request: ContextRequest, files: Sequence[Attachment], passages: Source
) -> AsyncIterator[Context]:
    work, blobs, room = request.work, request.store.blobs, min(request.room * 2 // 3, _MOST_TOKENS)
    await work.media.read(files, Wait(work.doing))
    work.doing(tr("Looking through your files"))
    sizes, nothing = await asyncio.to_thread(_measured, request, files)
    taker = NoteTaker(request, request.question.content, min(_NOTE_TOKENS, max(room // 4, 16)))
    is_all = sum(sizes.values()) <= room
    long = {} if is_all else {file: size for file, size in sizes.items() if size > BRIEF_TOKENS}
    await _begin(request, long, taker.cap)
    found, countdown, done = list[Excerpt](), Countdown(0, len(long)), 0
    for file in sizes:
        if file not in long:
            found += await asyncio.to_thread(_whole, blobs, file)
            continue
        await work.give_way()
        work.doing(
            countdown.with_time_left(
                tr("Reading file {done:,} of {count:,}", done=done + 1, count=len(long)), done
            )
        )
        done, share = done + 1, max(room * 4 // 5 // len(sizes), _LEAST_SHARE)
        try:
            found += await _read(request, file, share, taker.cap, passages)
        except NoMatchError:
            nothing[file.name] = Say.NOTHING_MATCHED()
    if found:
        names = list(dict.fromkeys(each.source for each in found))
        found, _ = await taker.condensed(found, room)
        heading, title = (
            (_ALL if is_all else _NOTES).format(len(names)),
            Say.READ_EVERY(count=len(names), names=names),
        )
        model = work.helper.model.name * (not is_all)
        read = await asyncio.to_thread(cited, request, files, found, heading, title, model)
        counted = (
            await asyncio.to_thread(counts, blobs, list(sizes))
            if request.intent.wants_all_read
            else []
        )
        yield Context(*read.blocks, *counted, step=read.step)
    if nothing:
        why = Say.LINES(texts=[Say.OF_ATTACHMENT(name=n, note=w) for n, w in nothing.items()])
        told = Block(BlockKind.FILE_LIST, _NOTHING.format(listing([*nothing], _MOST_LISTED)[0]))
        yield Context(told, step=Step(Say.GAVE_NOTHING(count=len(nothing), names=[*nothing]), why))


def _measured(
    request: ContextRequest, files: Sequence[Attachment]
) -> tuple[dict[Attachment, int], dict[str, str]]:
    """The tokens of those that have text, and why each of the others has none. It blocks."""
    sizes, nothing = dict[Attachment, int](), dict[str, str]()
    for file in files:
        try:
            text = text_of(request.store.blobs, file) or ""
        except InglenookError as error:
            nothing[file.name] = str(error)
            continue
        if file.is_stand_in:
            nothing[file.name.removesuffix(NOT_READ)] = text
        elif has_words(text):
            sizes[file] = request.work.helper.count(f"{file.name}, line 1\n{text}")
        else:
            nothing[file.name] = request.work.media.problems.get(file.digest) or Say.NO_TEXT_IN_IT()
    return sizes, nothing


async def _begin(request: ContextRequest, sizes: dict[Attachment, int], cap: int) -> None:
    steps, tokens = len(sizes), sum(min(size, 2 * PASSAGE_ROOM) for size in sizes.values())
    if request.intent.wants_all_read:
        steps = tokens = 0
        for file in sizes:
            taker, excerpts = await asyncio.to_thread(_taker, request, file, cap)
            parts, size = await taker.left_to_read(excerpts)
            steps, tokens = steps + parts, tokens + size
    work = Say.READING_ALL(names=[Say.FILES(count=len(sizes))])
    await request.work.begin(work, steps, request.work.helper.seconds_for(tokens, steps * cap // 2))


async def _read(
    request: ContextRequest, file: Attachment, room: int, cap: int, passages: Source
) -> list[Excerpt]:
    if request.intent.wants_all_read:
        taker, excerpts = await asyncio.to_thread(_taker, request, file, cap)
        return await taker.notes_on(excerpts)
    wanted = request.question.content[:_MOST_OF_A_QUESTION]
    read, some, note, quoted = await glean(request, file, wanted, room, passages)
    said = f"{note}{f' ({english(some)}.)' * bool(some)}\nIn its own words: “{quoted}”".lstrip()
    return [as_excerpt(said, read)] if quoted else read


def _taker(request: ContextRequest, file: Attachment, cap: int) -> tuple[NoteTaker, list[Excerpt]]:
    """Each file has notes of its own, so a change to one leaves the others' as they are."""
    excerpts = _whole(request.store.blobs, file)
    return NoteTaker(request, sought_in(request.question.content, excerpts), cap), excerpts


def _whole(blobs: Blobs, file: Attachment) -> list[Excerpt]:
    return list(excerpts_of(file, text_of(blobs, file) or ""))
