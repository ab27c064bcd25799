"""Real models that call tools (granite4:350m) and think (smollm3:3b), built from their weights."""

import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gguf
import numpy as np
import ollama
from safetensors import safe_open

from inglenook.gateway.install.starter.convert import (
    TEXT_PARTS,
    add_shape,
    add_tokenizer,
    interleave,
    rename,
)
from tests.support.ollama.real import CACHE, serving
from tests.support.ollama.weights import SHARDS, download_weights

GRANITE, SMOLLM3 = "granite4:350m", "smollm3:3b"
# The wording around the tools is the prompt format that these models were trained on.
_CALLS = (
    "{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>\n"
    '{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}\n'
    "</tool_call>{{ end }}{{ end }}"
)
_TOOLS = (
    "You are provided with function signatures within <tools></tools> XML tags:\n<tools>"
    "{{ range .Tools }}\n{{ json . }}{{ end }}\n</tools>\n\nFor each tool call, return a json "
    "object with function name and arguments within <tool_call></tool_call> XML tags:\n"
    '<tool_call>\n{"name": <function-name>, "arguments": <args-json-object>}\n</tool_call>'
)
_GRANITE_TEMPLATE = (
    "<|start_of_role|>system<|end_of_role|>{{ .System }}"
    "{{ if .Tools }}\n\nYou are a helpful assistant with access to the following tools. "
    "You may call one or more tools to assist with the user query.\n\n" + _TOOLS + "{{ end }}"
    "<|end_of_text|>\n{{ range .Messages }}"
    '{{ if eq .Role "tool" }}<|start_of_role|>user<|end_of_role|>\n'
    "<tool_response>\n{{ .Content }}\n</tool_response><|end_of_text|>\n"
    '{{ else if ne .Role "system" }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}'
    + _CALLS
    + "<|end_of_text|>\n{{ end }}{{ end }}<|start_of_role|>assistant<|end_of_role|>"
)
_NO_THOUGHT = "{{ if not $.Think }}<think>\n\n</think>\n{{ end }}"
_SMOLLM3_TEMPLATE = (
    "<|im_start|>system\n## Metadata\n\nKnowledge Cutoff Date: June 2025\n"
    "Reasoning Mode: {{ if .Think }}/think{{ else }}/no_think{{ end }}\n\n"
    "## Custom Instructions\n\n{{ .System }}\n\n{{ if .Tools }}### Tools\n\n"
    "You may call one or more functions to assist with the user query.\n"
    + _TOOLS
    + "\n\n<|im_end|>\n{{ end }}{{ range .Messages }}"
    '{{ if eq .Role "assistant" }}<|im_start|>assistant\n'
    "{{ if and $.Think .Thinking }}<think>{{ .Thinking }}</think>{{ end }}"
    + _NO_THOUGHT
    + "{{ .Content }}"
    + _CALLS
    + '<|im_end|>\n{{ else if ne .Role "system" }}<|im_start|>user\n{{ .Content }}<|im_end|>\n'
    "{{ end }}{{ end }}<|im_start|>assistant\n{{ if .Think }}<think>\n{{ end }}" + _NO_THOUGHT
)
_Q8, _Q4 = gguf.GGMLQuantizationType.Q8_0, gguf.GGMLQuantizationType.Q4_0
_RECIPES = {  # repository, architecture, pre-tokenizer, the matrices' type, template
    GRANITE: ("ibm-granite/granite-4.0-350m", "granite", "dbrx", _Q8, _GRANITE_TEMPLATE),
    SMOLLM3: ("HuggingFaceTB/SmolLM3-3B", "smollm3", "llama-bpe", _Q4, _SMOLLM3_TEMPLATE),
}


def folder_of(name):
    return CACHE.root / f"models-{name.partition(':')[0]}"


@contextmanager
def running_with(name):
    """Yields the address of an Ollama that has this model alone, so that Auto chooses it."""
    with serving(folder_of(name)) as address:
        with ollama.Client(address, trust_env=False) as client:
            if name not in {model.model for model in client.list().models}:
                with tempfile.TemporaryDirectory() as scratch:
                    files = {"model.gguf": client.create_blob(_write(name, Path(scratch)))}
                client.create(model=name, files=files, template=_RECIPES[name][4])
        yield address


def _write(name, folder):
    repository, architecture, tokenizer, kind, _ = _RECIPES[name]
    source = download_weights(repository, folder, *[SHARDS] * (name == SMOLLM3))
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(folder / "model.gguf", architecture)
    add_shape(writer, config)
    if architecture == "granite":
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])
    # <think> and <tool_call> must reach Ollama's parsers as text.
    add_tokenizer(writer, source, tokenizer, lambda token: token.startswith("<|"))
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    for label, weights in _tensors(source, config):
        values = weights.astype(np.float32)
        if values.ndim == 2:
            stored = _Q8 if label.startswith("token_embd") else kind
            writer.add_tensor(label, gguf.quants.quantize(values, stored), raw_dtype=stored)
        else:
            writer.add_tensor(label, values)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind.name}"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return folder / "model.gguf"


def _tensors(source, config):
    for shard in sorted(source.glob("*.safetensors")):
        with safe_open(shard, "np") as weights:
            for key in weights.offset_keys():
                name, values = key.removeprefix("model."), weights.get_tensor(key)
                if "q_proj" in name:
                    values = interleave(values, config["num_attention_heads"])
                elif "k_proj" in name:
                    values = interleave(values, config["num_key_value_heads"])
                if "input_linear" in name:  # Granite stores the gate and up matrices as one
                    for part, half in zip(("gate", "up"), np.split(values, 2), strict=True):
                        split = name.replace("shared_mlp.input_linear", f"mlp.{part}_proj")
                        yield rename(split, TEXT_PARTS), half
                else:
                    name = name.replace("shared_mlp.output_linear", "mlp.down_proj")
                    yield rename(name, TEXT_PARTS), values
