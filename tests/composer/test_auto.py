import pytest

from inglenook.common.errors import InglenookError
from inglenook.composer.auto import Need, Router, thinking_for
from inglenook.composer.snapshot import Effort
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model
from inglenook.store.settings import Settings
from tests.support.chats import intent_of


def model(name, billions, gigabytes, *abilities, remote=False):
    abilities = abilities if "embedding" in abilities else ("completion", *abilities)
    return Model(name, "", int(gigabytes * 1e9), int(billions * 1e9), abilities, remote=remote)


GEMMA = model("gemma4:e4b", 8, 9.6, "vision", "thinking")
QWEN = model("qwen3.5:2b", 2, 2.7, "thinking")
LLAMA = model("llama3.1:8b", 8, 4.9)
HUGE = model("llama3.3:70b", 70, 43)
CLOUD = model("gpt-oss:120b-cloud", 120, 0, "thinking", remote=True)
EMBEDDER = model("nomic-embed-text:latest", 0.137, 0.3, "embedding")
TOY, TOY_EYES = model("smollm2:135m", 0.135, 0.1), model("smolvlm:256m", 0.163, 0.3, "vision")
EVERYTHING = [GEMMA, QWEN, LLAMA, HUGE, CLOUD, EMBEDDER, TOY, TOY_EYES]
QUICK, HARD, PICTURE = Need(), Need(reasoning=True), Need(picture=True)


def router(models, loaded=(), **settings):
    return Router(models, Settings(**settings), Machine(16 * 2**30), loaded)


@pytest.mark.parametrize(
    ("models", "need", "expected"),
    [
        ([LLAMA], QUICK, LLAMA),
        ([LLAMA], HARD, LLAMA),
        ([TOY, TOY_EYES, EMBEDDER], QUICK, TOY),
        ([TOY, TOY_EYES], HARD, TOY),
        ([TOY, TOY_EYES], PICTURE, TOY_EYES),
        ([TOY, TOY_EYES, LLAMA], PICTURE, TOY_EYES),
        ([TOY_EYES, LLAMA], Need(earlier_picture=True, about_picture=True), TOY_EYES),
        ([TOY_EYES, LLAMA], Need(earlier_picture=True), LLAMA),
        (EVERYTHING, QUICK, QWEN),
        (EVERYTHING, HARD, GEMMA),
        (EVERYTHING, PICTURE, GEMMA),
        (EVERYTHING, Need(earlier_picture=True), GEMMA),
        (EVERYTHING, Need(current=GEMMA.name), GEMMA),
        (EVERYTHING, Need(reasoning=True, current=LLAMA.name), LLAMA),
        (EVERYTHING, Need(reasoning=True, current=QWEN.name), GEMMA),
        (EVERYTHING, Need(current=TOY.name), QWEN),
        ([HUGE, TOY], HARD, TOY),
        ([HUGE], QUICK, HUGE),
    ],
)
def test_auto_chooses_by_the_rules_and_says_why(models, need, expected):
    choice = router(models).choose(need)
    assert choice.model == expected
    assert choice.reason


def test_a_warm_model_is_used_unless_it_is_the_largest_for_a_small_job():
    assert router(EVERYTHING, [LLAMA.name]).choose(QUICK).model == LLAMA
    assert router(EVERYTHING, [GEMMA.name]).choose(QUICK).model == QWEN


def test_the_cloud_is_for_hard_questions_and_only_when_allowed():
    allowed = router(EVERYTHING, local_only=False)
    assert [allowed.choose(need).model for need in (QUICK, HARD)] == [QWEN, CLOUD]
    with pytest.raises(InglenookError, match="No installed model can chat"):
        router([CLOUD, EMBEDDER]).choose(QUICK)


def test_a_pin_holds_for_its_tier_while_the_model_can_do_the_job():
    pinned = router(EVERYTHING, reflex_model=LLAMA.name, reasoning_model="gone:1b")
    assert [pinned.choose(need).model for need in (QUICK, HARD, PICTURE)] == [LLAMA, GEMMA, GEMMA]


def test_a_name_may_be_an_alias_but_not_an_embedding_model():
    assert router(EVERYTHING).resolve("gemma", QUICK).model == GEMMA
    with pytest.raises(InglenookError, match="cannot chat"):
        router(EVERYTHING).resolve("nomic-embed-text", QUICK)


@pytest.mark.parametrize(
    ("text", "reasoning"),
    [
        ("Hi there", False),
        ("What class is this? How do I improve it?", False),
        ("Why is the sky blue?", True),
        ("go step by step", True),
        ("def f(x):\n  return x", True),
        ("x" * 280, True),
    ],
)
def test_turns_fall_into_two_tiers(text, reasoning):
    assert intent_of(text).is_hard is reasoning


@pytest.mark.parametrize(
    ("effort", "chosen", "reasoning", "think"),
    [
        (Effort.AUTO, GEMMA, False, False),
        (Effort.AUTO, GEMMA, True, True),
        (Effort.LOW, GEMMA, False, True),
        (Effort.MAX, LLAMA, True, False),
        (Effort.OFF, CLOUD, True, "low"),
        (Effort.MAX, CLOUD, True, "high"),
    ],
)
def test_effort_is_clamped_to_what_the_model_offers(effort, chosen, reasoning, think):
    assert thinking_for(effort, chosen, reasoning) == think
