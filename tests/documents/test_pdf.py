import io

import pytest

from inglenook.common.errors import PasswordError
from inglenook.documents import readers
from inglenook.documents.pages import scanned_pages
from inglenook.documents.pdf.pictures import words_on
from inglenook.documents.pdf.right_to_left import as_read
from inglenook.documents.shown_pages import aligned
from tests.support.documents import DOCUMENTS, placed, reading, words
from tests.support.files import pdf, scanned_pdf


def page(content):
    return words(pdf([content], drawn=True)).removeprefix("[p. 1]\n")


def test_a_pdf_keeps_its_pages():
    assert words(pdf(["First page", "Second page"])) == "[p. 1]\nFirst page\n\n[p. 2]\nSecond page"


@pytest.mark.parametrize("name", ["paper.pdf", "letter.pdf"])
@pytest.mark.parametrize(
    "seen",
    [
        "It holds 10³ litres of H₂O, and costs ~~80~~ 60 pounds.",
        " 1/2 cup",
        "שלום עולם, המחיר הוא 25 שקלים.\nمرحبا بالعالم، السعر هو 25 دينارا لا غير.",
    ],
    ids=["raised", "fraction", "leftwards"],
)
def test_it_reads_as_it_looks(name, seen):
    assert seen in reading(name).text.replace("\n\n", "\n")


def test_columns_are_read_in_turn_and_a_table_by_its_rows():
    text = " ".join(reading("paper.pdf").text.split())
    sentences = (
        f"{side} sentence number {n} runs on for a good while."
        for side in ("Left", "Right")
        for n in range(1, 9)
    )
    assert f"coast {' '.join(sentences)} It holds" in text
    assert "| 2 Apr | Larch | 40.00 | | | 5 Apr | Rowan | | 40.00 |" in text
    assert "غير. He said שלום עולם to me." in text


def test_columns_that_were_drawn_line_by_line_are_still_read_in_turn():
    lines = [
        (x, 700 - 12 * n, f"and the {side} side goes on with {n}")
        for n in range(6)
        for x, side in ((50, "left"), (300, "right"))
    ]
    assert page(placed(*lines)).split("\n\n") == [
        "\n".join(text for _, _, text in lines[side::2]) for side in (0, 1)
    ]


def test_sentences_side_by_side_stay_in_their_rows():
    lines = [
        (x, 700 - 14 * n, f"{what} number {n} is here.")
        for n in range(6)
        for x, what in ((50, "Question"), (300, "Answer"))
    ]
    assert "| Question number 3 is here. | Answer number 3 is here. |" in page(placed(*lines))


def test_a_table_drawn_column_by_column_on_a_turned_page_keeps_its_rows():
    columns = {50: ["Name", "Larch", "Rowan"], 150: ["Out", "40.00", ""], 250: ["In", "", "15.00"]}
    content = placed(
        *(
            (x, 500 - 14 * n, text)
            for x, texts in columns.items()
            for n, text in enumerate(texts)
            if text
        )
    )
    expected = (
        "| Name | Out | In |\n| --- | --- | --- |\n| Larch | 40.00 |  |\n| Rowan |  | 15.00 |"
    )
    assert page(content) == page(f"0 1 -1 0 600 0 cm {content}") == expected


def test_ruled_cells_may_be_merged_or_hold_several_lines():
    boxes = [
        (50, 680, 100, 20),
        (150, 680, 100, 20),
        (250, 680, 100, 20),
        (50, 650, 100, 30),
        (150, 650, 200, 30),
    ]
    texts = [
        (55, 686, "Room"),
        (155, 686, "Mon"),
        (255, 686, "Tue"),
        (55, 668, "Great"),
        (55, 656, "hall"),
        (235, 662, "Choir"),
    ]
    content = " ".join("{} {} {} {} re S".format(*box) for box in boxes) + f" {placed(*texts)}"
    assert page(content).endswith("| Great hall | Choir | Choir (merged) |")


@pytest.mark.parametrize(
    ("on_the_page", "read"),
    [
        ("(1,250.50) ריחמ", "מחיר (1,250.50)"),
        (".םויה Word 365 תא יתינק", "קניתי את Word 365 היום."),
    ],
)
def test_numbers_and_latin_words_keep_their_order_in_hebrew(on_the_page, read):
    assert as_read(on_the_page) == read


def test_a_form_gives_each_value_by_its_label_and_its_notes():
    text = reading("filled-form.pdf").text
    for seen in (
        "| Plant | [Plant: Runner bean] |",
        "Packets: 14",
        "☑ ticked",
        "[Comment: Check the stock first.]",
    ):
        assert seen in text


def test_a_scan_is_known_with_or_without_a_stamp_and_a_tiff_has_all_its_pages():
    assert (
        scanned_pages(words(scanned_pdf()))
        == scanned_pages(reading("scan-with-stamp.pdf").text)
        == [1]
    )
    assert scanned_pages(words((DOCUMENTS / "two-pages.tiff").read_bytes())) == [1, 2]


@pytest.mark.parametrize(("name", "count"), [("chart.pdf", 1), ("letter.pdf", 1), ("paper.pdf", 0)])
def test_a_chart_or_a_picture_is_said_not_to_be_read(name, count):
    read = reading(name)
    assert (read.text.count("not read]"), len(read.pictures)) == (count, count)


def test_a_locked_pdf_needs_its_password_once():
    with pytest.raises(PasswordError, match="not the password"):
        reading("locked.pdf", "pear")
    read = reading("locked.pdf", "plum")
    assert ("£1,234.50" in read.text, words(read.unlocked)) == (True, read.text)


def test_each_word_of_the_text_has_its_place_on_the_page():
    data = pdf(
        [placed((50, 100, "Dogs must stay outside"), (50, 700, "Cats must stay in"))], drawn=True
    )
    text = "Cats must stay in\n\nDogs must stay outside"
    words = aligned(words_on("a", io.BytesIO(data), 1), text)
    assert [text[word.start : word.end] for word in words] == text.split()
    tops = [word.corners[0][1] for word in words]
    assert tops == pytest.approx([1 - 709 / 792] * 4 + [1 - 109 / 792] * 4, abs=0.01)


def test_a_table_that_goes_on_keeps_its_headings_and_its_empty_column():
    def row(y, *cells):
        return placed(*((50 + 100 * n, y, text) for n, text in enumerate(cells) if text))

    first = f"{row(700, 'Name', 'Out', 'In', 'Left')} {row(686, 'Rent', '5.00', '', '95.00')}"
    text = words(pdf([first, row(700, "Gift", "", "40.00", "135.00")], drawn=True))
    assert text.endswith(
        "[p. 2]\n| Name | Out | In | Left |\n"
        "| --- | --- | --- | --- |\n| Gift |  | 40.00 | 135.00 |"
    )


@pytest.mark.parametrize(
    ("before", "after", "read"),
    [("exam-", "ple", "example"), ("ABC-", "123", "ABC-123"), ("well-", "known", "well-known")],
)
def test_a_hyphen_at_a_lines_end_stays_unless_it_only_broke_a_word(before, after, read):
    assert (
        page(placed((50, 700, f"See the {before}"), (50, 688, f"{after} here")))
        == f"See the {read} here"
    )


def test_drawn_ticks_are_read_and_words_off_the_page_are_not():
    boxes = "50 699 9 9 re S 150 699 9 9 re S 151 704 m 154 700 l 158 707 l S"
    assert (
        page(f"{boxes} {placed((62, 700, 'Yes'), (162, 700, 'No'), (50, 900, 'Cut off'))}")
        == "☐ Yes ☑ No"
    )


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 600 0 cm"], ids=["upright", "turned"])
@pytest.mark.parametrize(
    ("before", "is_seen"),
    [
        ("1 g", False),
        ("0 0 0 0 k", False),
        ("3 Tr", False),
        ("1 g 40 390 200 30 re f", False),
        ("0 g 40 390 200 30 re f 1 g", True),
        ("1 g 0 G 2 Tr", True),
        ("0.8 g", True),
    ],
    ids=["white", "no inks", "invisible", "on a white box", "on a black box", "outlined", "pale"],
)
def test_words_are_read_only_if_they_can_be_seen(turn, before, is_seen):
    content = f"{turn} {placed((50, 500, 'Pay 80 pounds'))} {before} {placed((50, 400, 'I owe 5'))}"
    read = readers.read("bill.pdf", pdf([content], drawn=True), "")
    assert "Pay 80 pounds" in read.text
    assert ("I owe 5" in read.text) is is_seen
    assert read.notes == ([] if is_seen else ["Hidden text was left out."])
