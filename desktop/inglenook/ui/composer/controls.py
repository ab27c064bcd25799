"""The model, effort and context pickers."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.composer.snapshot import AUTO, ContextEffort, Effort, Snapshot, clamp_effort
from inglenook.gateway.models import Model
from inglenook.ui.session import Session
from inglenook.ui.widgets.buttons import Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import file_size

_ABILITIES = {"vision": "sees", "audio": "hears", "thinking": "thinks", "tools": "tools"}
_EFFORTS = {Effort.AUTO: "thinks on hard questions", Effort.OFF: "answers at once"}
_CONTEXTS = {
    ContextEffort.AUTO: "as in Settings",
    ContextEffort.LIGHT: "summarises early, stays quick",
    ContextEffort.BALANCED: "summarises a little sooner",
    ContextEffort.FULL: "fills the window first",
}


def describe_model(model: Model, memory: int | None) -> str:
    traits = [
        "cloud" if model.remote else file_size(model.size),
        *(word for ability, word in _ABILITIES.items() if ability in model.capabilities),
        "toy" if model.toy else "",
        "" if model.fits(memory) else "too large for this computer",
    ]
    return " · ".join(filter(None, traits))


class Controls(QWidget):
    chosen = Signal(object, bool)  # the user's new Snapshot, and whether they chose the model

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.snapshot = Snapshot()
        self.model = MenuButton(self._fill_models, tip="Model", look=Look.PLAIN)
        self.model.setMaximumWidth(220)
        self.effort = MenuButton(self._fill_efforts, tip="How hard the model thinks")
        self.context = MenuButton(self._fill_contexts, tip="How soon a long chat is summarised")
        self.folded = MenuButton(self._fill_folded, icon="sliders", tip="Effort and context")
        self.setLayout(row(self.model, self.effort, self.context, self.folded, spacing=2))
        self.show_snapshot(self.snapshot)
        self.fold_to(1000)

    def show_snapshot(self, snapshot: Snapshot, *, morph: bool = False) -> None:
        """Applies settings without saving them."""
        self.snapshot = snapshot
        animate = morph and not self._session.settings.reduce_motion
        effort = f"Effort: {snapshot.effort}"
        if (model := self._chosen_model()) and snapshot.effort is not Effort.AUTO:
            offered = clamp_effort(snapshot.effort, model)
            effort += f" ({offered} for this model)" if offered is not snapshot.effort else ""
        name = "Auto" if snapshot.model == AUTO else snapshot.model.removesuffix(":latest")
        self.model.show_label(name, animate=animate)
        self.effort.show_label(effort, animate=animate)
        self.context.show_label(f"Context: {snapshot.context_effort}", animate=animate)

    def choose(self, **changes: Any) -> None:
        self.show_snapshot(replace(self.snapshot, **changes))
        self.chosen.emit(self.snapshot, "model" in changes)

    def fold_to(self, width: int) -> None:
        """With too little room, the later pickers move into one menu."""
        pickers = (self.model, self.effort, self.context)
        narrow = sum(min(picker.sizeHint().width(), 220) for picker in pickers) > width
        self.effort.setVisible(not narrow)
        self.context.setVisible(not narrow)
        self.folded.setVisible(narrow)

    def _chosen_model(self) -> Model | None:
        return next((m for m in self._session.models if m.name == self.snapshot.model), None)

    def _fill_models(self, menu: QMenu) -> None:
        details = {AUTO: "picks for each question"}
        details |= {m.name: describe_model(m, self._session.memory) for m in self._session.models}
        for name, detail in details.items():
            label, choose = "Auto" if name == AUTO else name, partial(self.choose, model=name)
            add_item(menu, label, choose, detail=detail, checked=name == self.snapshot.model)

    def _fill_efforts(self, menu: QMenu) -> None:
        if (model := self._chosen_model()) and not model.thinks:
            add_item(menu, f"{model.name} cannot think")
        for effort in Effort:
            choose, checked = partial(self.choose, effort=effort), effort is self.snapshot.effort
            add_item(menu, effort.title(), choose, detail=_EFFORTS.get(effort, ""), checked=checked)

    def _fill_contexts(self, menu: QMenu) -> None:
        for effort, detail in _CONTEXTS.items():
            choose = partial(self.choose, context_effort=effort)
            checked = effort is self.snapshot.context_effort
            add_item(menu, effort.title(), choose, detail=detail, checked=checked)

    def _fill_folded(self, menu: QMenu) -> None:
        self._fill_efforts(menu.addMenu(self.effort.label))
        self._fill_contexts(menu.addMenu(self.context.label))
