"""The gateway's state, as a dot and a few words."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu

from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.status import GatewayStatus, State
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look import theme
from inglenook.ui.widgets.menus import MenuButton, add_item

_DOT = 20


def status_text(status: GatewayStatus) -> str:
    model = status.model.removesuffix(":latest")
    text = {
        State.STARTING: tr("Starting…"),
        State.OFFLINE: tr("Ollama is not running"),
        State.UNLOADED: tr("No model loaded"),
        State.LOADING: tr("Loading {model}…", model=model),
        State.READY: tr("{model} ready", model=model),
        State.UNLOADING: tr("Unloading {model}…", model=model),
    }[status.state]
    if status.problem and status.problem.remedy is Remedy.GET_OLLAMA:
        return tr("Not set up yet")
    return tr("Answering, {waiting} waiting", waiting=status.waiting) if status.waiting else text


class StatusButton(MenuButton):
    models_wanted = Signal()

    def __init__(self, client: EngineClient) -> None:
        super().__init__(self._fill_menu, size=theme.SMALL)
        self._client = client
        self.chevron = ""
        client.announced.connect(self._hear)
        client.troubled.connect(self._hear_trouble)
        self._hear(client.status)

    def width_for(self, label: str) -> int:
        return super().width_for(label) + _DOT

    def paint_face(self, painter: QPainter, ink: str) -> None:
        colours, state = theme.colours(), self._client.status.state
        tones = {State.READY: colours.good, State.UNLOADED: colours.secondary}
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(tones.get(state, colours.accent)))
        painter.drawEllipse(QPointF(15, self.height() / 2), 4.5, 4.5)
        self.paint_label(painter, ink, self.label, indent=_DOT)

    def _hear(self, event: Event) -> None:
        if isinstance(event, GatewayStatus):
            self.set_label(status_text(event))
            self.set_tip(event.problem.text if event.problem else status_text(event))

    def _hear_trouble(self, problem: Problem) -> None:
        if problem.remedy is Remedy.RECOVER:  # the gateway does not start until that is done
            self.set_label(tr("Waiting for recovery"))

    def _fill_menu(self, menu: QMenu) -> None:
        client = self._client
        loaded = client.status.state is State.READY
        add_item(menu, tr("Models…"), self.models_wanted.emit)
        add_item(menu, tr("Unload the model"), client.unload if loaded else None)
        add_item(menu, tr("Check Ollama again"), lambda: client.tasks.start(client.refresh()))
