import pytest

from inglenook.common.errors import InglenookError
from inglenook.common.text_requests import QuickChange
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.store.records import Thread
from tests.support.chats import seed, texts
from tests.support.ollama.able_models import GRANITE, running_with
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply


async def change(engine, text, request=QuickChange.SHORTER, thread=None):
    return await engine.text_changes.change(thread or Thread(), Snapshot(), text, request)


async def test_the_model_is_sent_the_part_alone_and_told_its_language(engine, ollama):
    await change(engine, "Ich kann das nicht.", thread=seed(engine, ["A secret", "An answer"]))
    (request,) = ollama.questions
    assert "secret" not in str(request) and not request.get("tools")
    assert texts(request)[-1].endswith("Write in German.")


@pytest.mark.parametrize(
    "reply",
    [
        "Here is a shorter version:\n\nI give notice.",
        "```markdown\nI give notice.\n```\nAnything else?",
        "Voici :\n\n“I give notice.”\n\nC'est plus court.",
    ],
)
async def test_what_a_model_says_about_its_work_is_left_out(engine, ollama, reply):
    ollama.replies.append(Reply([reply]))
    assert (await change(engine, "I hereby give notice.")).markdown == "I give notice."


async def test_figures_that_come_and_go_are_named(engine, ollama):
    ollama.replies.append(Reply(["1. Pay £1,450 by 3 May, or 2.000,50 € later."]))
    changed = await change(engine, "Pay £1,540, or €2,000.50 later [2].", "say 3 May")
    assert (changed.new_figures, changed.lost_figures) == (("1,450",), ("1,540",))


async def test_a_long_text_goes_in_parts_and_one_that_is_cut_off_stays(engine, ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    paragraphs = [f"{name} {'walks on ' * 90}".strip() for name in ("Ada", "Bo", "Cy")]
    ollama.replies += [Reply(["Ada."]), Reply(["B"], ending="length"), Reply(["Cy."])]
    changed = await change(engine, "\n\n".join(paragraphs))
    assert (changed.markdown, changed.is_whole) == (f"Ada.\n\n{paragraphs[1]}\n\nCy.", False)
    ollama.replies.append(Reply([" "]))
    with pytest.raises(InglenookError, match="no usable text"):
        await change(engine, "Hello")


@pytest.mark.real_models
async def test_a_real_small_model_fixes_spelling(home, monkeypatch):
    with running_with(GRANITE) as address:
        monkeypatch.setenv("OLLAMA_HOST", address)
        async with Engine(home) as engine:
            text = "I wnat to recieve my deposit of £1,540 back."
            changed = await change(engine, text, QuickChange.SPELLING)
    assert "receive" in changed.markdown and "1,540" in changed.markdown
