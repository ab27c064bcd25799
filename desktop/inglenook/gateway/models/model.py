"""An installed model, as Ollama reports it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inglenook.gateway.models.cache_shape import CacheShape
from inglenook.gateway.models.families import Family, Trust, family_of, trust_in
from inglenook.gateway.models.machine import Machine

SHORTEST_CONTEXT = 4096  # Ollama's own default, which it manages on any machine
_ENDS_IN_THINK_TAG = re.compile(r"<think>(\s|\\n|\{\{-? *end *-?\}\})*$")
_LEAVES_LAST_OPEN = re.compile(r"\bif not \$last\b")
_READS_THINK = re.compile(r"\.Think\b")


def shape_of(shown: Mapping[str, Any]) -> dict[str, Any]:
    """What /api/show says of a model's layers. Unless it is verbose, each list is null."""
    info = shown.get("model_info") or {}
    prefix = f"{info.get('general.architecture')}."
    return {key.removeprefix(prefix): each for key, each in info.items() if key.startswith(prefix)}


def is_cloud_name(name: str) -> bool:
    return name.endswith((":cloud", "-cloud"))


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    digest: str = ""
    size: int = 0
    parameters: int = 0
    capabilities: tuple[str, ...] = ("completion",)
    trained_tokens: int = SHORTEST_CONTEXT
    cache: CacheShape = field(default_factory=CacheShape)
    remote: bool = False
    architecture: str = ""
    always_thinks: bool = False  # its template starts every answer inside <think>
    leaves_answer_open: bool = False  # its template does not end a last message that is an answer

    @classmethod
    def from_ollama(cls, listed: Mapping[str, Any], shown: Mapping[str, Any]) -> "Model":
        """From a row of /api/tags and its /api/show, which is the one to trust."""
        info, shape = shown.get("model_info") or {}, shape_of(shown)
        architecture, template = info.get("general.architecture", ""), shown.get("template") or ""
        family = family_of(listed["name"], architecture)
        if not any(key.startswith(("attention.head_count", "ssm.")) for key in shape):
            shape = {**family.usual_layers(shape.get("embedding_length") or 0), **shape}
        return cls(
            name=listed["name"],
            digest=listed.get("digest", ""),
            size=listed.get("size", 0),
            # details.parameter_size sometimes describes the projector instead.
            parameters=info.get("general.parameter_count", 0),
            capabilities=tuple(shown.get("capabilities") or ()),
            trained_tokens=shape.get("context_length") or SHORTEST_CONTEXT,
            cache=CacheShape.of(shape, family.full_attention_every),
            remote=bool(listed.get("remote_host")) or is_cloud_name(listed["name"]),
            architecture=architecture,
            always_thinks=bool(
                _ENDS_IN_THINK_TAG.search(template) and not _READS_THINK.search(template)
            ),
            leaves_answer_open=bool(_LEAVES_LAST_OPEN.search(template))
            or (".Response" in template and ".Messages" not in template),
        )

    @property
    def chats(self) -> bool:
        return "completion" in self.capabilities

    @property
    def sees(self) -> bool:
        return "vision" in self.capabilities

    @property
    def hears(self) -> bool:
        return "audio" in self.capabilities

    @property
    def calls_tools(self) -> bool:
        return "tools" in self.capabilities

    @property
    def thinks(self) -> bool:
        return "thinking" in self.capabilities

    @property
    def family(self) -> Family:
        return family_of(self.name, self.architecture)

    @property
    def continues_answers(self) -> bool:
        """Whether it goes on from a prompt that ends in half an answer."""
        return self.leaves_answer_open or self.family.continues_answers

    @property
    def efforts(self) -> tuple[str, ...]:
        if not self.thinks:
            return ("off",)
        return ("medium",) if self.always_thinks else self.family.efforts

    @property
    def trust(self) -> Trust:
        return trust_in(self.name, self.parameters)

    def fits(self, machine: Machine) -> bool:
        return self.remote or machine.holds(self.size)

    def slots(self, machine: Machine) -> int:
        return 1 if self.family.one_slot else machine.slots

    def memory_for(self, tokens: int, machine: Machine) -> int:
        """Bytes, for its weights and a context of that length."""
        cache = self.cache.size(tokens, old_engine=machine.has_old_engine)
        return self.size + cache * self.slots(machine)
