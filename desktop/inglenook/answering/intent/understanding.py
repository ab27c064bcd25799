"""Understanding a question once: while it is typed if there is a pause, or else as it is sent."""

from collections.abc import Sequence

from inglenook.answering.intent import questions
from inglenook.common.intent import Intent
from inglenook.gateway.calls.queue import Priority, Ticket
from inglenook.gateway.gateway import Gateway
from inglenook.intents.classifier import Classifier, by_letters
from inglenook.intents.labels import Scores
from inglenook.store.records import Message

_KEPT = 8


class Understanding:
    def __init__(self, gateway: Gateway, classifier: Classifier) -> None:
        self._gateway = gateway
        self._classifier = classifier
        self._recent: dict[str, Scores] = {}

    def so_far(self, question: Message) -> Intent:
        """With no waiting."""
        scores = self._recent.get(questions.asking_part(question.content))
        return questions.intent_of(question, scores) if scores else questions.by_form(question)

    def at_a_glance(self, question: Message) -> Intent:
        """By its letters, unless more is known already."""
        text = questions.asking_part(question.content)
        return questions.intent_of(question, self._recent.get(text) or by_letters([text])[0])

    async def of(self, question: Message, *, by_meaning: bool = True) -> Intent:
        if (text := questions.asking_part(question.content)).strip():
            (scores,) = await self.classify([text], by_meaning=by_meaning)
            self._recent = dict([*list(self._recent.items())[-_KEPT:], (text, scores)])
        return self.so_far(question)

    async def classify(self, texts: Sequence[str], *, by_meaning: bool = True) -> list[Scores]:
        """It joins no line: which model answers, and so which line, depends on it."""
        embedder = self._gateway.embedder(Ticket(priority=Priority.SIDE_QUESTION))
        return await self._classifier.classify(texts, embedder if by_meaning else None)
