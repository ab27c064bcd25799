"""A bar above the composer, while the next question is to be asked in a special way."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QMenu

from inglenook.answering.options import IN_THE_WINDOW, TurnOptions
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.records import MAX_SIDE_BY_SIDE
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.composer.controls import describe_model
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import ElidedLabel

_PLANNED = tr("Your next request is split into steps first.")
_EACH = tr("Say what you want from each file. The answer is a table.")
_TIPS = (tr("First model"), tr("Second model"), tr("Third model"))


class NextQuestionBar(QFrame):
    def __init__(self, client: EngineClient) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._client = client
        self._way: TurnOptions | None = None  # None for a comparison
        self._models: list[str] = []  # kept for the next comparison
        self.label = ElidedLabel()
        self.pickers = [
            MenuButton(
                partial(self._fill, place),
                tip=_TIPS[place],
                look=Look.PLAIN,
            )
            for place in range(MAX_SIDE_BY_SIDE)
        ]
        self.close_button = Button(icon="close", tip=tr("Ask in the usual way"), on_click=self.hide)
        items = (self.label, *self.pickers, None, self.close_button)
        self.setLayout(row(*items, margins=(16, 8, 8, 8)))
        self.hide()

    @property
    def options(self) -> TurnOptions:
        if self.isHidden():
            return IN_THE_WINDOW
        return self._way or TurnOptions(side_by_side=(*self._models,))

    def plan(self) -> None:
        self._begin(_PLANNED, TurnOptions(plans=True))

    def each(self) -> None:
        self._begin(_EACH, TurnOptions(each=True))

    def compare(self, current: str) -> None:
        installed = [m.name for m in self._client.models]
        if len(installed) < 2:
            raise InglenookError(tr("Get a second model, to compare two."))
        kept = [name for name in self._models if name in installed]
        # A cloud model is never put in unasked.
        local = sorted(
            (m for m in self._client.models if not m.remote), key=lambda m: m.trust.is_last_resort
        )
        offered = [*[current] * (current in installed), *kept, *(model.name for model in local)]
        self._models = kept if len(kept) >= 2 else list(dict.fromkeys(offered))[:2]
        self._begin(tr("Compare"), None)

    def _begin(self, words: str, way: TurnOptions | None) -> None:
        self._way = way
        self.label.setText(words)
        self._show_models(self._models)
        self.show()
        announce(self, " ".join([words, *([] if way else self._models)]))

    def _show_models(self, models: Sequence[str]) -> None:
        self._models = list(models)
        for place, picker in enumerate(self.pickers):
            name = models[place].removesuffix(":latest") if place < len(models) else tr("Add")
            picker.show_label(name)
            picker.look = Look.PLAIN if place < len(models) else Look.QUIET
            is_possible = place <= len(models) and place < len(self._client.models)
            picker.setVisible(is_possible and not self._way)

    def _fill(self, place: int, menu: QMenu) -> None:
        before, own, after = (
            self._models[:place],
            self._models[place:][:1],
            self._models[place + 1 :],
        )
        for model in self._client.models:
            if model.name not in (*before, *after):
                choose = partial(self._show_models, [*before, model.name, *after])
                detail = describe_model(model, self._client.machine)
                add_item(menu, model.name, choose, detail=detail, checked=model.name in own)
        if own and len(self._models) > 2:
            menu.addSeparator()
            add_item(menu, tr("Leave out"), partial(self._show_models, [*before, *after]))
