"""In a PDF, words that cannot be seen never reach a model, and those that can always do."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from inglenook.documents import readers, stored_documents
from inglenook.documents.about import About
from inglenook.documents.intake import add
from inglenook.documents.pdf.pictures import picture_of
from inglenook.documents.stored import text_of
from inglenook.store.blobs import MemoryBlobs, Rendition
from tests.support.documents import placed
from tests.support.drawn_pdf import drawn_pdf, scan_of

NOTE = "Words that are blacked out or covered were left out."
WHOLE, LEFT = "Pay Marigold Finch by Friday", "Pay [covered] by Friday"
# Each letter is 6 points wide, so the name runs from 74 to 158.
LINE = placed((50, 400, WHOLE))
BOX = "73 397 86 12 re f"
PLACE = "/Rect [73 397 159 409] /QuadPoints [73 409 159 409 73 397 159 397]"
OVER_THE_NAME = "q 86 0 0 12 73 397 cm /P{} Do Q"
PAGE = "q 612 0 0 792 0 0 cm /P0 Do Q"
PROSE = placed(
    *((50, 700 - 14 * n, f"Line {n} of the letter goes on for a while") for n in range(12))
)
PHOTO = Image.fromarray(np.random.default_rng(0).integers(0, 256, (300, 300), np.uint8))
BLACK = Image.new("L", (4, 4))


def read(data):
    reading = readers.read("letter.pdf", data)
    return reading.text.removeprefix("[p. 1]\n").split("\n[picture")[0], reading.notes


@pytest.mark.parametrize("page", ["", "/Rotate 90", "/Rotate 270 /CropBox [20 30 500 700]"])
@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"{LINE} {BOX}", id="black"),
        pytest.param(f"{LINE} 1 g {BOX}", id="white"),
        pytest.param(f"{LINE} 0.9 0.2 0.2 rg {BOX}", id="red"),
        pytest.param(f"{BOX} {LINE}", id="black on black"),
        pytest.param(f"0 0 0 1 k {BOX} 0 g {LINE}", id="black on a printer's black"),
        pytest.param(f"{LINE} 73 399 86 5.5 re f", id="with tips that stick out"),
        pytest.param(f"{LINE} 12 w 73 403 m 159 403 l S", id="a thick line"),
        pytest.param(f"{LINE} /Multiply gs {BOX}", id="a black marker"),
        pytest.param(f"{LINE} {OVER_THE_NAME.format(0)}", id="a photo"),
        pytest.param(f"{OVER_THE_NAME.format(1)} {LINE}", id="on a black picture"),
        pytest.param(f"0 1 -1 0 600 0 cm {LINE} {BOX}", id="sideways"),
        pytest.param(f"/X0 Do {BOX}", id="words in a form"),
        pytest.param(f"{LINE} /X1 Do", id="a box in a form"),
        pytest.param("0.8 0 0 0.8 30 60 cm /X2 Do", id="forms in a form"),
    ],
)
def test_words_under_something_are_left_out_and_the_rest_of_the_line_stays(content, page):
    forms = (LINE, BOX, "/X0 Do /X1 Do")
    data = drawn_pdf(content, pictures=(PHOTO, BLACK), forms=forms, page=page)
    assert read(data) == (LEFT, [NOTE])


@pytest.mark.parametrize("page", ["", "/Rotate 90"])
@pytest.mark.parametrize(
    "note",
    [
        "/Subtype /Square /IC [0 0 0] /C [0 0 0]",
        "/Subtype /Square /IC [1 1 1] /C [1 1 1]",
        "/Subtype /Redact /Contents (Marigold Finch)",
        "/Subtype /Highlight /C [0 0 0] /Contents (Marigold Finch)",
        "/Subtype /Ink /C [0 0 0] /BS << /W 11 >> /InkList [[73 403 159 403]]",
    ],
)
def test_an_annotation_covers_them_too_and_does_not_repeat_them(note, page):
    text, notes = read(drawn_pdf(LINE, f"{note} {PLACE}", page=page))
    assert (text.removesuffix("\n[handwriting, not read]"), notes) == (LEFT, [NOTE])


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(f"{BOX} 40 390 200 30 re f 1 g {LINE}", id="white on a dark band"),
        pytest.param(f"0.1 0.1 0.4 rg 40 390 200 30 re f 0.9 g {LINE}", id="grey on navy"),
        pytest.param(f"q 200 0 0 30 40 390 cm /P0 Do Q 1 g {LINE}", id="white on a picture"),
        pytest.param(f"0.8 g {BOX} 0 g {LINE}", id="shading"),
        pytest.param(f"{LINE} 0.8 g 40 380 200 19.5 re f", id="the next row's shading"),
        pytest.param(f"{LINE} /Half gs {BOX}", id="translucent"),
        pytest.param(f"{LINE} /Multiply gs 1 1 0 rg {BOX}", id="a yellow marker"),
        pytest.param(f"{LINE} 4 w 40 390 200 30 re S", id="a thick frame"),
        pytest.param(f"{LINE} 40 390 200 30 re 45 395 190 20 re f*", id="a filled frame"),
        pytest.param(f"{LINE} q 0 0 9 9 re W n {BOX} Q", id="a clipped box"),
        pytest.param(f"{LINE} 1 g 40 390 200 30 re f 0 g {LINE}", id="written again"),
        pytest.param(f"1 g {LINE} 0 g 1 0 0 1 0.3 0.3 cm {LINE}", id="with a white shadow"),
        pytest.param(f"{LINE} {LINE} /Half gs {BOX}", id="twice, for bold"),
    ],
)
def test_words_that_show_are_all_read(content):
    assert read(drawn_pdf(content, pictures=[BLACK])) == (WHOLE, [])


@pytest.mark.parametrize(
    "note",
    [
        "/Subtype /Highlight /C [1 1 0]",
        "/Subtype /Square /C [1 0 0]",
        "/Subtype /Square /IC [0 0 0] /CA 0.3",
        "/Subtype /Square /IC [0 0 0] /F 2",
        "/Subtype /Text /Contents (Ask her)",
        "/Subtype /Ink /C [1 0 0] /InkList [[73 397 159 409]]",
    ],
)
def test_marks_that_let_words_show_lose_none(note):
    text, notes = read(drawn_pdf(LINE, f"{note} {PLACE}"))
    assert (text.splitlines()[0], notes) == (WHOLE, [])


def test_a_watermark_loses_nothing():
    mark = "/Half gs BT /F 90 Tf 0.8 0.6 -0.6 0.8 40 340 Tm (DRAFT) Tj ET 0 0 612 792 re f"
    assert read(drawn_pdf(f"{LINE} {mark}")) == (f"{WHOLE}\nDRAFT", [])


def test_the_part_of_a_word_that_shows_is_read():
    data = drawn_pdf(f"{placed((50, 400, 'Card 4000123412349876'))} 80 397 72 12 re f")
    assert read(data) == ("Card [covered] 9876", [NOTE])


@pytest.mark.parametrize(("box", "ink"), [(0, 1), (1, 0)])
def test_what_is_written_on_the_box_is_read_and_what_is_under_it_is_not(box, ink):
    content = f"{LINE} {box} g {BOX} {ink} g {placed((74, 400, 'Somebody Else!'))}"
    text, _ = read(drawn_pdf(content))
    assert set(text.split()) == {"Pay", "[covered]", "Somebody", "Else!", "by", "Friday"}


def test_a_highlight_over_a_box_quotes_only_what_shows():
    wide = "/Rect [48 397 220 409] /QuadPoints [48 409 220 409 48 397 220 397]"
    data = drawn_pdf(f"{LINE} {BOX}", f"/Subtype /Highlight /C [1 1 0] /Contents ({WHOLE}) {wide}")
    assert read(data) == (f"{LEFT}\n[Highlighted: Pay by Friday]", [NOTE])


def test_a_covered_cell_keeps_its_place_in_a_table():
    rows = [("Name", "Pay", "Room"), ("Finch", "900", "4"), ("Larch", "750", "7")]
    cells = [
        (50 + 90 * x, 400 - 14 * y, c) for y, row in enumerate(rows) for x, c in enumerate(row)
    ]
    text, _ = read(drawn_pdf(f"{placed(*cells)} 138 383 30 12 re f"))
    assert text.endswith("| Finch | [covered] | 4 |\n| Larch | 750 | 7 |")


@pytest.mark.parametrize(
    ("mark", "is_covered"),
    [
        ("/Subtype /Square /IC [0 0 0]", True),
        ("/Subtype /Redact", True),
        ("/Subtype /Square /C [1 0 0]", False),
        ("/Subtype /Highlight /C [1 1 0]", False),
    ],
)
@pytest.mark.parametrize("entry", ["/Widget /FT /Tx /V (Finch)", "/FreeText /Contents (Finch)"])
def test_a_forms_entry_can_be_covered(entry, mark, is_covered):
    notes = (f"/Subtype {entry} /Rect [73 397 300 409]", f"{mark} {PLACE}")
    text, said = read(drawn_pdf(placed((40, 400, "Name")), *notes))
    assert ("Finch" not in text, "[covered]" in text, said == [NOTE]) == (is_covered,) * 3


def scanned(layer, over="", *notes, on_paper=""):
    words = f"{PROSE} {LINE}"
    content = f"{PAGE} q 3 Tr {words} Q" if layer == "over" else f"{words} {PAGE}"
    pictures = (scan_of(f"{words} {on_paper}"), PHOTO)
    return drawn_pdf(f"{content} {over}", *notes, pictures=pictures)


@pytest.mark.parametrize("layer", ["over", "under"])
@pytest.mark.parametrize(
    ("over", "notes", "on_paper", "expected"),
    [
        pytest.param("", [], "", WHOLE, id="nothing"),
        pytest.param("", [], "40 390 200 30 re f 1 g " + LINE, WHOLE, id="a dark band"),
        pytest.param(f"/Half gs {BOX}", [], "", WHOLE, id="translucent"),
        pytest.param("", [f"/Subtype /Highlight /C [1 1 0] {PLACE}"], "", WHOLE, id="highlight"),
        pytest.param(BOX, [], "", LEFT, id="a black box"),
        pytest.param(f"1 g {BOX}", [], "", LEFT, id="a white box"),
        pytest.param(OVER_THE_NAME.format(1), [], "", LEFT, id="a photo"),
        pytest.param("", [f"/Subtype /Square /IC [1 0 0] {PLACE}"], "", LEFT, id="an annotation"),
        pytest.param("", [], BOX, LEFT, id="painted into the scan"),
    ],
)
def test_a_scans_words_are_read_unless_covered(layer, over, notes, on_paper, expected):
    text, said = read(scanned(layer, over, *notes, on_paper=on_paper))
    assert (text.count("goes on for a while"), expected in text) == (12, True)
    assert said == [NOTE] * (expected == LEFT)


@pytest.mark.parametrize("picture", [PHOTO, BLACK, ImageOps.invert(BLACK)])
def test_a_picture_over_the_whole_page_is_not_taken_for_a_scan_of_it(picture):
    text, notes = read(drawn_pdf(f"{PROSE} {PAGE}", pictures=[picture]))
    assert ("letter" in text, notes) == (False, [NOTE])


def test_a_model_that_looks_at_the_page_does_not_see_what_is_marked_for_removal():
    data = drawn_pdf(LINE, f"/Subtype /Redact {PLACE}")
    with Image.open(io.BytesIO(picture_of("a", data, 1))) as shown:
        name = [edge * shown.width / 612 for edge in (75, 792 - 408, 157, 792 - 398)]
        assert shown.crop(name).convert("L").getextrema() == (0, 0)


@pytest.mark.parametrize("ground", ["", PAGE], ids=["text", "a scan with a stamp"])
def test_text_that_an_earlier_release_stored_is_made_again_without_them(ground):
    blobs, data = MemoryBlobs(), drawn_pdf(f"{ground} {LINE} {BOX}", pictures=[scan_of("")])
    document = add(blobs, "letter.pdf", io.BytesIO(data), 10**8)
    blobs.write(document.digest, Rendition.TEXT, f"[p. 1]\n{WHOLE}".encode())
    About(version=3).save(blobs, document.digest)
    assert stored_documents.read_again_if_old(blobs, document)
    assert LEFT in text_of(blobs, document) and "Finch" not in text_of(blobs, document)


def test_a_watermark_does_not_bring_out_black_on_black():
    mark = "/Half gs 0 1 0 rg BT /F 60 Tf 60 385 Td (WWW) Tj ET"
    text, _ = read(drawn_pdf(f"{BOX} {LINE} {mark}"))
    assert set(text.split()) == {*LEFT.split(), "WWW"}


def test_a_white_box_covers_the_words_of_a_small_scan():
    cutting = scan_of(LINE).crop((80, 2 * (792 - 420), 480, 2 * (792 - 390)))
    content = f"q 200 0 0 30 40 390 cm /P0 Do Q 3 Tr {LINE} 1 g {BOX}"
    assert read(drawn_pdf(content, pictures=[cutting])) == (LEFT, [NOTE])


def test_words_with_no_ink_are_read_where_their_shapes_are_drawn_on_a_card():
    strokes = " ".join(f"{51 + 6 * n} 400 1 6 re f" for n in range(len(WHOLE)))
    content = f"{PAGE} 0.9 g 40 380 300 50 re f 0 g {strokes} 3 Tr {LINE}"
    text, notes = read(drawn_pdf(content, pictures=[PHOTO]))
    assert (WHOLE in text, notes) == (True, [])
