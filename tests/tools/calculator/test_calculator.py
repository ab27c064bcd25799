import re
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.common.errors import InglenookError
from inglenook.store.parts import ToolState
from inglenook.store.records import Thread
from inglenook.tools.calculator import evaluation
from inglenook.tools.calculator.dates import in_words
from inglenook.tools.calculator.meaning import Reader, Sources
from inglenook.tools.calculator.notation import with_plain_numbers
from inglenook.tools.calculator.wording import worked_out
from tests.support.chats import ask, wants_calculator
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.questions import ORDINARY

EXACT = {
    "17 × 23": "391",
    "17 x 23 =": "391",
    "0.1 + 0.2": "0.3",
    "123456789123456789 * 1000000.01": "123456790358024680234567.89",
    "2^64": "18446744073709551616",
    "-2^2 + 3²": "5",
    "1/3 * 3": "1",
    "15% of 80": "12",
    "80 + 15%": "92",
    "80 * 15% - 2": "10",
    "10% + 5%": "0.15",
    "20% off $80": "64",
    "17 % 5": "2",
    "$1,240.50 * 2": "2481",
    "(1,000,000 + 1) / 2": "500000.5",
    "1.234,50 € + 0,5": "1235",
    "1 234 567 + 1": "1234568",
    "max(100,200,300)": "300",
    "sum(1,200, 3,400)": "4600",
    "round(1,234.567, 2)": "1234.57",
    "round(2.675,2)": "2.68",
    "round(2.5)": "3",
    "sqrt(1,000,000)": "1000",
    "√2.25 + math.sqrt(16)": "5.5",
    "27^(1/3)": "3",
    "5! + 2(3 + 4)": "134",
    "1.5 million / 3k": "500",
    "mean([1, 2, 6])": "3",
    "price = 12.5; count = 3\nprice * count": "37.5",
    "9.11 > 9.9": "False",
    "2024-03-01 - 2024-02-01": "29 days",
    "(2024-03-01 - 2024-02-02) / 7": "4",
    "days between 1 January 2024 and March 1, 2024": "60 days",
    "(date(2025, 1, 1) - datetime.date(2024, 1, 1)).days": "366 days",
    "March 1,2024 - 28.02.2024": "2 days",
    "2024-01-31 + 1 month": "Thursday, 29 February 2024",
    "'2024-01-01' + 90 days": "Sunday, 31 March 2024",
    "2 weeks before 25/12/2024": "Wednesday, 11 December 2024",
    "2024-01-01 + 2 * 3 weeks": "Monday, 12 February 2024",
    "date(2024, 1, 1) + timedelta(weeks=1, days=1)": "Tuesday, 9 January 2024",
    "weekday('1969-07-20')": "Sunday",
    "2024-01-01 22:30 + 90 minutes": "Tuesday, 2 January 2024, 00:00",
    "2024-01-02 08:00 - 2024-01-01 22:30": "9.5 hours",
}


def calculate(expression):
    return evaluation.calculate(with_plain_numbers(expression, Reader(expression, Sources())))


@pytest.mark.parametrize(("expression", "result"), EXACT.items())
def test_exact_results(expression, result):
    assert calculate(expression)[:2] == (result, True)


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2/3", "0.666666666667"),
        ("sqrt(2)", "1.41421356237"),
        ("10^20 / 3", "33333333333333333333.3333"),
        ("200000 * (0.05/12) / (1 - (1 + 0.05/12)^-360)", "1073.64324602"),
    ],
)
def test_a_rounded_result_says_so(expression, result):
    assert calculate(expression)[:2] == (result, False)


def test_today_is_known():
    before = date.today()
    results = {
        calculate(text).text for text in ("90 days from today", "datetime.date.today() + 90")
    }
    assert results <= {in_words(day + timedelta(90)) for day in (before, date.today())}


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / (2 - 2)", "divides by zero"),
        ("9^9^9^9", "too large"),
        ("1e999999999", "1,000 digits"),
        ("100000!", "1,000 digits"),
        ("0.5^1e9", "close to zero"),
        ("[1] * 10^9", "not a calculation"),
        ("1+" * 1500 + "1", "2,000 characters"),
        ("sqrt(-1)", "cannot be worked out"),
        ("2023-02-29 + 1", "cannot be worked out"),
        ("03/04/2024 + 1 day", "two dates"),
        ("max(1,000,2,000)", "thousands separators"),
        ("open(1)", "unknown"),
        ("(1).__class__", "not a calculation"),
        ("while 1: pass", "not a calculation"),
        ("", "not a calculation"),
    ],
)
def test_what_it_refuses(expression, cause):
    with pytest.raises(InglenookError, match=cause):
        calculate(expression)


@given(st.lists(st.sampled_from(" ".join(EXACT).split()), max_size=6))
def test_any_jumble_gives_a_result_or_a_reason(words):
    try:
        assert calculate(" ".join(words)).text
    except InglenookError as error:
        assert str(error)


async def test_the_use_shows_its_own_result_and_an_error_goes_back(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    calls = [("calculate", {"expression": text}) for text in ("17 * 23", "2/3", "1/0", 12)]
    ollama.replies.extend([Reply([], calls=calls), Reply(["It is 319."])])
    uses = (await ask(engine, Thread(), "Work it out")).tool_uses
    assert [(use.title, use.result) for use in uses] == [
        ("Calculated 17 × 23 = 391", "391"),
        ("Calculated 2/3 ≈ 0.666666666667", "About 0.666666666667"),
        ("Could not calculate 1/0", "Error: That divides by zero."),
        ("Calculated 12 = 12", "12"),
    ]
    assert uses[2].state is ToolState.FAILED


@pytest.mark.parametrize(("parameters", "for_a_joke"), [(350e6, 0), (3.1e9, 0), (4.7e9, 1)])
async def test_a_small_model_gets_it_for_sums_alone(engine, ollama, parameters, for_a_joke):
    ollama.models = {"any:latest": spec(parameters, ["tools"])}
    for question in ("Tell me a joke.", "What is 17 times 23?"):
        await ask(engine, Thread(), question)
    assert [len(request["tools"]) for request in ollama.questions] == [for_a_joke, 1]


def test_it_seems_wanted_for_sums_alone():
    sums = ["17*23?", "What is 15% of 80?", "Split 90 between three", "How many days until Easter?"]
    assert all(map(wants_calculator, sums))
    assert len(list(filter(wants_calculator, ORDINARY))) <= len(ORDINARY) // 10


@pytest.mark.parametrize(
    ("said", "is_flagged"),
    [
        ("It is $12,242.75.", True),
        ("It is 1,242.57.", True),
        ("It is $1,242.75.", False),
        ("Es sind 1.242,75 €.", False),
        ("1200.50 plus 42.25 is about 1,243.", False),
        ("That is a lot, for 2024.", False),
    ],
)
async def test_a_miscopied_result_is_corrected(engine, ollama, said, is_flagged):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    ollama.replies += [
        Reply([], calls=[("calculate", {"expression": "1200.50 + 42.25"})]),
        Reply([said]),
    ]
    shown = (await ask(engine, Thread(), "The total?")).content
    assert shown == (re.sub(r"\d[\d,.]*\d", "1,242.75", said) if is_flagged else said)


def test_numbers_in_a_letter_or_in_code_are_no_sum():
    letter = "I live at 14 Elm Road. Draft a letter about the boiler, broken since 3 December."
    code = "Why does this crash?\ndef mean(xs):\n    return xs[0] / 0"
    assert list(filter(wants_calculator, [letter, code])) == []
    assert wants_calculator("Write down 17 times 23")


@pytest.mark.parametrize(
    ("question", "expression", "told"),
    [
        ("90 Tage nach dem 3. März 2027?", "2027-03-30 + 90", "has the date 2027-03-03."),
        ("90 Tage nach dem 3. März 2027?", "2027-03-03 + 90", "1 June 2027"),
        ("Days from 3 March 2027 to the year's end?", "2027-12-31 - 2027-03-03", "303 days"),
        ("Ten days after 4/5/2027?", "date(2027, 4, 5) + 10", "15 April 2027"),
    ],
)
def test_a_miscopied_date_is_refused_once(question, expression, told):
    assert told in worked_out(expression, Sources([question])).text
    assert not worked_out(expression, Sources([question], was_refused=True)).failed


@pytest.mark.parametrize(("name", "is_run"), [("calculate", True), ("Ada", False)])
async def test_a_call_that_is_written_as_words_is_run(engine, ollama, name, is_run):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    written = f'{{"name": "{name}", "arguments": {{"expression": "17 * 23"}}}}\n\nIt is 12.'
    ollama.replies += [Reply([written]), Reply(["It is 391."])]
    answer = await ask(engine, Thread(), "What is 17 * 23?")
    assert answer.content == ("It is 391." if is_run else written)
    assert [use.result for use in answer.tool_uses] == ["391"] * is_run
