"""The first page, and the Models page."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.gateway.install import installer
from inglenook.gateway.server import own_server
from inglenook.store.records import Thread
from tests.support.ollama.model_shapes import only, spec
from tests.support.ollama.registry import starter_files
from tests.support.ollama.scripted import NEW, OLD, Reply


def first_page(app):
    app.wait(lambda: app.pane.pages.currentWidget() is app.chat.pages.first_run)
    app.settle()
    page = app.chat.pages.first_run
    return page, {card.title.text(): card for card in page.offers.cards.values()}


def models_page(app):
    app.press("Ctrl+Shift+M")
    return app.dialog()


def test_with_a_model_there_the_first_page_is_skipped(app):
    assert app.chat.pages.first_run is None


@pytest.mark.parametrize(
    ("memory", "gpu", "name", "tag"),
    [
        (16, 0, "Gemma 4", "gemma4:e4b"),
        (8, 0, "Qwen 3.5 small", "qwen3.5:2b"),
        (16, 8, "Qwen 3.5 9B", "qwen3.5:9b"),
    ],
)
def test_one_click_gets_the_model_that_suits(ollama, unlaunched, hardware, memory, gpu, name, tag):
    hardware(memory, gpu)
    ollama.models = {}
    app = unlaunched.launch()
    page, cards = first_page(app)
    assert (next(iter(cards)), cards[name].badge.text()) == (name, "Suits this computer")
    assert all(" GB" in card.detail.text() for card in cards.values())
    assert ("Too large" in cards["Gemma 4"].warning.text()) == (memory == 8)
    app.click(cards[name].buttons[0])
    app.wait(page.isHidden)
    assert app.ask("Hello").model == tag


def test_a_missing_ollama_and_a_full_disk_are_told_before_any_download(
    unlaunched, monkeypatch, hardware
):
    hardware(16)
    monkeypatch.setattr(own_server, "find_program", lambda _: None)
    monkeypatch.setattr(installer, "free_bytes", lambda _: 5_000_000_000)
    page, cards = first_page(unlaunched.launch())
    assert page.ollama.buttons[0].isVisible()
    assert cards["Gemma 4"].warning.text().endswith("of disk, and 5.0 GB is free.")
    assert cards["The starter set"].warning.isHidden()


def test_a_gguf_dropped_on_the_first_page_gives_the_first_answer(
    empty_ollama, unlaunched, tmp_path
):
    (path := tmp_path / "little.gguf").symlink_to(starter_files("smollm2", "135m")[1]["model"])
    app = unlaunched.launch()
    page, _ = first_page(app)
    app.drop(path)
    app.wait(page.isHidden)
    assert (app.composer.chips.chips, app.ask("Say hi.").model) == ([], "little:latest")


def test_a_real_pull_is_cancelled_and_resumed(empty_ollama, unlaunched, registry):
    name, registry.hold_at = registry.publish("tiny"), 20_000_000
    app = unlaunched.launch()
    page = models_page(app)
    QTest.keyClicks(page.name, f"{name}\r")
    app.wait(lambda: page.bar.figures.text().startswith("20 MB of "))
    app.click(page.bar.cancel)
    app.wait(lambda: "stopped at 4" in page.bar.notice.label.text())
    registry.hold_at = None
    app.click(page.bar.notice.button)
    app.wait(lambda: name in page.cards and "finds by meaning" in page.cards[name].detail.text())
    page.accept()
    app.dialog_closed()


def test_models_are_described_unloaded_and_deleted_with_a_way_back(app, ollama):
    ollama.models["huge:900b"] = spec(900e9, ["vision", "thinking"])
    app.ask("Hello")
    page = models_page(app)
    app.wait(lambda: "huge:900b" in page.cards and "Loaded" in page.cards["chat:8b"].badge.text())
    assert page.cards["huge:900b"].detail.text() == "540.0 GB · chats, sees, thinks"
    assert "Too large" in page.cards["huge:900b"].warning.text()
    app.click(page.cards["chat:8b"].load)
    app.wait(lambda: not ollama.loaded and not page.cards["chat:8b"].badge.text())
    app.click(page.cards["chat:8b"].delete)
    app.click(page.notice.button)
    app.click(page.cards["huge:900b"].delete)
    page.accept()
    app.dialog_closed()
    assert list(ollama.models) == [model.name for model in app.client.models] == ["chat:8b"]


def test_a_model_is_loaded_and_its_length_set_with_the_cost_on_show(ollama, unlaunched, hardware):
    hardware(32, gpu=8)
    ollama.models, ollama.placement = only("llama3:8b"), lambda _: (7 * 10**9, 7 * 10**9)
    app = unlaunched.launch()
    app.ask("Hello")
    card = (page := models_page(app)).cards["llama3:8b"]
    app.wait(lambda: "Runs on the GPU · 40 tokens/s" in card.detail.text())
    assert "a GPU with 8 GB" in page.room.text()
    app.click(card.length)
    assert {
        "Automatic (16,384)\tabout 6.8 GB · fits the GPU",
        "65,536\tabout 13.3 GB · partly on the CPU, so slower",
    } <= {action.text() for action in QApplication.activePopupWidget().actions()}
    app.choose("65,536")
    app.click(card.load)
    app.wait(lambda: card.load.label == "Load")
    app.click(card.load)
    app.wait(lambda: ollama.loads[-1] == ("llama3:8b", 65_536) and card.load.label == "Unload")
    page.accept()
    app.dialog_closed()


def test_a_spill_is_told_in_the_chat_and_one_click_mends_it(ollama, unlaunched, hardware):
    hardware(32)
    ollama.models, ollama.placement = only("llama3:8b"), lambda _: (9 * 2**30, 7 * 2**30)
    app = unlaunched.launch()
    app.ask("Hello")
    assert ("slower CPU" in app.notice, app.pane.notice.button.label) == (True, "Use 16,384")
    app.click(app.pane.notice.button)
    app.ask("Again")
    assert ollama.questions[-1]["options"]["num_ctx"] == 16_384


def test_typing_narrows_the_list_and_enter_gets_only_a_name(app, ollama):
    def shown():
        return [card.accessibleName() for card in page.offers.cards.values() if card.isVisible()]

    page = models_page(app)
    assert len(shown()) >= 20
    QTest.keyClicks(page.name, "qwen coder\r")
    assert (shown(), app.client.downloads.job) == (["Qwen 3 Coder"], None)
    for typed, found in (("coding", ["Qwen 3 Coder"]), ("something for poems", [])):
        page.name.clear()
        QTest.keyClicks(page.name, f"{typed}\r")
        assert (shown(), app.client.downloads.job) == (found, None)
    page.name.clear()
    QTest.keyClicks(page.name, "https://huggingface.co/a/B-GGUF\r")
    app.wait(lambda: "hf.co/a/B-GGUF:latest" in page.cards)
    page.accept()
    app.dialog_closed()


def test_a_model_that_needs_a_newer_ollama_updates_it_and_then_downloads(publish, home, unlaunched):
    publish(OLD)
    app = unlaunched.launch()
    app.engine(lambda engine: engine.installer.get_ollama())
    publish(NEW)
    page = models_page(app)
    app.click(page.update_ollama)
    app.wait(lambda: page.update_ollama.label == f"Update to {NEW}")
    QTest.keyClicks(page.name, "gemma4:12b\r")
    app.wait(lambda: page.bar.layout() and page.bar.notice.button.label == "Update Ollama")
    app.click(page.bar.notice.button)
    app.wait(lambda: "gemma4:12b" in page.cards)
    assert (page.version.text(), page.update_ollama.label) == (f"Ollama {NEW}", "Check for updates")
    page.accept()
    app.dialog_closed()


def test_with_no_newer_ollama_the_download_is_not_tried_again(publish, home, unlaunched):
    publish(OLD)
    app = unlaunched.launch()
    app.engine(lambda engine: engine.installer.get_ollama())
    page = models_page(app)
    QTest.keyClicks(page.name, "gemma4:12b\r")
    app.wait(lambda: page.bar.layout() and page.bar.notice.button.label == "Update Ollama")
    app.click(page.bar.notice.button)
    app.wait(lambda: "is the newest" in page.bar.notice.label.text())
    assert app.client.downloads.job is None
    page.accept()
    app.dialog_closed()


def test_an_ollama_of_the_users_own_is_theirs_to_update(publish, app):
    publish("99.0.0")
    app.click((page := models_page(app)).update_ollama)
    app.wait(lambda: "Get Ollama 99.0.0 from ollama.com" in page.notice.label.text())
    assert page.update_ollama.label == "Check for updates"
    page.accept()
    app.dialog_closed()


@pytest.mark.parametrize(
    ("name", "efforts"),
    [
        ("gemma4:e4b", ["Auto", "Off", "On"]),
        ("gpt-oss:20b", ["Auto", "Low", "Medium", "High"]),
        ("chat:8b", ["chat:8b cannot think"]),
    ],
)
def test_only_efforts_that_differ_are_offered(ollama, unlaunched, name, efforts):
    ollama.models |= only("gemma4:e4b") | {"gpt-oss:20b": spec(abilities=["thinking"])}
    app = unlaunched.launch()
    app.wait(lambda: app.client.models)
    app.submit(f"/model {name}")
    app.click(app.composer.controls.effort)
    menu = QApplication.activePopupWidget()
    assert [action.text().partition("\t")[0] for action in menu.actions()] == efforts
    menu.close()


def test_a_chats_own_settings_are_checked_and_then_sent(app, ollama):
    app.wait(app.pane.header.persona.isVisible)
    app.click(app.pane.header.persona)
    app.choose("Settings for this chat…")
    dialog = app.dialog()
    dialog.system.setPlainText("Talk like a pirate.")
    QTest.keyClicks(dialog.fields["num_predict"], "1,000")
    QTest.keyClicks(dialog.fields["temperature"], "hot\r")
    assert dialog.notice.label.text() == "Give Temperature a number from 0 to 2."
    dialog.fields["temperature"].setText("0,7")
    app.click(dialog.save)
    app.dialog_closed()
    app.restart()
    app.ask("Hello")
    (request,) = ollama.questions
    assert request["messages"][0]["content"] == "Talk like a pirate."
    assert request["options"] == {"temperature": 0.7, "num_predict": 1000, "num_ctx": 8192}
    app.wait(lambda: app.pane.header.persona.label == "Default, adjusted")
    app.open(Thread())
    assert app.chat.current.options.chosen == {}


def test_text_that_turns_out_to_be_reasoning_moves_out_of_the_answer(app, ollama):
    ollama.replies.append(Reply(["Secret plan.\n", "</think>", "\n\nDone."], pause=0.3))
    app.ask("Hello")
    assert [text.toPlainText() for text in app.row(1).texts] == ["Done."]
    assert app.row(1).parts[0].button.label.startswith("Thought")
