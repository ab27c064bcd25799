import pytest

from tests.support.pdf_pages import grid, line, read, row, rows, table, tables, text

XS = (60, 260, 330, 400)
LOANS = [("Ashby", "120", "45"), ("Brook End", "80", "62"), ("Colne", "210", "17")]
PROSE = "and so the long sentence goes on and on"


def joined(lines):
    return [";".join(each) for each in lines]


@pytest.mark.parametrize("lines", [LOANS, [("Mo", "Kunst", "Sport"), ("Di", "Musik", "Chor")]])
@pytest.mark.parametrize("corner", ["", "Name"])
@pytest.mark.parametrize("head_is_ruled", [True, False])
def test_names_and_headings_outside_the_grid_are_in_its_table(lines, corner, head_is_ruled):
    lines = [(corner, "One", "Two"), *lines]
    ys = [700 - 20 * n for n in range(not head_is_ruled, len(lines) + 1)]
    assert table(grid((150, 220, 290), ys) + rows(686, (60, 155, 225), lines, 20)) == joined(lines)


def test_names_may_stand_to_the_right_of_the_grid_and_be_wrapped():
    content = grid((60, 120, 180), (700, 670, 640, 610))
    content += rows(682, (65, 125), [("In", "Out"), ("4", "5"), ("6", "7")], 30)
    content += text(190, 658, "Town hall") + text(190, 646, "Annexe") + text(190, 622, "Pool")
    assert table(content) == ["In;Out;", "4;5;Town hall Annexe", "6;7;Pool"]


@pytest.mark.parametrize("step", [12, 20])
def test_a_column_of_text_beside_a_grid_is_not_its_names(step):
    content = rows(686 + 2 * step, (40,), [(PROSE,)] * 10, step)
    content += grid((300, 380, 440, 500), (700, 680, 660, 640))
    assert table(content + rows(686, (305, 385, 445), LOANS, 20)) == joined(LOANS)


def test_names_with_no_lines_between_them_each_keep_their_row():
    content = grid((150, 220, 290), (700, 680, 660, 640, 620))
    content += grid((55, 150), (700, 680, 620))
    lines = [("Branch", "Books", "Films"), *LOANS]
    assert table(content + rows(686, (60, 155, 225), lines, 20)) == joined(lines)


def test_a_wrapped_name_over_two_rows_stays_whole():
    content = grid((150, 220, 290), (700, 686, 672, 658)) + grid((55, 150), (700, 686, 658))
    content += rows(690, (60, 155, 225), [("Fault", "As", "Sum"), ("", "Count", "19")])
    content += row(662, (155, 225), ("Share", "4%"))
    content += text(60, 676, "Leaking Roof") + text(60, 665, "Tiles")
    assert table(content)[1:] == [
        "Leaking Roof Tiles;Count;19",
        "Leaking Roof Tiles (merged);Share;4%",
    ]


def test_a_grid_whose_lines_are_drawn_cell_by_cell_with_gaps():
    content = "".join(line(55, y, 290, y) for y in (700, 670, 640))
    content += "".join(line(x, y - 1.2, x, y - 28.8) for x in (55, 150, 290) for y in (700, 670))
    content += rows(688, (60, 155), [("Room", "Booked"), ("Name", "By")], 12)
    content += rows(658, (60, 155), [("Great", "Town"), ("Hall", "Choir")], 12)
    assert table(content) == ["Room Name;Booked By", "Great Hall;Town Choir"]


STATEMENT = [
    "Date;Details;Out;Balance",
    "02.05.2024;Kartenzahlung Bäckerei Sonne;4,50;995,50",
    "03.05.2024;Miete;600,00;395,50",
    "07.05.2024;Lastschrift Stadtwerke Kunde 4471;80,00;315,50",
]


@pytest.mark.parametrize("ruled", ["", grid((55, 135, 325, 395, 460), (712, 696, 600))])
@pytest.mark.parametrize("amounts_last", [False, True])
def test_a_statements_entries_of_several_lines_are_one_row_each(ruled, amounts_last):
    entries = [
        ("02.05.2024", ["Kartenzahlung", "Bäckerei Sonne"], ("4,50", "995,50")),
        ("03.05.2024", ["Miete"], ("600,00", "395,50")),
        ("07.05.2024", ["Lastschrift", "Stadtwerke", "Kunde 4471"], ("80,00", "315,50")),
    ]
    lines = [
        (date * (n == 0), detail, *(amounts if n == amounts_last * (len(details) - 1) else ()))
        for date, details, amounts in entries
        for n, detail in enumerate(details)
    ]
    xs = (60, 140, 330, 400)
    content = row(700, xs, STATEMENT[0].split(";"), "B") + rows(684, xs, lines, 12)
    assert table(ruled + content) == STATEMENT


@pytest.mark.parametrize("place", [0, 0.5, 1], ids=["top", "middle", "foot"])
@pytest.mark.parametrize(
    ("names", "space"),
    [
        ([("Repairs to the roof and", "the gutters"), ("Water",), ("Hire of the", "hall")], 0),
        ([("Instandhaltung", "Dach"), ("Wasser",), ("Miete", "Großer Saal", "Nord")], 6),
        ([("Entretien", "Toiture"), ("Loyer", "Salle"), ("Assurance", "Locaux")], 5),
    ],
    ids=["by words", "by space", "all wrapped"],
)
def test_a_wrapped_name_is_one_cell_wherever_its_figures_stand(place, names, space):
    content, y = row(700, XS, ("Cost", "2021", "2022")), 688 - space
    for n, name in enumerate(names):
        content += rows(y, XS, zip(name), 12)
        content += row(y - 12 * place * (len(name) - 1), XS, ("", f"{n}10", f"{n}20"))
        y -= 12 * len(name) + space
    expected = [f"{' '.join(name)};{n}10;{n}20" for n, name in enumerate(names)]
    assert table(content) == ["Cost;2021;2022", *expected]


@pytest.mark.parametrize("gap", [0, 8])
@pytest.mark.parametrize("font", ["F", "B"])
def test_subheadings_and_rows_with_no_figures_stay_rows(gap, font):
    lines = [("Item", "2021", "2022"), ("Assets",), ("Cash", "5", "6"), ("Goodwill",)]
    lines += [("Total current assets", "5", "6"), ("Debts",), ("Loans", "1", "2")]
    lines += [("Tax", "3", "4")]
    content, y = "", 700
    for cells in lines:
        is_heading = cells[0] in ("Assets", "Debts")
        y -= 12 + gap * is_heading
        content += row(y, XS, cells, font if is_heading else "F")
    assert table(content) == joined((*each, "", "")[:3] for each in lines)


def test_rows_of_words_in_groups_are_not_taken_for_wrapped_cells():
    lines = [("Region", "Town", "State"), ("North", "Ashby", "Open"), ("", "Brook", "Shut")]
    lines += [("South", "Colne", "Open"), ("", "Dale", "Open"), ("West", "Eston", "Shut")]
    assert table(rows(700, XS, lines, 12)) == joined(lines)


def test_wrapped_headings_and_wrapped_words_between_rules():
    content = rows(700, XS, [("", "Open to", "Key"), ("Room", "Public", "Holder")], 12, "B")
    content += rows(670, XS, [("Hall", "Mondays", "Robin"), ("", "Fridays", "")], 12)
    content += row(640, XS, ("Loft", "Never", "Sam"))
    content += rows(622, XS, [("Old", "Sundays", "Kim"), ("Barn", "", "Lee")], 12)
    content += "".join(line(55, y, 400, y) for y in (683, 653, 635, 605))
    assert table(content) == [
        "Room;Open to Public;Key Holder",
        "Hall;Mondays Fridays;Robin",
        "Loft;Never;Sam",
        "Old Barn;Sundays;Kim Lee",
    ]


@pytest.mark.parametrize(
    ("angle", "y", "ruled"),
    [(90, 645, True), (-90, 715, True), (90, 645, False), (45, 645, False), (60, 645, False)],
)
def test_sideways_headings_head_their_columns(angle, y, ruled):
    content = grid((55, 150, 180, 210, 240), (720, 640, 620, 600)) * ruled + text(60, 645, "Pond")
    for x, heading in ((165, "Grey herons"), (195, "Year 2"), (225, "Coots")):
        content += text(x, y, heading, angle=angle)
    lines = [("Mill pond", "3", "12", "40"), ("Long water", "1", "8", "25")]
    content += rows(626, (60, 158, 188, 218), lines, 20)
    assert table(content) == ["Pond;Grey herons;Year 2;Coots", *joined(lines)]


def test_a_sideways_heading_may_have_two_lines_and_a_watermark_is_in_no_cell():
    content = grid((55, 150, 190, 230), (720, 660, 640, 620)) + text(60, 665, "Branch")
    content += text(167, 665, "Books", angle=90) + text(179, 665, "lent", angle=90)
    content += text(212, 665, "Films", angle=90) + rows(646, (60, 155, 195), LOANS[:2], 20)
    (page,) = read(content + "0.8 g " + text(100, 622, "DRAFT", size=30, angle=40))
    assert tables(page) == [["Branch;Books lent;Films", *joined(LOANS[:2])]]
    assert page.endswith("\nDRAFT")


def long_table(lines, top, *, ruled, left=55, head="F"):
    xs = [left + 100 * n for n in range(len(lines[0]) + 1)]
    content = grid(xs, [top - 20 * n for n in range(len(lines) + 1)]) * ruled
    inner = [x + 5 for x in xs]
    return content + row(top - 14, inner, lines[0], head) + rows(top - 34, inner, lines[1:], 20)


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize(
    "lines",
    [
        [("Branch", "Books", "Films"), *LOANS],
        [("Branch", "2022", "2023"), *LOANS],
        [("Branch", "Books"), *(each[:2] for each in LOANS)],
        [("Name", "Role", "Town"), ("Kim", "Chair", "Dale"), ("Sam", "Clerk", "Colne")],
    ],
    ids=["figures", "years", "two columns", "words"],
)
def test_headings_on_the_first_page_only_head_each_later_page(ruled, lines):
    first = long_table(lines, 150, ruled=ruled, head="B")
    later = long_table(lines[1:], 740, ruled=ruled)
    full = long_table(lines[1:] * (33 // len(lines[1:])), 740, ruled=ruled)
    pages = read(first, full, later)
    assert tables(pages[1])[0][:2] == joined(lines[:2])
    assert tables(pages[2]) == [joined(lines)]


def test_a_last_row_alone_on_a_facing_page_has_its_headings():
    lines = [("Branch", "Books", "Films"), *LOANS]
    last = long_table(LOANS[:1], 740, ruled=True, left=90)
    assert tables(read(long_table(lines, 150, ruled=True), last)[1]) == [joined(lines[:2])]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("head", [("Branch", "Books", "Films"), ("Town", "2022", "2023")])
def test_a_table_with_headings_of_its_own_gets_no_others(ruled, head):
    first = long_table([("Branch", "Books", "Films"), *LOANS], 150, ruled=ruled)
    second = long_table([head, *LOANS], 740, ruled=ruled)
    assert tables(read(first, second)[1]) == [joined([head, *LOANS])]


def test_headings_do_not_pass_over_a_page_with_no_table():
    first = long_table([("Branch", "Books", "Films"), *LOANS], 150, ruled=False)
    pages = read(first, text(60, 700, PROSE), long_table(LOANS, 740, ruled=False))
    assert tables(pages[2]) == [joined(LOANS)]


@pytest.mark.parametrize("font", ["F", "B"])
def test_two_tables_one_under_the_other_keep_their_own_columns(font):
    first = [("Kunde", "Auftrag", "Datum"), ("K-204", "A-771", "03.06.2024")]
    second = [("Nr", "Artikel", "Preis", "Menge"), ("N-1", "Tornetze, weiß, Paar", "45,00", "2")]
    content = row(700, (60, 150, 340), first[0], font) + row(686, (60, 150, 340), first[1])
    content += row(660, (60, 105, 340, 385), second[0], font)
    content += row(646, (60, 105, 340, 385), second[1])
    assert tables(*read(content)) == [joined(first), joined(second)]


@pytest.mark.parametrize("gap", [1, 3, 5])
def test_amounts_that_nearly_touch_are_cells_of_their_own(gap):
    lines = [("North", "1,200.50", "3,400.25"), ("South", "2,100.75", "4,300.00")]
    lines += [("West", "5,000.10", "6,000.20")]
    assert table(rows(700, (60, 150, 189 + gap), lines)) == joined(lines)


@pytest.mark.parametrize("gap", [0.8, 3, 6])
@pytest.mark.parametrize("ruled", [True, False])
def test_a_long_name_that_nearly_touches_the_next_cell(gap, ruled):
    x = 60 + 82.8 + gap  # the long name's width
    lines = [
        ("Room", "Use", "Seats"),
        ("Hall", "Choir", "80"),
        ("Old reading rooms", "Chess", "12"),
    ]
    lines += [("Loft", "Yoga", "20")]
    content = grid((55, x - gap / 2, 255, 320), range(711, 654, -14)) * ruled
    assert table(content + rows(700, (60, x, 260), lines)) == joined(lines)


def test_spaces_inside_figures_dates_and_codes_part_no_cells():
    lines = [("Part", "Day", "Sum", "Phone")]
    lines += [
        (f"Bolt M{n}", f"1{n} Apr 2024", f"{n}2 500,00", f"020 7946 095{n}") for n in range(1, 6)
    ]
    assert table(rows(700, (60, 160, 260, 360), lines)) == joined(lines)


def test_leading_dots_and_a_currencys_sign_make_no_cells():
    lines = [("Rent" + "." * 36, "$", "1,200"), ("Heat" + " ." * 17, "$", "300")]
    content = row(714, (60, 215), ("Cost", "Amount")) + rows(700, (60, 190, 220), lines)
    assert table(content) == ["Cost;Amount", "Rent;$ 1,200", "Heat;$ 300"]


def test_words_between_upright_lines_alone_keep_their_rows():
    lines = [("Name", "Role", "Town"), ("Kim", "Chair", "Dale"), ("Sam", "Clerk", "Colne")]
    lines += [("Robin", "Member", "Ashby")]
    content = grid((55, 255, 325, 400), (712, 696, 650))
    assert table(content + rows(700, XS, lines)) == joined(lines)


def test_a_heading_at_the_left_and_figures_at_the_right_are_one_column():
    figures = [(224.4, "7"), (205, "1,234"), (213.3, "609"), (224.4, "2"), (213.3, "150")]
    content = row(700, (60, 190), ("Name", "First"))
    content += "".join(row(686 - 14 * n, (60, x), ("Rent", v)) for n, (x, v) in enumerate(figures))
    assert table(content) == ["Name;First", *(f"Rent;{value}" for _, value in figures)]


def test_small_letters_under_headings_are_a_row_of_their_own():
    lines = [("Field", "Type"), ("id", "int"), ("owner name", "text"), ("size", "int")]
    assert table(rows(700, XS, lines, 12)) == joined(lines)


def test_stripes_show_which_lines_are_one_row():
    lines = [("Kosten", "Mai"), ("Dach", "1"), ("Nord",), ("Wasser", "3"), ("Saal", "5"), ("Süd",)]
    content = "0.9 g 55 668 400 28 re f 55 626 400 28 re f 0 g " + rows(700, XS, lines)
    assert table(content) == ["Kosten;Mai", "Dach Nord;1", "Wasser;3", "Saal Süd;5"]


def test_a_page_with_more_sideways_words_than_level_ones_is_not_turned():
    headings = [f"Grey heron {each}" for each in "ABCDEF"]
    content = "".join(text(120 + 20 * n, 650, each, angle=90) for n, each in enumerate(headings))
    lines = [("Mill", *"123456"), ("Long", *"654321")]
    content += rows(636, [60, *range(113, 233, 20)], lines)
    assert table(content) == joined([("", *headings), *lines])
