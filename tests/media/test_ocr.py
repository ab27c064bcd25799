from threading import Event

import numpy as np
import pytest
from PIL import Image, ImageOps

from inglenook.documents.ocr.layout import text_of_print
from inglenook.media.ocr.bands import bands_of
from inglenook.media.ocr.networks import Networks
from inglenook.media.ocr.pages import read_page, seems_to_have_print
from inglenook.media.ocr.printed import PrintedPage
from tests.support.scans import LEASE, RUSSIAN, printed

NETWORKS = Networks()


def read(picture):
    return read_page(NETWORKS, picture, Event())


@pytest.mark.parametrize("degrees", [0, 90, 180, 270, 6])
def test_print_is_read_whichever_way_up_it_lies(degrees):
    picture = printed(LEASE).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor="white")
    assert text_of_print(read(picture)).splitlines() == list(LEASE)


def test_each_word_knows_its_place_and_keeps_it_when_stored():
    picture = printed(["Rent\t640\tpounds"])
    page = PrintedPage.from_json(read(picture).as_json())
    (corners,) = (
        line.strip.corners(word.start, word.end)
        for line in page.lines
        for word in line.words
        if word.text == "640"
    )
    left, top, right, bottom = ImageOps.invert(picture.crop((300, 0, 600, 96))).getbbox()
    assert np.allclose(
        [corners[0], corners[2]], [(300 + left, top), (300 + right, bottom)], atol=12
    )


def test_light_print_on_a_dark_ground_and_accents_are_read():
    lines = ["Die jährliche Miete beträgt 1.540,00 €.", "Le loyer est dû à la fin du mois."]
    assert text_of_print(read(ImageOps.invert(printed(lines)))).splitlines() == lines


def test_the_small_print_of_a_large_screenshot_is_read():
    screen = Image.new("RGB", (3000, 1800), "white")
    screen.paste(printed(LEASE, size=15), (1100, 900))
    assert seems_to_have_print(NETWORKS, screen)
    assert "1,540.00" in text_of_print(read(screen))


@pytest.mark.parametrize(
    "lines",
    [
        RUSSIAN,
        ["Ο ενοικιαστής θα καταβάλει το ετήσιο μίσθωμα των 1540 ευρώ."],
        ["Người thuê phải trả tiền thuê hằng năm là 1540 đồng trước ngày"],
        ["يدفع المستأجر الإيجار السنوي قبل الثالث من مارس"],
        ["השוכר ישלם את דמי השכירות השנתיים עד השלישי במרץ", "כל צד רשאי לסיים את החוזה בהודעה"],
        ["МАГАЗИН", "КАССА 2", "МОЛОКО 89.90", "ХЛЕБ 45.00", "САХАР 65.00", "ИТОГО 199.90"],
    ],
    ids=["Russian", "Greek", "Vietnamese", "Arabic", "Hebrew", "a Russian receipt"],
)
def test_a_script_that_is_not_known_does_not_pass_for_one_that_is(lines):
    page = read(printed(lines))
    assert not page.is_legible and "KACCA" not in text_of_print(page)


def test_a_row_of_dots_is_no_unknown_script():
    assert read(printed(["Total " + "." * 50 + " 12.50"])).is_legible


def test_a_picture_with_no_print_is_known_at_a_glance():
    assert not seems_to_have_print(NETWORKS, Image.radial_gradient("L").convert("RGB"))


def test_a_table_keeps_its_rows_and_columns():
    text = text_of_print(read(printed(["Item\tCount\tPrice", "Tea\t12\t4.50", "Jam\t30\t2.25"])))
    assert text.splitlines()[2:] == ["| Tea | 12 | 4.50 |", "| Jam | 30 | 2.25 |"]


def test_bands_are_cut_between_lines():
    picture = printed(RUSSIAN * 10, size=18)
    bands = bands_of(picture, read(picture), 200_000)
    assert len(bands) > 1 and sum(band.height for band in bands) == picture.height
    assert all(np.asarray(band)[0].min() == 255 for band in bands)
