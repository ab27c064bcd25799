"""How a model's context is shared out."""

from collections.abc import Iterable
from dataclasses import dataclass

from inglenook.answering.prompt.tokens import USUAL_PATCHES, TokenCounter, Weight, total
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.composer.snapshot import ContextEffort

MAX_PICTURES = 20
_ANSWER_TOKENS = 4096
_THRESHOLD_SCALE = {ContextEffort.AUTO: 1, ContextEffort.LIGHT: 0.5, ContextEffort.BALANCED: 0.8}


@dataclass(frozen=True, slots=True)
class Budget:
    context_length: int
    counter: TokenCounter
    threshold_percent: int
    effort: ContextEffort

    @property
    def limit(self) -> int:
        """The largest prompt: the rest of the context is for the reply."""
        return self.context_length - min(self.context_length // 4, 8192)

    @property
    def threshold(self) -> int:
        if self.effort is ContextEffort.FULL:
            return (
                self.limit * 19 // 20
            )  # just short, so that summarising still happens in the lull
        share = self.threshold_percent / 100 * _THRESHOLD_SCALE[self.effort]
        return min(int(self.context_length * share), self.limit)

    @property
    def summary_tokens(self) -> int:
        return min(self.context_length // 8, 1024)

    @property
    def pictures(self) -> int:
        """How many stay attached for follow-up questions: those that fit half the context."""
        each = self.counter.count(Weight(pictures=1, patches=USUAL_PATCHES))
        return max(1, min(self.context_length // 2 // each, MAX_PICTURES))

    def thinking_limit(self, prompt: Iterable[PromptMessage]) -> int:
        """What is left beyond it is for the answer."""
        room = self.context_length - self.count(prompt)
        return max(room - min(room // 2, _ANSWER_TOKENS), 1)

    def count(self, messages: Iterable[PromptMessage]) -> int:
        return self.counter.count(total(message.weight for message in messages))
