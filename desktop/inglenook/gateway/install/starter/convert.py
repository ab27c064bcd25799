"""Writes the starter models' safetensors weights as the GGUF files that Ollama runs."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 that the weights are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

TEXT_PARTS = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
    "embed_tokens": "token_embd",
    "norm": "output_norm",
    "lm_head": "output",
}
_VISION_PARTS = {
    "layer_norm1": "ln1",
    "layer_norm2": "ln2",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.out_proj": "attn_out",
    "mlp.fc1": "ffn_up",
    "mlp.fc2": "ffn_down",
    "embeddings.patch_embedding": "patch_embd",
    "embeddings.position_embedding": "position_embd",
    "post_layernorm": "post_ln",
}


def rename(name: str, parts: dict[str, str]) -> str:
    match = re.fullmatch(r"(?:(?:encoder\.)?layers\.(\d+)\.)?(.+)\.(weight|bias)", name)
    assert match, name
    layer, part, kind = match.groups()
    return f"{f'blk.{layer}.' if layer else ''}{parts[part]}.{kind}"


def _add(writer: gguf.GGUFWriter, name: str, values: NDArray[Any]) -> None:
    """Matrices are stored as Q8_0, everything else as float32."""
    values = values.astype(np.float32)
    if values.ndim == 2 and "position_embd" not in name:
        q8 = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quants.quantize(values, q8), raw_dtype=q8)
    else:
        writer.add_tensor(name, values)


def _finish(writer: gguf.GGUFWriter) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def interleave(values: NDArray[Any], heads: int) -> NDArray[Any]:
    """GGUF's rotary embedding pairs neighbouring rows; the source pairs a head's two halves."""
    return values.reshape(heads, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(
    writer: gguf.GGUFWriter, source: Path, name: str, is_control: Callable[[str], bool]
) -> dict[str, int]:
    """Returns each token's id. Ollama never shows an added token that `is_control`."""
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids: dict[str, int] = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.__getitem__)
    kind = gguf.TokenType
    kinds = {token: kind.CONTROL if is_control(token) else kind.USER_DEFINED for token in added}
    merges = [m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(name)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, kind.NORMAL) for token in tokens])
    writer.add_token_merges(merges)
    writer.add_add_bos_token(False)
    return ids


def write_language_model(source: Path, prefix: str, stop: str, target: Path) -> Path:
    config = json.loads((source / "config.json").read_bytes())
    config = config.get("text_config", config)
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    add_shape(writer, config)
    ids = add_tokenizer(writer, source, "smollm", lambda _: True)
    writer.add_bos_token_id(ids["<|im_start|>"])
    writer.add_eos_token_id(ids[stop])
    for name, values in load_file(source / "model.safetensors").items():
        if not name.startswith((prefix, "lm_head")):
            continue
        if "q_proj" in name:
            values = interleave(values, heads)
        elif "k_proj" in name:
            values = interleave(values, kv_heads)
        _add(writer, rename(name.removeprefix(prefix), TEXT_PARTS), values)
    _finish(writer)
    return target


def write_projector(source: Path, target: Path) -> Path:
    config = json.loads((source / "config.json").read_bytes())
    vision = config["vision_config"]
    weights = load_file(source / "model.safetensors")
    writer = gguf.GGUFWriter(target, "clip")
    writer.add_type("projector")
    writer.add_string("clip.projector_type", "idefics3")
    writer.add_bool("clip.has_vision_encoder", True)
    writer.add_bool("clip.use_gelu", True)
    prefix = "model.vision_model."
    for key, value in {
        "image_size": vision["image_size"],
        "preproc_image_size": 0,  # no tiling: one pass a picture keeps CPU runs short
        "patch_size": vision["patch_size"],
        "embedding_length": vision["hidden_size"],
        "feed_forward_length": len(weights[prefix + "encoder.layers.0.mlp.fc1.bias"]),
        "block_count": sum(name.endswith("layer_norm1.bias") for name in weights),
        "attention.head_count": vision["num_attention_heads"],
        "projection_dim": config["text_config"]["hidden_size"],
        "projector.scale_factor": config["scale_factor"],
    }.items():
        writer.add_uint32(f"clip.vision.{key}", value)
    writer.add_float32("clip.vision.attention.layer_norm_epsilon", 1e-6)
    writer.add_array("clip.vision.image_mean", [0.5] * 3)
    writer.add_array("clip.vision.image_std", [0.5] * 3)
    for name, values in weights.items():
        if name.startswith(prefix):
            _add(writer, "v." + rename(name.removeprefix(prefix), _VISION_PARTS), values)
    _add(writer, "mm.model.fc.weight", weights["model.connector.modality_projection.proj.weight"])
    _finish(writer)
    return target
