"""How much memory a model's context takes, from the layers that Ollama says it has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_BATCH = 512
# Ollama's own engine, before 0.30, keeps more than llama-server does.
_OLD_SLIDING_TOKENS, _OLD_RECURRENT_COPIES = 4608, 25


@dataclass(frozen=True, slots=True)
class CacheShape:
    """In bytes, for one slot."""

    full: int = 0  # for each token
    sliding: int = 0  # for each token in the sliding window
    sliding_window: int = 0
    recurrent: int = 0

    @classmethod
    def of(cls, info: Mapping[str, Any], full_attention_every: int = 0) -> "CacheShape":
        """`info` is `model_info`, without the architecture's name before each key."""

        def number(key: str, layer: int = 0, default: int = 0) -> int:
            value = info.get(key)
            if isinstance(value, list):
                value = value[layer % len(value)] if value else None
            return default if value is None else int(value)

        def slides(layer: int) -> bool:
            pattern = info.get("attention.sliding_window_pattern") or full_attention_every
            if isinstance(pattern, list):
                return bool(pattern[layer % len(pattern)])
            return bool(pattern) and (layer + 1) % pattern != 0

        window, interval = number("attention.sliding_window"), number("full_attention_interval")
        inner, state = number("ssm.inner_size"), number("ssm.state_size")
        convolved = (number("ssm.conv_kernel") - 1) * (
            inner + 2 * number("ssm.group_count") * state
        )
        full = sliding = recurrent = 0
        for layer in range(number("block_count") - number("attention.shared_kv_layers")):
            heads = number("attention.head_count", layer)
            cached_heads = number("attention.head_count_kv", layer, heads)
            if not cached_heads or (interval and (layer + 1) % interval):
                recurrent += 4 * (inner * state + convolved)
                continue
            usual = number("embedding_length") // (heads or cached_heads)
            keys = number("attention.key_length", layer, usual)
            values = number("attention.value_length", layer, keys)
            if window and slides(layer):
                keys = number("attention.key_length_swa", layer, keys)
                values = number("attention.value_length_swa", layer, values)
                sliding += cached_heads * (keys + values) * 2
            else:
                full += cached_heads * (keys + values) * 2
        return cls(full, sliding, window, recurrent)

    def size(self, tokens: int, *, old_engine: bool) -> int:
        kept = max(self.sliding_window + _BATCH, _OLD_SLIDING_TOKENS if old_engine else 0)
        copies = _OLD_RECURRENT_COPIES if old_engine else 1
        return self.full * tokens + self.sliding * min(tokens, kept) + self.recurrent * copies
