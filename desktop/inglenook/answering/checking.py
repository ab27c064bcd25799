"""Step 5: the finished answer is corrected, tied to its sources, and doubted."""

import asyncio

from inglenook.answering.live import LiveAnswer
from inglenook.answering.setup import Setup
from inglenook.common.logs import explain
from inglenook.documents.tables import DOCUMENT_ENDINGS, ENDINGS
from inglenook.store.blocks import BlockKind
from inglenook.store.parts import Parts


async def check(setup: Setup, answer: LiveAnswer, *, is_whole: bool) -> None:
    message, history = answer.message, setup.history
    blocks = (block for each in (*history.messages, message) for block in each.blocks)
    has_tables = any(block.kind is BlockKind.TABLE for block in blocks)
    endings = (*ENDINGS, *DOCUMENT_ENDINGS)
    others = (
        [*history.piled, *setup.store.space_files.used_by(setup.thread, endings)]
        if has_tables
        else []
    )

    def work() -> Parts:
        from inglenook.answering.checks import checked
        from inglenook.answering.checks.in_view import evidence_for

        system, lacks_subject = setup.persona.system, setup.intent.lacks_subject
        evidence = evidence_for(history, message, system, others, lacks_subject=lacks_subject)
        return checked(message.parts, evidence, answer.marks, is_whole=is_whole)

    try:
        answer.update(parts=await asyncio.to_thread(work))
    except Exception as error:  # noqa: BLE001  (the answer must not be lost; a bug is logged)
        explain(error)
