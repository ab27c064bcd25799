import pytest

from inglenook.documents import readers
from inglenook.documents.grids import csv_in, sheets_in
from inglenook.documents.sheets.number_formats import shown_as
from tests.support.documents import reading, workbook

ACCOUNTS = """\
[sheet: Sales]
| Item | Day | Share | Price | Code |
| --- | --- | --- | --- | --- |
| Pear [Comment: Ripe by May.] | 4 Mar 2026 | 12.5% | £1,234.50 | 00501 |
| Turf, m² |  |  | £10.00 |  |
| Total | Total (merged) | Total (merged) | £1,244.50 |  |
| ~~Plum~~ |  |  |  |  |

[sheet: Staff]
| Cook | 3 |
| --- | --- |"""


@pytest.mark.parametrize("name", ["accounts.xlsx", "accounts.xls", "accounts.ods"])
def test_a_workbook_reads_as_it_is_shown(name):
    read = reading(name)
    assert (read.text, read.notes) == (ACCOUNTS, ["Hidden rows, columns or sheets were left out."])


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 0.1 + 0.2, "0.3"),
        ("General", 123456789012, "123456789012"),
        ("0.00", 2.675, "2.68"),
        ("0", -2.5, "-3"),
        ("#.##", 0.5, ".5"),
        ("0.0%", 0.0725, "7.3%"),
        ('#,##0,"k"', 1_234_567, "1,235k"),
        ("#,##0.00;(#,##0.00)", -1234.5, "(1,234.50)"),
        ("0.00;[Red]0.00", -5, "-5.00"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 0, "$-"),
        ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €"),
        ('[$-409]0.0\\ "kg"', 3, "3.0 kg"),
        ("0.00E+00", 12345, "1.23E+04"),
        ("# ?/?", 1.5, "1 1/2"),
        ("# ?/8", 0.375, "3/8"),
        ("[<=9999999]###-####;(###) ###-####", 2025550123, "(202) 555-0123"),
        ("dddd, d mmmm yyyy", 46085, "Wednesday, 4 March 2026"),
        ("dd/mm/yy hh:mm", 46085.5868, "04/03/26 14:05"),
        ("h:mm AM/PM", 0.5, "12:00 PM"),
        ("[h]:mm", 1.5, "36:00"),
        ("mm:ss.0", 61.25 / 86400, "01:01.2"),
        ('yyyy"年"m"月"d"日"', 46085, "2026年3月4日"),
        ("yyyy-mm-dd", 1, "1900-01-01"),
    ],
)
def test_a_number_is_shown_in_its_format(code, value, shown):
    assert shown_as(code)(value) == shown


def test_a_title_stands_above_its_table_and_a_formula_with_no_result_says_so():
    def row(number, *cells):
        texts = "".join(
            c if "<" in c else f'<c t="inlineStr"><is><t>{c}</t></is></c>' for c in cells
        )
        return f'<row r="{number}">{texts}</row>'

    rows = [
        row(1, "Stock"),
        row(3, "Day", "a|b"),
        row(4, '<c s="1"><v>46085</v></c>', "<c><f>A4*2</f><v/></c>"),
    ]
    read = readers.read("a", workbook(rows, '<mergeCells><mergeCell ref="A1:B1"/></mergeCells>'))
    (grid,) = sheets_in(read.text)
    assert list(map(grid.row, range(3))) == [
        ["Stock"],
        ["Day", "a|b"],
        ["2026-03-04", "[no saved result: =A4*2]"],
    ]
    assert "no saved result" in read.notes[0]


@pytest.mark.parametrize("text", ['a;b\n"x\ny";2,50\n', 'a,b\n"x\ny","2,50"', 'a\tb\n"x\ny"\t2,50'])
def test_a_csv_file_becomes_a_grid_whatever_parts_its_cells(text):
    (grid,) = csv_in(text)
    assert list(map(grid.row, range(len(grid.starts)))) == [["a", "b"], ["x\ny", "2,50"]]
