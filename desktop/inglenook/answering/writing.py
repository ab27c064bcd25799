"""Step 4: the model writes its answer, and uses tools on the way."""

from dataclasses import dataclass, replace

from inglenook.answering import continuing
from inglenook.answering.live import LiveAnswer
from inglenook.answering.mending import call_written_in, may_be_a_call
from inglenook.answering.prompt.writer import Prompt, PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.answering.tool_calls import use_tool
from inglenook.answering.tool_pictures import describe_unseen
from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import Chunk, Outcome
from inglenook.store.parts import Step
from inglenook.store.records import Role

REPEATING = Problem(Say.REPEATING(), Remedy.RETRY)
_MOST_NOTES, _START = 4000, 40  # characters
_ANSWER_NOW = "(You have thought enough. Your notes end: …{notes})\n\nNow give your answer."


@dataclass(slots=True)
class Writing:
    services: Services
    answer: LiveAnswer
    has_left_prompt: bool = False  # Ollama no longer holds the chat as its next turn will send it

    async def write(self, setup: Setup, prompt: Prompt) -> Problem | None:
        """Calls the model, and again after each round of tools. Says why, if it is cut short."""
        answer, budget = self.answer, setup.budget

        def so_far() -> Prompt:
            return (*prompt, setup.writer.so_far(answer.message, with_thinking=True))

        answer.doing(tr("Reading"))
        first_call = self._go_on if setup.options.continues else self._call
        outcome = await first_call(setup, prompt)
        while outcome.tool_calls and setup.tools:
            for call in outcome.tool_calls:
                if not await use_tool(self.services.calls, setup, so_far(), answer, call):
                    setup = replace(setup, tools=())
                    break
            setup = await describe_unseen(setup, self.services, answer)
            answer.doing(tr("Reading the results"))
            outcome = await self._call(setup, so_far())
        answer.update(tokens_per_second=outcome.tokens_per_second)
        if not self.has_left_prompt:
            self.services.calls.hold(setup, so_far())
        if outcome.repeats_itself and not outcome.words.strip():
            raise InglenookError(REPEATING.text, REPEATING.remedy)
        if outcome.cut_short and outcome.thoughts and not outcome.words.strip():
            raise InglenookError(
                tr(
                    "{model} used up its room on thinking. Give it a longer context length in "
                    "Models, or choose another model.",
                    model=setup.model.name,
                ),
                Remedy.RETRY,
            )
        if outcome.repeats_itself:
            return REPEATING
        if outcome.cut_short:
            full = outcome.prompt_tokens + outcome.reply_tokens >= budget.context_length - 8
            return Problem(Say.CONTEXT_FULL() if full else Say.LENGTH_LIMIT(), Remedy.CONTINUE)
        if not answer.message.content.strip():
            raise InglenookError(
                tr("{model} gave an empty answer.", model=setup.model.name), Remedy.RETRY
            )
        return None

    async def _go_on(self, setup: Setup, prompt: Prompt) -> Outcome:
        answer = self.answer
        prompt = continuing.prompt_for(setup, prompt, answer.message)
        if prompt[-1].role == Role.ASSISTANT:
            return await self._call(setup, prompt)
        answer.begin_call()
        joiner = continuing.Joiner(setup.writer.so_far(answer.message).text, answer.add_text)
        try:
            return await self.services.calls.answer(setup, prompt, joiner.add)
        finally:
            joiner.finish()

    async def _call(self, setup: Setup, prompt: Prompt) -> Outcome:
        """If thinking takes all that it may, the model is asked to answer from where it got to."""
        answer = self.answer
        outcome = await self._stream(setup, prompt)
        if outcome.cut_short and outcome.thoughts and not outcome.words.strip():
            step, self.has_left_prompt = Step(Say.STOPPED_THINKING(), Say.MORE_ROOM()), True
            if outcome.repeats_itself:
                step = Step(Say.THOUGHT_IN_CIRCLES(), Say.ASKED_TO_ANSWER())
            answer.add_part(step)
            answer.doing(tr("Reading"))
            # In characters, so at most about a third of the tokens that it thought.
            notes = outcome.thoughts[-min(setup.budget.thinking_limit(prompt), _MOST_NOTES) :]
            setup = setup.without_thinking()
            prompt = (*prompt, PromptMessage(Role.USER, _ANSWER_NOW.format(notes=notes)))
            outcome = await self._stream(setup, prompt)
        if not outcome.tool_calls and (call := call_written_in(outcome.words, setup.tools)):
            answer.add_text(Chunk(thoughts=outcome.thoughts, afresh=True))
            return replace(outcome, tool_calls=(call,), words="")
        return outcome

    async def _stream(self, setup: Setup, prompt: Prompt) -> Outcome:
        """What a command has printed cannot be taken back, so words that may be a call wait."""
        start = ""

        def add(chunk: Chunk) -> None:
            nonlocal start
            start = (chunk.words if chunk.afresh else start + chunk.words).lstrip()[:_START]
            is_call = bool(setup.tools) and may_be_a_call(start)
            self.answer.add_text(replace(chunk, is_unsure=True) if is_call else chunk)

        self.answer.begin_call()
        return await self.services.calls.answer(setup, prompt, add)
