from functools import partial

from PySide6.QtTest import QTest

from inglenook.store.parts import text_parts
from inglenook.store.records import Message, Role, Thread
from inglenook.ui.models.page import ModelsDialog
from tests.support import INPUTS
from tests.support.chats import branch, seed


def search(app, words):
    app.press("Ctrl+K")
    app.window.command_palette.field.setText(words)
    app.settle()
    return [
        app.window.command_palette.list.item(n).text()
        for n in range(app.window.command_palette.list.count())
    ]


def current_mark(app):
    """The message whose occurrence stands out, if that is in view."""
    for row in app.transcript.rows.values():
        for mark in row.text.extraSelections():
            place = row.text.mapTo(app.transcript, row.text.cursorRect(mark.cursor).center())
            if mark.format.foreground().style().value and app.transcript.rect().contains(place):
                return row.item.message.content, mark.cursor.selectedText()
    return None


def test_a_hit_far_back_in_another_chat_is_jumped_to(app):
    lines = [f"Line {number}" for number in range(600)]
    lines[31] = "We met at the café in 北京."
    thread = app.engine(partial(seed, texts=lines))
    assert search(app, "cafe 北京") == ["Line 0, We met at the café in 北京., Today"]
    app.press("Return")
    app.settle()
    app.wait(lambda: current_mark(app) == (lines[31], "café"))
    assert (app.chat.current.id, app.window.command_palette.isVisible()) == (thread.id, False)
    app.transcript.follow()
    app.wait(lambda: app.row(-1).text.toPlainText() == "Line 599")


def test_a_hit_in_another_branch_brings_that_branch_on_show(app):
    def two_answers(engine):
        thread = seed(engine, ["Name a bird", "A heron"])
        second = Message(
            thread.id, branch(engine, thread)[0].id, Role.ASSISTANT, text_parts("A wren")
        )
        return engine.editor.append(thread, [second])

    app.open(app.engine(two_answers))
    search(app, "heron")
    app.press("Return")
    app.wait(lambda: current_mark(app) == ("A heron", "heron"))


def test_a_space_is_found_by_its_name(app):
    space = app.engine(lambda engine: engine.spaces.add("Café accounts"))
    app.wait(app.window.sidebar.spaces)
    assert search(app, "cafe acc") == ["Café accounts, New chat in this Space"]
    app.press("Return")
    app.wait(lambda: app.chat.current.space_id == space.id and app.editor.hasFocus())


def test_one_key_goes_to_the_start_of_a_long_chat_and_one_to_its_end(app):
    def in_view():
        return [app.transcript.items[n].message.content for n in app.transcript.in_view]

    app.open(app.engine(partial(seed, texts=[f"Line {number}" for number in range(600)])))
    app.press("Alt+Home")
    app.wait(lambda: in_view()[0] == "Line 0")
    app.press("Alt+End")
    app.wait(lambda: in_view()[-1] == "Line 599")


def test_an_action_runs_by_its_name_even_if_enter_outruns_the_results(app):
    assert search(app, "delete this") == []  # there is no chat to delete
    app.press("Esc")
    assert app.editor.hasFocus()
    app.press("Ctrl+K")
    QTest.keyClicks(app.window.command_palette.field, "pull")
    app.press("Return")
    assert isinstance(app.dialog(), ModelsDialog)
    app.dialog().accept()
    app.dialog_closed()


def test_find_steps_through_the_chat_and_round_again(app):
    lines = [f"Line {number}" for number in range(300)]
    lines[2], lines[299] = "😀 Thé, first", "The last"
    app.open(app.engine(partial(seed, texts=lines)))
    app.press("Ctrl+F")
    bar = app.chat.finding.bar
    QTest.keyClicks(bar.field, "the")
    app.wait(lambda: (bar.count.text(), current_mark(app)) == ("2 of 2", (lines[299], "The")))
    app.press("Return")
    app.wait(lambda: (bar.count.text(), current_mark(app)) == ("1 of 2", (lines[2], "Thé")))
    QTest.keyClicks(bar.field, "x")
    app.wait(lambda: (bar.count.text(), current_mark(app)) == ("No matches", None))
    app.press("Esc")
    assert (bar.isVisible(), app.editor.hasFocus()) == (False, True)


def test_a_hit_in_a_transcript_opens_it_at_the_words(app):
    async def with_memo(engine):
        thread = Thread(title="Garden")
        memo = await engine.attachments.add_file(thread.id, INPUTS / "memo.mp3")
        engine.editor.append(thread, [Message(thread.id, None, Role.USER, attachments=(memo,))])
        engine.attachments.correct_transcript(thread.id, memo, "[0:00] Water the roses.")

    app.engine(with_memo)
    search(app, "roses")
    app.press("Return")
    app.wait(lambda: app.chat.attachments.side and app.chat.attachments.side.view)
    lines = app.chat.attachments.side.view.lines
    app.wait(lambda: "roses" in [mark.cursor.selectedText() for mark in lines.extraSelections()])
