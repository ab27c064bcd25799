"""The installed models. They are remembered, so that the window has them before Ollama is up."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.gateway.calls.wire import UnreachableError
from inglenook.gateway.models.cache_shape import CacheShape
from inglenook.gateway.models.model import Model, shape_of
from inglenook.gateway.status import ModelsChanged
from inglenook.store.database import Database

if TYPE_CHECKING:
    from inglenook.gateway.calls.client import Client

_STATE = "models"
_NO_MODEL = re.compile(r"llamacpp:(sha256[-:])?[0-9a-f]{6,}")  # Ollama's own, from about 0.40


class InstalledModels:
    def __init__(self, db: Database, emit: Emit) -> None:
        self._db = db
        self._emit = emit
        self.models = tuple(map(_restored, db.get_state(_STATE) or ()))

    def doubt(self) -> None:
        """Another version of Ollama may report other abilities for the same files."""
        self.models = tuple(replace(model, digest="") for model in self.models)

    async def refresh(self, client: "Client") -> tuple[Model, ...]:
        """Only a new or changed model costs a further request."""
        known, found = {(model.name, model.digest): model for model in self.models}, []
        for listed in _each_model_once(await client.installed()):
            model = known.get((listed["name"], listed.get("digest", "")))
            try:
                found.append(model or await _read(client, listed))
            except UnreachableError:
                raise
            except InglenookError:  # one broken model must not hide the others
                continue
        models = tuple(sorted(found, key=lambda model: model.name))
        if models != self.models:
            self.models = models
            self._emit(ModelsChanged(models))
            with suppress(InglenookError):  # only a head start for the next launch
                self._db.set_state(_STATE, [asdict(model) for model in models])
        return models


def _each_model_once(rows: list[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    by_name: dict[str, dict[str, Any]] = {}
    for row in rows:
        if row.get("name") and not _NO_MODEL.fullmatch(row["name"]):
            by_name.setdefault(row["name"], row)
    return by_name.values()


async def _read(client: "Client", listed: dict[str, Any]) -> Model:
    shown = await client.show(listed["name"])
    attention = (each for key, each in shape_of(shown).items() if key.startswith("attention."))
    if any(each in (None, []) for each in attention):
        shown = await client.show(listed["name"], verbose=True)  # about 10 MB, so only if needed
    return Model.from_ollama(listed, shown)


def _restored(row: dict[str, Any]) -> Model:
    if row.pop("cache_bytes_per_token", None) is not None:
        row |= {"digest": "", "cache": {}}  # from format 1; with no digest, it is read again
    if not any(row["cache"].values()):  # an estimate may be had now
        row["digest"] = ""
    row["cache"], row["capabilities"] = CacheShape(**row["cache"]), tuple(row["capabilities"])
    return Model(**row)
