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
        ("Gesamt 2.000,- €", "2.000,- €", MONEY, "€ 2000", "2.000,- €"),
        ("Rp 150.000", "150.000", MONEY, "Rp 150000", "Rp 150.000"),
        ("Gutschrift 119,00- €", "119,00", MONEY, "€ -119.00", "119,00- €"),
        ("Saldo 120,00 €-", "120,00 €-", MONEY, "€ -120.00", "120,00 €-"),
        ("£120.00 CR", "£120.00", MONEY, "£ -120.00", "£120.00 CR"),
        ("返金▲１，２００円", "▲1,200円", MONEY, "¥ -1200", "▲１，２００円"),
        ("From £10–£20", "£20", MONEY, "£ 20", "£20"),
        ("Pay $85k", "$85k", MONEY, "$ 85000", "$85k"),
        ("Worth £1.2 million", "£1.2 million", MONEY, "£ 1200000", "£1.2 million"),
        ("家賃3万円", "3万円", MONEY, "¥ 30000", "3万円"),
        ("$100.00 CAD", "$100.00", MONEY, "CAD 100.00", "$100.00 CAD"),
        ("£5.00 with VAT at 20%", "20%", MONEY, "20%", "20%"),
        ("£5.00 and 3 months' rent", "3 months' rent", MONEY, "3 months' rent", "3 months' rent"),
        ("No. 2026.11 for £5.00", "2026.11", TEXT, "2026.11", "2026.11"),
        ("Call 555 123 456", "555 123 456", TEXT, "555 123 456", "555 123 456"),
        ("領収書 26/04/03", "26/04/03", DATE, "2026-04-03", "26/04/03"),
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
        ("Subtotal:500.00 Discount:-50.00 Total:450.00", "450.00"),
        ("Previous_balance:180.00 Payment_received:180.00 Amount_due:95.40", "95.40"),
        ("50.00 50.00 100.00 10.00 90.00 100.00 10.00", "90.00"),
    ],
)
def test_arithmetic_finds_a_bills_total(amounts, total):
    file = FileText(amounts.replace(" ", "\n").replace("_", " ").replace(":", ": "))
    assert str(bill_total.total_among(file.text, file.amounts).amount) == total


@pytest.mark.parametrize(("text", "value"), [("(£120.00)", "-120.00"), ("Fee - £120.00", "120.00")])
def test_an_unclear_sign_is_doubted(text, value):
    cell = FileText(text).cell("120.00", MONEY)
    assert (cell.value, cell.doubt) == (value, "It is not clear whether it is negative")


async def test_columns_are_understood_in_any_language():
    async def classify(texts):
        return by_letters(texts)

    wanted = await understood(classify, typed_in("Datum, total；VAT、vendor, Vendor,"))
    assert [tuple(each[1:]) for each in wanted] == [
        *((True, False, False), (False, True, True), (False, True, False), (False, False, False))
    ]
    with pytest.raises(InglenookError, match="up to 20 columns"):
        typed_in(",".join(map(str, range(21))))
