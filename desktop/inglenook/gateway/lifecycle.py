"""unloaded → loading → ready → unloading → unloaded, with nobody having to ask."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, suppress

from inglenook.common.errors import InglenookError
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import State


class Lifecycle:
    def __init__(
        self,
        load: Callable[[Model], Awaitable[None]],
        unload: Callable[[Model], Awaitable[None]],
        on_change: Callable[[], None],
    ) -> None:
        self._load = load
        self._unload = unload
        self._on_change = on_change
        self._ready: dict[str, Model] = {}  # the one used last comes last
        self._loading: dict[str, asyncio.Task[None]] = {}
        self._unloading: asyncio.Task[None] | None = None
        self._users = 0
        self._unload_asked = False
        self._timer: asyncio.TimerHandle | None = None
        self.idle_seconds: float = 360
        self.keep_alive_seconds: float = 300

    @property
    def state(self) -> tuple[State, str]:
        """With the name of the model that it is about."""
        if self._loading:
            return State.LOADING, next(reversed(self._loading))
        if self._ready:
            return State.UNLOADING if self._unloading else State.READY, next(reversed(self._ready))
        return State.UNLOADED, ""

    @property
    def ready(self) -> Collection[str]:
        return self._ready.keys()

    @property
    def is_resting(self) -> bool:
        """Whether the idle timer is running."""
        return bool(self._ready) and not (self._users or self._loading or self._unloading)

    async def finish_unloading(self) -> None:
        if self._unloading:
            await asyncio.wait([self._unloading])

    @asynccontextmanager
    async def use(self, model: Model) -> AsyncIterator[None]:
        self._users += 1
        self._rest()
        try:
            await self.finish_unloading()
            if model.name not in self._ready:
                # Shielded: others may share this load, and the next request will want it.
                await asyncio.shield(self._loading.get(model.name) or self._begin_load(model))
            self._ready.pop(model.name, None)
            self._ready[model.name] = model
            self._on_change()
            yield
        finally:
            self._users -= 1
            self._rest()

    def unload(self) -> None:
        """At once if nothing is running, else as soon as nothing is."""
        self._unload_asked = True
        self._rest()

    def keep_only(self, names: Collection[str] = ()) -> None:
        """Forgets the models that Ollama has dropped by itself."""
        self._ready = {name: model for name, model in self._ready.items() if name in names}
        self._on_change()

    async def close(self) -> None:
        tasks = [*self._loading.values(), *filter(None, [self._unloading])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self._ready.clear()
        self._rest()

    def _begin_load(self, model: Model) -> asyncio.Task[None]:
        def finished(task: asyncio.Task[None]) -> None:
            del self._loading[model.name]
            if not task.cancelled() and task.exception() is None:
                self._ready[model.name] = model
            self._rest()
            self._on_change()

        task = self._loading[model.name] = asyncio.ensure_future(self._load(model))
        task.add_done_callback(finished)
        self._on_change()
        return task

    def _rest(self) -> None:
        """Runs the idle timer, but only while there is a model and no work."""
        if self._timer:
            self._timer.cancel()
        if self._users or self._loading or self._unloading:
            return
        asked, self._unload_asked = self._unload_asked, False
        if not self._ready:
            return
        loop = asyncio.get_running_loop()
        if asked:
            self._unloading = loop.create_task(self._unload_all())
            self._on_change()
        elif 0 <= self.keep_alive_seconds < self.idle_seconds:
            self._timer = loop.call_later(self.keep_alive_seconds, self.keep_only)
        else:
            self._timer = loop.call_later(self.idle_seconds, self.unload)

    async def _unload_all(self) -> None:
        try:
            for model in list(self._ready.values()):
                with suppress(InglenookError):  # a server that is gone holds no model
                    await self._unload(model)
        finally:
            self._unloading = None
            self.keep_only()
