"""The controls of the settings in a snapshot."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.events import Event
from inglenook.common.progress import file_size
from inglenook.common.translation import tr
from inglenook.composer.snapshot import (
    AUTO,
    ContextEffort,
    Effort,
    Snapshot,
    clamp_effort,
    efforts_of,
    has_levels,
)
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model
from inglenook.tools.mcp.status import McpStatus
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.composer.tools_chip import ToolsChip
from inglenook.ui.widgets.buttons import Look
from inglenook.ui.widgets.choices import choice_label, value_words
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.toggle import Toggle

_NARROWEST_WITH_PICKERS, _NARROWEST_WITH_TOOLS = 460, 240  # below that, they move into the menu
_ABILITIES = {
    "vision": tr("sees"),
    "audio": tr("hears"),
    "thinking": tr("thinks"),
    "tools": tr("tools"),
}
_EFFORTS = {Effort.AUTO: tr("thinks when a chat gets hard"), Effort.OFF: tr("answers at once")}
_CONTEXTS = {
    ContextEffort.AUTO: tr("as in Settings"),
    ContextEffort.LIGHT: tr("summarises early, stays quick"),
    ContextEffort.BALANCED: tr("summarises a little sooner"),
    ContextEffort.FULL: tr("fills the context first"),
}


def describe_model(model: Model, machine: Machine) -> str:
    traits = [
        tr("cloud") if model.remote else file_size(model.size),
        *(word for ability, word in _ABILITIES.items() if ability in model.capabilities),
        tr("very small") if model.trust.is_last_resort else "",
        "" if model.fits(machine) else tr("too large for this computer"),
    ]
    return " · ".join(filter(None, traits))


class Controls(QWidget):
    chosen = Signal(object, bool)  # the user's new Snapshot, and whether they chose the model
    models_wanted = Signal()
    compare_wanted = Signal()
    search_wanted = Signal()  # before there is a provider

    def __init__(self, client: EngineClient) -> None:
        super().__init__()
        self._client = client
        self.snapshot = Snapshot()
        self.model = MenuButton(self._fill_models, tip=tr("Model"), look=Look.PLAIN)
        self.model.setMaximumWidth(220)
        self.model.set_subject(tr("Model"))
        self.effort = MenuButton(self._fill_efforts, tip=tr("How hard the model thinks"))
        self.context = MenuButton(self._fill_contexts, tip=tr("How soon a long chat is summarised"))
        self.overflow = MenuButton(self._fill_overflow, icon="more", tip=tr("More settings"))
        self.search = Toggle(tr("Search"), "globe")
        self.memory = Toggle(tr("Memory"), "bookmark")
        self.speech = Toggle(tr("Speak"), "speaker")
        self.tools = ToolsChip()
        self.memory.set_tip(tr("Use what you said in other chats, and remember this one"))
        self.speech.set_tip(tr("Read answers aloud"))
        self.search.clicked.connect(self._choose_search)
        self.memory.clicked.connect(lambda on: self.choose(memory=on))
        self.speech.clicked.connect(lambda on: self.choose(speech=on))
        self.tools.chosen.connect(lambda servers: self.choose(servers=servers))
        client.announced.connect(self._hear)
        self._toggles = (self.search, self.memory, self.speech)
        self._private = self._is_tight = False
        self._width = 1000
        pickers = (self.model, self.effort, self.context, self.overflow)
        self.setLayout(row(*self._toggles, self.tools, None, *pickers, spacing=2))
        self.show_snapshot(self.snapshot)
        self.fit_to(self._width)

    def show_snapshot(self, snapshot: Snapshot, *, morph: bool = False) -> None:
        """Applies settings without saving them."""
        self.snapshot = snapshot
        animate = morph and not self._client.settings.reduce_motion
        model, (effort, context) = self._chosen_model(), self._labels(self._is_tight)
        name = tr("Auto") if snapshot.model == AUTO else snapshot.model.removesuffix(":latest")
        can_search = self._client.settings.can_search
        searching = snapshot.search and can_search and self.search.isEnabled()
        self.search.show_state(searching, animate=animate)
        self.memory.show_state(snapshot.memory and not self._private, animate=animate)
        self.speech.show_state(snapshot.speech, animate=animate)
        self.tools.show_servers(
            self._client.mcp, snapshot.servers, self._candidates(), animate=animate
        )
        tip = tr("Let the model search the web") if can_search else tr("Set up web search")
        if can_search and model and not model.calls_tools:
            tip = tr("{model} cannot search. Choose a model that uses tools", model=model.name)
        self.search.set_tip(tip)
        self.model.show_label(name, animate=animate)
        self.effort.show_label(effort, animate=animate)
        self.context.show_label(context, animate=animate)

    def choose(self, **changes: Any) -> None:
        self.show_snapshot(replace(self.snapshot, **changes))
        self.fit_to(self._width)
        self.chosen.emit(self.snapshot, "model" in changes)

    def restrict(self, *, private: bool, side_question: bool) -> None:
        """A private chat has no memory, and a side question no tools either."""
        self._private = private or side_question
        self.memory.setEnabled(not self._private)
        self.search.setEnabled(not side_question)
        self.tools.setEnabled(not side_question)
        self.show_snapshot(self.snapshot)

    def fit_to(self, width: int) -> None:
        """In less room, pickers drop “auto”, chips their words, and then there is a menu."""
        self._width = width
        toggles = [*self._toggles, self.tools] if self.tools.is_wanted else self._toggles
        width -= min(self.model.width_for(self.model.label), 220)
        worded, bare = (
            sum(each.width_for(each.name * has_words) + 2 for each in toggles)
            for has_words in (1, 0)
        )
        self._is_tight = width - worded < sum(self._picker_widths(is_tight=False))
        effort, context = self._picker_widths(is_tight=self._is_tight)
        overflows = width - bare < effort + context or self._width < _NARROWEST_WITH_PICKERS
        width -= 30 if overflows else effort + context
        self.overflow.setVisible(overflows)
        self.context.setVisible(not overflows)
        self.effort.setVisible(not overflows or width - worded >= effort)
        for toggle in reversed(toggles):  # one by one, from the right
            toggle.set_brief(is_brief := width < worded)
            worded -= (toggle.width_for(toggle.name) - toggle.width_for("")) * is_brief
        self.tools.setVisible(self.tools.is_wanted and self._width >= _NARROWEST_WITH_TOOLS)
        for picker, label in zip(
            (self.effort, self.context), self._labels(self._is_tight), strict=True
        ):
            picker.show_label(label)

    def _labels(self, is_tight: bool) -> tuple[str, str]:
        effort, context = self._effort_in_use(), self.snapshot.context_effort
        return (
            tr("Effort")
            if is_tight and effort is Effort.AUTO
            else tr("Effort: {effort}", effort=value_words(self._effort_name(effort))),
            tr("Context")
            if is_tight and context is ContextEffort.AUTO
            else tr("Context: {context}", context=value_words(context)),
        )

    def _picker_widths(self, *, is_tight: bool) -> list[int]:
        return [self.effort.width_for(label) + 2 for label in self._labels(is_tight)]

    def _hear(self, event: Event) -> None:
        if isinstance(event, McpStatus):
            self.show_snapshot(self.snapshot)
            self.fit_to(self._width)

    def _choose_search(self, on: bool) -> None:
        if on != self.snapshot.search:
            self.choose(search=on)
        if not self._client.settings.can_search:
            self.search.setChecked(False)
            self.search_wanted.emit()

    def _chosen_model(self) -> Model | None:
        return next((m for m in self._client.models if m.name == self.snapshot.model), None)

    def efforts(self) -> dict[str, Effort]:
        """Those that differ for the chosen model, or under Auto for any, by their names."""
        return {self._effort_name(effort): effort for effort in efforts_of(self._candidates())}

    def _candidates(self) -> list[Model]:
        return [model] if (model := self._chosen_model()) else self._client.models

    def _effort_in_use(self) -> Effort:
        effort, models = self.snapshot.effort, self._candidates()
        if effort is Effort.AUTO or not models or effort in efforts_of(models):
            return effort
        return max((clamp_effort(effort, model) for model in models), key=list(Effort).index)

    def _effort_name(self, effort: Effort) -> str:
        plain = effort is Effort.MEDIUM and not has_levels(efforts_of(self._candidates()))
        return "on" if plain else effort

    def _fill_models(self, menu: QMenu) -> None:
        details = {AUTO: tr("picks for each question")}
        details |= {m.name: describe_model(m, self._client.machine) for m in self._client.models}
        for name, detail in details.items():
            label, choose = tr("Auto") if name == AUTO else name, partial(self.choose, model=name)
            add_item(menu, label, choose, detail=detail, checked=name == self.snapshot.model)
        menu.addSeparator()
        if len(self._client.models) > 1:
            add_item(menu, tr("Compare side by side…"), self.compare_wanted.emit)
        add_item(menu, tr("Get or remove models…"), self.models_wanted.emit)

    def _fill_efforts(self, menu: QMenu) -> None:
        efforts, model = self.efforts(), self._chosen_model()
        if not efforts:
            thinks = any(each.thinks for each in self._candidates())
            if model:
                always = tr("{model} always thinks", model=model.name)
                cannot = tr("{model} cannot think", model=model.name)
            else:
                always = tr("The installed model always thinks")
                cannot = tr("No installed model can think")
            add_item(menu, always if thinks else cannot)
        for name, effort in efforts.items():
            choose, checked = partial(self.choose, effort=effort), effort is self._effort_in_use()
            add_item(
                menu, choice_label(name), choose, detail=_EFFORTS.get(effort, ""), checked=checked
            )

    def _fill_contexts(self, menu: QMenu) -> None:
        for effort, detail in _CONTEXTS.items():
            choose = partial(self.choose, context_effort=effort)
            checked = effort is self.snapshot.context_effort
            add_item(menu, choice_label(effort), choose, detail=detail, checked=checked)

    def _fill_overflow(self, menu: QMenu) -> None:
        if self.effort.isHidden():
            self._fill_efforts(menu.addMenu(self.effort.label))
        self._fill_contexts(menu.addMenu(self.context.label))
        if self.tools.is_wanted and self.tools.isHidden() and self.tools.isEnabled():
            self.tools.fill(menu.addMenu(self.tools.name))
