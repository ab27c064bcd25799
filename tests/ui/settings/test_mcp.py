import json

import pytest
from PySide6.QtWidgets import QApplication

from inglenook.store import secrets
from inglenook.store.records import Thread
from inglenook.tools.mcp.permissions import Permissions
from tests.support import files_holding
from tests.support.mcp import KEY, calling, offered, unruly, write_servers
from tests.support.ollama.model_shapes import spec


@pytest.fixture
def ollama(ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"]), "plain:8b": spec()}
    return ollama


def tools_page(app):
    app.chat.dialogs.open_settings("Tools")
    return app.dialog().tools


def press(app, button):
    app.wait(lambda: button.isVisible() and button.isEnabled())
    app.click(button)
    app.dialog()
    app.settle()


def leave(app):
    app.dialog().accept()
    app.dialog_closed()


def test_from_a_snippet_to_an_approved_call(app, ollama, home, keyring):
    chip = app.composer.controls.tools
    assert chip.isHidden()
    page = tools_page(app)
    page.snippet.setPlainText('"a": {"command" "x"}')
    press(app, page.add)
    assert "mistake on line 1" in app.dialog().notice.label.text() and page.snippet.toPlainText()
    page.snippet.setPlainText(json.dumps({"mcpServers": {"a": unruly(env={"API_KEY": KEY})}}))
    press(app, page.add)
    press(app, (card := page.cards["a"]).test)
    press(app, card.show_tools)
    assert (card.badge.text(), card.show_tools.label) == ("Works", "13 tools")
    press(app, card.switches["hang"])
    leave(app)

    app.click(chip)
    app.choose("a")
    assert chip.isChecked()
    ollama.replies.append(calling("a__echo", text="<b>bold</b>\u202e" + "long " * 500 + "end"))
    app.submit("Go on")
    app.wait(lambda: len(app.messages) == 2 and app.row(1).approval)
    approval = app.row(1).approval
    assert "echo from the server “a”" in approval.label.text()
    shown = approval.arguments.toPlainText()
    assert shown.startswith('text: "<b>bold</b>\\u202elong') and shown.endswith('end"')
    app.click(approval.always)
    assert app.answer().tool_uses[0].state == "done"
    assert "a__hang" not in offered(ollama.questions[0])
    assert not files_holding(home.root, KEY)

    app.restart()
    assert app.composer.controls.tools.isChecked()
    page = tools_page(app)
    press(app, page.cards["a"].ask_again["echo"])
    assert not page.cards["a"].ask_again
    press(app, page.cards["a"].remove)
    assert not page.cards and app.composer.controls.tools.isHidden()
    press(app, app.dialog().notice.button)
    assert list(page.cards) == ["a"]
    leave(app)


def test_editing_shows_the_values_and_a_mistake_loses_nothing(ollama, home, keyring, unlaunched):
    write_servers(home, a=unruly(env={"COLOUR": "blue"}))
    app = unlaunched.launch()
    card = tools_page(app).cards["a"]
    app.wait(lambda: card.definition.text().endswith("COLOUR=•••"))
    press(app, card.edit)
    box = card.editor.text
    box.setPlainText(mistaken := box.toPlainText().replace('"blue"', "green"))
    press(app, card.editor.save)
    assert "mistake on line" in app.dialog().notice.label.text() and box.toPlainText() == mistaken
    box.setPlainText(mistaken.replace("green", '"green"'))
    press(app, card.editor.save)
    assert card.editor.isHidden() and not box.toPlainText()
    assert set(keyring.values()) == {"", "green"} and not files_holding(home.root, "green")
    press(app, card.edit)
    box.setPlainText(box.toPlainText().replace("green", "red"))
    box.document().setModified(True)
    leave(app)
    assert "red" in keyring.values()


def test_a_card_says_why_its_values_are_still_in_the_file(ollama, home, unlaunched, monkeypatch):
    monkeypatch.setattr(secrets, "_SYSTEM_KEYRINGS", ())
    write_servers(home, a=unruly(env={"COLOUR": "blue"}))
    app = unlaunched.launch()
    card = tools_page(app).cards["a"]
    app.wait(lambda: "has no keyring" in card.warning.text())
    kept = {}
    monkeypatch.setattr(secrets, "read_secret", kept.get)
    monkeypatch.setattr(secrets, "write_secret", kept.__setitem__)
    press(app, card.protect)
    assert card.warning.isHidden() and list(kept.values()) == ["blue"]
    leave(app)


def test_the_chip_says_what_is_in_the_way_and_folds_when_narrow(ollama, home, unlaunched):
    write_servers(home, a=unruly(), b=unruly())
    Permissions(home).hold(["b"])
    app = unlaunched.launch()
    controls = app.composer.controls
    app.click(controls.tools)
    held = QApplication.activePopupWidget().actions()[1]
    assert (held.text(), held.isEnabled()) == ("b\tallow it in Settings first", False)
    app.choose("a")
    controls.choose(model="plain:8b")
    assert (controls.tools.name, controls.tools.isChecked()) == ("No tools", False)
    assert "plain:8b cannot use tools" in controls.tools.toolTip()
    controls.choose(model="chat:8b")
    app.open(Thread())
    app.frame.resize(400, 600)
    app.wait(controls.tools.isHidden)
    app.click(controls.overflow)
    app.choose("Tools", "a")
    assert app.snapshot.servers == frozenset()


def test_a_server_from_a_backup_waits_and_a_test_does_not_keep_settings_open(
    ollama, home, unlaunched
):
    write_servers(home, a=unruly("hang"), dies=unruly("die"))
    Permissions(home).hold(["a"])
    app = unlaunched.launch()
    cards = tools_page(app).cards
    press(app, cards["dies"].test)
    app.wait(lambda: "exit code 1" in cards["dies"].warning.text())
    assert cards["a"].test.isHidden() and "from a backup" in cards["a"].warning.text()
    press(app, cards["a"].allow)
    press(app, cards["a"].test)
    assert cards["a"].test.label == "Testing…"
    leave(app)
