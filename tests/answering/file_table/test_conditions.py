import pytest

from inglenook.store.records import Thread
from tests.support.chats import ask_at_length
from tests.support.file_tables import attach_folder, receipt, script_reading

BILLS = [
    ("Aldi", "2031-01-20", "€10.00"),
    ("Aldi", "2031-02-14", "€20.00"),
    ("Birch Bakery", "2031-02-20", "€60.00"),
    ("山田商店", "2030-12-01", "€5.00"),
]
ASKED = "Date, vendor and amount of each receipt, and the total"
ALL = "(all together): € 95.00, from 4 rows"


async def table_for(engine, ollama, folder, question, columns=("date", "vendor", "amount")):
    for number, bill in enumerate(BILLS):
        (folder / f"{number}.txt").write_text(receipt(*bill), "utf-8")
    script_reading(ollama, list(columns))
    return await ask_at_length(engine, Thread(), question, *await attach_folder(engine, folder))


def totals(answer):
    return [line.removeprefix("Total of amount").strip() for line in answer.file_table.totals]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    return folder


@pytest.mark.parametrize(
    ("condition", "groups"),
    [
        ("from Aldi only", ["(Aldi): € 30.00", "(the others): € 65.00"]),
        ("without aldi", ["(Aldi): € 30.00", "(the others): € 65.00"]),
        ("for Birch", ["(Birch): € 60.00", "(the others): € 35.00"]),
        ("山田商店だけ", ["(山田商店): € 5.00", "(the others): € 90.00"]),
        ("of those over €15", ["(over 15): € 80.00", "(under 15): € 15.00"]),
        ("for 2030", ["(2030): € 5.00", "(after 2030): € 90.00"]),
        ("for last month", ["(2031-02): € 80.00", "(before 2031-02): € 15.00"]),
    ],
)
async def test_what_the_question_names_gets_a_total_of_its_own(
    engine, ollama, folder, condition, groups
):
    answer = await table_for(engine, ollama, folder, f"{ASKED} {condition}")
    assert [line.partition(", from")[0] for line in totals(answer)[:-1]] == groups
    assert totals(answer)[-1] == ALL
    assert engine.threads.disk.messages.get(answer.id) == answer


async def test_two_conditions_hold_together_and_a_name_needs_no_column(engine, ollama, folder):
    question = "Date and amount of each receipt from Aldi in February 2031, and the total"
    answer = await table_for(engine, ollama, folder, question, ("date", "amount"))
    assert totals(answer)[0] == "(Aldi, 2031-02): € 20.00, from 1 row"


async def test_a_question_with_no_condition_gets_one_total(engine, ollama, folder):
    answer = await table_for(engine, ollama, folder, ASKED.replace("each receipt", "all 4"))
    assert totals(answer) == [": € 95.00, from 4 rows"]
