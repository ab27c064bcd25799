"""What /api/show says of models that cannot be downloaded here, and how their prompts behave."""

_GEMMA_4 = {
    "context_length": 131_072,
    "attention.key_length": 512,
    "attention.value_length": 512,
    "attention.key_length_swa": 256,
    "attention.value_length_swa": 256,
}


def spec(parameters=8e9, abilities=(), window=8192, **listed):
    shape = {
        "context_length": window,
        "block_count": 4,
        "attention.head_count": 4,
        "embedding_length": 256,
    }
    return shaped("llama", shape, parameters, abilities, {"size": int(parameters * 0.6), **listed})


def shaped(architecture, shape, parameters, abilities, listed):
    info = {"general.architecture": architecture, "general.parameter_count": int(parameters)}
    info |= {f"{architecture}.{key}": value for key, value in shape.items()}
    return {
        "listed": listed,
        "shown": {"capabilities": ["completion", *abilities], "model_info": info},
    }


def _gemma_4(parameters, size, shape):
    shape["attention.sliding_window_pattern"] = [n % 6 != 5 for n in range(shape["block_count"])]
    abilities = ["vision", "audio", "tools", "thinking"]
    return shaped("gemma4", _GEMMA_4 | shape, parameters, abilities, {"size": int(size)})


def _qwen_3_5(parameters, size, layers, heads, inner):
    shape = {
        "context_length": 262_144,
        "block_count": layers,
        "embedding_length": inner,
        "full_attention_interval": 4,
        "attention.head_count": heads * 4,
        "attention.head_count_kv": [heads * (n % 4 == 3) for n in range(layers)],
        "attention.key_length": 256,
        "attention.value_length": 256,
        "ssm.conv_kernel": 4,
        "ssm.group_count": 16,
        "ssm.inner_size": inner,
        "ssm.state_size": 128,
    }
    return shaped("qwen35", shape, parameters, ["vision", "tools", "thinking"], {"size": int(size)})


REAL_SHAPES = {
    "gemma4:e4b": _gemma_4(
        8e9,
        9.6e9,
        {
            "block_count": 42,
            "embedding_length": 2560,
            "attention.head_count": 8,
            "attention.head_count_kv": 2,
            "attention.shared_kv_layers": 18,
            "attention.sliding_window": 512,
        },
    ),
    "gemma4:12b": _gemma_4(
        12e9,
        7.6e9,
        {
            "block_count": 48,
            "embedding_length": 3840,
            "attention.head_count": 16,
            "attention.head_count_kv": [8, 8, 8, 8, 8, 1] * 8,
            "attention.sliding_window": 1024,
        },
    ),
    "qwen3.5:9b": _qwen_3_5(9.7e9, 6.6e9, 32, 4, 4096),
    "qwen3.5:2b": _qwen_3_5(2.3e9, 2.7e9, 24, 2, 2048),
    "llama3:8b": shaped(
        "llama",
        {
            "context_length": 131_072,
            "block_count": 32,
            "embedding_length": 4096,
            "attention.head_count": 32,
            "attention.head_count_kv": 8,
        },
        8e9,
        [],
        {"size": 4_700_000_000},
    ),
}


def only(*names):
    return {name: REAL_SHAPES[name] for name in names}


def embedding_spec(parameters):
    model = spec(parameters)
    model["shown"]["capabilities"] = ["embedding"]
    return model


def as_mlx_build(model):
    """What a short tag pulls on Apple silicon."""
    info = model["shown"]["model_info"]
    was = info["general.architecture"]
    shape = {
        key: info[f"{was}.{key}"] for key in ("context_length", "block_count", "embedding_length")
    }
    architecture, abilities = (
        {"qwen35": "qwen3_5"}.get(was, was),
        model["shown"]["capabilities"][1:],
    )
    return shaped(architecture, shape, info["general.parameter_count"], abilities, model["listed"])
