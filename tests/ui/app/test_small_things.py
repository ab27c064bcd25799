from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from inglenook.store.records import Thread
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.highlight import selected_lines
from tests.support.chats import seed, texts
from tests.support.ollama.model_shapes import only
from tests.support.ollama.scripted import Reply


def test_a_csv_block_is_saved_as_a_table_with_no_formula(app, ollama, tmp_path):
    ollama.replies.append(Reply(["```csv\nKäse;Preis\n=A1;3,50\n```"]))
    app.ask("A table")
    app.click(next(each for each in app.row(1).text.findChildren(Button) if each.label == "Save"))
    assert app.dialog().selectedFiles()[0].endswith("table.csv")
    app.save_to(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8") == "\ufeffKäse;Preis\n'=A1;3,50\n"


def test_quote_covers_no_selected_word_and_is_shown_as_a_quote(app, ollama):
    ollama.replies.append(Reply(["One\n\nTwo\n\nThree"]))
    app.ask("Count")
    text, left = app.row(1).text, Qt.MouseButton.LeftButton
    last = text.cursorRect(text.document().find("Three")).center()
    QTest.mousePress(text.viewport(), left, pos=last)
    QTest.mouseMove(text.viewport(), QPoint(0, 4))
    QTest.mouseRelease(text.viewport(), left, pos=QPoint(0, 4))
    button = app.transcript.selection.quote_button
    assert button.geometry().bottom() < selected_lines(text, app.transcript).top()
    app.click(button)
    app.wait(lambda: app.editor.document().begin().layout().formats())
    (mark, _) = app.editor.document().begin().layout().formats()
    assert mark.format.foreground().color().alpha() == 0
    app.ask("Why?")
    assert ">" not in app.row(2).text.toPlainText() and "> Two" in texts(ollama.questions[1])[-1]


def test_the_way_to_the_latest_covers_no_words(app):
    app.open(app.engine(lambda engine: seed(engine, ["Q", "A long line " * 300] * 3)))
    for width in (1400, 800, 420):
        app.frame.resize(width, 600)
        app.wait(lambda width=width: app.window.width() == width)
        app.transcript.scroll_pages(-1)
        button = app.transcript.latest
        assert button.isVisible() and app.transcript.rect().contains(button.geometry())
        assert all(row.geometry().right() < button.x() for row in app.transcript.rows.values())


def test_context_keeps_its_name_beside_a_models(ollama, unlaunched):
    ollama.models = only("gemma4:e4b")
    controls = (app := unlaunched.launch()).composer.controls
    controls.choose(model="gemma4:e4b")
    app.settle()
    assert controls.context.isVisible() and controls.context.label.startswith("Context")
    assert controls.overflow.icon_name != app.window.sidebar.settings.icon_name


def test_an_open_space_shows_a_few_chats_and_the_open_one(app):
    def fill(engine):
        space = engine.spaces.add("Work")
        seed(engine, ["Loose", "A"])
        return [seed(engine, [f"Chat {n}", "A"], Thread(space_id=space.id)) for n in range(30)]

    app.open(app.engine(fill)[0])
    few = ["Chat 29", "Chat 28", "Chat 27", "Chat 26", "Chat 0", "Show 25 more", "Today", "Loose"]
    assert app.sidebar[3:] == few
    app.click_line("Show 25 more")
    assert len(app.sidebar) == 36


def test_the_first_page_offers_to_bring_chats_in(app):
    app.click(app.chat.pages.welcome.bring)
    app.dialog().reject()
    app.dialog_closed()
    app.ask("Hello")
    app.open(Thread())
    assert app.chat.pages.welcome.bring.isHidden()
