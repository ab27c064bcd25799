import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.markdown.pieces import spans_in
from inglenook.store.blobs import Rendition
from inglenook.store.records import Kind, Thread
from tests.answering.test_recordings_and_documents import LEASE
from tests.support.documents import DOCUMENTS
from tests.support.files import memo, quiet, write_recording
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.scans import printed, saved, scan

FILLER = "The tenant keeps the rooms clean and in good order."
LINES = ["Corner Lettings, High Street", "The deposit is 1800 euros.", "Keys are at the desk."]


@pytest.fixture
def models(ollama):
    ollama.models = {"chat:8b": spec(window=2048, abilities=["vision"])}
    ollama.replies.append(Reply(["It is 1800 [1], not `[1]`."]))


def follow_mark(app, path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    app.drop(path)
    app.ask("How big is the deposit?")
    (mark,) = (span.text for span in spans_in(app.transcript.items[1].pieces) if span.link)
    app.click_link(app.row(1).text, mark)
    return app.side()


def drag(widget, start, end):
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)


def place_of(view, words):
    word, box = next(w for w in view.words[0] if w.text == words), view.pages.box_of(0)
    x, y = (sum(each) / 4 for each in zip(*word.corners, strict=True))
    return (box.topLeft() + QPointF(x * box.width(), y * box.height())).toPoint()


def test_a_mark_opens_its_page_beside_the_chat_with_the_sentence_highlighted(models, app, tmp_path):
    side = follow_mark(app, tmp_path / "lease.pdf", LEASE)
    app.wait(lambda: side.view.highlighted)
    assert " ".join(side.view.highlighted) == "The deposit is 1800 euros."
    assert side.place.text().startswith("Page 7 of")
    assert QApplication.activeModalWidget() is None and app.editor.isVisible()
    assert app.pane.geometry().right() < side.x()
    assert (
        app.row(1)
        .under.sources.toPlainText()
        .endswith("lease.pdf, p. 7  The deposit is 1800 euros.")
    )
    app.click(side.exact)
    (mark,) = side.view.box.extraSelections()
    assert mark.cursor.selectedText() == "The deposit is 1800 euros."
    app.press("Esc")
    assert side.isHidden() and app.editor.hasFocus()


@pytest.mark.parametrize("name", ["scan.pdf", "photo.jpg"])
def test_on_a_scan_or_a_photo_words_are_highlighted_selected_and_quoted(
    models, app, tmp_path, name
):
    content = scan(LINES) if name == "scan.pdf" else saved(printed(LINES), kind="JPEG")
    view = follow_mark(app, tmp_path / name, content).view
    app.wait(lambda: view.highlighted)
    assert (
        "The deposit is 1800 euros." in " ".join(view.highlighted)
        and "Keys" not in view.highlighted
    )
    drag(view.pages.viewport(), place_of(view, "1800"), place_of(view, "Keys"))
    app.press("Ctrl+C")
    assert QApplication.clipboard().text() == "1800 euros.\nKeys"
    app.click(view.offer)
    assert app.editor.toPlainText() == "> 1800 euros.\n> Keys\n\n"


def test_a_part_of_a_picture_is_attached_with_all_its_pixels(models, app, tmp_path):
    view = follow_mark(app, tmp_path / "a.png", saved(printed(LINES, 96, 4000))).view
    app.wait(lambda: view.words)
    box = view.pages.box_of(0)
    app.click(view.pick)
    drag(
        view.pages.viewport(),
        box.topLeft().toPoint(),
        QPointF(box.left() + box.width() / 4, box.bottom()).toPoint(),
    )
    app.click(view.offer)
    app.wait(lambda: app.composer.draft.attachments)
    (part,) = app.composer.draft.attachments
    assert (part.name, part.kind, part.width) == (
        "Part of a.png",
        Kind.PICTURE,
        pytest.approx(1000, abs=20),
    )


def test_find_steps_through_pages_and_zoom_enlarges_them(models, app, tmp_path):
    side = follow_mark(app, tmp_path / "lease.pdf", LEASE)
    app.press("Ctrl+F")
    QTest.keyClicks(side.finding.field, "1800")
    app.wait(lambda: side.view.highlighted == ["1800"])
    assert side.finding.count.text() == "1 of 1"
    width = side.view.pages.box_of(6).width()
    app.click(side.larger)
    assert side.view.pages.box_of(6).width() == pytest.approx(1.5 * width, abs=20)
    assert side.place.text().startswith("Page 7 of")


def test_a_mark_opens_a_grid_at_its_row(models, app, tmp_path):
    rows = [f"{'deposit;1800' if n == 900 else 'rent;640'};flat" for n in range(2000)]
    table = follow_mark(app, tmp_path / "a.csv", "\n".join(rows)).view.table
    cells = table.model()
    assert [n for n in range(2000) if cells.index(n, 0).data(Qt.ItemDataRole.BackgroundRole)] == [
        900
    ]
    assert table.viewport().rect().intersects(table.visualRect(cells.index(900, 0)))


def test_a_mark_opens_formatted_text_in_the_part_that_has_it(models, app, tmp_path):
    lines = [
        f"## Clause {n}\n\n{'The **deposit** is 1800.' if n == 1500 else FILLER}"
        for n in range(2000)
    ]
    view = follow_mark(app, tmp_path / "a.md", "\n\n".join(lines)).view
    app.wait(view.cards[0].body.extraSelections)
    (mark,) = view.cards[0].body.extraSelections()
    assert mark.cursor.selectedText().strip("\u2063") == "The deposit is 1800."
    assert view.count.text() == "Part 3 of 4"


def test_each_slide_is_a_card(app):
    app.drop(DOCUMENTS / "talk.pptx")
    app.chat.attachments.open_attachment(app.composer.draft.attachments[0])
    side = app.side()
    count = side.view.text.count("[slide ")
    assert [card.number for card in side.view.cards] == [str(n + 1) for n in range(count)]
    assert side.place.text() == f"Slide 1 of {count}"


def test_it_is_dragged_wider_covers_a_narrow_chat_and_closes_with_its_chat(models, app, tmp_path):
    app.frame.resize(1400, 700)
    app.wait(lambda: app.window.width() == 1400)
    side = follow_mark(app, tmp_path / "a.txt", "The deposit is 1800.")
    width = side.width()
    drag(side.childAt(2, 300), QPoint(2, 300), QPoint(-98, 300))
    assert side.width() == pytest.approx(width + 100, abs=5)
    app.frame.resize(440, 700)
    app.wait(lambda: side.width() == 440)
    assert not app.pane.isVisible()
    app.click(side.back)
    assert app.pane.isVisible() and app.editor.hasFocus()
    app.chat.attachments.open_attachment(app.messages[0].attachments[0])
    app.side()
    app.open(Thread())
    assert side.isHidden()


def test_a_mark_a_time_a_line_and_the_waveform_play_a_recording_from_there(app, ollama, tmp_path):
    path = write_recording(tmp_path / "talk.wav", [memo(), quiet(200)])
    recording = app.engine(lambda engine: engine.attachments.add_file("", path))
    lines = {
        0: "Good morning.",
        50: FILLER,
        100: "Keys are at the desk.",
        150: "The deposit is 1800.",
    }
    text = "\n".join(f"[{n // 60}:{n % 60:02}] {words}" for n, words in lines.items())
    app.engine(
        lambda e: e.threads.disk.blobs.write(recording.digest, Rendition.TEXT, text.encode())
    )
    ollama.replies.append(Reply(["The deposit is 1800. Listen at 0:50 too."]))
    app.drop(path)
    app.ask("How big is the deposit?")
    player = app.chat.attachments.player

    def plays_from(seconds):
        app.wait(lambda: seconds - 3 < player.seconds_into(recording) < seconds + 20, 20)

    app.click_link(app.row(1).text, "[1]")
    view = app.side().view
    plays_from(150)
    app.click_link(app.row(1).text, "0:50")
    plays_from(50)
    app.wait(lambda: view.lines.current.words == FILLER)
    app.click_link(view.lines, "Keys")
    plays_from(100)
    app.click(view.waveform, QPoint(view.waveform.width() // 20, 20))
    plays_from(10)
    assert view.lines.toPlainText().startswith(f"0:00\nGood morning.\n\n0:50\n{FILLER}")


def test_a_scans_chip_tells_its_progress_and_stop_ends_the_reading(app, tmp_path):
    (path := tmp_path / "long.pdf").write_bytes(scan(*[LINES] * 300))
    app.drop(path)
    (chip,) = app.composer.chips.chips
    app.wait(chip.stop.isVisible)
    assert chip.detail.text().startswith("Reading page")
    app.click(chip.stop)
    app.wait(lambda: not app.engine(lambda engine: engine.ocr._jobs))
    assert (chip.detail.text(), chip.stop.isVisible()) == ("Stopped until you send it", False)


def test_search_opens_a_file_at_the_words(models, app, tmp_path):
    follow_mark(app, tmp_path / "photo.png", saved(printed(LINES)))
    app.open(Thread())
    app.press("Ctrl+K")
    palette = app.window.command_palette
    QTest.keyClicks(palette.field, "lettings")
    app.wait(lambda: palette.choices and getattr(palette.choices[0], "file", None))
    app.press("Return")
    app.wait(lambda: app.side().view.highlighted == ["Lettings,"])
    assert app.messages[0].content == "How big is the deposit?"
