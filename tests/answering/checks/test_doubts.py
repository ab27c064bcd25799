import pytest

from tests.support.checks import LEASE, doubted, nearest

PETS = "Pets are not allowed without written consent"
GERMAN = (
    "Die Miete beträgt 1.540,00 € im Monat. Die Kündigungsfrist beträgt zwei Monate. "
    "Der Vertrag mit Frau Brandt beginnt am 3. März 2026 in Kassel."
)
CHINESE = "每月租金为1540元。提前两个月通知即可解约。房东是玛丽亚·安德森，合同于2026年3月3日生效。"


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        (
            LEASE,
            "Notice is three months, and rent is £1,450.",
            {"three": "two", "£1,450": "£1,540"},
        ),
        ("Total: RM 31.00", "The total is RM31, or RM32.", {"32": ""}),
        (LEASE, "You must give 3 months of notice.", {"3": "2"}),
        (LEASE, "The lease begins on 4 March 2026.", {"4 March 2026": "3 March 2026"}),
        (LEASE, "The landlord is Margaret Hill.", {"Margaret Hill": "Margaret Hale"}),
        (LEASE, "Brewster Homes manages the flat.", {"Brewster Homes": "Foxglove Homes"}),
        (LEASE, "- **Reference:** LS-2401", {"LS-2401": "LS-2041"}),
        (LEASE, "The rent rises by 3% each year.", {"3": "5"}),
        ("Sales were $4.2 million.", "Sales were $4.2 billion.", {"$4.2 billion": "$4.2 million"}),
        (LEASE, "Quiet hours begin at 23:30.", {"23:30": "22:30"}),
        (LEASE, "Quiet hours begin at 10:30 a.m.", {"10:30": ""}),
        (
            LEASE,
            "It says “pets are allowed with written consent”.",
            {"pets are allowed with written consent": PETS},
        ),
        (
            GERMAN,
            "Die Miete beträgt 1.450 € bei drei Monaten Frist.",
            {"1.450": "1.540,00", "drei": "zwei"},
        ),
        (GERMAN, "Anne Weber ist die Vermieterin der Wohnung.", {"Anne Weber": ""}),
        (GERMAN, "Der Vertrag beginnt in Marburg.", {"Marburg": "Kassel"}),
        (CHINESE, "每月租金为1450元，需提前三个月通知。", {"1450": "1540", "三": "两"}),
        (CHINESE, "房东是玛丽亚·约翰逊。", {"玛丽亚·约翰逊": "玛丽亚·安德森"}),
    ],
)
def test_what_is_not_in_the_source_is_doubted_with_the_nearest_that_is(source, answer, expected):
    assert nearest(answer, source) == expected


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        (LEASE, "The rent is 1.540,00 £, or £1540, and the notice is 2 months."),
        (LEASE, "There are 3 keys. The lease begins on March 3rd, 2026 (2026-03-03)."),
        (LEASE, "Rent and deposit come to £3,340, and the deposit is £260 more than the rent."),
        (LEASE, "A year of rent is £18,480. After a rise of 5% the rent is £1,617."),
        (LEASE, "The rent of £1,540 is 86% of the deposit of £1,800."),
        (LEASE, "There are 4 points:\n\n1. Rent\n2. Deposit\n3. Keys\n4. Pets"),
        (
            LEASE,
            "## Key Terms\n\n**Monthly Rent:** £1,540\n\nAdditionally, Ms Hale's flat has keys.",
        ),
        (LEASE, "| Lease Item | Amount Due |\n|---|---|\n| Rent | £1,540 |"),
        (LEASE, "Quiet hours begin at 10:30 pm. One of the keys is spare. See the PDF."),
        (LEASE, 'It says "Pets are not allowed … written consent." Use `x = 77` for the rent.'),
        (LEASE, "Dear Ms Hale,\n\nI give two months of notice.\n\nKind Regards,\n[Your Name]"),
        (LEASE, "There are 5 points on rent:\n1. Over 12 months it is £18,480, due by 10:30 PM."),
        (GERMAN, "Die monatliche Zahlung ist €1,540. Der Mietvertrag startet am 03.03.2026."),
        (GERMAN, "The rent is 1,540 euros, and the contract starts on 3 March 2026 in Kassel."),
        (GERMAN, "Die Miete ist hoch.\n- Separate Abrechnung ist nötig.\n- Große Belastung"),
        (CHINESE, "租金是1,540元，一共需要提前2个月。安德森是房东。"),
        ("Sales were 2,314,000 dollars.", "Sales were $2.3 million."),
        ("Die Nachtruhe gilt von 22 bis 6 Uhr.", "Quiet hours are from 10 PM to 6 AM."),
        ("Quiet hours begin at 10 pm.", "Die Nachtruhe beginnt um 22 Uhr."),
        ("The desk is open from 9 to 5 pm.", "It opens at 9 am and closes at 17:00."),
        ("Sales were 35000 yuan.", "Sales were 3.5万."),
        ("item,count,price\ntea,12,450\njam,3,200", "The price of tea is 450."),
    ],
)
def test_the_same_value_in_other_words_and_what_follows_from_it_are_not(source, answer):
    assert doubted(answer, source) == []


def test_the_questions_own_figures_and_names_are_not_doubted():
    question = "Can Priya pay £700 of the rent?"
    assert doubted("Priya can pay £700 of the rent, which leaves £840.", LEASE, question) == []


def test_a_count_of_things_in_a_photo_is_not_doubted():
    answer = "There are 7 chairs in the flat, and the rent is £999."
    assert doubted(answer, LEASE, has_pictures=True) == ["£999"]


def test_a_question_on_another_subject_is_not_held_against_the_files():
    answer, question = "Canberra has about 450,000 people.", "What is the capital of Australia?"
    assert doubted(answer, LEASE, question, is_surely_about_sources=False) == []
