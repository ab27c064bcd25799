import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.store.parts import Text
from tests.support.checks import LEASE, check

TABLE = "| Item | Cost |\n|---|---:|\n| Rent | {} |\n| Gas | {} |\n| **Total** | **{}** |"


@pytest.mark.parametrize(
    ("written", "right"),
    [
        ("17 × 23 = 381", "17 × 23 = 391"),
        ("So 17 * 23 = **381**. The answer is 381.", "So 17 * 23 = **391**. The answer is 391."),
        (r"$17 \times 23 = 381$", r"$17 \times 23 = 391$"),
        ("17 × 23 = 381, and 381 + 9 = 390.", "17 × 23 = 391, and 391 + 9 = 400."),
        ("£1,540 + £260 = £1,700", "£1,540 + £260 = £1,800"),
        ("12,50 € + 7,25 € = 19,25 €", "12,50 € + 7,25 € = 19,75 €"),
        ("(3 + 4) × 12 = 48 eggs", "(3 + 4) × 12 = 84 eggs"),
        ("£1,540 × 12 = £18,840", "£1,540 × 12 = £18,480"),
        ("12 · 1.540 € = 18.840 €", "12 · 1.540 € = 18.480 €"),
        ("£1,540 × 12 months = £18,840", "£1,540 × 12 months = £18,480"),
        ("所以17×23＝381元", "所以17×23＝391元"),
        ("Step 2: 17 × 23 = 381", "Step 2: 17 × 23 = 391"),
        ("25 + 17 = 32\n\nWater freezes at 32 °F.", "25 + 17 = 42\n\nWater freezes at 32 °F."),
        ("100 / 8 = 13.5", "100 / 8 = 12.5"),
        (
            TABLE.format("£640.00", "£85.50", "£715.50"),
            TABLE.format("£640.00", "£85.50", "£725.50"),
        ),
        (
            TABLE.format("1.200,00", "85,50", "1.385,50"),
            TABLE.format("1.200,00", "85,50", "1.285,50"),
        ),
        (TABLE.format("640", "-40", "620"), TABLE.format("640", "-40", "600")),
    ],
)
def test_code_corrects_what_it_can_know_and_keeps_the_models_words(written, right):
    text = check(written)
    assert (text.text, text.as_the_model_wrote) == (right, written)


@pytest.mark.parametrize(
    "right",
    [
        *("17 × 23 = 391", "10 / 3 = 3.33", "7 / 2 = 3 remainder 1", "45 / 60 = 75%"),
        *("x + 2 × 3 = 10", "2x + 3 = 7", "2^3 + 1 = 9", "3 + 4 = 2 + 5", "1/2 + 1/4 = 3/4"),
        *("101 + 11 = 1000 in binary", "9 + 5 = 2 (mod 12)", "80 + 15% = 92", "-3 + 5 = 2"),
        *("500 + 700 = 1.2 km", "30 + 45 = 1 hour and 15 minutes", "2020-2024 = 5 years"),
        *("`2 + 2 = 5`", "He wrote “2 + 2 = 5”.", "1.200 × 12 = 14.400", "3 - 5 = -2"),
        *("sqrt(9 + 16) = 5", "5! / 4 = 30", "1 1/2 + 1 = 2.5", "2(3 + 4) = 14"),
        *(r"$$1540 \times 12 = 18{,}480$$", r"$500 + 700 = 1\,200$", "15% of 200 + 50 = 80"),
        *("2 tickets at $15 + $5 = $35", "100 : 4 × 3 = 75", "2 ** 3 + 1 = 9", "–5 + 8 = 3"),
        *("1/2 ÷ 1/4 = 2", "3.14 × 25 = 78.54", "17.30 - 8.45 = 8.45 Stunden", "24/7 = 168 hours"),
        *("0.1 + 0.2 = 0.30000000000000004", "€50 + €20 = $76"),
        "| Qty | Price |\n|---|---|\n| 2 | $3.50 |\n| 1 | $4.00 |\n| Total | $11.00 |",
        TABLE.replace("Gas", "of which heating | 80 |\n| Gas").format("800", "200", "1,000"),
        TABLE.replace("Gas", "Discount | 3 |\n| Coupon").format("30", "2", "25"),
        TABLE.format("€500", "€400", "$980"),
        TABLE.format("640", "85", "725"),
        TABLE.format("640", "40", "600"),  # a discount
        TABLE.format("2 kg", "500 g", "2.5 kg"),
        TABLE.format("640", "…", "900"),
        TABLE.replace("Total", "Water").format("640", "85", "700"),
        TABLE.replace("Gas", "Subtotal").format("640", "640", "768"),
    ],
)
def test_what_is_right_or_cannot_be_judged_is_left(right):
    assert check(right) == Text(right)


@pytest.mark.parametrize(
    ("written", "offered"),
    [
        ("A common mistake is to write 2 + 3 × 4 = 20. The right answer is 14.", "14"),
        ("True or false?\n1. 6 × 7 = 43", "42"),
        ("Winston is made to accept that 2 + 2 = 5.", "4"),
        ("In base 8: 25 + 17 = 44", "42"),
        ("The square root of 16 + 9 = 13", "25"),
    ],
)
def test_a_sum_that_may_be_meant_so_is_doubted_and_not_changed(written, offered):
    text = check(written)
    assert (text.text, [each.nearest for each in text.doubts]) == (written, [offered])


@pytest.mark.parametrize(
    ("answer", "sum_", "result"),
    [
        ("You earn $1,576.25 in interest.", "10000*1.05**3", "11576.25"),
        ("With the £50 fee added, you pay £1,284.", "617*2", "1234"),
        ("He turns 40 in 2025.", "1985+41", "2026"),
    ],
)
def test_a_step_beyond_the_calculators_result_is_no_miscopy(answer, sum_, result):
    assert check(answer, results=[result], sums=[sum_]).text == answer


def test_a_wrong_sum_that_the_user_asks_about_and_a_files_own_total_are_left():
    assert not check("No: 17 × 23 = 381 is wrong.", question="Is 17 × 23 = 381?").corrections
    assert not check(TABLE.format(640, 85, 800), "Rent 640, gas 85, water 75: 800.").corrections


def test_the_last_word_of_an_answer_that_was_stopped_is_not_judged():
    text = check("So 17 × 23 = 39", LEASE, is_whole=False)
    assert (text.text, text.corrections) == ("So 17 × 23 = 39", ())


@given(
    st.lists(
        st.sampled_from([*"0123456789 ,.+×=|-\n[]*“”%£:/", "Total", "---", "Hale"]), max_size=60
    )
)
def test_any_text_can_be_checked_and_every_finding_is_inside_it(pieces):
    text = check("".join(pieces), LEASE)
    assert all(
        0 <= each.start < each.end <= len(text.text) for each in text.doubts + text.corrections
    )
