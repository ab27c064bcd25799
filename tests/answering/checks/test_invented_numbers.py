import pytest

from inglenook.store.records import Thread
from tests.support.chats import ask
from tests.support.checks import LEASE, check, doubted
from tests.support.mcp import calling
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply


def doubts(question, answer, *calculations):
    text = check(answer, question=question, calculations=calculations)
    return [text.text[each.start : each.end] for each in text.doubts]


@pytest.mark.parametrize(
    ("question", "expression", "result", "is_doubted"),
    [
        ("Was ist 1.249,90 mal 19 Prozent?", "1249 * 0.193", "241.057", True),
        ("Was ist 1.249,90 mal 19 Prozent?", "1249 * 0.19", "237.31", True),
        ("Wie viele Meilen sind 42,195 Kilometer?", "3202 - 2400", "802", True),
        ("Was ist 1.249,90 mal 19 Prozent?", "1249.90 * 0.19", "237.481", False),
        ("Add 19% to 840. I am 34.", "840 * 1.19", "999.6", False),
        ("How many miles are 42 km?", "42 * 0.621371", "26.097582", False),
        ("Flat 27 pays 845 a month. And in a year?", "845 * 12", "10140", False),
        ("Room 15 has forty chairs at 35 each.", "40 * 35", "1400", False),
    ],
)
def test_a_sum_with_the_wrong_numbers_is_doubted(question, expression, result, is_doubted):
    assert doubts(question, f"It is {result}.", (expression, result)) == [result] * is_doubted


@pytest.mark.parametrize(
    ("expression", "result", "said", "is_doubted"),
    [
        ("2027-03-30 + 90", "Monday, 28 June 2027", "28. Juni 2027", True),
        ("date(2030,5,1) - date(2027,3,1)", "1157 days", "1157", True),
        ("2027-03-03 + 90", "Tuesday, 1 June 2027", "1. Juni 2027", False),
    ],
)
def test_so_is_one_with_the_wrong_date(expression, result, said, is_doubted):
    found = doubts("90 Tage nach dem 3. März 2027?", f"Es ist {said}", (expression, result))
    assert found == [said] * is_doubted


def test_what_is_built_on_it_is_doubted_too():
    sums = ("1200 * 17", "20400"), ("20400 + 50", "20450")
    assert doubts("What is 1290 times 17, plus 50?", "It is 20,450.", *sums) == ["20,450"]


@pytest.mark.parametrize(
    ("expression", "result", "is_doubted"),
    [
        ("1450 * 12", "17400", True),
        ("1450", "1450", True),
        ("1540", "1540", False),
        ("3340 * 2", "6680", False),
    ],
)
def test_the_calculator_does_not_vouch_for_a_number_that_the_files_lack(
    expression, result, is_doubted
):
    told = {"question": "What do I pay?", "calculations": [(expression, result)], "told": [result]}
    assert doubted(f"You pay £{result}.", LEASE, **told) == [result] * is_doubted


async def test_it_needs_no_file(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    ollama.replies += [calling("calculate", expression="1249 * 0.193"), Reply(["About 241.06."])]
    (text,) = (await ask(engine, Thread(), "What is 19% of 1249.90?")).texts
    assert [each.why for each in text.doubts] == [
        "Check this result (its sum has a number that you did not give)"
    ]
