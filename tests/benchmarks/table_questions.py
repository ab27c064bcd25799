"""Questions on small tables, from WikiTableQuestions, answered by a small model through SQL."""

import csv
import io
import json
import os
import re
import sys
from pathlib import Path

from inglenook.store.records import Thread
from tests.benchmarks import report
from tests.benchmarks.tools import engine_with, with_granite
from tests.support.chats import start
from tests.support.ollama.able_models import GRANITE

_MEASURE = f"Questions on a table answered rightly, {GRANITE}"


def _holds(text, wanted):
    """As a whole word or number: 2 is not in 2012, 2.5 or 2,000."""
    plain, wanted = (re.sub(r"(?<=\d),(?=\d{3})|\.0+\b", "", each) for each in (text, wanted))
    return bool(re.search(rf"(?i)(?<!\w)(?<!\d\.){re.escape(wanted)}(?!\w|\.\d)", plain))


async def is_answered(engine, case):
    csv.writer(text := io.StringIO()).writerows(case["rows"])
    thread = Thread(titled=True)
    file = await engine.attachments.add_data(thread.id, "results.csv", text.getvalue().encode())
    answer = await start(engine, thread, case["question"], file, memory=False)
    has_looked = any(use.table for use in answer.tool_uses)  # or else it was a lucky guess
    is_right = has_looked and _holds(answer.content, case["answer"])
    calls = [(use.arguments, use.result[:150]) for use in answer.tool_uses]
    print(is_right, case["question"], case["answer"], calls, repr(answer.content), file=sys.stderr)
    return is_right


def table_questions():
    if not (sets := os.environ.get("INGLENOOK_SETS")):
        report(_MEASURE, "skipped", beside="INGLENOOK_SETS is not set")
        return
    cases = json.loads((Path(sets) / "wtq.json").read_bytes())

    async def measure():
        async with engine_with(120) as engine:
            right = [await is_answered(engine, case) for case in cases]
        apart = f"{sum(right[1::2])} of the {len(right[1::2])} that nothing was tuned on"
        report(_MEASURE, f"{sum(right)} of {len(right)}", "≥ 8 of 20", apart)

    with_granite(measure)
