import pytest

from tests.support.chats import branch, edit_text, seed
from tests.sync.simulation import contents
from tests.sync.test_two_computers import sync

pytestmark = pytest.mark.parametrize("place", ["SQLite"], indirect=True)


@pytest.fixture
async def pair(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    answer = branch(desk, seed(desk, ["Q", "Dear Ada"]))[-1]
    await sync(desk, laptop)
    return desk, laptop, answer


async def test_edits_on_two_computers_keep_both_versions(pair):
    desk, laptop, answer = pair
    await edit_text(desk, answer, "From the desk")
    await edit_text(laptop, answer, "From the laptop")
    await sync(desk, laptop, desk, laptop)
    assert contents(desk) == contents(laptop)
    text = await desk.edited_texts.of_answer(answer)
    (other,) = (desk.edited_texts.version(each.thread_id, each.id) for each in text.others)
    assert (text.current.markdown, other.markdown) == ("From the laptop", "From the desk")
    assert len(text.versions) == 3
    laptop.edited_texts.delete(answer.thread_id, answer.id)
    await sync(laptop, desk)
    assert desk.threads.edited_texts(answer.thread_id) == ()


@pytest.mark.parametrize("is_edited_since", [True, False])
async def test_a_deleted_chat_is_kept_only_if_its_text_was_edited_since(pair, is_edited_since):
    desk, laptop, answer = pair
    await edit_text(laptop, answer, "Seen")
    await sync(laptop, desk)
    await desk.trash.erase(answer.thread_id)
    if is_edited_since:
        await edit_text(laptop, answer, "Unseen")
    await sync(desk, laptop, desk, laptop)
    assert contents(desk) == contents(laptop)
    kept = desk.threads.disk.threads.latest(-1)
    texts = [await desk.edited_texts.of_answer(branch(desk, each)[-1]) for each in kept]
    assert [(t.current.markdown, t.others) for t in texts] == [("Unseen", [])] * is_edited_since
