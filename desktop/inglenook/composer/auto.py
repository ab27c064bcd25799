"""Choosing the model for a turn, by rule: it costs no model call."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.phrases import Say
from inglenook.common.translation import joined_sentences, tr
from inglenook.composer.snapshot import AUTO, Effort, clamp_effort, has_levels
from inglenook.gateway.calls.wire import UnknownModelError
from inglenook.gateway.models.catalogue import recommended_for, tag_of
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model, is_cloud_name
from inglenook.store.settings import Settings

ABLE_ENOUGH = 0.6  # of the ablest model: closer than this, a switch is not worth its wait


def thinking_for(effort: Effort, model: Model, reasoning: bool) -> bool | str:
    """The value of Ollama's `think`."""
    if effort is Effort.AUTO and not reasoning:
        effort = Effort.OFF
    effort = clamp_effort(effort, model)
    if effort is Effort.OFF:
        return False
    return effort.value if effort is not Effort.AUTO and has_levels(model.efforts) else True


def usable(models: Sequence[Model], settings: Settings) -> list[Model]:
    """The models that the picker lists."""
    return [model for model in models if model.chats and not (model.remote and settings.local_only)]


@dataclass(frozen=True, slots=True)
class Need:
    reasoning: bool = False
    picture: bool = False  # in this turn
    earlier_picture: bool = False
    about_picture: bool = False  # the question seems to be about that earlier one
    short_recording: bool = False
    current: str = ""  # the model that gave the thread's last answer
    tools: bool = False  # the user has turned an MCP server on


@dataclass(frozen=True, slots=True)
class Choice:
    model: Model
    reason: str = ""  # empty where the user chose


@dataclass(frozen=True, slots=True)
class Router:
    models: Sequence[Model]
    settings: Settings
    machine: Machine
    loaded: Collection[str] = ()

    def resolve(self, name: str, need: Need) -> Choice:
        if name == AUTO:
            return self.choose(need)
        wanted = {name.casefold(), tag_of(name).casefold()}
        model = next((model for model in self.models if model.name.casefold() in wanted), None)
        if self.settings.local_only and (model.remote if model else is_cloud_name(name)):
            raise InglenookError(
                tr("{name} runs in Ollama's cloud, and Local only is on.", name=name),
                Remedy.SETTINGS,
            )
        if model is None:
            raise UnknownModelError(name)
        if not model.chats:
            raise InglenookError(tr("{name} cannot chat. Choose another model.", name=name))
        return Choice(model)

    def choose(self, need: Need) -> Choice:
        able = [m for m in usable(self.models, self.settings) if m.sees or not need.picture]
        if not able:
            offered = recommended_for(self.machine)
            raise InglenookError(
                joined_sentences(
                    tr("No installed model can see pictures.")
                    if need.picture
                    else tr("No installed model can chat."),
                    tr(
                        "{tag} can, and is a download of about {size:size}.",
                        tag=offered.tag,
                        size=offered.size,
                    ),
                ),
                Remedy.GET_MODEL,
                offered.tag,
            )
        only_one = len(able) == 1
        if need.tools:
            able = _preferring(able, lambda model: model.calls_tools)
        pinned = self.settings.reasoning_model if need.reasoning else self.settings.reflex_model
        why = Say.PINNED_FOR_HARD if need.reasoning else Say.PINNED_FOR_QUICK
        for model in able:
            if pinned and model.name == tag_of(pinned):
                return Choice(model, why())

        pool = [model for model in able if model.fits(self.machine)]
        if not pool:
            return Choice(min(able, key=lambda model: model.size), Say.NEAREST_TO_FITTING())
        if need.about_picture:
            pool = _preferring(pool, lambda model: model.sees)
        pool = _preferring(pool, lambda model: not model.trust.is_last_resort)
        if need.earlier_picture:
            pool = _preferring(pool, lambda model: model.sees)
        if need.short_recording:
            pool = _preferring(pool, lambda model: model.hears)
        model, reason = self._best(pool, need)
        if need.picture or (need.about_picture and model.sees):
            reason = Say.IT_SEES
        elif need.short_recording and model.hears:
            reason = Say.IT_HEARS
        elif len(able) == 1:
            reason = Say.ONLY_MODEL if only_one else Say.IT_USES_TOOLS
        return Choice(model, reason())

    def _best(self, pool: list[Model], need: Need) -> tuple[Model, Say]:
        ablest = max(pool, key=_ability)
        floor = _ability(ablest) * ABLE_ENOUGH if need.reasoning else 0
        enough = [model for model in pool if _ability(model) >= floor]
        for model in enough:
            if model.name == need.current:
                return model, Say.KNOWS_THE_CHAT
        if ablest.trust.is_last_resort:  # a tiny model that sees has little left for words
            pool = enough = _preferring(pool, lambda model: not model.sees)
            ablest = max(pool, key=_ability)
            if len(pool) > 1:  # all are quick
                return ablest, Say.ABLEST
        for model in enough:
            if model.name in self.loaded and (need.reasoning or model is not ablest):
                return model, Say.ALREADY_LOADED
        if need.reasoning:
            return ablest, Say.ABLEST
        local = _preferring(pool, lambda model: not model.remote)
        return min(local, key=_ability), Say.QUICK


def _preferring(models: list[Model], wanted: Callable[[Model], bool]) -> list[Model]:
    return list(filter(wanted, models)) or models


def _ability(model: Model) -> float:
    # A four-bit model has about 1.6 parameters to the byte.
    return (model.parameters or model.size * 1.6) * (1.25 if model.thinks else 1)
