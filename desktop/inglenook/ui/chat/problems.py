"""Trouble that belongs to no answer. It is shown above the composer, for as long as it lasts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from inglenook.chats.updates import PersonasChanged
from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.models.catalogue import tag_of
from inglenook.gateway.status import GatewayStatus, State
from inglenook.store.settings import SettingsChanged
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.widgets.notice import remedy_label


def as_it_stands(problem: Problem, client: EngineClient) -> Problem:
    """An old failure does not offer to install what is there by now."""
    now = client.status.problem
    if problem.remedy is Remedy.GET_OLLAMA and not (now and now.remedy is Remedy.GET_OLLAMA):
        return Problem(tr("Ollama was not installed when this was asked."), Remedy.RETRY)
    if problem.remedy is Remedy.GET_MODEL and any(
        model.name == tag_of(problem.model) for model in client.installed
    ):
        text = tr("{model} was not installed when this was asked.", model=problem.model)
        return replace(problem, text=text, remedy=Remedy.RETRY)
    return problem


class Problems(QObject):
    def __init__(
        self, client: EngineClient, pane: ChatPane, mend: Callable[[Problem], None]
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._notice = pane.notice
        self._mend = mend
        self._shown: Problem | None = None
        self._is_ollamas = self._is_the_drafts = False
        client.announced.connect(self._hear)
        pane.composer.changed.connect(self._draft_changed)

    def show(self, problem: Problem) -> None:
        self._notice.say(problem.text, remedy_label(problem), partial(self._mend, problem))
        self._shown, self._is_the_drafts = problem, problem.remedy is Remedy.SPLIT
        self._is_ollamas = problem == self._client.status.problem

    def show_about_draft(self, text: str, button: str, action: Callable[[], object]) -> None:
        self._notice.say(text, button, action)
        self._shown, self._is_the_drafts, self._is_ollamas = Problem(text), True, False

    def _draft_changed(self) -> None:
        if self._is_the_drafts:
            self._hide()

    def _hear(self, event: Event) -> None:
        if (problem := self._shown) is None:
            return
        match event:
            case GatewayStatus(state) if self._is_ollamas and state is not State.OFFLINE:
                self._hide()
            case SettingsChanged() if problem.remedy is Remedy.SETTINGS:
                self._hide()
            case PersonasChanged() if problem.remedy is Remedy.PERSONAS:
                self._hide()
            case _ if as_it_stands(problem, self._client) != problem:
                self._hide()

    def _hide(self) -> None:
        if self._shown and self._notice.label.text() == self._shown.text:
            self._notice.hide()
        self._shown = None
