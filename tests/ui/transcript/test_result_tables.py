import pytest
from PySide6.QtGui import QColor, QGuiApplication

from inglenook.store.parts import ResultTable
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart_data import ChartData
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply


@pytest.fixture
def result(ollama, unlaunched, tmp_path):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    app = unlaunched.launch()
    (path := tmp_path / "sales.csv").write_text("Region,Amount\nNörd,12.50\n=1+1,-3\n", "utf-8")
    ollama.replies.append(Reply([], calls=[("query_table", {"sql": "FROM sales"})]))
    app.drop(path)
    app.ask("Show it")
    (view,) = app.row(-1).results.values()
    return app, view


def test_a_result_is_a_table_to_copy_and_save(result, tmp_path):
    app, view = result
    assert view.grid.isVisible() and view.grid.model().index(0, 1).data() == "12.50"
    app.click(view.copy)
    assert QGuiApplication.clipboard().text() == "region\tamount\r\nNörd\t12.50\r\n'=1+1\t-3.00\r\n"
    view.grid.setFocus()
    view.grid.selectRow(1)
    app.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "'=1+1\t-3.00"
    app.click(view.save)
    app.choose("Save as CSV…")
    dialog = app.dialog()
    dialog.filesSelected.emit([str(path := tmp_path / "out.csv")])
    dialog.reject()
    app.wait(lambda: view.note.text() == "Saved out.csv.")
    assert path.read_bytes().decode() == "\ufeffregion,amount\r\nNörd,12.50\r\n'=1+1,-3.00\r\n"


def test_it_shows_as_bars_or_a_line_and_is_there_after_a_restart(result):
    app, view = result

    def inked(name):
        app.click(view.choices[name])
        picture, accent = view.chart.grab().toImage(), QColor(theme.colours().accent)
        return sum(picture.pixelColor(x, 120) == accent for x in range(picture.width()))

    assert inked("Bar") > 40 > inked("Line") > 0
    assert not view.grid.isVisible() and view.height() > view.chart.height()
    app.restart()
    assert app.row(-1).results[1].grid.isVisible()


def test_what_a_chart_draws():
    rows = (("2024", "2024-01-01", "5"), ("2024", "2024-01-11", ""), ("2024", "2024-01-02", "-1"))
    data = ChartData.of(ResultTable(("year", "day", "sum"), rows, (0, 2)))
    assert [(each.name, each.values) for each in data.series] == [("sum", (5, None, -1))]
    assert data.ticks(from_zero=True) == [-2, 0, 2, 4, 6]
    dated = ChartData.of(ResultTable(("day", "sum"), tuple(row[1:] for row in rows), (1,)))
    assert dated.places(to_scale=True) == [0, 1, 0.1]
    assert ChartData.of(ResultTable(("a",), (("x",), ("y",)))) is None
