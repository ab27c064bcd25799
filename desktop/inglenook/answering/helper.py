"""Calling a model outside the chat."""

from dataclasses import dataclass, replace

from inglenook.answering import long_work
from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.store.records import Attachment, Kind, Role


@dataclass(frozen=True, slots=True)
class ModelHelper:
    calls: ModelCalls
    setup: Setup

    @classmethod
    def that_sees(cls, services: Services, setup: Setup) -> "ModelHelper":
        return cls(services.calls, services.setups.for_vision(setup))

    @property
    def model(self) -> Model:
        return self.setup.model

    @property
    def context_length(self) -> int:
        return self.setup.budget.context_length

    def count(self, text: str) -> int:
        return self.setup.budget.count([PromptMessage(Role.USER, text)])

    def seconds_for(self, read: int, written: int) -> float:
        return long_work.seconds_for(self.model, self.calls.measured(self.model), read, written)

    async def ask(self, text: str, cap: int, picture: bytes | None = None) -> str:
        if picture is None:
            return await self.calls.help(self.setup, (), text, cap)
        item, blobs = Attachment(str(hash(picture)), "", Kind.PICTURE, len(picture)), MemoryBlobs()
        blobs.write(item.digest, Rendition.FOR_MODEL, picture)
        setup = replace(self.setup, history=replace(self.setup.history, blobs=blobs))
        return await self.calls.help(setup, (PromptMessage(Role.USER, "", (item,)),), text, cap)
