"""Sheets as people lay them out. In the texts, a slash between spaces ends a line."""

import random

import pytest

from inglenook.documents import readers
from inglenook.tools.tables.wording import figures
from tests.support.documents import packed, workbook
from tests.support.tables import database_with


def read(content, name="t.csv"):
    """Each table's sums by column, and all that a model without tools is told."""
    text = content.replace(" / ", "\n") if isinstance(content, str) else content
    database, tables = database_with(text, name)
    sums = [
        {
            field.name: float(
                database.db.execute(f'SELECT sum("{field.name}") FROM {table.name}').fetchone()[0]
            )
            for field in table.fields
            if field.kind.startswith(("BIGINT", "DECIMAL")) and not field.is_balance
        }
        for table in tables
    ]
    return sums, "\n".join(figures(database, table) for table in tables)


TOTALS = {
    "below": ("Ao,12 / Bo,25 / Co,16 / Kaikki,53 / Do,31 / Eo,45 / Loput,76", 129),
    "above": ("Sala,61 / Ao,13 / Bo,30 / Co,18 / Horta,35 / Do,21 / Eo,14", 96),
    "nested": (
        "Ao,13 / Bo,24 / X,37 / Co,8 / Do,41 / Y,49 / Z,86 / Eo,7 / Fo,9 / W,16 / V,102",
        102,
    ),
    "above, and all below": ("X,37 / Ao,13 / Bo,24 / Y,49 / Co,8 / Do,41 / Z,86", 86),
    "a group of one": ("Ao,13 / Bo,24 / Co,6 / All a,43 / Do,9 / All b,9", 52),
    "equal groups": ("Ao,13 / Bo,37 / Rész,50 / Co,21 / Do,29 / Rész,50 / Mind,100", 100),
    "an item in no group": ("Ao,13 / Bo,24 / All a,37 / Co,8 / Do,41 / All b,49 / Post,5", 91),
    "shown by the total": ("Ao,10 / Bo,20 / X,30 / Co,5 / Total,35", 35),
    "a sum by chance": ("Ao,10 / Bo,20 / Co,30 / Do,40 / Total,100", 100),
    "by chance, with no total": ("Ao,120 / Bo,80 / Co,200 / Do,95 / Eo,60", 555),
    "doubling": ("Ao,250 / Bo,250 / Co,500 / Do,1000 / Eo,75", 2075),
    "counting": ("Ao,1 / Bo,1 / Co,2 / Do,3 / Eo,5 / Fo,8", 20),
    "amounts that cancel": ("Ao,55 / Bo,-55 / Co,55 / Do,55 / Eo,-55 / Fo,55", 110),
    "a profit": ("Ao,900 / Bo,50 / Total in,950 / Co,300 / Do,420 / Total out,720 / Net,230", 1670),
}


@pytest.mark.parametrize("kind", TOTALS)
def test_totals_are_known_by_their_figures(kind):
    rows, total = TOTALS[kind]
    sums, told = read(f"a,x / {rows}")
    assert sums == [{"x": total}] and told.startswith("Exact")


@pytest.mark.parametrize(
    ("content", "sums"),
    [
        ("a,x,y / A,125,31 / B,212,52 / C,337,70", {"x": 674, "y": 153}),
        ("d,a,x / 2024-01-02,A,12.34 / 2024-01-03,B,5.01 / 2024-01-04,C,17.35", {"x": 34.7}),
        ("a,x,y / A,10,1% / B,25,2% / C,7,3% / Total,42,2%", {"x": 42, "y": 0.06}),
        ("a,x,price / A,10,5 / B,25,8 / C,7,2 / Total,42,6", {"x": 42, "price": 15}),
    ],
)
def test_the_other_cells_of_a_row_tell_a_total_from_a_record(content, sums):
    found, told = read(content)
    assert found == [sums] and told.startswith("Exact")


@pytest.mark.parametrize(
    ("rows", "stated", "ours"),
    [
        ("A,100 / B,250 / C,50 / Total,450", "gives 450", "add up to 400"),
        ("Ao,13 / Bo,24 / Co,6 / Rész,43 / Do,8 / Eo,41 / Rész,59 / Mind,102", "gives 59", "to 49"),
        ("A,100 / B,250 / C,50 / D,75 / Yhteenveto,495", "adds up to 970", "without it to 475"),
        ("A,350 / B,150 / Alles,500", "adds up to 1000", "without it to 500"),
    ],
)
def test_where_no_reading_agrees_both_figures_are_given(rows, stated, ours):
    _, told = read(f"a,x / {rows}")
    assert stated in told and ours in told and "Exact" not in told


def test_the_files_total_settles_a_guessed_decimal_mark():
    assert read("a,x / A,1.200 / B,800 / C,350 / Total,2.350")[0] == [{"x": 2350}]


@pytest.mark.parametrize("every", [7, 900])
@pytest.mark.parametrize("is_above", [False, True])
def test_a_long_tables_unnamed_totals(every, is_above):
    draw, lines, total = random.Random(1).randint, ["a,x"], 0
    for _ in range(7000 // every):
        amounts = [draw(1, 900) for _ in range(every)]
        group = [*(f"Item,{amount}" for amount in amounts), f"Kaikki,{sum(amounts)}"]
        lines += group[::-1] if is_above else group
        total += sum(amounts)
    sums, told = read("\n".join([*lines, f"Loppu,{total}"]))
    assert sums == [{"x": total}] and told.startswith("Exact")


@pytest.mark.parametrize(
    ("content", "sums"),
    [
        ("Plan / a,x / A,10 / B,25 / Spent / a,x / A,11 / B,27", [{"x": 35}, {"x": 38}]),
        ("In,Eur / A,900 / B,45 / Out,Eur / C,400 / D,120", [{"eur": 945}, {"eur": 520}]),
        ("a,x / A,1 / B,5 / p,q,r,Eur / C,D,E,3 / F,G,H,4 / I,J,K,9", [{"x": 6}, {"eur": 16}]),
        ("Report / a,x / A,10 / B,25 / Report / a,x / C,11 / D,27", [{"x": 73}]),
        ("a,x,y / A,5,6 / B,absent,sick / C,7,9", [{"x": 12, "y": 15}]),
        ("a,x,,b,y / A,10,,C,4 / B,25,,D,9 / ,,,E,2", [{"x": 35}, {"y": 15}]),
        ("a,x,a,x / A,10,C,4 / B,25,D,9 / ,,E,2", [{"x": 35}, {"x": 15}]),
        ("a,x,b,y / A,70,C,3 / B,20,D,4 / Total,90,E,25 / ,,F,6", [{"x": 90}, {"y": 38}]),
        ("a,x,,y,z / A,1,,5,9 / B,7,,2,4", [{"x": 8, "y": 7, "z": 13}]),
        (
            ",M,,N, / a,x,y,x,y / A,1,2,4,3 / B,5,9,7,8",
            [{"m_x": 6, "m_y": 11, "n_x": 11, "n_y": 11}],
        ),
        (
            "a,2023,,2024 / ,x,y,x / A,1,2,3 / B,5,9,8",
            [{"_2023_x": 6, "_2023_y": 11, "_2024_x": 11}],
        ),
        ("a,M, / ,2022,2023 / A,1,2 / B,5,9", [{"m_2022": 6, "m_2023": 11}]),
        ("a,2021,2022 / Grain,, / A,1,2 / Roots,, / B,5,9", [{"_2021": 6, "_2022": 11}]),
        ("a,2022,2023 / A,2000,1950 / B,30,40", [{"_2022": 2030, "_2023": 1990}]),
        ("a,x / あ,１，２００円 / い,▲３００ / う,٤٥", [{"x": 945}]),
    ],
)
def test_tables_and_their_headers(content, sums):
    assert read(content)[0] == sums


@pytest.mark.parametrize(
    "rows",
    [
        "North,A,100 / ,B,210 / South,D,40 / ,E,53",
        "North,A,100 / ,B,210 / ,Summe,310 / South,D,40 / ,E,53 / ,Summe,93",
        "North,,310 / ,A,100 / ,B,210 / South,,93 / ,D,40 / ,E,53",
        "North,, / ,A,100 / ,B,210 / South,, / ,D,40 / ,E,53",
    ],
)
def test_a_groups_label_is_written_once(rows):
    assert "Sum of x by region: North 310, South 93" in read(f"region,town,x / {rows}")[1]


def test_a_column_that_is_only_sometimes_filled_is_left_as_it_is():
    assert "filled" not in read("title,name,x / Dr,A,1 / ,B,5 / Dr,C,9 / ,D,2")[1]


MOVES = [("Shop", -45.5), ("Pay", 800), ("Rent", -600), ("Back", 20)]


def statement(header, cells, opening="", newest_first=False):
    rows, balance = [f"2024-03-01,Nyitó,{opening}"] * bool(opening), 1000
    for day, (name, amount) in enumerate(MOVES, start=2):
        balance += amount
        rows.append(f"2024-03-0{day},{name},{cells(amount, balance)}")
    return "\n".join([f"day,text,{header}", *(rows[::-1] if newest_first else rows)])


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    ("header", "cells", "opening", "sums"),
    [
        ("x,b", lambda x, b: f"{x},{b}", "", {"x": 174.5}),
        ("b,x", lambda x, b: f"{b},{x}", "1000,", {"x": 174.5}),
        (
            "o,i,b",
            lambda x, b: f"{-x},,{b}" if x < 0 else f",{x},{b}",
            ",,1000",
            {"o": 645.5, "i": 820},
        ),
        ("k,x,b", lambda x, b: f"{'TJ'[x > 0]},{abs(x)},{b}", ",,1000", {"x": 174.5}),
    ],
)
def test_a_running_balance_has_no_sum(header, cells, opening, sums, newest_first):
    found, told = read(statement(header, cells, opening, newest_first))
    assert found == [sums] and told.startswith("Exact figures for all 4 rows")
    assert "b is a running balance, from 1000 to 1174.50" in told


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("x,side", lambda x, _: f"{abs(x):.2f},{'DC'[x > 0]}"),
        ("side,x", lambda x, _: f"{'Haben' if x > 0 else 'Soll'},{abs(x)}"),
        ("x", lambda x, _: f"{abs(x)} {'Cr' if x > 0 else 'Dr'}"),
        ("x", lambda x, _: f"{abs(x):.2f}{'SH'[x > 0]}"),
        ("x", lambda x, _: f"{'DR ' * (x < 0)}{abs(x)}"),
    ],
)
def test_debits_and_credits(header, cells):
    told = read(statement(header, cells))[1]
    assert "credits 820.00, debits 645.50, net 174.50" in told.replace(".0,", ".00,").replace(
        ".5,", ".50,"
    )


def test_credits_among_charges_and_letters_that_are_grades():
    assert "charges 135.50, credits 50.00, net 85.50" in read("a,x / A,120 / B,15.50 / C,50 CR")[1]
    assert read("a,grade,x / A,C,55 / B,D,41 / E,C,58")[0] == [{"x": 154}]


@pytest.mark.parametrize(
    "names", [("Opening balance", "Closing balance"), ("Alkusaldo", "Loppusaldo")]
)
def test_balances_among_the_amounts_are_left_out(names):
    rows = zip([names[0], "Shop", "Pay", names[1]], [1000, -45, 800, 1755], strict=True)
    lines = (f"2024-03-0{day},{name},{x}" for day, (name, x) in enumerate(rows, start=1))
    assert read("\n".join(["d,a,x", *lines]))[0] == [{"x": 755}]


def test_a_balance_that_is_given_once_a_day():
    rows = ["S,,,500", "A,20.00,,", "B,15.25,,464.75", "C,,100,", "D,4.75,,560", "E,60,,500"]
    sums, told = read("\n".join(["d,a,o,i,b", *(f"2024-03-01,{row}" for row in rows)]))
    assert sums == [{"o": 100, "i": 100}] and told.startswith("Exact")


def test_dated_rows_that_close_every_group_are_in_doubt():
    rows = ["A,12.50", "B,30.25", "Jan,42.75", "C,8.10", "D,19.00", "Feb,27.10"]
    told = read("\n".join(["d,a,x", *(f"2024-03-01,{row}" for row in rows)]))[1]
    assert "adds up to 139.70, and without it to 69.85" in told


def test_a_statement_with_a_missing_row_gives_both_balances():
    _, told = read("a,x,b / A,-45,955 / B,800,1755 / C,-10,1745 / D,-15,1730 / E,-600,1030")
    assert "ends at 1030, but its amounts lead to 1130" in told and "Exact" not in told


@pytest.mark.parametrize(
    ("content", "are_dates"),
    [
        ("x,Datum / 1,45352 / 5,45390", True),
        ("Kiedy,x / 45352,1 / 45355,5 / 45390,9", True),
        ("a,x / 2024-03-01,1 / 45390,5", True),
        ("a,Salary / A,45352 / B,45390", False),
        ("a,Paid to date / A,45352 / B,45390", False),
        ("Invoice,x / 45352,1 / 45353,5 / 45354,9", False),
    ],
)
def test_serial_dates(content, are_dates):
    assert ("earliest 2024-03-01, latest 2024-04-08" in read(content)[1]) == are_dates


def sheet(*rows, after=""):
    """Each row is a label and a value, and may have a formula and its own attributes."""

    def row(label, value, formula="", about=""):
        cell = (
            f'<c t="str"><v>{value}</v></c>' if value == "x" else f"<c>{formula}<v>{value}</v></c>"
        )
        return f'<row {about}><c t="str"><v>{label}</v></c>{cell}</row>'

    return workbook([row(*each) for each in [("a", "x"), *rows]], after)


def test_a_formula_shows_a_total_that_figures_alone_would_not():
    first, second = '<f t="shared" si="0">SUM(B3:B4)</f>', '<f t="shared" si="0"/>'
    rows = [
        ("K", 2, first),
        ("A", 1),
        ("B", 1),
        ("G", 3, second),
        ("C", 1),
        ("D", 2, "<f>B6*2</f>"),
    ]
    sums, told = read(sheet(*rows), "t.xlsx")
    assert sums == [{"x": 5}] and "by section: G 3, K 2" in told
    _, told = read(sheet(("A", 10), ("B", 25), ("C", 7), ("Z", 35, "<f>B2+B3</f>")), "t.xlsx")
    assert "gives 35" in told and "add up to 42" in told


@pytest.mark.parametrize(
    ("about", "after"),
    [('hidden="1" outlineLevel="1"', ""), ('hidden="1"', '<autoFilter ref="A1:B4"/>')],
)
def test_collapsed_and_filtered_rows_count_and_are_named(about, after):
    total = ("Z", 17, "<f>SUBTOTAL(109,B2:B4)</f>")
    data = sheet(("A", 10), ("B", 25, "", about), ("C", 7), total, after=after)
    sums, told = read(data, "t.xlsx")
    assert (
        sums == [{"x": 42}] and "out of view: “B”" in told and "17, is only of the rows in" in told
    )
    assert "| B [out of view] | 25 |" in readers.read("t.xlsx", data).text


def test_a_row_hidden_by_hand_counts_only_if_the_files_total_counts_it():
    rows = [("A", 10), ("B", 25, "", 'hidden="1"'), ("C", 7)]
    assert read(sheet(*rows), "t.xlsx")[0] == [{"x": 17}]
    sums, told = read(sheet(*rows, ("Total", 42)), "t.xlsx")
    assert sums == [{"x": 42}] and "1 hidden row" in told


def test_libreoffices_groups_filters_and_formulas():
    def row(label, value, about="", formula=""):
        figure = f'office:value-type="float" office:value="{value}" {formula}' * (value != "x")
        cells = f"<table:table-cell><text:p>{label}</text:p></table:table-cell>"
        cells += f"<table:table-cell {figure}><text:p>{value}</text:p></table:table-cell>"
        return f"<table:table-row {about}>{cells}</table:table-row>"

    collapsed = 'table:visibility="collapse"'
    rows = [
        row("a", "x") + row("Secret", 50, collapsed) + row("A", 1, 'table:visibility="filter"'),
        f"<table:table-row-group>{row('B', 1, collapsed)}</table:table-row-group>",
        row("Z", 2, formula='table:formula="of:=SUM([.B3:.B4])"'),
    ]
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = f"<office:body {names}><table:table>{''.join(rows)}</table:table></office:body>"
    parts = {"mimetype": b"application/vnd.oasis.opendocument.spreadsheet"}
    sums, told = read(packed(parts | {"content.xml": content.encode()}), "t.ods")
    assert sums == [{"x": 2}] and "out of view: “A”, “B”" in told
