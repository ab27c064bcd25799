from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.store.records import Thread
from tests.support.file_tables import REQUEST, receipts, script_reading
from tests.support.ollama.scripted import Reply


def test_many_files_are_one_chip_that_lists_and_removes_them(app, tmp_path):
    app.drop(*receipts(tmp_path / "in", 40).iterdir())
    app.drop(receipts(tmp_path / "more", 1) / "r000.txt")
    app.composer.editor.setFocus()
    app.restart()
    (chip,) = app.composer.chips.chips
    assert (chip.name.text(), chip.remove.label) == ("41 files", "Remove all")
    app.click(chip.box.itemAt(0).widget())
    (dialog := app.dialog()).list.setCurrentIndex(dialog.list.model().index(1))
    app.click(dialog.remove)
    dialog.accept()
    app.dialog_closed()
    (chip,) = app.composer.chips.chips
    assert len(app.composer.draft.attachments) == 40
    app.click(chip.remove)
    assert not app.composer.draft


def test_from_a_folder_to_a_spreadsheet(app, ollama, tmp_path):
    script_reading(ollama)
    app.click(app.composer.attach)
    app.choose("Attach a folder…")
    (dialog := app.dialog()).setDirectory(str(receipts(tmp_path / "in", 31)))
    dialog.accept()
    app.dialog_closed()
    app.submit(REQUEST)
    app.wait(lambda: len(app.messages) == 2 and app.row(-1).approval)
    approval = app.row(-1).approval
    assert [each.label for each in app.row(0).attachments] == ["31 files"]
    approval.columns.setText("vendor, amount")
    app.click(approval.button)
    app.answer()
    view = app.row(-1).results[0]
    assert view.totals.text() == "Total of amount: € 790.50, from 31 rows"

    grid, cell = view.grid, view.grid.model().index(1, 2)
    app.click(grid.viewport(), grid.visualRect(cell).center())
    side = app.side()
    app.wait(side.view.box.extraSelections)
    assert [each.cursor.selectedText() for each in side.view.box.extraSelections()] == ["€11.50"]
    side.dismiss()
    app.click(view.correct)
    QTest.keyClicks(QApplication.focusWidget(), "21.50\r")
    app.wait(lambda: "€ 800.50" in view.totals.text())
    app.click(view.choices["Bar"])
    assert view.chart.data.series[0].values[:2] == (10.5, 21.5)
    app.click(view.save)
    app.choose("Save as CSV…")
    app.save_to(tmp_path / "out.csv")
    assert "r001.txt,Shop B,21.50,€" in (tmp_path / "out.csv").read_text("utf-8")


def test_each_makes_a_table_of_one_file(app, ollama, tmp_path):
    script_reading(ollama, ["vendor"])
    app.drop(receipts(tmp_path / "in", 1) / "r000.txt")
    assert app.ask("/each vendor").file_table.table.rows == (("r000.txt", "Shop A"),)


def test_a_table_that_the_model_wrote_is_saved(app, ollama, tmp_path):
    ollama.replies.append(Reply(["| Item | Cost |\n|---|---|\n| **=A1** | 3.50 |"]))
    app.ask("A table, please")
    app.click(app.row(-1).footer.tables)
    app.choose("Save as CSV…")
    app.save_to(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig") == "Item,Cost\n'=A1,3.50\n"


def test_ticks_choose_the_files_of_a_chat(app, ollama, tmp_path):
    async def with_files(engine):
        space = engine.spaces.add("Bills")
        await engine.space_documents.add(space.id, [*receipts(tmp_path / "in").iterdir()])
        return Thread(space_id=space.id)

    app.open(app.engine(with_files))
    app.click(app.pane.header.space)
    dialog = app.dialog()
    app.wait(lambda: dialog.list.tickable)
    app.click(dialog.list.viewport(), QPoint(20, 20))
    assert (
        dialog.list.model().index(0).data(Qt.ItemDataRole.CheckStateRole) == Qt.CheckState.Unchecked
    )
    dialog.accept()
    app.dialog_closed()
    app.ask("Summarise all of these")
    app.restart()
    assert app.pane.header.space.label == "Files, 1 left out"
    assert ["Shop A" in str(ollama.questions), "Shop B" in str(ollama.questions)] == [False, True]
    rename = "UPDATE space_files SET name = 'a.txt' WHERE name = 'r000.txt'"
    assert app.engine(lambda engine: engine.threads.disk.db.execute(rename))
    app.ask("Summarise all of these again")
    assert "Shop A" not in str(ollama.prompts)
    app.click(app.pane.header.space)
    dialog = app.dialog()
    app.wait(lambda: dialog.list.tickable)
    assert dialog.list.unticked & dialog.list.tickable == {"a.txt"}
    dialog.accept()
    app.dialog_closed()
