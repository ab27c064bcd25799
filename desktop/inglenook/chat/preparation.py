"""What is done for a question before the model answers it. Each step shows on the answer."""

import asyncio
import io
import time
from dataclasses import dataclass, replace

from inglenook.chat.caller import Caller
from inglenook.chat.descriptions import describe_alone
from inglenook.chat.listening import Listener
from inglenook.chat.live import LiveAnswer
from inglenook.chat.plan import Plan, Planner
from inglenook.chat.prompt import Part
from inglenook.chat.reading import Reader
from inglenook.errors import InglenookError
from inglenook.media import attachments, documents
from inglenook.recall.memory import Recollection
from inglenook.store.blobs import Blobs, MemoryBlobs, Rendition
from inglenook.store.records import Attachment, Kind, Message, Role, Step

_EARLIER_PICTURES = 4  # described for a model that joins a thread, newest first
_EARLIER_DOCUMENTS = 8
_READ_PAGE = "What is written on this page? Give all of its words exactly, and nothing else."
_MEMORIES = "Things that I told you in earlier chats. Use them only if they are relevant:"
_FOR_THE_EAR = (
    "(Your answer will be read aloud. Use short, plain sentences, without lists, tables or code.)"
)


async def transcribe(listener: Listener, blobs: Blobs, answer: LiveAnswer, item: Attachment) -> str:
    answer.doing(f"Transcribing {item.name}")
    return await listener.transcript(
        blobs, item, lambda share: answer.doing(f"Transcribing {item.name}, {share:.0%}")
    )


@dataclass(frozen=True, slots=True)
class Preparation:
    planner: Planner
    caller: Caller
    listener: Listener
    recollection: Recollection
    answer: LiveAnswer

    async def run(self, plan: Plan) -> Plan:
        question = plan.history.messages[-1]
        await self._listen(plan, question)
        await self._describe(plan, question)
        await self._read_scans(plan, question)
        # A fresh start each time: another model, or other settings, may be answering now.
        plan.store.messages.brief(question.id, "", set_aside=False)
        plan = plan.at(question.id)
        set_aside = plan.overflows_with_documents()
        notes = [
            await self._recall(plan, question),
            await self._read_long(plan, question, set_aside),
            _FOR_THE_EAR if plan.snapshot.speech else "",
        ]
        plan.store.messages.brief(question.id, "\n\n".join(filter(None, notes)), set_aside)
        return plan.at(question.id)

    async def _listen(self, plan: Plan, question: Message) -> None:
        blobs = plan.history.blobs
        for message in plan.history.messages:
            for recording in message.of_kind(Kind.RECORDING):
                heard = plan.model.hears and recording.is_short
                if message is question:
                    self.listener.check_audible(blobs, recording)
                    if not heard or blobs.has(recording.digest, Rendition.TEXT):
                        text = await transcribe(self.listener, blobs, self.answer, recording)
                        self.answer.step(Step(f"Transcribed {recording.name}", text[:20_000]))
                elif not heard and self.listener.is_ready():
                    try:
                        await transcribe(self.listener, blobs, self.answer, recording)
                    except InglenookError:  # the model is told of a recording that it cannot hear
                        continue

    async def _describe(self, plan: Plan, question: Message) -> None:
        attached = {item for part in plan.prompt() for item in part.media}
        unseen = [picture for picture in plan.history.undescribed() if picture not in attached]
        earlier = [picture for picture in unseen if picture not in question.pictures]
        wanted = [picture for picture in question.pictures if picture not in attached]
        try:
            eyes = self.planner.with_eyes(plan)
        except InglenookError:
            if wanted:
                raise
            return  # the model is told that there were pictures it cannot see
        if plan.thread.picture_aware:
            wanted += earlier[-_EARLIER_PICTURES:]
        for picture in wanted:
            self.answer.doing(f"{eyes.model.name} is describing {picture.name}")
            if picture in unseen:
                text = await describe_alone(self.caller, eyes, picture, question.content)
                title = f"{eyes.model.name} described {picture.name}"
            else:
                text = plan.history.descriptions[picture.name][1]
                title = f"Read the description of {picture.name}"
            self.answer.step(Step(title, text))

    async def _read_scans(self, plan: Plan, question: Message) -> None:
        blobs = plan.history.blobs
        for item in question.of_kind(Kind.TEXT):
            text = attachments.text_of(blobs, item) or ""
            if not (pages := documents.scanned_pages(text)):
                continue
            original = attachments.content_of(blobs, item, Rendition.ORIGINAL)
            try:
                eyes = self.planner.with_eyes(plan)
            except InglenookError as error:
                if len(pages) * 2 > text.count("[p. "):
                    raise error.with_cause(f"“{item.name}” is a scan.") from error
                left = f"Pages {', '.join(map(str, pages))}. {error}"
                self.answer.step(Step(f"Could not read the scanned pages of {item.name}", left))
                continue
            read = []
            for number, page in enumerate(pages, start=1):
                self.answer.doing(f"{eyes.model.name} is reading scan {number} of {len(pages)}")
                words = await self._read_page(eyes, item.name, original, page)
                read.append(f"[p. {page}]\n{words}")
                text = documents.with_page_read(text, page, words)
                blobs.write(item.digest, Rendition.TEXT, text.encode())  # Stop loses no page
            self.answer.step(
                Step(f"{eyes.model.name} read the scans in {item.name}", "\n\n".join(read))
            )

    async def _read_page(self, eyes: Plan, name: str, original: bytes, page: int) -> str:
        scratch = MemoryBlobs()
        image = await asyncio.to_thread(documents.render_page, name, original, page)
        picture = await asyncio.to_thread(
            attachments.add, scratch, name, io.BytesIO(image), len(image)
        )
        eyes = replace(eyes, history=replace(eyes.history, blobs=scratch))
        cap = 200 if eyes.model.toy else min(eyes.budget.window // 3, 2000)
        words = await self.caller.help(eyes, (Part(Role.USER, "", (picture,)),), _READ_PAGE, cap)
        return words or "[nothing could be read on this page]"

    async def _recall(self, plan: Plan, question: Message) -> str:
        if not plan.uses_memory:
            return ""
        found = await self.recollection.recall(
            question.content, plan.thread.id, self.planner.embedder()
        )
        room, lines = plan.budget.window // 8, []
        for memory in found:
            day = time.strftime("%Y-%m-%d", time.localtime(memory.created_at))
            line = f"- {memory.text} ({day})"
            room -= plan.budget.count([Part(Role.USER, line)])
            if room >= 0:
                lines.append((memory, line))
        if not lines:
            return ""
        shown = [f"{m.text}\nFrom “{m.title}”" if m.title else m.text for m, _ in lines]
        count = "1 memory" if len(lines) == 1 else f"{len(lines)} memories"
        self.answer.step(Step(f"Used {count}", "\n\n".join(shown)))
        told = "".join(message.briefing for message in plan.history.messages)
        new = [line for _, line in lines if line not in told]
        return "\n".join([_MEMORIES, *new]) if new else ""

    async def _read_long(self, plan: Plan, question: Message, set_aside: bool) -> str:
        attached = question.worded if set_aside else ()
        whole = {item for m in plan.history.messages if not m.set_aside for item in m.attachments}
        kinds = (Kind.TEXT, Kind.RECORDING)
        earlier = plan.store.messages.attachments_up_to(question.id, kinds, _EARLIER_DOCUMENTS)
        earlier = [item for item in earlier if item not in whole]
        if not attached and (question.attachments or not earlier):
            return ""
        self.answer.doing("Looking through the document")
        reader = Reader(self.caller, plan, self.answer.doing)
        reading = await reader.read(attached, earlier, question.content)
        if reading is None:
            return ""
        self.answer.step(reading.step)
        return reading.briefing
