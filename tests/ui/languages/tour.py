"""Every page, in the language that TOUR_LANGUAGE names. TOUR_PICTURES is a folder for pictures."""

import json
import os
import re
import sqlite3
from contextlib import closing
from html import unescape
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QLabel, QListWidget, QMenu, QWidget

from inglenook.common.catalogues import current
from inglenook.gateway.models.catalogue import OFFERED
from inglenook.store.blobs import Rendition
from inglenook.store.records import Thread
from inglenook.talking.updates import TalkState
from inglenook.ui.app.actions import ACTIONS
from inglenook.ui.side_pane.page_column import PageColumn
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.menus import MenuButton
from inglenook.ui.widgets.text import ElidedLabel
from tests.support import INPUTS, made_up_language
from tests.support.file_tables import receipts, script_reading
from tests.support.files import memo, write_recording
from tests.support.mcp import calling, unruly, write_servers
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held
from tests.support.plans import script_plan

# Names, and what the tour itself types or attaches.
NAMES = (
    *sorted((model.display_name for model in OFFERED), key=len, reverse=True),
    *("Inglenook", "Ollama", "Claude", "ChatGPT", "Open WebUI", "Word", "Markdown", "SearXNG"),
    *(
        "Top-p",
        "Ctrl",
        "Shift",
        "Alt",
        "Esc",
        "Enter",
        "Tab",
        "Del",
        "Return",
        "Backspace",
        "Home",
        "End",
    ),
    *("Deutsch", "English", "vendor", "amount", "date", "Shop", "Sales", "Staff", "Total", "echo"),
)
NO_WORDS = re.compile(
    r'^{"mcpServers.*|^You are a helpful.*|.*Null Output$'  # an example, a prompt and a microphone
    rf"|\b({'|'.join(NAMES)}|[A-Z]{{2,5}})\b(?![/:.]\w)|\S*\w[/:.]\w\S*|/\w+"
)
SIZES = ((1100, 740), (420, 640))


class Tour:
    def __init__(self, app):
        self.app, self.faults, self.count = app, {}, 0

    def look(self, name, top=None):
        top = top or QApplication.activeModalWidget() or self.app.frame
        for size in SIZES if top is self.app.frame else (None,):
            if size:
                top.resize(*size)
                self.app.wait(lambda size=size: top.windowHandle().width() == size[0])
            self.app.settle()
            self.app.qtbot.wait(300)  # for what folds and slides
            picture = top.grab()
            if folder := os.environ.get("TOUR_PICTURES"):
                picture.save(str(Path(folder, f"{name}-{top.width()}.png")))
            for widget in (top, *top.findChildren(QWidget)):
                self._read(name, words_of(widget))
                if widget.isVisible() and is_clipped(widget, top):
                    words = getattr(widget, "label", None) or widget.text()
                    self.faults.setdefault(f"clipped: {words}", f"{name} at {top.width()}")
        if top is self.app.frame:
            top.resize(*SIZES[0])
        for button in top.findChildren(MenuButton):
            if button.isEnabled():
                button._fill(menu := QMenu())
                self._read(name, items_of(menu))

    def _read(self, name, texts):
        for text in texts if current().name == made_up_language.NAME else ():
            text = unescape(re.sub("<[^>]*>", "", text))
            if re.search(r"(?<!\w)[A-Za-z]{3,}(?!\w)", NO_WORDS.sub("", text)):
                self.faults.setdefault(f"English: {text}", name)

    def do(self, name):
        next(each for each in ACTIONS if each.id == name).run(self.app.window)

    def page(self, name):
        self.do(name)
        dialog = self.app.dialog()
        for row in range(dialog.groups.count() if name == "settings" else 0):
            dialog.groups.setCurrentRow(row)
            self.look(f"settings-{row}")
        self.look(name)
        dialog.reject()
        self.app.dialog_closed()

    def say(self, text):
        self.app.editor.set_text(text)
        self.app.submit("")


def words_of(widget):
    yield from (widget.toolTip(), widget.accessibleName(), widget.windowTitle())
    if not isinstance(widget, PageColumn):  # whose description is the page
        yield widget.accessibleDescription()
    if isinstance(widget, QLabel):
        yield widget.text()
    if isinstance(widget, QListWidget):
        yield from (widget.item(row).text() for row in range(widget.count()))
    if hasattr(widget, "placeholderText"):
        yield widget.placeholderText()


def items_of(menu):
    for action in menu.actions():
        yield action.text()
        yield from items_of(action.menu()) if action.menu() else ()


def is_clipped(widget, top):
    """A label that is meant to give way shows the rest in its tip, and so does a wide button."""
    if isinstance(widget, Button) and widget.label:
        is_short = widget.width() < widget.sizeHint().width() - 1 and not widget.toolTip()
    elif isinstance(widget, QLabel) and widget.text() and not isinstance(widget, ElidedLabel):
        is_short = (
            widget.height() < widget.heightForWidth(widget.width()) - 1
            if widget.wordWrap()
            else widget.width() < widget.sizeHint().width() - 1
        )
    else:
        return False
    return is_short or widget.mapTo(top, QPoint(widget.width(), 0)).x() > top.width()


@pytest.fixture
def tour(ollama, unlaunched, home):
    ollama.helper = lambda _: Reply(["?"])
    yield (tour := Tour(unlaunched))
    if tour.faults:
        pytest.fail("\n".join(f"{where}: {what}" for what, where in tour.faults.items()), False)
    with closing(sqlite3.connect(home.database)) as db:
        rows = db.execute("SELECT * FROM messages").fetchall()
    for each in (*rows, *(json.dumps(request) for request in ollama.requests)):
        assert not re.search(f"{made_up_language.MARK}|u0436", str(each)), each


def test_the_first_page(tour, ollama):
    ollama.models = {}
    tour.app.launch()
    tour.look("first")
    tour.page("models")


def test_every_dialog(tour, home):
    write_servers(home, α=unruly(), β={"url": "x"})
    app = tour.app.launch()
    tour.look("empty")
    tour.say("Γεια")
    app.answer()
    pages = "models settings personas memory import about export context  chat_options"
    for name in pages.split():
        tour.page(name)
    tour.do("search")
    tour.look("palette", app.window.command_palette.window())
    app.press("Escape")
    app.focus()
    tour.do("menu")
    tour._read("menu", items_of(menu := QApplication.activePopupWidget()))
    menu.close()
    app.focus()
    tour.do("new_temporary")
    tour.look("temporary")
    tour.do("quick")
    app.wait(lambda: (bar := app.windows.quick.bar) and bar.isVisible())
    tour.look("quick", app.windows.quick.bar)


def test_a_chat(tour, ollama, tmp_path):
    app = tour.app.launch()
    (lease := tmp_path / "a.txt").write_text("Το ενοίκιο είναι 640 ευρώ.\n\n" * 3, "utf-8")
    app.drop(lease, INPUTS / "plain.png", INPUTS / "cut-short.png")
    tour.look("attached")
    app.composer.take_draft()
    app.drop(lease)
    reply = "Το ενοίκιο είναι 650 ευρώ [1].\n\n| α | β |\n|-|-|\n| 1 | 2 |\n\n```\nx\n```"
    ollama.replies += [Reply([reply], ["Χμ"]), calling("calculate", expression="1/0")]
    tour.say("Πόσο είναι το ενοίκιο;")
    app.answer()
    for fold in app.row(-1).under.folded.values():
        app.click(fold.button)
    tour.look("answer")
    ollama.replies.append(Reply(status=500, error="σφάλμα"))
    tour.say("12 * 34 = ?")
    app.answer()
    tour.look("failed")
    ollama.replies.append(slow := held("Ναι"))
    tour.say("Και;")
    tour.say("Μετά;")
    tour.look("queued")
    slow.gate.set()
    app.wait(lambda: len(app.messages) == 8)
    app.answer()
    for name in ("find", "side_question", "compare", "edit"):
        tour.do(name)
        tour.look(name)
        app.press("Escape")
    tour.do("delete")
    tour.look("deleted")


def test_writing(tour, ollama):
    app = tour.app.launch()
    ollama.replies += [Reply(["Αγαπητή Άννα,\n\nθέλω το κλειδί."]), Reply(["Θέλω 2 κλειδιά."])]
    tour.say("Γράψε")
    app.answer()
    tour.do("edit_answer")
    app.click((view := app.side().view).quick["shorter"])
    app.wait(view.card.keep.isVisible)
    tour.look("writing")
    app.side().dismiss()
    QGuiApplication.clipboard().setText("Γραμμή.\n" * 250)
    app.editor.paste()
    tour.look("pasted")


def test_files_beside_the_chat(tour):
    app = tour.app.launch()
    for name in ("letter.pdf", "accounts.xlsx", "talk.pptx", "letter.docx"):
        app.drop(INPUTS / "documents" / name)
        tour.say("Τι λέει;")
        app.answer()
        app.click(app.row(-2).attachments[0])
        app.side()
        tour.look(name)
        app.side().dismiss()


def test_a_table_from_many_files_a_plan_and_a_space(tour, ollama, tmp_path):
    app = tour.app.launch()
    script_reading(ollama)
    app.drop(receipts(tmp_path / "ι", 31))
    tour.say("/each date, vendor, amount")
    app.wait(lambda: len(app.messages) == 2 and app.row(-1).approval)
    tour.look("approval")
    app.click(app.row(-1).approval.button)
    app.answer()
    tour.look("table")
    tour.say("Γιατί;")
    app.answer()
    tour.do("new_chat")
    script_plan(ollama, ("write", "", "Α"), ("write", "", "Β"), notes=lambda _: Reply(["Ναι"]))
    tour.say("/plan Γράψε δύο")
    app.answer()
    tour.look("plan")
    space = app.engine(lambda engine: engine.spaces.add("Σπίτι"))
    app.engine(lambda e: e.space_documents.add(space.id, [INPUTS / "cut-short.png"], id))
    app.open(Thread(space_id=space.id))
    tour.say("Πού;")
    app.answer()
    tour.look("in-space")
    tour.page("space_files")


def test_a_tool_that_asks_first_and_answers_side_by_side(tour, ollama, home):
    ollama.models = {name: spec(abilities=["tools"]) for name in ("a:8b", "b:8b")}
    write_servers(home, a=unruly())
    app = tour.app.launch()
    app.composer.controls.choose(servers=frozenset("a"))
    app.settle()
    ollama.replies.append(calling("a__echo", text="Ναι"))
    tour.say("Πες")
    app.wait(lambda: len(app.messages) == 2 and app.row(1).approval)
    tour.look("tool-approval")
    app.click(app.row(1).approval.always)
    app.answer()
    tour.do("new_chat")
    tour.say("/compare Ένα δέντρο")
    app.press("Return")
    app.wait(lambda: len(app.messages) == 2 and not app.chat.conversation.busy)
    tour.look("side-by-side")


def test_a_backup_an_import_and_the_tray(tour, tmp_path):
    app = tour.app.launch()
    tour.say("Γεια")
    app.answer()
    tour.do("back_up")
    app.save_to(backup := tmp_path / "b.zip")
    app.wait(lambda: app.client.transfers.ending and not app.client.transfers.job)
    tour.look("backed-up")
    app.drop(backup)
    tour.look("restore", app.dialog())
    app.click(next(iter(app.dialog().buttons.values())))
    app.dialog_closed()
    app.wait(lambda: not app.client.transfers.job)
    tour.look("restored")
    tour._read("tray", items_of(app.windows.tray.menu))


def test_a_recording_and_talking(tour, tmp_path, monkeypatch):
    app = tour.app.launch()
    path = write_recording(tmp_path / "a.wav", [memo()])
    file = app.engine(lambda engine: engine.attachments.add_file("", path))
    words = "[0:00] Καλημέρα.".encode()
    app.engine(lambda engine: engine.threads.disk.blobs.write(file.digest, Rendition.TEXT, words))
    app.drop(path)
    tour.say("Τι λέει;")
    app.answer()
    app.chat.attachments.open_attachment(file)
    app.side()
    tour.look("recording")
    app.side().dismiss()
    monkeypatch.setattr(
        talking := app.chat.talking, "_begin", AsyncMock()
    )  # only its bar is wanted
    tour.do("talk")
    for state in TalkState:
        talking.bar.show_state(state)
        tour.look(f"talk-{state.name}")
    app.press("Escape")
    tour.page("help")
