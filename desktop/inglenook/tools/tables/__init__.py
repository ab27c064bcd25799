"""Read-only SQL on the tables of a chat and its Space, as a tool."""

import re

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Job
from inglenook.common.phrases import Phrase, Say
from inglenook.common.stored_names import shown_source
from inglenook.common.translation import english, tr
from inglenook.tools.tables import jobs, results
from inglenook.tools.tables.files import attached, in_space
from inglenook.tools.tables.process import TableProcess
from inglenook.tools.tool import Arguments, Tool, ToolChat, ToolRequest, ToolResult

_SCHEMA = {
    "type": "object",
    "properties": {"sql": {"type": "string", "description": "One SQL SELECT statement"}},
    "required": ["sql"],
}
_QUOTED_OR_FROM_TABLE = re.compile(r"""'[^']*'|"[^"]*"|(\bFROM\s+)table\b""", re.IGNORECASE)


class TableQuery(Tool):
    name = "query_table"
    description = "Run SQL on the user's tables. Use it for any total, count or row of them."
    schema = _SCHEMA
    job = Job.QUERY_TABLES
    label = tr("Table lookup")

    def is_on(self, chat: ToolChat) -> bool:
        store = chat.store
        return bool(attached(store, chat.question) or in_space(store, chat.thread))

    def title(self, arguments: Arguments) -> Phrase:
        return Say.LOOKING_IN_TABLE()

    async def call(self, request: ToolRequest) -> ToolResult:
        chat, sql = request.chat, _as_meant(str(request.arguments["sql"]))
        files = [*attached(chat.store, chat.question), *in_space(chat.store, chat.thread)]
        async with TableProcess.of(chat.store.blobs, chat.thread.id) as process:
            try:
                await process.query(jobs.check, sql)
                sql, tables = await process.load(jobs.load, files, sql)
                result = await process.query(jobs.query, sql)
            except InglenookError as error:
                known = await process.load(jobs.names) if process.is_running else ""
                told = f"Error: {english(error)}\n{known}\nCorrect the SQL and try again."
                return ToolResult(told, Say.NOT_LOOKED_UP(), failed=True)
        names = list(dict.fromkeys(shown_source(table.source) for table in tables))
        notes = "".join(f"\n({english(note)})" for table in tables for note in table.notes)[
            : request.room // 3
        ]
        if not any(map(any, result.rows)):
            told = "No rows matched. Text has to match exactly, unless you use ILIKE."
            return ToolResult(told + notes, Say.LOOKED_IN(names=names, found=Say.NO_ROWS()))
        text = results.in_words(result, request.room - len(notes)) + notes
        title = Say.LOOKED_IN(names=names, found=results.gist(result))
        return ToolResult(text, title, table=result)


def _as_meant(written: str) -> str:
    """A small model may call its table just that, which SQL takes only in quotes."""
    sql = re.sub(r"^```(sql)?|```$", "", written.strip()).encode(errors="replace").decode()
    return _QUOTED_OR_FROM_TABLE.sub(lambda m: f'{m[1]}"table"' if m[1] else m[0], sql)
