"""What the window asks of spoken conversations. There is one at a time."""

import asyncio
from typing import TYPE_CHECKING

from inglenook.common.events import Emit
from inglenook.media.audio.transcriber import Transcriber
from inglenook.talking.updates import Recorded, TalkState

if TYPE_CHECKING:
    from inglenook.talking.ears import Ears
    from inglenook.talking.talk import Talk


class Talks:
    def __init__(self, transcriber: Transcriber) -> None:
        self._transcriber = transcriber
        self._talk: Talk | None = None

    async def begin(self, tell: Emit) -> None:
        def load() -> "Ears":
            from inglenook.talking.ears import Ears

            return Ears()

        await self._transcriber.load()
        ears = await asyncio.to_thread(load)
        from inglenook.talking.talk import Talk

        self.end()
        self._talk = Talk(self._transcriber, ears, tell)
        self._talk.follow_loudspeaker()

    def hear(self, recorded: Recorded) -> None:
        if self._talk:
            self._talk.hear(recorded)

    def answer_is(self, state: TalkState, number: int, sentence: str = "") -> None:
        if self._talk:
            self._talk.answer_is(state, number, sentence)

    def end(self) -> None:
        if self._talk:
            self._talk.end()
        self._talk = None
