"""Real Whisper, real PulseAudio devices and the system's real voice."""

import subprocess
import sys

import pytest

from inglenook.markdown.parser import parse
from inglenook.markdown.speakable import sentences
from inglenook.ui.widgets.recording import RecordingView
from tests.support import INPUTS, RECORDINGS, is_like_the_memo, is_the_memo
from tests.support.chats import texts
from tests.support.ollama.scripted import held

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses PulseAudio")


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_dropped_recording_is_answered_with_its_transcript(whisper, app, name):
    app.drop(INPUTS / name)
    app.ask("")
    assert is_the_memo(app.row(1).text.toPlainText())


def test_silence_gets_no_words(whisper, app):
    app.drop(INPUTS / "silence.flac")
    assert app.ask("").content == ""
    assert "No speech found" in app.row(1).notice.label.text()


def test_a_transcript_can_be_read_and_corrected_before_sending(whisper, app, ollama):
    app.drop(INPUTS / "memo.mp3")
    app.wait(lambda: app.composer.findChild(RecordingView).waveform.isVisible())
    app.click(app.composer.findChild(RecordingView).waveform)
    view = app.side().view
    assert is_the_memo(view.lines.toPlainText())
    app.click(view.correct)
    view.editor.setPlainText("[0:00] Water the roses.")
    app.click(view.again)
    app.wait(lambda: is_the_memo(view.editor.toPlainText()))
    view.editor.undo()
    app.click(app.side().close_button)
    app.ask("Which plants?")
    assert "Water the roses." in texts(ollama.questions[0])[-1]


@pytest.mark.parametrize("temporary", [False, True])
def test_a_recording_plays_to_its_end(app, temporary):
    app.chat.new_chat(temporary=temporary)
    app.drop(INPUTS / "voice-note.ogg")
    view, (recording,) = app.composer.findChild(RecordingView), app.composer.draft.attachments
    app.wait(lambda: view.waveform.bars and view.isVisible())
    app.click(view.play)
    app.wait(lambda: app.chat.sound.player.seconds_into(recording) > 0.3)
    assert view.play.icon_name == "pause"
    app.wait(lambda: view.play.icon_name == "play")
    assert app.notice == ""


def test_dictation_writes_into_the_draft_and_shows_the_level(whisper, app):
    app.type("Note:")
    button = app.composer.dictate
    app.click(button)
    app.wait(lambda: button.listening and app.chat.sound.microphone._sound)
    with subprocess.Popen(["paplay", "--device=room", INPUTS / "memo.wav"]) as speaker:
        app.wait(lambda: max(button.levels) > 0.3)
        app.wait(lambda: speaker.poll() is not None and max(button.levels) < 0.05)
    app.qtbot.wait(500)
    app.submit("")
    assert app.messages == []
    assert app.editor.toPlainText().startswith("Note: ")
    assert is_like_the_memo(app.editor.toPlainText())


def test_without_a_microphone_it_says_so(display):
    script = (
        "from PySide6.QtWidgets import QApplication\n"
        "from inglenook.ui.sound.microphone import Microphone\n"
        "Microphone(QApplication([])).start()"
    )
    command = [
        "env",
        "PULSE_SERVER=unix:/nonexistent",
        "PIPEWIRE_REMOTE=none",
        sys.executable,
        "-c",
        script,
    ]
    assert (
        "No microphone was found" in subprocess.run(command, capture_output=True, text=True).stderr
    )


def test_a_voice_gets_no_marks_code_or_addresses():
    text = "# Plan\n**Water** it [1]. See http://a.example now.\n\n```py\nx = 1\n```\n\n- `beans`"
    assert sentences(parse(text)) == ["Plan", "Water it .", "See a link now.", "beans"]


def test_a_voice_keeps_the_symbols_that_mean_something():
    assert sentences(parse("In C#, 3 * 4 < 2^10")) == ["In C#, 3 * 4 < 2^10"]


def test_an_answer_is_read_as_it_streams_and_any_can_be_read_and_stopped(app, ollama):
    voice, said = app.chat.sound.voice, []
    voice.said.connect(said.append)
    ollama.replies.append(reply := held("Hi. ", "Yes. ", "And the"))
    app.click(app.composer.controls.speech)
    app.submit("Hello")
    app.wait(lambda: said == ["Hi.", "Yes."])
    assert "read aloud" in texts(ollama.questions[0])[-1]
    reply.gate.set()
    app.wait(lambda: len(said) == 3 and not voice.message_id)
    speak = app.row(1).footer.speak
    app.click(speak)
    assert (said[3:], speak.icon_name) == (["Hi."], "stop")
    app.click(speak)
    app.qtbot.wait(1000)
    assert (said[3:], speak.icon_name) == (["Hi."], "speaker")
