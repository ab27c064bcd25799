"""The models that are offered, on the first page and on the Models page."""

from collections.abc import Iterable, Sequence
from functools import partial

from inglenook.common.progress import file_size, memory_size
from inglenook.common.translation import joined_words, tr
from inglenook.gateway.models.catalogue import (
    EMBEDDER,
    STARTER_BYTES,
    OfferedModel,
    brings_search_model,
    recommended_for,
    tag_of,
)
from inglenook.gateway.models.machine import Fit, Machine
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.models import downloads
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.card import Card

FIT_WORDS = {
    Fit.GPU: tr("fits the GPU"),
    Fit.PARTLY_GPU: tr("partly on the CPU, so slower"),
    Fit.MEMORY: tr("fits in memory"),
    Fit.TOO_LARGE: tr("too large for this computer"),
    Fit.UNKNOWN: "",
}
_ABILITIES = {
    "completion": tr("chats"),
    "vision": tr("sees"),
    "audio": tr("hears"),
    "thinking": tr("thinks"),
    "tools": tr("uses tools"),
    "embedding": tr("finds by meaning"),
}


class ModelOffers:
    def __init__(self, client: EngineClient, offered: Sequence[OfferedModel]) -> None:
        self._client = client
        get, machine = downloads.Downloads(client), client.machine
        best = recommended_for(machine)
        listed = sorted(offered, key=lambda each: not machine.holds(each.size))
        self._offered = {downloads.title_for(each.tag): each for each in (best, *listed)}
        self.cards: dict[str, Card] = {}  # by the title of its job
        for each in self._offered.values():
            look = Look.FILLED if each == best else Look.OUTLINED
            button = Button(tr("Get"), on_click=partial(get.model, each.tag), look=look)
            card = self.cards[downloads.title_for(each.tag)] = Card(each.display_name, "", button)
            card.badge.setText(tr("Suits this computer") if each == best and machine.memory else "")
        about = tr(
            "Tiny models that read, see and hear, but get much wrong. About {size}.",
            size=file_size(STARTER_BYTES),
        )
        button = Button(tr("Get"), on_click=get.starters, look=Look.OUTLINED)
        self.cards[downloads.STARTERS] = Card(tr("The starter set"), about, button)

    def refresh(self, free: int | None, extra: int = 0, words: str = "") -> None:
        """`extra` is the disk that Ollama itself has yet to take. Only cards with `words` show."""
        client, machine = self._client, self._client.machine
        installed = {model.name for model in client.installed}
        for title, card in self.cards.items():
            offered, coming = self._offered.get(title), client.downloads.holds(title)
            tag = offered.tag if offered else tag_of("starter-vision")
            size = offered.size if offered else STARTER_BYTES
            along = 0
            if offered:
                is_first = brings_search_model(installed)
                along = EMBEDDER.size * (is_first and "completion" in offered.capabilities)
                card.detail.setText(_about(offered, machine, along))
            card.setVisible(tag not in installed and card.has_words(words))
            card.buttons[0].setEnabled(not coming)
            if machine.memory and not machine.holds(size):
                card.warn(
                    tr(
                        "Too large for this computer's {size} of memory.",
                        size=memory_size(machine.memory),
                    )
                )
            elif free is not None and (needed := size + along + extra) > free and not coming:
                card.warn(
                    tr(
                        "Needs {size} of disk, and {other_size} is free.",
                        size=file_size(needed),
                        other_size=file_size(free),
                    )
                )
            else:
                card.warn("")


def abilities(capabilities: Iterable[str]) -> str:
    words = [word for name, word in _ABILITIES.items() if name in capabilities]
    return joined_words("{words:list}", words=words)


def room_text(machine: Machine, free: int | None) -> str:
    if machine.memory is None:
        return tr("Ollama is on another computer, whose memory and disk are unknown.")
    if free is None:
        return ""
    has = {"memory": memory_size(machine.memory), "free": file_size(free)}
    if not machine.gpu_memory:
        return tr("This computer has {memory} of memory, and {free} of free disk.", **has)
    if machine.gpu_shares_memory:
        return tr("This computer has {memory} of memory, a GPU, and {free} of free disk.", **has)
    has["gpu"] = memory_size(machine.gpu_memory)
    return tr(
        "This computer has {memory} of memory, a GPU with {gpu}, and {free} of free disk.", **has
    )


def _about(offered: OfferedModel, machine: Machine, along: int) -> str:
    """`along` is the size of the search model, if that comes with it."""
    fit = offered.fit(machine)
    traits = [
        tr("About {size:size} with the search model", size=offered.size + along)
        if along
        else tr("About {size:size}", size=offered.size),
        abilities(offered.capabilities),
        FIT_WORDS[fit] if fit is not Fit.TOO_LARGE else "",
    ]
    return f"{offered.tag} · {offered.about}\n{' · '.join(filter(None, traits))}"
