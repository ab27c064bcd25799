"""What differs between families of models, as one table. Ollama reports none of it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from inglenook.gateway.models.catalogue import STARTERS

ON_OR_OFF = ("off", "medium")
Layers = Mapping[str, Any]  # in the keys of Ollama's `model_info`
_COMMON_LAYERS = {"attention.head_count_kv": 8, "attention.key_length": 128}
_GEMMA_4_LAYERS = {
    "attention.key_length": 512,
    "attention.key_length_swa": 256,
    "attention.value_length_swa": 256,
    "attention.sliding_window_pattern": 6,
    "attention.sliding_window": 1024,
}
_QWEN_3_5_LAYERS = {
    "attention.key_length": 256,
    "full_attention_interval": 4,
    "ssm.conv_kernel": 4,
    "ssm.group_count": 16,
    "ssm.state_size": 128,
}


@dataclass(frozen=True, slots=True)
class Family:
    # Whether `think` changes only the end of the prompt, and so leaves Ollama's cache valid.
    thinking_is_suffix: bool = False
    efforts: tuple[str, ...] = ON_OR_OFF  # those that give different prompts
    picture_tokens: int = 768  # a first guess, which Ollama's own counts correct
    picture_costs_by_area: bool = False  # then the guess is for 1536 by 1152 pixels
    pixels_seen: int = 800_000  # of a picture, which is scaled down to about so many
    smallest_picture: int = 32  # pixels a side, under which several encoders fail
    # False where the template moves words that led to a tool call, and ends the turn with them.
    takes_words_with_calls: bool = True
    calls_any_tool_given: bool = False  # its template demands a call, even for "Hello"
    # Given a tool that a question does not need, it says that it cannot answer.
    refuses_with_unused_tools: bool = False
    # Its template passes a tool's result off as the user's words, so a bare "42" puzzles it.
    needs_results_marked: bool = False
    continues_answers: bool = False  # though no template shows it
    one_slot: bool = False  # however many the server has
    # Whether its cache can only be taken up again at a few points, such as a request's end.
    has_checkpoints: bool = False
    most_rewind: int | None = None  # tokens; to drop more from its cache is to lose all of it
    full_attention_every: int = 0  # layers, where that is built in rather than listed
    temperature: float | None = None  # unless a persona sets one
    # Ollama has a parser for it, or it never reasons: no reasoning arrives as its answer.
    keeps_reasoning_apart: bool = False
    needs_plain_arguments: bool = False  # see tool_arguments.py
    # For an MLX build, of whose layers Ollama gives only the number and the width. Each holds
    # from the width before it on.
    layers_by_width: tuple[tuple[int, Layers], ...] = ((0, _COMMON_LAYERS),)

    def usual_layers(self, width: int) -> Layers:
        return [layers for least, layers in self.layers_by_width if width >= least][-1]


_ONE_SLOT = Family(one_slot=True)
_QWEN_3_5 = Family(
    thinking_is_suffix=True,
    continues_answers=True,
    picture_tokens=1728,
    pixels_seen=1_770_000,
    picture_costs_by_area=True,
    one_slot=True,
    has_checkpoints=True,
    keeps_reasoning_apart=True,
    layers_by_width=(
        (0, _QWEN_3_5_LAYERS | {"attention.head_count_kv": 2, "ssm.inner_size": 2048}),
        (2560, _QWEN_3_5_LAYERS | {"attention.head_count_kv": 4, "ssm.inner_size": 4096}),
    ),
)
_QWEN_3_VL = replace(_QWEN_3_5, has_checkpoints=False, layers_by_width=Family().layers_by_width)
_GEMMA_4 = Family(
    picture_tokens=280,
    pixels_seen=645_000,
    smallest_picture=1,
    takes_words_with_calls=False,
    most_rewind=3500,
    keeps_reasoning_apart=True,
    needs_plain_arguments=True,
    layers_by_width=(
        (0, _GEMMA_4_LAYERS | {"attention.head_count_kv": 2, "attention.shared_kv_layers": 18}),
        (2561, _GEMMA_4_LAYERS | {"attention.head_count_kv": [8, 8, 8, 8, 8, 2]}),
        (3840, _GEMMA_4_LAYERS | {"attention.head_count_kv": [8, 8, 8, 8, 8, 1]}),
        (3841, _GEMMA_4_LAYERS | {"attention.head_count_kv": [16, 16, 16, 16, 16, 4]}),
    ),
)
_GPT_OSS = Family(
    efforts=("low", "medium", "high"), full_attention_every=2, keeps_reasoning_apart=True
)
_NEVER_REASONS = Family(keeps_reasoning_apart=True)
_GLIMMER = Family(efforts=("off", "low", "medium", "high", "max"))
_SMOLLM_3 = Family(refuses_with_unused_tools=True, needs_results_marked=True)
_BY_NAME = {
    "gemma4": _GEMMA_4,
    "gpt-oss": _GPT_OSS,
    **dict.fromkeys(("llama3.1", "llama3.2"), replace(_NEVER_REASONS, calls_any_tool_given=True)),
    **dict.fromkeys(("granite4:", "ministral-3:", "phi4-mini:", "smollm2:"), _NEVER_REASONS),
    "muse-glimmer": _GLIMMER,
    "nemotron-3.5": Family(
        thinking_is_suffix=True, efforts=("off", "medium", "high"), one_slot=True
    ),
    "qwen3.5": _QWEN_3_5,
    "qwen3.8": replace(
        _QWEN_3_5, thinking_is_suffix=False, efforts=("off", "low", "medium", "high")
    ),
    "smollm3": _SMOLLM_3,
    # With any randomness at all, it often misreads the plainest picture.
    "smolvlm": replace(_NEVER_REASONS, temperature=0),
}
_BY_ARCHITECTURE = {
    "gemma2": Family(full_attention_every=2),
    "gemma3": Family(picture_tokens=260, full_attention_every=6),
    "gemma4": _GEMMA_4,
    "gpt-oss": _GPT_OSS,
    "gptoss": _GPT_OSS,
    "muse-glimmer": _GLIMMER,
    "smollm3": _SMOLLM_3,
    **dict.fromkeys(("qwen3", "qwen3moe"), Family(thinking_is_suffix=True)),
    **dict.fromkeys(("qwen35", "qwen35moe", "qwen3next"), _QWEN_3_5),
    **dict.fromkeys(("qwen3vl", "qwen3vlmoe"), _QWEN_3_VL),
    **dict.fromkeys(("lfm2", "lfm2moe", "mllama", "nemotronh", "nemotronhmoe"), _ONE_SLOT),
}


@dataclass(frozen=True, slots=True)
class Trust:
    """What a model of its size can be trusted with."""

    leaves_tools_unused: bool = True  # where a question does not need them
    ignores_asides: bool = True  # such as the date, instead of answering that
    keeps_language: bool = True  # of the question, though its instructions and tools are English
    is_last_resort: bool = False  # it gets much wrong, and is picked only if no other will do
    picks_values: bool = True  # such as a bill's total, with no help from code
    lists_rows: bool = True  # of a file that has several things, and one row of any other
    # Given more, a very small model invents.
    most_description_tokens: int = 400
    most_scanned_page_tokens: int = 2000


_VERY_SMALL = Trust(
    leaves_tools_unused=False,
    ignores_asides=False,
    keeps_language=False,
    is_last_resort=True,
    picks_values=False,
    lists_rows=False,
    most_description_tokens=80,
    most_scanned_page_tokens=200,
)
_UNDER_PARAMETERS = (
    (10**9, _VERY_SMALL),
    (4 * 10**9, Trust(leaves_tools_unused=False, keeps_language=False, picks_values=False)),
)


def trust_in(model_name: str, parameters: int) -> Trust:
    if model_name in STARTERS.values():
        return _VERY_SMALL
    return next((trust for most, trust in _UNDER_PARAMETERS if 0 < parameters < most), Trust())


def family_of(model_name: str, architecture: str = "") -> Family:
    """The name counts first: families can share an architecture, but a model can be renamed."""
    name = model_name.rpartition("/")[2].casefold()
    named = (family for start, family in _BY_NAME.items() if name.startswith(start))
    # An MLX build spells it as Hugging Face does: qwen3_5_moe, or gemma4_text.
    as_in_gguf = re.sub(r"_(text|unified)|_", "", architecture)
    return next(named, _BY_ARCHITECTURE.get(as_in_gguf, Family()))
