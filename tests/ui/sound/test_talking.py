"""The whole loop: PulseAudio, real Whisper and the system's voice, heard by the microphone."""

import sys
from functools import partial

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from inglenook.store.records import Role, Status
from inglenook.talking.updates import TalkState, VoicePaused
from inglenook.ui.sound import speaker
from tests.support.chats import texts
from tests.support.ollama.scripted import Reply, held
from tests.support.room import loudspeaker_fed_back, microphones_in_use, say_aloud

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses PulseAudio")
LONG = [f"Step number {n} is to stir the pot very slowly. " for n in range(1, 60)]


def talk(app):
    app.press("Ctrl+T")
    app.wait(lambda: app.chat.talking.state is TalkState.LISTENING, 60)
    return app.chat.talking


def say(app, name):
    with say_aloud(name) as person:
        app.wait(lambda: person.poll() is not None, 60)


def asked(app):
    return [m.content for m in app.messages if m.role is Role.USER and m.content]


def test_it_listens_answers_aloud_and_is_stopped_by_a_person_alone(whisper, app, ollama, tmp_path):
    (recipe := tmp_path / "recipe.txt").write_text("Boil it gently.")
    app.drop(recipe)
    app.type("Not sent")
    ollama.replies += [first := held("Seven minutes is right. ", "Then"), Reply(LONG), Reply()]
    said = []
    app.chat.sound.voice.said.connect(said.append)
    with loudspeaker_fed_back():
        talking = talk(app)
        say(app, "egg")
        app.wait(lambda: said == ["Seven minutes is right."], 60)
        assert talking.bar.state.text() == "Speaking"
        assert "Boil it gently" in (sent := texts(ollama.questions[0])[-1]) and "aloud" in sent
        first.gate.set()
        app.wait(lambda: talking.state is TalkState.LISTENING, 60)
        say(app, "oven")
        app.wait(lambda: len(said) >= 5, 60)
        assert len(asked(app)) == 2
        # A busy computer drops sound, so they may have to say it again. tests/talking has no clock.
        while "Fine." not in said and len(said) < 20:
            say(app, "stop")
            before = len(said)
            app.wait(lambda before=before: len(said) > before or "Fine." in said, 60)
    assert [len(asked(app)), "should" in asked(app)[0], len(said) < 20] == [3, True, True]
    assert said[-1] == "Fine."
    assert (app.editor.toPlainText(), app.snapshot.speech) == ("Not sent", False)
    app.press("Escape")
    assert talking.bar.isHidden()
    app.wait(lambda: "inglenook" not in microphones_in_use())


def test_a_paused_voice_says_its_sentence_again_and_loses_none(whisper, app, ollama):
    ollama.replies.append(Reply(LONG[:2]))
    said, voice = [], app.chat.sound.voice
    voice.said.connect(said.append)
    talking = talk(app)
    pause = partial(talking._told.emit, VoicePaused(True))
    voice.said.connect(lambda _: len(said) == 1 and QTimer.singleShot(0, pause))
    app.ask("How?")
    app.wait(lambda: said)
    app.settle()
    assert len(said) == 1
    talking._told.emit(VoicePaused(False))
    app.wait(lambda: not voice.message_id)
    assert said == [LONG[n].strip() for n in (0, 0, 1)]


def test_going_on_after_a_pause_leaves_one_question(whisper, app, ollama):
    ollama.replies += [held(), Reply()]
    talking = talk(app)
    say(app, "egg")
    app.wait(lambda: ollama.questions and talking.bar.state.text() == "Thinking", 60)
    say(app, "butter")
    app.wait(lambda: app.messages[-1].status is Status.DONE and app.messages[-1].content, 60)
    (question,) = asked(app)
    assert "should" in question and "instead" in question
    assert (
        str(ollama.questions[-1]).count("long should") == 1 and "should" in app.chat.current.title
    )


@pytest.mark.parametrize("leave", ["hide", "new chat", "dictate", "button"])
def test_the_microphone_is_open_only_while_that_shows(whisper, app, leave):
    talking = talk(app)
    {
        "hide": app.frame.hide,
        "new chat": app.chat.new_chat,
        "dictate": app.chat.sound.dictate,
        "button": app.composer.talk.click,
    }[leave]()
    app.settle()
    assert not (talking.microphone.is_on or talking.is_on)


def test_with_no_speech_model_it_offers_one(app):
    app.click(app.composer.talk)
    app.wait(lambda: "speech model" in app.notice)
    assert app.pane.notice.button.label == "Download it" and not app.chat.talking.is_on


def test_with_no_voice_it_gives_the_command_that_installs_one(whisper, app, monkeypatch):
    monkeypatch.setattr(speaker.QTextToSpeech, "availableEngines", lambda: ["mock"])
    app.click(app.composer.talk)
    app.wait(lambda: "no voice" in app.notice, 60)
    app.click(app.pane.notice.button)
    assert QApplication.clipboard().text().endswith("speech-dispatcher-espeak-ng")


def test_the_voice_follows_the_language_and_the_settings(app, ollama, monkeypatch):
    app.chat.dialogs.open_settings("Voice")
    dialog = app.dialog()
    app.wait(lambda: app.client.speaker.voices, 60)
    app.click(dialog.fields["microphone"])
    app.choose(QApplication.activePopupWidget().actions()[1].text())
    app.click(dialog.fields["voice"])
    menus = {each.text(): each.menu() for each in QApplication.activePopupWidget().actions()}
    menus["German"].aboutToShow.emit()
    app.choose("German", "German+Alicia")
    dialog.fields["voice_speed"].setValue(200)
    dialog.accept()
    app.dialog_closed()
    used, worker = [], app.client.speaker._worker
    app.client.speaker.began.connect(lambda _: used.append(worker._engine.voice().name()))
    for words in ("Das ist nicht schwer.", "That is not hard.", "这不难。"):
        ollama.replies.append(Reply([words]))
        app.ask("Well?")
        app.click(app.row(-1).footer.speak)
        app.wait(lambda: not app.chat.sound.voice.message_id, 60)
    assert [name.split()[0] for name in used] == ["German+Alicia", "English", "Chinese"]
    assert app.client.settings.microphone and worker._engine.rate() == 1
