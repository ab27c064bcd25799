from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication

from inglenook.markdown import maths
from inglenook.markdown.pieces import Tex, spans_in
from inglenook.store.records import Status, Thread
from inglenook.tools.tool import Tool, ToolResult
from inglenook.ui.look import theme
from inglenook.ui.transcript.controls import SummaryMark
from inglenook.ui.widgets.buttons import CopyButton
from tests.support.chats import seed
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held


def test_only_what_is_in_view_is_built_and_scrolling_reaches_the_start(app):
    app.open(app.engine(lambda engine: seed(engine, [f"Message {n}" for n in range(300)])))
    assert len(app.messages) < 100
    bar = app.transcript.verticalScrollBar()
    while app.messages[0].content != "Message 0" or bar.value():
        bar.setValue(0)
        app.settle()
        assert len(app.transcript.rows) < 16
    assert app.row(0).text.toPlainText() == "Message 0"
    app.click(app.transcript.latest)
    assert app.row(-1).text.toPlainText() == "Message 299"


def test_scrolling_moves_the_text_by_exactly_the_distance(app):
    app.open(app.engine(lambda e: seed(e, ["word " * (n * 37 % 200 + 1) for n in range(60)])))
    bar = app.transcript.verticalScrollBar()
    for _ in range(30):
        key, row = min(app.transcript.rows.items(), key=lambda pair: pair[1].y())
        top = row.y()
        bar.setValue(bar.value() - 100)
        app.settle()
        assert app.transcript.rows[key].y() == top + 100


def test_it_follows_the_stream_only_from_the_bottom(app, ollama):
    ollama.replies.append(reply := held(*(f"Line {n}\n\n" for n in range(20_000))))
    reply.pause = 0.005
    app.submit("Go")
    bar = app.transcript.verticalScrollBar()
    app.wait(lambda: bar.maximum() > 400)
    assert bar.value() == bar.maximum()
    bar.setValue(100)
    top, reach = app.row(1).y(), bar.maximum()
    app.wait(lambda: bar.maximum() > reach + 200)
    assert (app.row(1).y(), bar.value()) == (top, 100)
    bar.setValue(bar.maximum())
    reach = bar.maximum()
    app.wait(lambda: bar.maximum() > reach + 200)
    assert bar.value() == bar.maximum()


def test_stop_regenerate_and_edit_make_branches(app, ollama):
    ollama.replies.extend([held("Half"), Reply(["Second"]), Reply(["Third"])])
    app.submit("Question")
    app.wait(lambda: app.messages[-1].content)
    app.click(app.composer.send)
    assert (app.answer().status, app.answer().content) == (Status.STOPPED, "Half")
    app.click(app.row(1).footer.again)
    app.wait(lambda: app.answer().content == "Second")
    assert app.row(1).footer.branches.count.text() == "2 / 2"
    app.type("my draft")
    app.click(app.row(0).edit_button)
    app.ask(" edited")
    assert [message.content for message in app.messages] == ["Question edited", "Third"]
    assert app.editor.toPlainText() == "my draft"
    app.click(app.row(0).branches.earlier)
    app.settle()
    app.click(app.row(1).footer.branches.earlier)
    app.settle()
    assert [message.content for message in app.messages] == ["Question", "Half"]


def test_answer_again_with_offers_the_other_models(app, ollama):
    ollama.models["other:30b"] = spec(9e9)
    app.ask("Hello")
    app.click(app.row(1).footer.again_with)
    app.choose("other:30b")
    assert (app.answer().model, app.snapshot.model) == ("other:30b", "auto")


def test_thinking_is_folded_and_code_and_maths_can_be_copied(app, ollama):
    reply = ["Take $x^2$.\n\n", "| a |\n|-|\n| 1 |\n\n", "```py\nif a:\n", "\tb\n```"]
    ollama.replies.append(Reply(reply, thoughts=["Pondering"], pause=0.06))
    app.ask("Hello")
    row = app.row(1)
    expander = row.parts[0]
    assert (expander.button.label, expander.text) == ("Thought for 1 s", None)
    app.click(expander.button)
    assert expander.text.toPlainText() == "Pondering"
    app.click(row.text.findChild(CopyButton))
    assert QGuiApplication.clipboard().text() == "if a:\n\tb"
    row.text.selectAll()
    row.text.copy()
    assert QGuiApplication.clipboard().text().split() == [
        "Take",
        "$x^2$.",
        "a",
        "1",
        "if",
        "a:",
        "b",
    ]


def test_a_thread_keeps_streaming_while_another_is_open(app, ollama):
    ollama.replies.append(reply := held("Slow answer"))
    app.submit("First")
    first = app.chat.current
    app.open(Thread())
    app.submit("Second")
    app.wait(lambda: app.row(1).activity.text() == "Next in line…")
    assert app.window.sidebar.status.label == "Answering, 1 waiting"
    reply.gate.set()
    app.answer()
    app.open(first)
    assert (app.answer().content, app.answer().status) == ("Slow answer", Status.DONE)


def test_an_interrupted_answer_is_marked_and_retry_works(app, ollama):
    ollama.replies.append(held("Half"))
    app.submit("Question")
    app.wait(lambda: app.messages[-1].content)
    app.restart()
    assert "closed before" in app.row(1).notice.label.text()
    app.click(app.row(1).notice.button)
    app.wait(lambda: app.answer().content == "Fine.")


def test_the_button_on_a_failed_answer_gets_the_model_and_answers(app, ollama):
    ollama.models.clear()
    app.ask("Hello")
    assert app.row(1).notice.button.label.startswith("Get ")
    app.click(app.row(1).notice.button)
    app.wait(lambda: app.answer().status is Status.DONE)


def test_the_summary_is_marked_can_be_corrected_and_shows_in_the_meter(app, ollama):
    app.engine(
        lambda engine: engine.change_settings({"context_tokens": 1024, "summary_keep_recent": 2})
    )
    ollama.helper = lambda _: Reply(["The gist"])
    app.open(app.engine(lambda engine: seed(engine, ["word " * 60] * 8)))
    app.ask("word " * 20)
    app.engine(lambda engine: engine.runner.idle_work.finish())
    app.settle()
    (marked,) = [i for i, item in enumerate(app.transcript.items) if item.ends_summary]
    app.click(app.row(marked).findChild(SummaryMark).button)
    dialog = app.dialog()
    assert dialog.text.toPlainText() == "The gist"
    dialog.text.setPlainText("Corrected")
    app.click(dialog.save)
    app.dialog_closed()
    app.wait(lambda: app.pane.header.meter.isVisible() and app.pane.header.meter.share < 0.3)
    app.click(app.pane.header.meter)
    assert "Corrected" in app.dialog().text.toPlainText()
    app.dialog().reject()


def test_the_theme_changes_live(app):
    app.ask("Hello")
    app.engine(lambda engine: engine.change_settings({"theme": "dark"}))
    app.settle()
    assert app.frame.grab().toImage().pixelColor(700, 500).name().upper() == theme.DARK.background
    ink = app.row(1).text.document().firstBlock().begin().fragment().charFormat().foreground()
    assert ink.color().name().upper() == theme.DARK.text


def test_an_answer_can_be_stopped_while_another_version_is_on_show(app, ollama):
    first = app.ask("Hello")
    ollama.replies.append(held("Still going"))
    app.click(app.row(1).footer.again)
    app.wait(lambda: app.messages[-1].content == "Still going")
    second = app.messages[-1]
    app.chat.actions.switch_branch(first.thread_id, first.id)
    app.wait(lambda: app.messages[-1].id == first.id)
    assert app.chat.conversation.busy
    app.press("Esc")
    app.wait(lambda: not app.chat.conversation.busy)
    app.click(app.row(1).footer.branches.later)
    app.wait(lambda: app.messages[-1].id == second.id)
    assert (app.messages[-1].status, app.messages[-1].content) == ("stopped", "Still going")


def test_an_answers_parts_show_in_order_and_a_tool_asks_before_it_runs(app, ollama):
    class Lamp(Tool):
        name, description, schema, needs_approval = "lamp", "Turns it on.", {}, True

        async def call(self, request):
            return ToolResult("It is on.", "Turned the lamp on")

    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    ollama.replies.extend(
        [Reply(["One moment."], calls=[("lamp", {})]), Reply(["A bright moment."])]
    )
    app.engine(lambda engine: engine.tools.append(Lamp()))
    app.submit("Light, please")
    app.wait(lambda: len(app.messages) == 2 and app.row(1).approval)
    app.click(app.row(1).approval.button)
    app.answer()
    before, use, after = app.row(1).parts
    assert (before.toPlainText(), use.button.label, after.toPlainText()) == (
        "One moment.",
        "Turned the lamp on",
        "A bright moment.",
    )
    assert before.y() < use.button.y() < after.y()
    assert app.row(1).approval.isHidden()
    assert [app.row(1).mark("moment", number)[0] for number in (0, 1)] == [before, after]


def test_many_formulas_are_typeset_in_the_end_and_keep_nothing_waiting(app, ollama):
    def formulas():
        return [span for span in spans_in(app.transcript.items[1].pieces) if "$" in span.text]

    def chat_with(count, letter):
        texts = ["Go", "\n\n".join(f"${letter}_{{{n}}}$" for n in range(count))]
        return app.engine(lambda engine: seed(engine, texts))

    app.open(chat_with(100, "p"))
    app.wait(lambda: all(span.formula for span in formulas()))
    app.open(chat_with(2000, "q"))
    assert formulas()[-1].waiting
    app.open(Thread())
    app.ask("Hello")
    app.quit()
    assert Tex("q_{1999}", display=False) not in maths._typeset


def test_a_huge_line_is_copied_whole_also_after_a_resize(app):
    line = "word " * 9000 + "end"
    app.open(app.engine(lambda engine: seed(engine, ["Go", line])))
    app.frame.resize(500, 600)
    text = app.row(1).text
    app.wait(lambda: text.width() < 500 and text.toPlainText().endswith("end"))
    text.selectAll()
    assert text.createMimeDataFromSelection().text() == line


def test_every_block_in_an_area_gets_its_ground_among_tables_too(app, ollama):
    part = "```py\nx = 1\ny = 2\n```\n\n> A quote\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n---\n\n"
    ollama.replies.append(Reply([part * 5]))
    app.ask("Go")
    (text := app.row(1).text).finish()
    boxes = {number: box for number, _, box in text._runs_in(text.rect())}
    assert len(boxes) == 15
    for top in range(0, text.height(), 3):
        painted = {number for number, _, _ in text._runs_in(QRect(0, top, 100, 20))}
        assert painted == {
            n for n, box in boxes.items() if top - box.height() <= box.top() <= top + 20
        }
