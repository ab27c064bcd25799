"""The real window with real Ollama."""

import pytest

from inglenook.composer.snapshot import Effort
from tests.support import INPUTS, WHAT_WORD, files_holding
from tests.support.releases import EXPECTED, unpack_data


@pytest.mark.parametrize("name", ["sideways.jpg", "phone.heic"])
def test_a_dropped_photo_is_answered_and_the_chat_is_there_after_a_restart(real_app, name, home):
    (home.personas / "default.json").unlink()  # exactly as it is shipped
    real_app.drop(INPUTS / name)
    real_app.ask(WHAT_WORD)
    real_app.restart()
    assert "HARBOR" in real_app.row(1).text.toPlainText().upper()
    assert "Auto chose smolvlm:256m: it can see pictures" in real_app.row(1).footer.badge.text()
    real_app.wait(lambda: not real_app.row(0).attachments[0].image.isNull())


def test_a_second_turn_sees_the_first_and_a_side_question_is_answered_and_gone(real_app, home):
    assert "very small" in real_app.chat.pages.welcome.note.text()
    real_app.ask("My dog is called Biscuit. Say OK.")
    assert "Biscuit" in real_app.ask("What is my dog called?").content
    real_app.submit("/btw What is the capital of France? zebra")
    side = real_app.chat.modes.side_question.conversation
    real_app.wait(lambda: side.items and not side.busy, 120)
    assert "Paris" in side.items[-1].message.content
    real_app.press("Esc")
    assert (real_app.chat.modes.side_question, len(real_app.messages)) == (None, 4)
    real_app.quit()
    assert files_holding(home.root, "zebra") == []


def test_two_threads_keep_their_own_model_and_effort_across_a_restart(real_app):
    chosen = {}
    for model, effort in [("smollm2:135m", Effort.HIGH), ("smolvlm:256m", Effort.OFF)]:
        real_app.press("Ctrl+N")
        real_app.settle()
        real_app.submit(f"/model {model}")
        real_app.submit(f"/effort {effort}")
        assert real_app.ask("Say hi.").model == model
        chosen[real_app.chat.current] = (model, effort)
    real_app.restart()
    for thread, settings in chosen.items():
        real_app.open(thread)
        assert (real_app.snapshot.model, real_app.snapshot.effort) == settings


def test_a_dropped_photo_is_answered_in_a_data_folder_from_the_first_release(
    real_ollama, unlaunched, home, keyring
):
    unpack_data(home)
    app, pictures = unlaunched.launch(), EXPECTED["threads"]["Pictures"]
    assert {"Branches", "Pictures", "Work"} <= set(app.sidebar)
    app.click_line("Pictures")
    assert [message.id for message in app.messages] == [m["id"] for m in pictures["messages"]]
    app.press("Ctrl+N")
    app.settle()
    app.submit("/model auto")
    app.drop(INPUTS / "sideways.jpg")
    answer = app.ask(WHAT_WORD)
    assert ("HARBOR" in answer.content.upper(), answer.model) == (True, "smolvlm:256m")
