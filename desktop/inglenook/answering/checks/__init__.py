"""Step 5: check the answer. A new check is one file here, and one line in the list below."""

from inglenook.answering.checks.check import Check, Doubt
from inglenook.answering.checks.miscopied import miscopied
from inglenook.store.records import Message

CHECKS: list[Check] = [miscopied]


def doubts_in(answer: Message, question: Message) -> list[Doubt]:
    return [doubt for check in CHECKS for doubt in check(answer, question)]
