"""Files as people save them give the same table as a clean one, or a note that says why not."""

import pytest

from inglenook.common.errors import InglenookError
from inglenook.tools.tables.queries import result_of
from tests.support import INPUTS
from tests.support.documents import workbook
from tests.support.tables import database_with


def loaded(content, name="t.csv"):
    database, tables = database_with(content, name)
    return tables, lambda sql: result_of(database, sql).rows


SAME = {
    "clean": ("Item,Amount\nTea,1234.50\nCafé,-12.00\nJam,0.25\n", ""),
    "european": ("Item;Amount\nTea;1.234,50 €\nCafé;-12,00 €\nJam;0,25 €\n", ""),
    "french": ("Item\tAmount\nTea\t1\u202f234,50\nCafé\t−12\nJam\t0,25\n", ""),
    "swiss": ("Item|Amount\nTea|CHF 1'234.50\nCafé|CHF -12.-\nJam|Fr. 0.25\n", "mixes CHF and Fr."),
    "accounting": ('Item,Amount\nTea,"$1,234.50"\nCafé,($12.00)\nJam,$.25\n', ""),
    "trailing minus": ("Item;Amount\nTea;1234,50\nCafé;12,00-\nJam;0,25\n", ""),
    "declared": ("sep=;\r\nItem;Amount\r\nTea;1234,5\r\nCafé;-12\r\nJam;0,25\r\n", ""),
    "padded": ("Item , Amount ,,\n\n Tea , 1234.50\n,,\nCafé,-12 ,\n\nJam, 0.25", ""),
    "title": ("Shop, May\n\nItem;Amount\nTea;1234,5\nCafé;-12\nJam;0,25\n", "above the table"),
    "preamble": ("Account,123\n\nItem,Amount\nTea,1234.5\nCafé,-12\nJam,0.25\n", "Account 123"),
    "units": ("Item,Amount\n,(EUR)\nTea,1234.5\nCafé,-12\nJam,0.25\n", "row of units"),
    "total": ("Item,Amount\nTea,1234.5\nCafé,-12\nJam,0.25\n\nTotal:,1222.75\n", "1 row of totals"),
    "bare total": ("Item,Amount\nTea,1234.5\nCafé,-12\nJam,0.25\n,1222.75\n", "1 row of totals"),
    "total on top": ("Item,Amount\nTOTAL,1222.75\nTea,1234.5\nCafé,-12\nJam,0.25\n", "TOTAL"),
    "subtotals": (
        "Item,Amount\nTea,1234.5\nCafé,-12\nDrinks total,1222.5\nJam,0.25\nFood total,0.25\n"
        "Grand Total,1222.75\nAverage,407.58\n",
        "4 rows of totals",
    ),
    "footnote": ("Item,Amount\nTea,1234.5\nCafé,-12\nJam,0.25\nSource: till\n", "under the table"),
    "pages": ("Item,Amount\nTea,1234.5\n\nItem,Amount\nCafé,-12\nJam,0.25\n", "1 repeat"),
    "utf-16": ("Item\tAmount\nTea\t1234.5\nCafé\t-12\nJam\t0.25\n".encode("utf-16"), ""),
    "mac": ("Item,Amount\rTea,1234.5\rCafe\u0301,-12\rJam,0.25\r", ""),
}


@pytest.mark.parametrize("kind", SAME)
def test_the_same_rows_and_total(kind):
    content, note = SAME[kind]
    (table,), rows = loaded(content)
    assert rows("SELECT list(item), sum(amount) FROM t") == (("[Tea, Café, Jam]", "1222.75"),)
    assert note in " ".join(table.notes) and bool(note) == bool(table.notes)


@pytest.mark.parametrize(
    ("content", "values", "note"),
    [
        ("a;x\np;1.234\nq;2.500", ["1234", "2500"], "thousands, not decimals, which is a guess"),
        ("a,x\np,1.234\nq,2.500", ["1.234", "2.50"], "decimals, not thousands, which is a guess"),
        ('a,x\np,"1,234"\nq,7', ["1234", "7"], "thousands, not decimals"),
        ("a;x\np;1.234\nq;0.500", ["1.234", "0.50"], ""),
        ("a;x\n2.5;1.234\n3.5;7", ["1.234", "7.00"], ""),
        ("a;x\np;1,5\nq;2.5", ["1.5", "2.5"], ""),
        ("x\n1,5\n2,25", ["1.50", "2.25"], ""),
        ('a,x\np,"Rs.1,23,456.50"\nq,Rs.5', ["123456.50", "5.00"], ""),
        ("a,x\np,12.5%\nq,7 %", ["0.125", "0.07"], ""),
        ("a,x\np,1.5E+3\nq,2", ["1500", "2"], ""),
        ("a,x\np,n/a\nq,2\nr,-", ["", "2", ""], "2 cells without a number"),
        ("a,x\np,about 5\nq,2\nr,3", ["", "2", "3"], "about 5"),
        ("a,x\np,$5\nq,€2", ["5", "2"], "mixes $ and €"),
        ("a,x\np,00501\nq,10001", ["00501", "10001"], ""),
        ("a,x\np,12345678901234567890123", ["12345678901234567890123"], ""),
        ("a,x\np,03/04/2024\nq,13/4/24", ["2024-04-03", "2024-04-13"], ""),
        ("a,x\np,03/04/2024\nq,4/13/2024", ["2024-03-04", "2024-04-13"], ""),
        ("a,x\np,03/04/2024", ["2024-03-04"], "month before the day, which is a guess"),
        ("a,x\n£5,03/04/2024", ["2024-04-03"], "day before the month, which is a guess"),
        ("a,x\np,01.12.2026", ["2026-12-01"], ""),
        ('a,x\np,5-Jan-24\nq,"March 7, 2024"', ["2024-01-05", "2024-03-07"], ""),
        ("a,x\np,1/13/2024 2:05 PM", ["2024-01-13 14:05:00"], ""),
        ("a,x\np,2024-02-30\nq,2024-02-03", ["", "2024-02-03"], "without a date"),
        ('a,x\n1,"two\nlines"\n2,12" pipe\n3', ["two\nlines", '12" pipe', ""], ""),
        (
            "a,x\nShell,5\nTotal,40\nEsso,6\nBP,7\nAral,8",
            ["5", "40", "6", "7", "8"],
            "Kept the row",
        ),
        ("a,x\nAnn,1\nBob,2\nEve,4\nMax,3", ["1", "2", "4", "3"], ""),
        ("a,x\nBig,5\nJaws,7\nTotal Recall,9", ["5", "7", "9"], "Kept the row"),
        ("x\n1\n2\n3", ["1", "2", "3"], ""),
    ],
)
def test_a_columns_values_and_what_is_said_of_them(content, values, note):
    (table,), rows = loaded(content)
    assert [value for (value,) in rows("SELECT x FROM t")] == values
    assert note in " ".join(table.notes) and bool(note) == bool(table.notes)


@pytest.mark.parametrize(
    ("content", "names", "count"),
    [
        (
            "Order,Unit Price (€),,VAT %,order\n1,2,3,4,5",
            "order_ unit_price column_3 vat_percent order_2",
            1,
        ),
        ("Tea,3\nJam,4", "column_1 column_2", 2),
        ("2023,3\n2024,4", "column_1 column_2", 2),
        ("Tea,2024-01-01,3\nJam,2024-01-02,4", "column_1 column_2 column_3", 2),
        ("Land,2023,2024\nPeru,1.5,2.5", "land _2023 _2024", 1),
        ("Name,Town\nAnn,Rome\nBob,Oslo", "name town", 2),
        ("Who,Who,Sum\nFirst,Last,Paid\nAnn,Lee,3", "first last paid", 1),
        ('"a""; DROP TABLE t",金額\nx,1', "a_drop_table_t 金額", 1),
        ("a,x\np,see note\nq,1\nr,2", "a x x_as_written", 3),
    ],
)
def test_headers(content, names, count):
    (table,), _ = loaded(content)
    assert (" ".join(field.name for field in table.fields), table.rows) == (names, count)


def test_a_second_table_under_the_first_is_its_own():
    _, rows = loaded("Item,Cost\nTea,3\nJam,4\n\nStaff\nName,Hours,Rate\nAnn,30,12\n")
    assert rows("SELECT sum(cost), (SELECT hours * rate FROM t_part_2) FROM t") == (("7", "360"),)


def test_sums_are_exact_across_chunks():
    _, rows = loaded("item,x\n" + f"{'a' * 20},0.10\n" * 100_000 + "b,90071992547409.93\n")
    assert rows("SELECT count(*), sum(x) FROM t") == (("100001", "90071992557409.93"),)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,x\nTea,1,234.50\nJam,3\nPie,4\n", "“Tea, 1, 234.50” has more cells than the header"),
        ('a,x\nTea,1\n"Jam,3\nPie,4\n', "quotation mark that is not closed, between lines 3"),
        ("a,x\n", "no rows"),
        ("a," * 501 + "\n" + "1," * 501, "over 500 columns"),
    ],
)
def test_what_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InglenookError, match=cause):
        loaded(content)


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_sheets_that_libreoffice_saved(ending):
    name = f"accounts.{ending}"
    (sales, staff), rows = loaded((INPUTS / "documents" / name).read_bytes(), name)
    assert (sales.name, staff.source) == ("accounts_sales", f"{name}, sheet Staff")
    assert rows("FROM accounts_sales")[0] == ("Pear", "2026-03-04", "0.125", "1234.5", "00501")
    assert rows("SELECT sum(price) FROM accounts_sales") == (("1244.5",),)
    assert "Hidden rows" in sales.notes[0] and "totals" in sales.notes[1]


def test_a_sheets_numbers_are_not_rounded_guessed_at_or_repeated_by_a_merge():
    cells = [
        '<c t="str"><v>x</v></c>',
        '<c s="3"><v>1.234</v></c>',
        "",
        '<c s="3"><v>0.004</v></c>',
    ]
    rows = (f'<row><c t="str"><v>a{"bcde"[n]}</v></c>{cell}</row>' for n, cell in enumerate(cells))
    merged = '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    (table,), rows = loaded(workbook(rows, merged), "t.xlsx")
    assert (rows("SELECT sum(x), count(*) FROM t"), table.notes) == ((("1.238", "3"),), ())
