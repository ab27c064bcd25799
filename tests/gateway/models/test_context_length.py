"""How long a context each model gets, on the computers that people have."""

import pytest

from inglenook.engine import Engine
from inglenook.gateway.models import gpus
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import MemoryAdvice
from inglenook.store.records import Status, Thread
from tests.support.chats import ask, seed
from tests.support.ollama.model_shapes import (
    REAL_SHAPES,
    as_mlx_build,
    embedding_spec,
    only,
    shaped,
    spec,
)
from tests.support.ollama.scripted import NEW, OLD, Reply
from tests.support.releases import unpack_data

MIB, GIB = 2**20, 2**30


def advice_in(events):
    return [event for event in events if isinstance(event, MemoryAdvice)]


async def lengths(engine):
    return {m.name: engine.gateway.context_length(m) for m in await engine.gateway.refresh()}


@pytest.mark.parametrize(
    ("name", "version", "mebibytes"),
    [
        ("gemma4:e4b", OLD, 692),
        ("gemma4:e4b", NEW, 552),
        ("gemma4:12b", NEW, 992),
        ("qwen3.5:9b", OLD, 2280),
        ("qwen3.5:9b", NEW, 1074),
        ("qwen3.5:2b", OLD, 866),
        ("qwen3.5:2b", NEW, 403),
        ("llama3:8b", OLD, 4096),
    ],
)
async def test_the_cache_at_32768_tokens(engine, ollama, name, version, mebibytes):
    ollama.models = only(name)
    (model,) = await engine.gateway.refresh()
    one, two = (model.memory_for(32_768, Machine(slots=n, version=version)) for n in (1, 2))
    assert round((one - model.size) / MIB) == mebibytes
    assert two - model.size == (one - model.size) * (1 if "qwen" in name else 2)
    assert ollama.verbose_shows == [name] * (name != "llama3:8b")


def test_a_sliding_pattern_that_is_built_in_counts_too():
    shape = {
        "block_count": 24,
        "attention.head_count_kv": 8,
        "attention.key_length": 64,
        "attention.sliding_window": 128,
    }
    model = Model.from_ollama({"name": "mine"}, shaped("gptoss", shape, 20e9, [], {})["shown"])
    assert model.cache.full == model.cache.sliding == 12 * 8 * 128 * 2


@pytest.mark.parametrize("slots", [1, 2])
@pytest.mark.parametrize("gpu", [0, 4, 24])
async def test_with_24_gb_the_recommended_models_get_32768_or_more(
    engine, ollama, each_generation, hardware, slots, gpu
):
    hardware(24, gpu, slots=slots)
    ollama.models = only("gemma4:e4b", "gemma4:12b", "qwen3.5:9b")
    assert min((await lengths(engine)).values()) >= 32_768


@pytest.mark.parametrize(
    ("memory", "gpu", "library", "slots", "tokens"),
    [
        (8, 0, "", 1, 8192),
        (32, 0, "", 1, 32_768),
        (32, 0, "", 2, 16_384),
        (512, 0, "", 1, 131_072),
        (64, 8, "CUDA", 1, 16_384),
        (8, 24, "ROCm", 1, 131_072),
        (128, 4, "Vulkan", 1, 32_768),
        (16, 11, "Metal", 1, 16_384),
    ],
)
async def test_it_follows_the_memory_and_the_gpu(
    engine, ollama, hardware, memory, gpu, library, slots, tokens
):
    hardware(memory, gpu, library, slots)
    ollama.models = only("llama3:8b")
    assert await lengths(engine) == {"llama3:8b": tokens}


@pytest.mark.parametrize("name", REAL_SHAPES)
@pytest.mark.parametrize(("memory", "gpu"), [(16, 11), (24, 18), (64, 48)])
async def test_an_mlx_build_gets_what_the_same_model_gets_as_a_gguf(
    engine, ollama, hardware, name, memory, gpu
):
    hardware(memory, gpu, "Metal")
    ollama.version, mlx = NEW, as_mlx_build(REAL_SHAPES[name])
    ollama.models = {"gguf:a": REAL_SHAPES[name], name: mlx, "renamed:a": mlx}
    assert len(found := set((await lengths(engine)).values())) == 1 and min(found) > 4096


async def test_a_model_that_was_remembered_with_no_cache_is_read_again(ollama, home):
    ollama.models = {"qwen3.5:9b": as_mlx_build(REAL_SHAPES["qwen3.5:9b"])}
    async with Engine(home) as engine:
        await engine.gateway.refresh()
        (row,) = (db := engine.threads.disk.db).get_state("models")
        db.set_state("models", [row | {"cache": dict.fromkeys(row["cache"], 0)}])
    async with Engine(home) as engine:
        assert (await engine.gateway.refresh())[0].cache.full == 32 * 1024


def test_a_card_counts_before_a_built_in_gpu_and_only_the_last_start_is_read(tmp_path):
    line = 'msg="inference compute" id=0 library={} type={} total="{}" available="1 B"\n'.format
    (log := tmp_path / "log").write_text(
        line("CUDA", "discrete", "80.0 GiB")
        + 'msg="server config"\n'
        + line("Vulkan", "iGPU", "16.0 GiB")
        + line("CUDA", "discrete", "6.0 GiB") * 2
    )
    assert gpus.as_logged(Machine(), log) == Machine(gpu_memory=12 * GIB)


def test_without_a_log_the_driver_is_asked(tmp_path, monkeypatch):
    (program := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 8188\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert gpus.as_drivers_say(Machine()).gpu_memory == 8188 * MIB


async def test_models_that_a_release_remembered_are_shown_at_once_and_read_again(ollama, home):
    unpack_data(home)
    async with Engine(home) as engine:
        row = engine.threads.disk.db.get_state("models")[0]
        assert row["name"] in [model.name for model in engine.gateway.models]
        ollama.models = {
            row["name"]: dict(REAL_SHAPES["gemma4:e4b"], listed={"digest": row["digest"]})
        }
        (model,) = await engine.gateway.refresh()
    assert model.cache.full == 16 * 1024


async def test_another_version_of_ollama_is_asked_about_its_models_again(engine, ollama):
    ollama.models = only("gemma4:e4b")
    for ollama.version in (OLD, OLD, NEW):
        await engine.gateway.reconnect()
    assert len(ollama.verbose_shows) == 2


async def test_the_users_length_wins_over_the_estimate_and_is_kept(ollama, home, hardware):
    hardware(8)
    ollama.models = only("llama3:8b")
    async with Engine(home) as engine:
        await ask(engine, Thread(), "Hello")
        engine.gateway.set_context_length("llama3:8b", 65_536)
        await ask(engine, Thread(), "Hello")
    assert [tokens for _, tokens in ollama.loads] == [8192, 65_536]
    async with Engine(home) as engine:
        assert await lengths(engine) == {"llama3:8b": 65_536}
        engine.gateway.set_context_length("llama3:8b", 0)
        assert await lengths(engine) == {"llama3:8b": 8192}


async def test_a_spill_is_told_once_with_the_length_that_fits(ollama, home, hardware, events):
    def placement(tokens):
        size = 5 * GIB + tokens * 128 * 1024
        return size, min(size, 7 * GIB)

    hardware(32)
    ollama.models, ollama.placement = only("llama3:8b"), placement
    for _ in range(2):
        async with Engine(home, events.append) as engine:
            await ask(engine, Thread(), "Hello")
    (advice,) = advice_in(events)
    assert ("22% of it runs on the slower CPU" in advice.text, advice.better_length) == (
        True,
        16_384,
    )
    assert len(set(placement(advice.better_length))) == 1


async def test_a_model_that_no_length_would_fit_is_not_offered_one(engine, ollama, events):
    ollama.placement = lambda _: (9 * GIB, 3 * GIB)
    await ask(engine, Thread(), "Hello")
    (advice,) = advice_in(events)
    assert (advice.better_length, "smaller model" in advice.text) == (0, True)


async def test_a_load_that_runs_out_of_memory_is_tried_smaller_and_the_prompt_refitted(
    engine, ollama, each_generation, hardware, events
):
    hardware(32)
    ollama.models, ollama.most_context = only("llama3:8b"), 8192
    await engine.gateway.refresh()
    answer = await ask(engine, seed(engine, ["word " * 600] * 20), "Well?")
    assert (answer.status, answer.content) == (Status.DONE, "Fine.")
    assert [tokens for _, tokens in ollama.loads] == [32_768, 16_384, 8192]
    assert "Summary of our conversation" in str(ollama.questions[-1]["messages"])
    assert "8,192" in advice_in(events)[0].text


async def test_running_out_of_memory_while_reading_lowers_it_too(engine, ollama):
    ollama.replies.append(Reply([], ending="error", error="CUDA error: out of memory"))
    assert (await ask(engine, Thread(), "Hello")).content == "Fine."
    assert [tokens for _, tokens in ollama.loads] == [8192, 4096]


async def test_a_model_that_never_loads_says_so_and_keeps_its_length(engine, ollama):
    ollama.most_context = 0
    assert "not enough memory" in (await ask(engine, Thread(), "Hello")).problem.text
    assert await lengths(engine) == {"chat:8b": 8192}


@pytest.mark.parametrize(("most_loaded", "chat_loads"), [(3, 1), (1, 2)])
async def test_embedding_stays_off_the_gpu_and_gives_up_where_it_has_evicted_the_chat_model(
    engine, ollama, most_loaded, chat_loads
):
    ollama.models["embed:1m"] = embedder = spec(1e6)
    embedder["shown"]["capabilities"], ollama.most_loaded = ["embedding"], most_loaded
    for day in ("Monday", "Tuesday", "Friday"):
        assert (await ask(engine, Thread(), f"I swim every {day}.")).status is Status.DONE
    assert {each["options"]["num_gpu"] for each in ollama.embeds} == {0}
    assert [name for name, _ in ollama.loads].count("chat:8b") == chat_loads


async def test_nothing_is_embedded_while_memory_is_too_short_for_both(engine, ollama, hardware):
    hardware(16)
    ollama.models["embed:7b"] = embedding_spec(7e9)
    for day in ("Monday", "Tuesday"):
        await ask(engine, Thread(), f"I swim every {day}.")
    assert ollama.embeds == []
