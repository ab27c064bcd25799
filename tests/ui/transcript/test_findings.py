import pytest
from PySide6.QtWidgets import QApplication

from inglenook.markdown.pieces import Style, spans_in
from inglenook.markdown.speakable import sentences
from tests.support.checks import LEASE
from tests.support.ollama.scripted import Reply


def styled(app, style):
    return [span for span in spans_in(app.transcript.items[-1].pieces) if style in span.style]


def test_a_doubt_is_underlined_and_one_click_puts_the_nearest_in(app, ollama, tmp_path):
    (path := tmp_path / "lease.txt").write_text(LEASE, "utf-8")
    ollama.replies.append(Reply(["The rent is **£1,450** a month, with three months of notice."]))
    app.drop(path)
    app.ask("What are the rent and the notice?")
    rent, notice = styled(app, Style.DOUBTED)
    assert (rent.text, Style.BOLD in rent.style, notice.text) == ("£1,450", True, "three")
    assert rent.tip.splitlines() == [
        "Not found in your files",
        "lease.txt, line 1: “The rent is £1,540 a month.”",
        "Click to put in “£1,540”",
    ]
    assert (
        app.row(1).under.folded["Doubts"].button.label == "Not found in your files: £1,450 · three"
    )
    app.click_link(app.row(1).text, "1,450")
    app.wait(lambda: "£1,540" in app.messages[1].content)
    assert [each.text for each in styled(app, Style.DOUBTED)] == ["three"]
    app.wait(app.pane.undo.isVisible)
    app.click(app.pane.undo.button)
    app.wait(lambda: len(styled(app, Style.DOUBTED)) == 2)
    app.click_link(app.row(1).text, "three")
    app.wait(lambda: "two months" in app.messages[1].content)
    app.restart()
    assert [each.text for each in styled(app, Style.CORRECTED)] == ["two"]
    app.click(app.row(1).footer.copy)
    assert QApplication.clipboard().text() == app.messages[1].content.replace("*", "")


def test_a_correction_is_what_is_copied_and_spoken_and_the_models_words_are_a_click_away(
    app, ollama
):
    ollama.replies.append(Reply(["So 17 × 23 = 381."]))
    app.ask("Hello")
    row = app.row(1)
    app.click(row.footer.copy)
    assert QApplication.clipboard().text() == "So 17 × 23 = 391."
    assert sentences(row.item.pieces) == ["So 17 × 23 = 391."]
    folded = row.under.folded["Corrections"]
    assert folded.button.label == "Corrected 381 to 391"
    app.click_link(row.text, "391")
    assert "The model wrote: So 17 × 23 = 381" in folded.text.toPlainText()
    app.click_link(folded.text, "Undo the correction")
    app.wait(lambda: app.messages[1].content == "So 17 × 23 = 381.")
    assert app.row(1).under.folded == {}


@pytest.mark.parametrize(
    ("written", "count"),
    [
        (r"$17 \times 23 = 381$ and 5 + 6 = 12", 1),
        ("| a | b |\n|-|-|\n| x | 4 |\n| y | 5 |\n| Total | 10 |", 1),
    ],
)
def test_a_correction_leaves_formulas_and_tables_whole(app, ollama, written, count):
    ollama.replies.append(Reply([written]))
    app.ask("Hello")
    assert len(styled(app, Style.CORRECTED)) == count
    assert max(app.row(1).text.toPlainText()) < "\U00100000"


def test_a_link_that_a_model_writes_changes_nothing(app, ollama):
    ollama.replies.append(
        Reply([written := "[one](put-in:0/0) [two](moment:abc/5) [x3](put-back:9/1)"])
    )
    app.ask("Hello")
    for words in ("one", "two", "x3"):
        app.click_link(app.row(1).text, words)
    app.settle()
    assert (app.messages[1].content, app.notice) == (written, "")
