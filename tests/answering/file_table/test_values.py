import pytest

from inglenook.answering.file_table import bill_total
from inglenook.answering.file_table.columns import Wanted, typed_in, understood
from inglenook.answering.file_table.locating import FileText
from inglenook.common.errors import InglenookError
from inglenook.intents.classifier import by_letters

TEXT, DATE, MONEY = Wanted("name"), Wanted("date", is_date=True), Wanted("sum", is_money=True)


@pytest.mark.parametrize(
    ("text", "said", "column", "shown", "written"),
    [
        ("Miete 1.540,00 € kalt", "$1,540", MONEY, "€ 1540.00", "1.540,00 €"),
        ("It comes to 84 pounds.", "84", MONEY, "£ 84", "84 pounds"),
        ("合計 1,200円", "1200", MONEY, "¥ 1200", "1,200円"),
        ("No. 31 High St\nAmount RM\nTotal 31.00", "$31", MONEY, "RM 31.00", "31.00"),
        ("Refund -€5.00", "5.00", MONEY, "€ -5.00", "-€5.00"),
        ("Am 3. März 2030", "2030-03-03", DATE, "2030-03-03", "3. März 2030"),
        ("Due 04/30/2030, sent 04/03/2030", "04/03/2030 9:15", DATE, "2030-04-03", "04/03/2030"),
        ("2030年4月3日", "2030年4月3日", TEXT, "2030-04-03", "2030年4月3日"),
        ("| Café | Möwe Ltd. |", "cafe mowe ltd", TEXT, "Café Möwe Ltd", "Café | Möwe Ltd"),
        ("Invoice 00123", "00123", TEXT, "00123", "00123"),
        ("Free repairs for 18 months.", "18 months", TEXT, "18 months", "18 months"),
    ],
)
def test_a_value_is_found_as_its_file_writes_it(text, said, column, shown, written):
    cell = FileText(text).cell(said, column)
    assert (cell.shown, text[cell.start : cell.end], cell.doubt) == (shown, written, "")


@pytest.mark.parametrize(
    "said", ["", "N/A", "null", "Not specified", "not mentioned in it", "name"]
)
def test_a_models_word_for_nothing_is_an_empty_cell(said):
    assert FileText("Name: none given").cell(said, TEXT).written == ""


@pytest.mark.parametrize("said", ["8 months", "Acme", "13.00", "1 May 2030"])
def test_what_the_file_lacks_is_doubted(said):
    cell = FileText("Acmeland gives 18 months for 113.00, from 2 May 2030").cell(said, TEXT)
    assert (cell.written, cell.doubt) == (said, "Not found in this file")


@pytest.mark.parametrize(
    ("amounts", "total"),
    [
        ("2.30 1.40 3.70 10.00 6.30", "3.70"),
        ("40.00 60.00 100.00 19.00 119.00", "119.00"),
        ("3.78 3.05 6.83 0.02 6.85 7.00 0.15", "6.85"),
        ("50.00 50.00 100.00 10.00 90.00 100.00 10.00", "90.00"),
    ],
)
def test_arithmetic_finds_a_bills_total(amounts, total):
    file = FileText(amounts.replace(" ", "\n"))
    likeliest, points = bill_total.ranked(file.text, file.amounts)[0]
    assert (str(likeliest), points >= bill_total.CONFIRMED) == (total, True)


async def test_columns_are_understood_in_any_language():
    async def classify(texts):
        return by_letters(texts)

    wanted = await understood(classify, typed_in("Datum, total；VAT、vendor, Vendor,"))
    assert [tuple(each[1:]) for each in wanted] == [
        *((True, False, False), (False, True, True), (False, True, False), (False, False, False))
    ]
    with pytest.raises(InglenookError, match="up to 20 columns"):
        typed_in(",".join(map(str, range(21))))
