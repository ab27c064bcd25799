"""The one door to Ollama."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.events import Emit
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.gateway import advice
from inglenook.gateway.calls.cancelling import Cancelling
from inglenook.gateway.calls.embedding import Embedding, embedding_model, prefixes_of
from inglenook.gateway.calls.payload import payload_for
from inglenook.gateway.calls.queue import Priority, Queue, Ticket
from inglenook.gateway.calls.wire import (
    ChatMessage,
    ContextShrankError,
    Loaded,
    OnText,
    Outcome,
    OutOfMemoryError,
    Request,
    UnknownModelError,
    UnreachableError,
)
from inglenook.gateway.lifecycle import Lifecycle
from inglenook.gateway.model_list import InstalledModels
from inglenook.gateway.models.context_lengths import ContextLengths
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.measurements import Measurements
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import (
    WAITS_FOR_THE_SLOT,
    EmbedderWanted,
    GatewayStatus,
    MachineChanged,
    MemoryAdvice,
    ModelsChanged,
    State,
)
from inglenook.search.embedder import Embedder
from inglenook.store.database import Database
from inglenook.store.settings import Settings

if TYPE_CHECKING:
    from inglenook.gateway.calls.client import Client
    from inglenook.gateway.server.connection import Connection

_MACHINE, _OFFERED = "machine", "search model offered"
_ALREADY_LOADED_SECONDS = 0.3


class Gateway:
    def __init__(self, home: Home, settings: Settings, db: Database, emit: Emit) -> None:
        self._home = home
        self.settings = settings
        self._db = db
        self._emit = emit
        self._connected = False
        self._problem: Problem | None = None
        self._restart: asyncio.Task[None] | None = None
        self._cancelling = Cancelling()
        self._refreshing = asyncio.Lock()  # so that questions reach the queue in their order
        self._installed = InstalledModels(db, emit)
        self._embedding = Embedding()
        self._has_offered_embedder = False
        self._advice: dict[str, MemoryAdvice] = {}  # by model, until its next answer
        self.status = GatewayStatus()
        self.context_lengths = ContextLengths(db)
        self.measurements = Measurements(db)
        self.queue = Queue(settings.queue_concurrency, settings.queue_max_size, self._report)
        self.lifecycle = Lifecycle(self._load, self._unload, self._report)
        self._apply_timers()

    @cached_property
    def connection(self) -> "Connection":
        return self._new_connection()

    @cached_property
    def machine(self) -> Machine:
        """As last seen, until Ollama is up."""
        now, seen = self.connection.machine, self._db.get_state(_MACHINE)
        return Machine(**seen) if seen and seen["memory"] == now.memory else now

    @property
    def models(self) -> tuple[Model, ...]:
        return self._installed.models

    @property
    def ready(self) -> Collection[str]:
        """The names of the models that are loaded."""
        return self.lifecycle.ready

    @property
    def is_on_this_computer(self) -> bool:
        return self.connection.machine.memory is not None

    def uses_second_slot(self, model: Model) -> bool:
        """Whether a side question would now run beside an answer, and so without its cache."""
        return self.queue.running > 0 and model.slots(self.machine) > 1

    def context_length(self, model: Model) -> int:
        return self.context_lengths.of(model, self.machine, self.settings.context_tokens)

    def holds_at_once(self, models: Collection[Model]) -> bool:
        """Ollama unloads a model rather than let the next one spill off the GPU."""
        local, machine = (model for model in models if not model.remote), self.machine
        size = sum(model.memory_for(self.context_length(model), machine) for model in local)
        return size <= (machine.gpu_room or machine.room)

    def set_context_length(self, name: str, tokens: int) -> None:
        """0 is automatic. The model is loaded again when it is next used."""
        self.context_lengths.choose(name, tokens)
        self._advice.pop(name, None)
        self._forget(name)
        self._emit(ModelsChanged(self.models))

    async def configure(self, settings: Settings, *, new_password: bool = False) -> None:
        moved = settings.ollama_address != self.settings.ollama_address
        self.settings = settings
        self._apply_timers()
        self.queue.resize(settings.queue_concurrency, settings.queue_max_size)
        if moved or new_password:
            await self.reconnect()

    async def reconnect(self) -> None:
        """Our own server ends, unless another process uses it, and is started again."""
        old, self.connection = self.connection, self._new_connection()
        self._connected, self._problem = False, None
        self.lifecycle.keep_only()
        await old.close()
        await self.check()
        self._note_machine()

    async def check(self) -> None:
        """Brings the status up to date with what has happened behind our back."""
        with suppress(InglenookError):  # the status says what is wrong
            await self.refresh()
            await self.loaded()

    async def loaded(self) -> dict[str, Loaded]:
        """The models in memory, whoever loaded them."""
        async with self.client() as client:
            self.lifecycle.keep_only(loaded := await client.loaded())
        return loaded

    async def unload(self, name: str) -> None:
        """Ollama lets an answer that is using it finish first."""
        async with self.client() as client:
            await client.unload(name)
        self._forget(name)

    def unload_all(self) -> None:
        """At once if nothing is running, else as soon as nothing is."""
        self.lifecycle.unload()

    async def delete(self, name: str) -> None:
        with suppress(UnknownModelError):
            await self.unload(name)
            async with self.client() as client:
                await client.delete(name)
        await self.refresh()

    async def refresh(self) -> tuple[Model, ...]:
        async with self._refreshing, self.client() as client:
            return await self._installed.refresh(client)

    async def chat(self, request: Request, ticket: Ticket, on_text: OnText) -> Outcome:
        async with self._turn_with(request.model, ticket):
            if request.is_helper and request.model.slots(self.machine) > 1:
                send = partial(self._send, request)
                return await self._cancelling.run(ticket.thread_id, send, on_text)
            return await self._send(request, on_text)

    async def read_in(self, request: Request, ticket: Ticket) -> Outcome:
        """Has Ollama read a prompt into its cache, ahead of the question that will extend it."""
        # Ollama has no call that only reads, and takes a cap of 0 for no cap.
        request = replace(request, options={"temperature": 0, "num_predict": 1}, is_helper=True)
        family = request.model.family
        if not family.has_checkpoints:  # the checkpoint at the end must hold no made-up message
            request = replace(request, messages=(*request.messages, ChatMessage("user", "…")))
        elif family.thinking_is_suffix:
            request = replace(request, think=False)
        return await self.chat(request, ticket, lambda _: None)

    async def load(self, model: Model, ticket: Ticket) -> None:
        async with self._turn_with(model, ticket):
            pass

    def embedder(self, ticket: Ticket) -> Embedder | None:
        if (model := embedding_model(self.models)) is None:
            return None
        embed = partial(self.embed, model, ticket)
        return Embedder(f"{model.name} {model.digest}", embed, *prefixes_of(model))

    def offer_embedder(self) -> None:
        """To someone who has a model and no search model, until a window has shown that."""
        is_wanted = self.models and embedding_model(self.models) is None
        if is_wanted and not (self._has_offered_embedder or self._db.get_state(_OFFERED)):
            self._has_offered_embedder = True
            self._emit(EmbedderWanted())

    def note_embedder_offered(self) -> None:
        with suppress(InglenookError):
            self._db.set_state(_OFFERED, True)

    async def embed(self, model: Model, ticket: Ticket, texts: Sequence[str]) -> list[list[float]]:
        if known := self._embedding.recent(model, texts):
            return known
        async with self.queue.slot(ticket), self.client() as client:
            ticket.on_wait("")
            self._keep_draft_here(ticket)
            return await self._embedding.embed(
                client,
                model,
                texts,
                beside=tuple(self.ready),
                machine=self.machine,
                keep_alive=self.settings.keep_alive_seconds,
            )

    @asynccontextmanager
    async def client(self) -> AsyncIterator["Client"]:
        """A connected client, whose luck shows in the status."""
        try:
            client = await self.connection.client()
        except InglenookError as error:
            if error.problem.remedy is Remedy.GET_OLLAMA:
                self._note_machine()
            self._went_offline(error.problem)
            raise
        self._connected, self._problem = True, None
        self._note_machine()
        self._report()
        try:
            yield client
        except UnreachableError as error:
            self.connection.doubt()
            self._went_offline(error.problem)
            raise

    async def close(self) -> None:
        if self._restart:
            self._restart.cancel()
            await asyncio.wait([self._restart])
        await self._cancelling.close()
        await self.lifecycle.close()
        await self.connection.close()

    @asynccontextmanager
    async def _turn_with(self, model: Model, ticket: Ticket) -> AsyncIterator[None]:
        """A slot in the queue and the loaded model, for as long as one call runs."""
        async with self.queue.slot(ticket):
            ticket.on_wait(
                "" if model.name in self.ready else tr("Loading {model}", model=model.name)
            )
            async with self.lifecycle.use(model):
                behind = ticket.priority is Priority.SIDE_QUESTION and self.queue.running
                behind = behind and not self.uses_second_slot(model)
                ticket.on_wait(WAITS_FOR_THE_SLOT if behind else "")
                await self._cancelling.wait_for(ticket.thread_id)
                self._keep_draft_here(ticket)
                yield

    def _keep_draft_here(self, ticket: Ticket) -> None:
        """The address may have changed since the work began."""
        if ticket.has_draft and not self.is_on_this_computer:
            raise InglenookError(tr("What you have not sent yet stays on this computer."))

    async def _send(self, request: Request, on_text: OnText) -> Outcome:
        from inglenook.gateway.calls.reply import receive

        model, length = request.model, self.context_length(request.model)
        if request.context_length > length:
            raise ContextShrankError
        async with self.client() as client:
            payload = self._payload(model, request.options)
            try:
                outcome = await receive(client, request, payload, self.measurements, on_text)
            except (UnknownModelError, OutOfMemoryError) as error:
                self._forget(model.name)
                if isinstance(error, OutOfMemoryError) and self._lower(model, length):
                    raise ContextShrankError from error
                raise
        if not request.is_helper:
            if outcome.tokens_per_second:
                self._cancelling.seconds_per_token = 1 / outcome.tokens_per_second
            if told := self._advice.pop(model.name, None):
                self.measurements.note(model.name, advised_at=length)
                self._emit(told)
        return outcome

    def _payload(self, model: Model, options: Mapping[str, object]) -> dict[str, object]:
        length, keep_alive = self.context_length(model), self.settings.keep_alive_seconds
        return payload_for(model, options, length, keep_alive)

    async def _load(self, model: Model) -> None:
        async with self.client() as client:
            while True:
                length, began = self.context_length(model), time.monotonic()
                try:
                    await client.chat(self._payload(model, {}), lambda *_: None)
                    break
                except OutOfMemoryError:
                    if not self._lower(model, length):
                        raise
        seconds = time.monotonic() - began
        if seconds > _ALREADY_LOADED_SECONDS:
            self.measurements.note(model.name, load_seconds=seconds)
        # Ollama may have made room by dropping another.
        if (loaded := (await self.loaded()).get(model.name)) and loaded.size:
            self.measurements.note(model.name, gpu_share=loaded.on_gpu / loaded.size)
            spill = advice.on_spill(model, loaded, length, self.machine)
            if spill and self.measurements[model.name].advised_at != length:
                self._advice[model.name] = spill

    def _lower(self, model: Model, length: int) -> bool:
        self._advice.pop(model.name, None)
        if lowered := self.context_lengths.halve(model.name, length):
            self._advice[model.name] = advice.on_lowering(model, self.context_length(model))
        return lowered

    def _forget(self, name: str) -> None:
        self.lifecycle.keep_only(set(self.ready) - {name})

    def _note_machine(self) -> None:
        if (machine := self.connection.machine) != self.machine:
            if machine.version != self.machine.version:
                self._installed.doubt()
            self.machine = machine
            self._emit(MachineChanged(machine))
            with suppress(InglenookError):  # only a head start for the next launch
                self._db.set_state(_MACHINE, asdict(machine))

    async def _unload(self, model: Model) -> None:
        async with self.client() as client:
            await client.unload(model.name)

    def _new_connection(self) -> "Connection":
        from inglenook.gateway.server.connection import Connection

        return Connection(self._home, self.settings.ollama_address, self._server_died)

    def _apply_timers(self) -> None:
        self.lifecycle.idle_seconds = self.settings.idle_ttl_seconds
        self.lifecycle.keep_alive_seconds = self.settings.keep_alive_seconds

    def _server_died(self, restart: bool) -> None:
        from inglenook.gateway.server.own_server import could_not_start

        self._went_offline(None if restart else could_not_start(self._home).problem)
        if restart:
            self._restart = asyncio.ensure_future(self.check())

    def _went_offline(self, problem: Problem | None) -> None:
        self._connected, self._problem = False, problem
        self.lifecycle.keep_only()

    def _report(self) -> None:
        state, model = self.lifecycle.state
        if not self._connected:
            state, model = State.OFFLINE if self._problem else State.STARTING, ""
        status = GatewayStatus(state, model, self.queue.waiting, self._problem)
        if status != self.status:
            self.status = status
            self._emit(status)
