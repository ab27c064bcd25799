"""Planned answers: the plan, who does each step, and what the answer is written from."""

import asyncio

import pytest

from inglenook.answering.options import TurnOptions
from inglenook.answering.plans.plan import Action, UnusablePlanError, tasks_in
from inglenook.composer.snapshot import Snapshot
from inglenook.store.parts import PlanStep, StepState
from inglenook.store.records import Attachment, Draft, Kind, Status, Thread
from tests.support import INPUTS, until
from tests.support.chats import ask, branch, texts
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held
from tests.support.plans import script_plan

PADDING = "The tenant keeps the hall clear. " * 30
LEASES = {"a.txt": f"{PADDING}Rent is 900.", "b.txt": f"{PADDING}Rent is 1150."}
CLAUSES = "".join(f"Clause {n} is about bins. " for n in range(100))
READ_BOTH = [("read", name, "the rent") for name in LEASES]


async def planned(engine, files=LEASES, text="How much dearer is b?", thread=None, model="chat:8b"):
    thread = engine.threads.latest(thread or Thread(titled=True))
    attached = [
        await engine.attachments.add_data(
            thread.id, name, data.encode() if isinstance(data, str) else data
        )
        for name, data in files.items()
    ]
    draft, options = Draft(text, tuple(attached)), TurnOptions(plans=True)
    return await engine.runner.send(thread, thread.leaf_id, draft, Snapshot(model), options=options)


def plan_steps(answer):
    return [part for part in answer.parts if isinstance(part, PlanStep)]


def rents(prompt):
    return Reply(["The rent is ", "1150." if "1150" in prompt else "900."])


async def test_the_answer_is_written_from_the_steps_results(engine, ollama):
    calls = [{"expression": "1150 - 900"}]
    script_plan(ollama, *READ_BOTH, ("calculate", "", "the gap"), calls=calls, notes=rents)
    answer = await planned(engine, thread=(thread := Thread(titled=True)))
    assert [step.title for step in plan_steps(answer)] == [
        "Made a plan of 3 steps",
        "1. Read a.txt: the rent",
        "2. Read b.txt: the rent",
        "3. Calculate: the gap · Calculated 1150 - 900 = 250",
    ]
    for step in plan_steps(answer):
        assert (step.state, step.model, step.seconds > 0) == (StepState.DONE, "chat:8b", True)
    assert ollama.helpers[0]["format"]["properties"]["steps"]["maxItems"] == 6
    assert "Rent is 1150" not in texts(ollama.helpers[1])[-1]
    assert "The rent is 900. [1]" in texts(ollama.helpers[3])[-1]
    sent = texts(ollama.questions[0])[-1]
    assert "The rent is 1150. [2]" in sent and "\n250" in sent and PADDING not in sent
    assert "In its own words: “Rent is 1150.”" in sent
    assert [each.title for each in answer.citations] == ["a.txt, all of it", "b.txt, all of it"]
    assert branch(engine, thread)[-1] == answer

    await ask(engine, thread, "Thanks", model="chat:8b")
    assert texts(ollama.questions[1])[: len(before := texts(ollama.questions[0]))] == before


async def test_a_picture_and_a_table_need_no_model_that_does_both(engine, ollama):
    ollama.models["eyes:4b"] = spec(4e9, ["vision"])
    files = {"tag.png": (INPUTS / "plain.png").read_bytes(), "sold.csv": "Item;Sum\nCup;1,5\nCup;2"}
    wrong, right = "SELECT sum(price) FROM sold", 'SELECT sum("sum") AS total FROM sold'
    steps = [("read", "sold.csv", "its total"), ("look", "tag.png", "the item")]
    calls = [{"sql": wrong}, {"sql": right}]
    script_plan(ollama, *steps, calls=calls, notes=lambda _: Reply(["A cup."]))
    answer = await planned(engine, files, model="auto")
    _, look, total = plan_steps(answer)
    assert (answer.model, look.model, total.model) == ("chat:8b", "eyes:4b", "chat:8b")
    assert total.table.rows == (("3.5",),)
    assert "A cup." in (retry := texts(ollama.helpers[-1])[-1]) and wrong in retry


async def test_a_model_that_calls_tools_is_given_the_steps_tool(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    call = Reply([], calls=[("calculate", {"expression": "6 * 7"})])
    script_plan(ollama, ("calculate", "", "the product"), notes=lambda _: call)
    answer = await planned(engine, {}, "Six sevens?")
    assert plan_steps(answer)[1].title.endswith("6 × 7 = 42")


async def test_a_long_document_is_read_in_part_and_both_are_told(engine, ollama):
    text = "".join(f"Clause {n} is about bins.\n\n" for n in range(3000)) + "The rent is 1150."
    script_plan(ollama, ("read", "b.txt", "the rent"), notes=rents)
    answer = await planned(engine, {"b.txt": text})
    assert " passages" in plan_steps(answer)[1].title
    assert "The rent is 1150." in answer.context and "(Read 1 of " in answer.context


async def test_a_file_that_is_no_table_after_all_is_read(engine, ollama):
    script_plan(ollama, ("calculate", "a.csv", "the rent"), notes=rents)
    answer = await planned(engine, {"a.csv": "Rent is 1150"})
    assert "Rent is 1150" in answer.context


@pytest.mark.parametrize("note", ["Please go ahead and share the text file.", ""])
@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("The rent is 640.", "The rent is 640."),
        (f"{CLAUSES}The rent is 640. {CLAUSES}", "The rent is 640."),
        (f"{CLAUSES}\n\n# Rent\n\n640 a month\n\n{CLAUSES}", "640 a month"),
        (f"Die Miete ist 640. {CLAUSES}", "Die Miete ist 640."),
    ],
    ids=["brief", "in the middle", "under a heading", "no word in common"],
)
async def test_a_files_own_words_are_passed_on_whatever_the_model_notes(
    engine, ollama, text, fact, note
):
    script_plan(ollama, ("read", "a.txt", "the rent"), notes=lambda _: Reply([note]))
    answer = await planned(engine, {"a.txt": text}, "What is the rent?")
    assert fact in texts(ollama.questions[0])[-1] and len(answer.context) < 2000
    assert plan_steps(answer)[1].model == ("" if text == fact else "chat:8b")


async def test_a_failed_step_is_shown_and_told_and_the_rest_go_on(engine, ollama):
    def notes(prompt):
        return Reply(status=500) if "Rent is 900" in prompt else rents(prompt)

    script_plan(ollama, *READ_BOTH, ("look", "p.png", "the date"), notes=notes)
    answer = await planned(engine, LEASES | {"p.png": (INPUTS / "plain.png").read_bytes()})
    failed, done, blind = plan_steps(answer)[1:]
    assert (failed.title, failed.state) == ("1. Failed. Read a.txt: the rent", StepState.FAILED)
    assert (done.state, answer.status) == (StepState.DONE, Status.DONE)
    assert "No installed model can see pictures" in blind.detail
    assert answer.context.count("This step failed.") == 2 and "do not guess" in answer.context


@pytest.mark.parametrize("reply", ["I would read both.", '{"steps": [{"do": "re', "[" * 5000])
async def test_an_unusable_plan_gives_the_ordinary_answer(engine, ollama, reply):
    ollama.helper = lambda _: Reply([reply])
    answer = await planned(engine)
    (only,) = plan_steps(answer)
    assert only.title == "Answered without a plan. The model gave no plan."
    assert answer.content == "Fine." and "Rent is 1150." in texts(ollama.questions[0])[-1]


async def test_a_step_that_copies_the_example_seeks_what_was_asked(engine, ollama):
    script_plan(ollama, *(("read", name, "Who signed it?") for name in LEASES))
    answer = await planned(engine)
    asked = branch(engine, Thread(answer.thread_id))[0].content
    titles = [step.title for step in plan_steps(answer) if "Who signed" not in step.title]
    assert [sum(name in each and asked in each for each in titles) for name in LEASES] == [1, 1]


async def test_steps_show_before_they_run_and_stop_ends_them(engine, ollama):
    script_plan(ollama, *READ_BOTH, notes=lambda _: held("The"))
    task = asyncio.ensure_future(planned(engine, thread=(thread := Thread(titled=True))))
    await until(lambda: len(ollama.helpers) == 2)
    states = [step.state for step in plan_steps(branch(engine, thread)[-1])]
    assert states == [StepState.DONE, StepState.RUNNING, StepState.WAITING]
    await engine.runner.stop(thread.id)
    assert ((await task).status, ollama.questions) == (Status.STOPPED, [])

    script_plan(ollama, *READ_BOTH)
    again = await engine.runner.regenerate(thread.id, task.result().parent_id, Snapshot())
    assert [step.state for step in plan_steps(again)] == [StepState.DONE] * 3


@pytest.mark.parametrize(
    ("small", "reader"),
    [
        ({"tokens_per_second": 40, "load_seconds": 2}, "small:3b"),
        ({"tokens_per_second": 4, "load_seconds": 2}, "chat:8b"),
        ({"tokens_per_second": 40, "load_seconds": 600}, "chat:8b"),
    ],
)
async def test_measured_speeds_and_loads_choose_the_model(engine, ollama, small, reader):
    ollama.models |= {"small:3b": spec(3e9), "tiny:135m": spec(1e8), "far:cloud": spec(2e9)}
    engine.gateway.measurements.note("chat:8b", tokens_per_second=5)
    engine.gateway.measurements.note("small:3b", **small)
    script_plan(ollama, *READ_BOTH)
    answer = await planned(engine)
    assert [step.model for step in plan_steps(answer)] == ["chat:8b", reader, reader]
    assert answer.model == "chat:8b"


async def test_steps_are_ordered_so_that_each_model_loads_once(engine, ollama):
    ollama.models["eyes:20b"], ollama.most_loaded = spec(9e9, ["vision"]), 1
    pictures = {name: (INPUTS / name).read_bytes() for name in ("plain.png", "sideways.jpg")}
    looks = [("look", name, "the words") for name in pictures]
    script_plan(ollama, looks[0], READ_BOTH[0], looks[1], READ_BOTH[1])
    await planned(engine, LEASES | pictures)
    assert [name for name, _ in ollama.loads] == ["chat:8b", "eyes:20b", "chat:8b"]


FILES = [Attachment(name, name, Kind.TEXT, 1) for name in ("Lease.pdf", "b.csv")]
OFFLINE = set(Action) - {Action.WEB}


def parsed(*steps, attached=()):
    reply = [dict(zip(("do", "file", "task"), step, strict=True)) for step in steps]
    return [task.title for task in tasks_in(reply, "Why?", FILES, attached, OFFLINE)]


def test_a_plan_is_mended_where_its_meaning_is_plain():
    steps = [("Look", "the lease", "rent"), ("read", "Lease.pdf", "rent"), ("write", None, "all")]
    assert parsed(*steps, attached=FILES) == ["Calculate from b.csv: Why?", "Read Lease.pdf: rent"]


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([("read", "/etc/passwd", "all")], "There is no file named"),
        ([("web", "", "the rent")], "cannot “web”"),
        ([("read", "", "the rent")], "which file"),
        ([("read", ["b.csv"], "x")], "no plan"),
        ([("write", "", "a poem")], "needs no steps"),
        ([("calculate", "", str(n)) for n in range(7)], "more than 6"),
    ],
)
def test_any_other_plan_is_refused_with_the_reason(steps, why):
    with pytest.raises(UnusablePlanError, match=why):
        parsed(*steps)
