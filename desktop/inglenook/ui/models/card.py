"""An installed model on the Models page: where it runs, how fast, and its context length."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from inglenook.common.progress import file_size
from inglenook.common.translation import capitalised, joined_words, tr
from inglenook.gateway.models.context_lengths import usual_lengths
from inglenook.gateway.models.model import Model
from inglenook.gateway.overview import ModelState
from inglenook.gateway.status import State
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.models.offers import FIT_WORDS, abilities
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.card import Card
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import speed_label


class ModelCard(Card):
    def __init__(
        self, client: EngineClient, tasks: Tasks, model: Model, delete: Callable[[], None]
    ) -> None:
        self.length = MenuButton(
            self._fill_lengths,
            tip=tr("How much of a chat it reads at once"),
            look=Look.PLAIN,
            size=theme.SMALL,
        )
        self.length.padding = 0
        # One button for both, so that it keeps the keyboard's focus.
        self.load = Button(tr("Unload"), on_click=self._load_or_unload, look=Look.OUTLINED)
        self.delete = Button(tr("Delete"), on_click=delete)
        title = model.name.removesuffix(":latest")
        super().__init__(title, "", self.load, self.delete)
        self.length.set_subject(title)
        self.words.insertLayout(2, row(self.length, None))
        self._client = client
        self._tasks = tasks
        self._model = model
        self._state: ModelState | None = None

    def show_model(self, model: Model, state: ModelState | None) -> None:
        self._model, self._state, machine = model, state, self._client.machine
        loaded, status = state and state.loaded, self._client.status
        traits = [
            tr("in Ollama's cloud") if model.remote else file_size(model.size),
            abilities(model.capabilities),
            tr("very small") if model.trust.is_last_resort and model.chats else "",
        ]
        lines = [traits, self._how_it_runs(state) if state and model.chats else []]
        self.detail.setText(
            "\n".join(" · ".join(filter(None, line)) for line in lines if any(line))
        )
        self.badge.setText(tr("Loaded, {size}", size=file_size(loaded.size)) if loaded else "")
        self.length.set_label(
            tr("Context length: {context_length:,} tokens", context_length=state.context_length)
            if state
            else ""
        )
        self.length.setVisible(bool(state) and model.chats)
        self.load.setVisible(bool(loaded) or (model.chats and not model.remote))
        is_loading = (status.state, status.model) == (State.LOADING, model.name)
        self.load.set_label(tr("Unload") if loaded else tr("Loading") if is_loading else tr("Load"))
        if state and state.advice:
            self.warn(state.advice.text)
        else:
            self.warn("" if model.fits(machine) else tr("Too large for this computer's memory."))

    def _how_it_runs(self, state: ModelState) -> list[str]:
        model, machine = self._model, self._client.machine
        share, speed = state.measured.gpu_share, state.measured.tokens_per_second
        if state.loaded and state.loaded.size:
            share = state.loaded.on_gpu / state.loaded.size
        if model.remote or not model.fits(machine):
            place = ""
        elif share is None:
            place = FIT_WORDS[machine.fit(model.memory_for(state.context_length, machine))]
        elif 0 < share < 1:
            place = tr("runs {share:.0%} on the GPU", share=min(share, 0.99))
        else:
            place = tr("runs on the GPU") if share else tr("runs on the CPU")
        rate = speed_label(speed)
        return [capitalised(place), rate]

    def _fill_lengths(self, menu: QMenu) -> None:
        model, state, machine = self._model, self._state, self._client.machine
        assert state
        add_item(
            menu,
            tr("Context length, in tokens"),
            detail="" if model.remote else tr("Memory needed"),
        )
        for choice in (0, *usual_lengths(model)):
            tokens = choice or state.automatic_length
            size = model.memory_for(tokens, machine)
            cost = " · ".join(
                filter(
                    None, [tr("about {size}", size=file_size(size)), FIT_WORDS[machine.fit(size)]]
                )
            )
            add_item(
                menu,
                joined_words("{tokens:,}", tokens=tokens)
                if choice
                else tr("Automatic ({tokens:,})", tokens=tokens),
                partial(self._set_length, choice),
                detail="" if model.remote else cost,
                checked=choice == state.chosen_length,
            )

    def _set_length(self, tokens: int) -> None:
        name = self._model.name
        self._tasks.start(self._client.call(ENGINE.gateway.set_context_length, name, tokens))

    def _load_or_unload(self) -> None:
        if self._state and self._state.loaded:
            self._tasks.start(self._client.call(ENGINE.gateway.unload, self._model.name))
        else:
            self._tasks.start(self._client.call(ENGINE.overview.load, self._model))
