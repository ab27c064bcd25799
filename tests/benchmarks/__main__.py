import compileall
import sys

from tests.benchmarks import (
    checks,
    conversations_recalled,
    documents,
    hard_input,
    intents,
    languages,
    large_index,
    llama_server,
    memory,
    moving_in,
    network,
    ocr,
    pdf_tables,
    plans,
    prompts,
    quality,
    receipts,
    table_questions,
    talking,
    tools,
    window,
    xquad,
)
from tests.support import ROOT
from tests.support.display import virtual_display

BENCHMARKS = {
    "first-token": prompts.first_token,
    "speed": window.speed,
    "cpu": window.cpu,
    "launch": window.launch,
    "scale": window.scale,
    "stalls": window.stalls,
    "large-replies": window.large_replies,
    "large-files": hard_input.large_files,
    "documents": documents.documents,
    "pdf-tables": pdf_tables.pdf_tables,
    "ocr": ocr.ocr,
    "fuzz": hard_input.fuzz,
    "intents": intents.intents,
    "answer-language": languages.answer_languages,
    "memory": conversations_recalled.memory,
    "recall": large_index.recall,
    "space": large_index.space,
    "xquad": xquad.xquad,
    "checks": checks.checks,
    "real-answers": checks.real_answers,
    "receipts": receipts.receipts,
    "many-files": receipts.many_files,
    "talk": talking.talk,
    "writing": talking.writing,
    "recording": memory.recording,
    "find": moving_in.find,
    "delete": moving_in.delete,
    "import": moving_in.importing,
    "api": network.api,
    "sync": network.sync,
    "sync-breaks": network.sync_breaks,
    "llama-server": llama_server.check,
    "tools": tools.tools,
    "table-questions": table_questions.table_questions,
    "quality": lambda: (quality.quality(), plans.plans()),
    "plans": plans.plans,
}

compileall.compile_dir(ROOT / "desktop", quiet=1)  # as an installed app is
print("| Measure | Result | Target | Measured |\n|---|---|---|---|")
with virtual_display():
    for name in sys.argv[1:] or [each for each in BENCHMARKS if each != "plans"]:  # in "quality"
        BENCHMARKS[name]()
