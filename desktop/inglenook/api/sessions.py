"""The sessions of /context_chat. A cached one is a thread, and a volatile one is in memory."""

import asyncio
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException

from inglenook.answering.options import TurnOptions
from inglenook.api.asking import SCRIPT, ask, attach, reply_of, snapshot_for
from inglenook.api.fields import Fields
from inglenook.chats.opening import WHOLE_BRANCH
from inglenook.chats.titles import first_words
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import QueueFullError
from inglenook.store.records import TEMPORARY, Attachment, Draft, Kind, Status, Thread, new_id

MAX_VOLATILE = 256  # past this, the one least recently used is dropped
_VOLATILE = "This session is kept in memory only. Send cache=true to keep it across restarts."


class Sessions:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._threads = engine.threads
        self._editor = engine.editor
        self._volatile: OrderedDict[str, None] = OrderedDict()
        self._locks: dict[str, asyncio.Lock] = {}
        self._waiting: Counter[str] = Counter()

    async def chat(self, fields: Fields) -> dict[str, Any]:
        known, cache = fields.text("uid"), fields.switch("cache", "true", "false")
        fields.text("prompt", required=True)
        uid = known or new_id()
        async with self._turn_of(uid):
            if known:
                thread = self._find(uid)
                thread = await self._keep(uid, thread) if cache and thread.temporary else thread
            else:
                cache = self._engine.settings.api_keeps_sessions if cache is None else cache
                thread = Thread(uid if cache else TEMPORARY + uid, persona=fields.text("persona"))
            reply = await self._answer(thread, fields)
            thread = self._find(uid, new=thread)
            await self._note_use(uid, thread)
        about = await self._about(thread)
        result = {"uid": uid, **reply, "context_usage": about["contextUsage"]}
        if about["images"]:
            result["image_context"] = {"mode": about["imageMode"], "images": about["images"]}
        if image := fields.upload("image"):
            result["verbalized"] = image.name
        if thread.temporary and not known:
            result["notice"] = f"{reply.get('notice', '')} {_VOLATILE}".lstrip()
        return result

    async def describe(self, uid: str) -> dict[str, Any]:
        return {"uid": uid, **await self._about(self._find(uid))}

    async def delete(self, uid: str) -> None:
        await self._engine.trash.erase(self._find(uid).id)
        self._volatile.pop(uid, None)

    async def _answer(self, thread: Thread, fields: Fields) -> dict[str, str]:
        engine, image = self._engine, fields.upload("image")
        mode = fields.switch("image_mode", "on", "off")
        mode = True if image and mode is None else mode
        options = TurnOptions(
            fields.text("persona"), fields.options(), replace(SCRIPT, tidies=True)
        )
        pictures: tuple[Attachment, ...] = ()
        try:
            pictures = (await attach(engine, thread, image, Kind.PICTURE),) if image else ()
            if mode not in (None, thread.picture_aware):
                thread = replace(thread, picture_aware=bool(mode))
                self._editor.change(thread.id, picture_aware=mode)
            answer = await ask(engine, thread, Draft(fields.text("prompt"), pictures), options)
        except BaseException:
            # The session goes on as if this had not been asked.
            if thread.leaf_id is None:
                await engine.trash.erase(thread.id)
            elif self._threads.find(thread.id):
                self._editor.rewind(thread.id, thread.leaf_id)
            await self._threads.store_of(thread.id).remove_unused(item.digest for item in pictures)
            raise
        return reply_of(answer)

    def _find(self, uid: str, new: Thread | None = None) -> Thread:
        """The window's own temporary chats are not sessions."""
        thread_id = new.id if new else TEMPORARY + uid if uid in self._volatile else uid
        thread = self._threads.find(thread_id) if not uid.startswith(TEMPORARY) else None
        if thread is None:
            raise HTTPException(404, "There is no session with that uid.")
        return thread

    @asynccontextmanager
    async def _turn_of(self, uid: str) -> AsyncIterator[None]:
        """Turns on one session follow each other, so that each sees the one before."""
        if self._waiting[uid] > self._engine.settings.queue_max_size:
            raise QueueFullError
        self._waiting[uid] += 1
        try:
            async with self._locks.setdefault(uid, asyncio.Lock()):
                await self._engine.runner.wait_for(uid)  # the window may be using it
                yield
        finally:
            self._waiting[uid] -= 1
            if not self._waiting[uid]:
                del self._waiting[uid], self._locks[uid]

    async def _note_use(self, uid: str, thread: Thread) -> None:
        if thread.temporary:
            self._volatile[uid] = None
            self._volatile.move_to_end(uid)
            if len(self._volatile) > MAX_VOLATILE:
                await self.delete(next(iter(self._volatile)))

    async def _keep(self, uid: str, volatile: Thread) -> Thread:
        """Moves a volatile session to the disk."""
        first = self._threads.memory.messages.branch(volatile.leaf_id, WHOLE_BRANCH)[0]
        title = first_words(Draft(first.content))
        kept = await self._editor.keep(volatile.id, id=uid, title=title)
        await self.delete(uid)
        return kept

    async def _about(self, thread: Thread) -> dict[str, Any]:
        store = self._threads.store_of(thread.id)
        branch = store.messages.branch(thread.leaf_id, WHOLE_BRANCH)
        messages = [message for message in branch if message.status is not Status.DELETED]
        report = await self._engine.runner.report(
            thread, Draft(), snapshot_for(self._engine), TurnOptions(caller=SCRIPT)
        )
        names = [
            *(each.name for each in store.threads.descriptions(thread.id)),
            *(p.name for m in messages for p in m.pictures),
        ]
        return {
            "cached": not thread.temporary,
            "turns": sum(1 for message in messages if message.content),
            "hasSummary": any(message.summary for message in messages),
            "contextUsage": min(round(100 * report.used / report.threshold), 100) if report else 0,
            "images": list(dict.fromkeys(names)),
            "imageMode": "on" if thread.picture_aware else "off",
            "createdAt": round(thread.created_at * 1000),
            "updatedAt": round(thread.updated_at * 1000),
        }
