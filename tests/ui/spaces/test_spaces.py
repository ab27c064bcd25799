import shutil

from tests.support import INPUTS
from tests.support.chats import texts
from tests.support.ollama.model_shapes import embedding_spec
from tests.support.ollama.scripted import Reply


def states(page):
    return {each.name.rpartition("/")[2]: each.state for each in page.listed}


def test_files_dropped_on_a_space_are_listed_cited_and_removed(app, ollama, tmp_path):
    (folder := tmp_path / "Papers").mkdir()
    shutil.copy(INPUTS / "documents" / "paper.pdf", folder)
    (rent := tmp_path / "<b>rent.txt").write_text("The rent is 900 zlotys.")
    app.engine(lambda engine: engine.spaces.add("Flat"))
    app.settle()
    app.drop(rent, folder, INPUTS / "cut-short.png", on_line="Flat")
    page = app.dialog()
    app.wait(lambda: [s[:5] for s in states(page).values()].count("Ready") == 2)
    assert list(states(page)) == ["Papers", "cut-short.png", "<b>rent.txt", "paper.pdf"]
    assert page.offer.button.label == "Get it (560 MB)"
    ollama.models["embed:s"] = embedding_spec(1e7)
    app.result(app.client.refresh())
    app.wait(page.offer.isHidden)
    del ollama.models["embed:s"]
    page.instructions.setPlainText("Be brief.")
    page.accept()
    app.dialog_closed()

    app.click_line("Flat")
    app.click_line("New chat here")
    ollama.replies.append(Reply(["900 [1]"]))
    answer = app.ask("How much is the rent?")
    assert texts(ollama.questions[0])[0].endswith("Be brief.")
    app.click_link(app.row(1).text, "[1]")
    assert "900" in app.side().view.text and answer.sources

    app.click(app.pane.header.space)
    page = app.dialog()
    page.list.setCurrentIndex(page.list.model().index(2))
    app.click(page.remove)
    app.wait(lambda: "<b>rent.txt" not in states(page))
    app.click(page.undo.button)
    app.wait(lambda: "<b>rent.txt" in states(page))
    page.list.setCurrentIndex(page.list.model().index(3))
    app.click(page.view)
    name = page.listed[3].name
    app.dialog_closed()
    assert (app.side().name.text(), app.side().notice.isVisible()) == (name, False)
