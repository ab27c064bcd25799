from contextlib import closing

from tests.support.chats import steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.services import SearchProvider


def test_a_fact_told_in_one_chat_is_recalled_in_another_with_real_embeddings(real_app):
    real_app.ask("My dog is called Biscuit. Say OK.")
    real_app.press("Ctrl+N")
    answer = real_app.ask("What is my puppy's name?")
    assert real_app.row(1).parts[0].button.label == "Used 1 memory"
    assert steps(answer)[0].detail.startswith("My dog is called Biscuit.")
    assert "Biscuit" in answer.context


def test_memories_can_be_added_edited_and_deleted(app):
    app.submit("/remember The gate code is 4711")
    app.click(app.pane.notice.button)
    app.dialog().list.item(0).setText("The gate code is 1234")
    app.dialog().accept()
    app.dialog_closed()
    assert steps(app.ask("What is the gate code?"))[0].detail == "The gate code is 1234"
    app.submit("/remember")
    app.click(app.dialog().delete)
    assert app.dialog().list.item(0).text().startswith("Nothing is remembered")
    app.dialog().accept()
    app.dialog_closed()
    app.click(app.composer.controls.memory)
    app.submit("/remember this")
    assert ("Memory is off" in app.notice, app.editor.toPlainText()) == (True, "/remember this")


def test_the_search_chip_offers_set_up_and_an_answer_shows_its_query_and_sources(app, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    ollama.replies.extend([Reply([], searches=["<b>tides</b>"]), Reply(["Noon [1]."])])
    chip = app.composer.controls.search
    assert not chip.isChecked()
    with closing(SearchProvider()) as provider:
        provider.body["results"][0]["title"] = "![x](y) <i>Tides"
        app.click(chip)
        dialog = app.dialog()
        dialog.fields["searxng_address"].setText(provider.address)
        dialog.fields["searxng_address"].editingFinished.emit()
        app.click(dialog.fields["search_provider"])
        app.choose("SearXNG")
        dialog.accept()
        app.dialog_closed()
        assert chip.isChecked()
        app.ask("When is high tide?")
    assert app.row(1).parts[0].button.label == "Searched the web for “<b>tides</b>”"
    assert app.row(1).under.sources.toPlainText() == "1.\t![x](y) <i>Tides  tides.example"


def test_a_mark_shows_what_was_remembered_and_undoes_it(app):
    app.ask("I live in Leeds. What should I cook?")
    app.wait(lambda: app.row(0).remembered)
    app.restart()
    assert "I live in Leeds." in app.row(0).remembered.label.toolTip()
    app.click(app.row(0).remembered.undo)
    app.wait(app.row(0).remembered.isHidden)
    app.press("Ctrl+N")
    assert steps(app.ask("Where do I live?")) == ()


def test_the_memory_page_adds_suggests_about_me_and_forgets_all(app):
    app.submit("/remember")
    page = app.dialog()
    page.new.setText("I live in Leeds.")
    app.click(page.add)
    app.wait(page.offer.isVisible)
    assert page.list.item(0).text() == "I live in Leeds."
    app.click(page.about_me.suggest)
    app.click(app.dialog().about_me.suggestion.button)
    app.click(page.forget_all)
    app.click(app.dialog().buttons["Forget all"])
    app.wait(lambda: page.list.item(0).text().startswith("Nothing is remembered"))
    page.accept()
    app.dialog_closed()
    assert [step.detail for step in steps(app.ask("Hello"))] == ["I live in Leeds."]


def test_the_search_model_is_offered_once(app):
    assert "search model" in app.notice
    app.restart()
    assert app.notice == ""


def test_what_was_forgotten_on_request_comes_back_with_undo(app):
    def remembered():
        return [memory.text for memory in app.engine(lambda e: e.memories.newest(9, ""))]

    app.ask("I am allergic to walnuts.")
    app.wait(remembered)
    app.press("Ctrl+N")
    app.ask("Forget that I am allergic to walnuts.")
    assert remembered() == []
    app.click(app.pane.undo.button)
    assert remembered() == ["I am allergic to walnuts."]


def test_requests_that_were_once_remembered_are_offered_for_removal(app):
    texts = ("Dame una receta de paella", "Write a poem about autumn", "My PIN is 4821.")
    for text in texts:
        app.engine(
            lambda e, t=text: e.threads.disk.memories.add(t, None, explicit=False, created_at=1)
        )
    app.restart()
    app.wait(lambda: app.notice.startswith("Removed 1 secret"))
    app.click(app.pane.notice.button)
    dialog = app.dialog()
    app.click(next(switch for each, switch in dialog.switches.items() if each.text == texts[0]))
    app.click(dialog.remove)
    app.dialog_closed()
    assert [each.text for each in app.engine(lambda e: e.memories.newest(9, ""))] == [texts[0]]
    assert app.engine(lambda e: e.memories.review.doubtful()) == []
