import json
import subprocess
import sys

import pytest

from tests.support import INPUTS, WHAT_WORD, is_the_memo
from tests.support.chats import texts, undated
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.plans import script_plan
from tests.support.servers import inglenook


def test_ask_answers_about_a_photo_and_the_thread_can_be_continued(real_ollama):
    first = json.loads(
        inglenook("ask", "--json", "--attach", INPUTS / "phone.heic", WHAT_WORD).stdout
    )
    assert sorted(first) == ["doubts", "model", "reply", "sources", "thread"]
    assert first["model"] == "smolvlm:256m"
    assert "HARBOR" in first["reply"].upper()
    second = inglenook("ask", "--thread", first["thread"], "Say that word again.")
    assert (second.returncode, second.stderr) == (0, "")
    assert "HARBOR" in second.stdout.upper()


def test_transcribe_and_ask_print_a_recordings_words_without_ollama(whisper, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    assert is_the_memo(inglenook("transcribe", INPUTS / "memo.m4a").stdout)
    assert inglenook("transcribe", "--timestamps", INPUTS / "memo.wav").stdout.startswith("[0:00] ")
    subtitles = inglenook("transcribe", "--format", "srt", INPUTS / "memo.wav").stdout
    assert subtitles.startswith("1\n00:00:00,") and is_the_memo(subtitles)
    assert is_the_memo(inglenook("ask", "--attach", INPUTS / "memo.mp3").stdout)
    silent = inglenook("transcribe", INPUTS / "silence.flac")
    assert (silent.returncode, silent.stdout, "No speech found" in silent.stderr) == (1, "", True)


def test_stdout_holds_the_answer_alone(ollama):
    ollama.replies.append(Reply([" Two", "\nlines ü"], thoughts=["hidden"]))
    result = inglenook("ask", "--persona", "Concise", "-", input="From stdin")
    assert (result.returncode, result.stdout, result.stderr) == (0, "Two\nlines ü\n", "")
    assert "shortest" in texts(ollama.questions[0])[0]
    assert undated(texts(ollama.questions[0])[1]) == "From stdin"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "absent"], "inglenook setup --model absent"),
        (["--persona", "nobody"], "no persona named “nobody”"),
        (["--thread", "123"], "no chat with the id “123”"),
        (["--attach", INPUTS / "cut-short.png"], "“cut-short.png” is damaged"),
        (["--attach", "two\nlines.png"], "Could not read “two lines.png”"),
        (["--attach", INPUTS / "no-text.png"], "No installed model can see"),
    ],
)
def test_a_failure_is_one_line_that_names_its_cause(ollama, arguments, cause):
    result = inglenook("ask", *arguments, "Hello")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr
    assert ollama.requests == []


@pytest.mark.parametrize("arguments", [["ask"], ["ask", " "], ["--nonsense"], ["setup", "x"]])
def test_a_wrong_call_exits_with_2(arguments):
    assert inglenook(*arguments).returncode == 2


def test_headless_commands_import_no_qt(ollama):
    script = (
        "import sys, inglenook.commands.serve; from inglenook.cli import main\n"
        "assert main(['ask', 'Hello']) == main(['doctor']) == 0\n"
        "assert not [name for name in sys.modules if name.startswith('PySide6')]"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_doctor_warns_of_the_starter_models(real_ollama):
    result = inglenook("doctor")
    assert result.returncode == 0
    assert "smollm2:135m, smolvlm:256m" in result.stdout
    assert "very small" in result.stdout


def test_doctor_says_what_is_missing_and_setup_mends_it(ollama):
    ollama.models = {}
    result = inglenook("doctor")
    assert result.returncode == 1
    assert "Run: inglenook setup --model gemma4:e4b" in result.stderr
    assert "Downloading gemma4:e4b" in inglenook("setup", "--model", "gemma4:e4b").stderr
    assert inglenook("doctor").returncode == 0


def test_setup_if_needed_leaves_an_existing_model_alone(ollama):
    ollama.models = {"mine:8b": spec()}
    result = inglenook("setup", "--starter", "--if-needed")
    assert (result.returncode, result.stderr, list(ollama.models)) == (0, "", ["mine:8b"])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_says_so(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    result = inglenook()
    assert (result.returncode, "no display" in result.stderr) == (1, True)


def test_plan_lists_each_step_with_its_model_beside_the_answer(ollama):
    script_plan(ollama, ("calculate", "", "the product"), calls=[{"expression": "6 * 7"}])
    result = inglenook("ask", "--plan", "Six sevens?")
    assert (result.returncode, result.stdout) == (0, "Fine.\n")
    assert "1. Calculate: the product · Calculated 6 × 7 = 42 (chat:8b · " in result.stderr


def test_reasoning_that_is_only_closed_never_reaches_stdout(ollama):
    ollama.replies.append(Reply(["Secret", " plan.\n", "</think>", "\n\nGardens"], pause=0.15))
    assert inglenook("ask", "Hello").stdout == "Gardens\n"


def test_a_variable_of_another_program_stops_no_command(ollama, tmp_path, monkeypatch):
    monkeypatch.setenv("PORT", "tcp://web:80")
    backup = tmp_path / "all.zip"
    for words in (("ask", "Hi"), ("export", tmp_path), ("backup", backup), ("restore", backup)):
        result = inglenook(*words)
        assert (result.returncode, "PORT" in result.stderr) == (0, False)
    served = inglenook("serve")
    assert (served.returncode, "PORT must be a whole number" in served.stderr) == (1, True)
