"""The embedding model that the app offers, built from its weights."""

import base64
import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
import ollama
from safetensors.numpy import load_file

from inglenook.gateway.models.catalogue import EMBEDDER
from tests.support.ollama.real import CACHE, serving
from tests.support.ollama.weights import download_weights

REPOSITORY = "ibm-granite/granite-embedding-278m-multilingual"
_SKIPPED = 2  # its positions begin after that of padding


@contextmanager
def running_embedder():
    """Yields the address of an Ollama that has this model alone."""
    with serving(CACHE.root / "models-granite-embedding") as address:
        with ollama.Client(address, trust_env=False) as client:
            if not client.list().models:
                with tempfile.TemporaryDirectory() as scratch:
                    files = {"model.gguf": client.create_blob(_write(Path(scratch)))}
                client.create(model=EMBEDDER.tag, files=files)
        yield address


def _write(folder):
    wanted = ["config.json", "tokenizer.json", "1_Pooling/config.json"]
    source = download_weights(REPOSITORY, folder, wanted[-1])
    config, tokenizer, pooling = (json.loads((source / each).read_bytes()) for each in wanted)
    writer = gguf.GGUFWriter(folder / "model.gguf", "bert")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"] - _SKIPPED)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(
        gguf.PoolingType["CLS" if pooling["pooling_mode_cls_token"] else "MEAN"]
    )
    writer.add_token_type_count(config["type_vocab_size"])
    size = _add_tokenizer(writer, tokenizer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for key, values in load_file(source / "model.safetensors").items():
        if label := names.get_name(key, try_suffixes=(".weight", ".bias")):
            values = values[_SKIPPED:] if "position" in label else values[:size]
            is_matrix = values.ndim == 2 and label.startswith(("blk", "token_embd."))
            writer.add_tensor(label, values.astype(np.float16 if is_matrix else np.float32))
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return folder / "model.gguf"


def _add_tokenizer(writer, tokenizer):
    tokens, scores = zip(*tokenizer["model"]["vocab"], strict=True)
    normalisers = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])
    kind = gguf.TokenType
    writer.add_tokenizer_model("t5")
    writer.add_tokenizer_pre("default")
    writer.add_token_list(tokens)
    writer.add_token_scores([float(score) for score in scores])
    writer.add_token_types([*[kind.CONTROL] * 3, kind.UNKNOWN, *[kind.NORMAL] * (len(tokens) - 4)])
    writer.add_precompiled_charsmap(base64.b64decode(normalisers[0]["precompiled_charsmap"]))
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(0)
    writer.add_pad_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_sep_token_id(2)
    writer.add_unk_token_id(3)
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
    return len(tokens)
