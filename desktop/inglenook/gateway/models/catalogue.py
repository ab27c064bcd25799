"""The models that Inglenook knows by a short name, and those that it offers to download."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from inglenook.common.translation import tr
from inglenook.gateway.models.machine import Fit, Machine

_WITH_SHORT_CONTEXT = 1.08  # the memory that a model takes, in times its file
STARTER_BYTES = 1_030_000_000
STARTERS = {
    "starter": "smollm2:135m",
    "starter-vision": "smolvlm:256m",
    "starter-embedding": "all-minilm:latest",
}
ALIASES = STARTERS | {
    "gemma": "gemma4:e4b",
    "gemma-small": "gemma4:e2b",
    "gemma-large": "gemma4:12b",
    "qwen": "qwen3.5:latest",
    "qwen-small": "qwen3.5:2b",
    "gpt-oss": "gpt-oss:20b",
}


# What comes along when a name is copied from a model's page.
_COPIED_WITH = re.compile(r"^(ollama +(run|pull) +)?(https?://)?(ollama\.com/(library/)?)?", re.I)
_ON_HUGGING_FACE = re.compile(
    r"(?:www\.)?(?:hf|huggingface)\.co/(?P<repository>[^/]+/[^/:?#]+)"
    r"(?::(?P<tag>.+)|.*[/=](?P<file>[^/=]+\.gguf).*|.*)",
    re.I,
)


class OfferedModel(NamedTuple):
    tag: str
    display_name: str
    gigabytes: float  # about what the download is
    capabilities: tuple[str, ...]
    about: str

    @property
    def size(self) -> int:
        return round(self.gigabytes * 1e9)

    def fit(self, machine: Machine) -> Fit:
        return machine.fit(round(self.size * _WITH_SHORT_CONTEXT))


_TOOLS = ("completion", "tools")
_THINKS, _SEES = (*_TOOLS, "thinking"), (*_TOOLS, "vision")
_BOTH = (*_THINKS, "vision")
_HEARS = (*_BOTH, "audio")
FIRST_CHOICES = (  # the abler first
    OfferedModel("gemma4:e4b", "Gemma 4", 9.6, _HEARS, tr("A good all-rounder.")),
    OfferedModel("qwen3.5:2b", "Qwen 3.5 small", 2.7, _BOTH, tr("Quicker and simpler.")),
)
EMBEDDER = OfferedModel(
    "granite-embedding:278m",
    "Granite Embedding",
    0.56,
    ("embedding",),
    tr("Finds passages and memories by meaning, in twelve languages."),
)
OFFERED = (
    *FIRST_CHOICES,
    *map(
        OfferedModel._make,
        [
            ("qwen3.5:4b", "Qwen 3.5 4B", 3.4, _BOTH, tr("Able for its size.")),
            ("qwen3.5:9b", "Qwen 3.5 9B", 6.6, _BOTH, tr("Strong at reasoning.")),
            ("gemma4:e2b", "Gemma 4 small", 7.2, _HEARS, tr("The quickest that hears.")),
            ("gemma4:12b", "Gemma 4 12B", 7.6, _HEARS, tr("Writes well. Best on a GPU.")),
            ("ministral-3:3b", "Ministral 3 3B", 3.0, _SEES, tr("Quick, in many languages.")),
            ("ministral-3:8b", "Ministral 3 8B", 6.0, _SEES, tr("Good in many languages.")),
            ("ministral-3:14b", "Ministral 3 14B", 9.1, _SEES, tr("The ablest Ministral.")),
            ("granite4:3b", "Granite 4 3B", 2.1, _TOOLS, tr("Plain and to the point.")),
            ("llama3.2:3b", "Llama 3.2 3B", 2.0, _TOOLS, tr("Light enough for an old laptop.")),
            ("llama3.1:8b", "Llama 3.1 8B", 4.9, _TOOLS, tr("An older favourite.")),
            ("phi4-mini:3.8b", "Phi-4 mini", 2.5, _TOOLS, tr("Small, and good at maths.")),
            ("nemotron-3-nano:4b", "Nemotron 3 Nano", 2.8, _THINKS, tr("A small reasoner.")),
            ("deepseek-r1:8b", "DeepSeek-R1 8B", 5.2, ("completion", "thinking"), tr("Thorough.")),
            ("gpt-oss:20b", "gpt-oss 20B", 13.8, _THINKS, tr("OpenAI's open model.")),
            ("qwen3.8:27b", "Qwen 3.8 27B", 17.7, _BOTH, tr("For a large GPU.")),
            ("gemma4:26b", "Gemma 4 26B", 18, _BOTH, tr("Large, yet quick.")),
            ("qwen3-coder:30b", "Qwen 3 Coder", 18.6, _TOOLS, tr("Made for programming.")),
            ("qwen3.6:35b", "Qwen 3.6 35B", 23, _BOTH, tr("Large, yet quick.")),
            (
                "embeddinggemma:300m",
                "EmbeddingGemma",
                0.62,
                ("embedding",),
                tr("Finds by meaning."),
            ),
        ],
    ),
    EMBEDDER,
)
RECOMMENDED = FIRST_CHOICES[0].tag
_FOR_A_GPU = (RECOMMENDED, "qwen3.5:9b", "qwen3.5:4b")


def recommended_for(machine: Machine) -> OfferedModel:
    """One that is wholly on the GPU is several times as fast as an abler one that is not."""
    on_gpu = (each for each in OFFERED if each.tag in _FOR_A_GPU and each.fit(machine) is Fit.GPU)
    in_memory = (each for each in FIRST_CHOICES if machine.holds(each.size))
    return max(on_gpu, key=lambda each: each.size, default=next(in_memory, FIRST_CHOICES[-1]))


def brings_search_model(installed: Iterable[str]) -> bool:
    """The first model does. The starter set is only for trying the app."""
    return all(name in STARTERS.values() for name in installed)


def tag_as_copied(text: str) -> str:
    """From a name, a command, or the address of a model's page or file."""
    name = _COPIED_WITH.sub("", text.strip().strip("\"'`"))
    if found := _ON_HUGGING_FACE.fullmatch(name):
        return f"hf.co/{found['repository']}:{found['tag'] or found['file'] or 'latest'}"
    return tag_of(name)


def tag_of(name: str) -> str:
    """Ollama's full tag for an alias, or for a name that leaves out `:latest`."""
    name = name.strip()
    return ALIASES.get(name) or (name if ":" in name.rpartition("/")[2] else f"{name}:latest")
