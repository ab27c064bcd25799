import zipfile

import pytest
from lxml import etree

from inglenook.store.parts import ResultTable
from inglenook.transfer.spreadsheets import save


def saved_cells(path, texts, numeric=()):
    """Each as its text, or as the number that Excel keeps."""
    save(ResultTable(("a",), tuple((text,) for text in texts), numeric), path)
    with zipfile.ZipFile(path) as book:
        sheet, strings = (
            etree.fromstring(book.read(f"xl/{name}.xml"))
            for name in ("worksheets/sheet1", "sharedStrings")
        )
    assert not sheet.findall(".//{*}f") and not sheet.findall(".//{*}hyperlink")
    words = ["".join(each.itertext()) for each in strings]
    cells = ((each.get("t"), each.findtext("{*}v")) for each in sheet.iterfind(".//{*}c"))
    return [words[int(value)] if kind == "s" else float(value) for kind, value in cells][1:]


@pytest.mark.parametrize(
    ("texts", "typed"),
    [
        (["1.540,00 €", "12,50 €", "n/a"], [1540, 12.5, "n/a"]),
        (["$1,200", "-3.5", "15%"], [1200, -3.5, 0.15]),
        (["2030-04-03", "3 April 2030", "2030-04-03 12:00"], [47576, 47576, 47576.5]),
        (["03/04/2030", "25/04/2030"], [47576, 47598]),
        (["03/04/2030", "00123", "1234567890123456789", "4.2.1", "+44 20 7946 0000"], None),
        (["=1+1", "{=A1}", "@x", "https://a.b", "-cmd"], None),
    ],
)
def test_numbers_and_dates_are_typed_and_the_rest_stays_text(tmp_path, texts, typed):
    assert saved_cells(tmp_path / "t.XLSX", texts) == (typed or texts)


def test_a_querys_numbers_are_read_with_a_point_everywhere(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    assert saved_cells(tmp_path / "t.xlsx", ["1.540", "2e-07"], (0,)) == [1.54, 2e-7]
