"""Forms, letters and invoices, and the marks on their words."""

import pytest

from tests.support.pdf_pages import grid, line, read, row, rows, table, tables, text

BILL = ["Bill to", "Harbour Lane Primary School Trust", "12 Harbour Lane", "Ashby AB1 2CD"]
SHIP = ["Lieferadresse", "Sportverein Nord", "Mühlweg 4", "10115 Berlin"]


def block(x, lines, top=700):
    return text(x, top, lines[0], "B") + rows(top - 12, (x,), zip(lines[1:]), 12)


@pytest.mark.parametrize("x", [220, 224, 350])
@pytest.mark.parametrize("right", [SHIP, SHIP[:3], [*SHIP, "Deutschland"]])
def test_addresses_side_by_side_are_read_in_turn(x, right):
    assert read(block(60, BILL) + block(x, right)) == ["\n".join([*BILL, "", *right])]


def test_addresses_that_were_drawn_line_by_line_and_three_of_them():
    third = ["From", "Nets and Balls", "7 Quay Street", "Dale DA1 9XY"]
    content = rows(700, (60, 250, 400), zip(BILL, SHIP, third, strict=True), 12)
    assert read(content) == ["\n".join([*BILL, "", *SHIP, "", *third])]


def test_an_address_beside_an_invoices_details():
    details = [("Invoice", "7741"), ("Date", "2024-06-03"), ("Terms", "30 days")]
    (page,) = read(block(60, BILL) + rows(700, (350, 430), details, 12))
    assert page.startswith("\n".join(BILL))
    assert tables(page) == [[";".join(each) for each in details]]


def test_a_table_of_words_that_was_drawn_column_by_column_keeps_its_rows():
    names, towns = ["Name", "Kim", "Sam", "Robin"], ["Town", "Dale", "Colne", "Ashby"]
    assert table(block(60, names) + block(200, towns))[2] == "Sam;Colne"


LABELS = ["Full name of the member", "Town in which you live", "Town in which you work", "Year"]


@pytest.mark.parametrize(
    "values",
    [
        ["Robin Ashby", "Colne", "Dale", "2019"],
        ["Robin Sam Kim Ashby", "", "Dale by the old mill", "Not known at this time"],
    ],
)
@pytest.mark.parametrize(
    ("shift", "step", "ruled"),
    [(3, 24, True), (-3, 24, False), (7, 24, True), (0, 20, False), (3, 14, False), (2, 14, True)],
)
def test_each_value_of_a_form_is_with_its_label(values, shift, step, ruled):
    content = rows(700, (60,), zip(LABELS), step)
    content += "".join(line(230, 698 - step * n, 430, 698 - step * n) for n in range(4)) * ruled
    content += rows(700 + shift, (236,), zip(values), step, "C")
    assert table(content) == [f"{a};{b}" for a, b in zip(LABELS, values, strict=True)]


def circle(x, y, radius):
    bend, points = 0.55 * radius, [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]
    curves = (
        f"{x + a * radius - b * bend} {y + b * radius + a * bend} "
        f"{x + c * radius + d * bend} {y + d * radius - c * bend} "
        f"{x + c * radius} {y + d * radius} c"
        for (a, b), (c, d) in zip(points, points[1:], strict=False)  # noqa: RUF007
    )
    return f"{x + radius} {y} m {' '.join(curves)} "


BOXES = "50 699 9 9 re S 150 699 9 9 re S "


@pytest.mark.parametrize(
    "drawn",
    [
        "50 699 9 9 re S 150 699 9 9 re B ",
        "50 699 9 9 re S 0 0 0.6 rg 150 699 9 9 re f 0 g ",
        f"{BOXES} 152 701 5 5 re f ",
        f"152 701 5 5 re f {BOXES}",
        f"0.9 g 50 699 9 9 re f 150 699 9 9 re f 0 g {BOXES} 151 700 7 7 re f ",
        BOXES + text(151.5, 700.5, "X", size=8),
        f"{circle(54, 703, 4.5)} S {circle(154, 703, 4.5)} S {circle(154, 703, 2)} f ",
    ],
    ids=["filled", "blue", "dot", "dot first", "grey ground", "letter", "radio"],
)
def test_a_box_that_is_filled_in_is_ticked(drawn):
    assert read(drawn + row(700, (62, 162), ("Ja", "Nein"))) == ["☐ Ja ☑ Nein"]


@pytest.mark.parametrize(
    "drawn",
    [
        "50 699 9 9 re f 150 699 9 9 re f ",
        "1 0 0 rg 50 699 9 9 re B 0 0 1 rg 150 699 9 9 re B 0 g 250 699 9 9 re S ",
    ],
    ids=["bullets", "a key"],
)
def test_other_squares_are_no_ticks(drawn):
    assert read(drawn + row(700, (62, 162), ("Oak", "Ash"))) == ["Oak Ash"]


@pytest.mark.parametrize(("font", "size"), [("T", 12), ("F", 26)])
def test_a_line_above_a_tall_bullet_strikes_nothing(font, size):
    content = grid((55, 150, 400), (720, 700, 670)) + row(706, (60, 155), ("Room", "Rule"))
    content += text(60, 688, "Hall") + text(155, 688, "•", font, size) + text(170, 688, "No fires")
    assert table(content)[1] == "Hall;• No fires"


def test_words_in_a_tall_font_are_struck_only_by_a_line_through_them():
    content = text(60, 700, "Kept", "T") + line(55, 711, 200, 711)
    content += text(60, 650, "Gone", "T") + line(58, 653, 120, 653)
    assert read(content) == ["Kept\n\n~~Gone~~"]


@pytest.mark.parametrize("after", ["", ",", "/ml", ")."])
def test_a_raised_figure_before_a_sign(after):
    content = "BT /F 10 Tf 60 700 Td (Cells: 10) Tj /F 7 Tf 4 Ts (3) Tj "
    content += f"/F 10 Tf 0 Ts <{after.encode().hex()}> Tj ET"
    assert read(content) == [f"Cells: 10³{after}"]


@pytest.mark.parametrize("offset", [0, 0.4, 1.5])
@pytest.mark.parametrize("by", ["letter", "word", "line", "page"])
def test_outlined_or_shadowed_words_are_read_once(offset, by):
    lines = ["Good food 1100", "Total", "Tell 55 murmur", *(f"Line {n}" for n in range(7))]
    pieces = []
    for n, each in enumerate(lines):
        parts = {"letter": list(each), "word": [f"{w} " for w in each.split()]}.get(by, [each])
        pieces += [
            (60 + 7.2 * len("".join(parts[:k])), 700 - 14 * n, p) for k, p in enumerate(parts)
        ]
    fills = ["0 Tr " + text(x, y, part, "C", 12) for x, y, part in pieces]
    edges = ["1 Tr " + text(x + offset, y - offset, part, "C", 12) for x, y, part in pieces]
    drawn = edges + fills if by == "page" else map("".join, zip(edges, fills, strict=True))
    assert read("".join(drawn)) == ["\n".join(lines)]


def test_an_address_whose_last_line_nearly_reaches_the_next():
    left, right = (
        ["Von", "Netz GmbH", "Hafenweg 12", "20095 Hamburg"],
        ["An", "Schule", "Mühlweg 4"],
    )
    assert read(block(60, left) + block(135, right)) == ["\n".join([*left, "", *right])]


def test_a_value_typed_over_a_line_of_underscores():
    content = text(60, 700, "Town: " + "_" * 20) + text(60, 676, "Year: " + "_" * 20)
    (page,) = read(content + text(110, 703, "Colne", "C") + text(110, 679, "2019", "C"))
    assert [word for word in page.split() if "_" not in word] == ["Town:", "Colne", "Year:", "2019"]
