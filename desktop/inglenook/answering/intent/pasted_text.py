"""The part of a message that the user wrote, as far as its form tells."""

import re

_MOST_CHARACTERS = 20_000  # that are looked at
_SET_OFF = re.compile(
    r"```.*?(?:```|\Z)|\"\"\".*?\"\"\"|-----BEGIN.*?(?:-----END[^\n]*|\Z)"
    r"|(?<!\S)[\"“„«][^\"“”«»]{120,3000}[\"”“»]",
    re.DOTALL,
)
_MACHINE_LINE = re.compile(
    r"^(?:>|[ \t]*(?:Traceback \(|File \".*\", line \d|at \S+ ?\(.*\)$|at \S+:\d|Caused by:|\$ "
    r"|During handling of|The above exception|\[?\d{4}-\d\d-\d\d[T ]\d\d:|goroutine \d|#\d+ +0x"
    r"|(?:def|class|import|function|const) \S.*[:{;)]$|(?:from \S+ )?import [\w.]+$|[{}]"
    r"|\[?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL)\b|npm (?:ERR|error)|thread '.*' panicked"
    r"|(?:Uncaught )?[\w.$]*(?:Error|Exception|Warning)\b[^\n:]{0,40}:|Exception in thread"
    r"|(?:error|fatal|panic|warning)(?:\[\w+\])?:|\S+:\d+:\d*:? )).*\n?(?:[ \t]+\S.*\n?)*",
    re.MULTILINE,
)
_BARE_SEPARATOR = re.compile(r"[;,](?!\s|\d{3}\b)")
# A mail's header, a greeting on a line of its own, or a colon that hands over what follows.
_HANDED_OVER = re.compile(
    r"^[A-Z][a-z]+: .*@|^[^\W\d]+(?: [^\W\d]+\.?){0,3},[ \t]*$|(?<=[:：])[ \t]*$", re.MULTILINE
)


def own_paragraphs(message: str) -> list[str]:
    prose = _MACHINE_LINE.sub("\n", _SET_OFF.sub("\n", message[:_MOST_CHARACTERS]))
    prose = "\n".join(line for line in prose.split("\n") if not _is_table_row(line))
    if handed_over := _HANDED_OVER.search(prose):
        prose = prose[: handed_over.start()]
    return [each for line in prose.split("\n\n") if (each := line.strip())]


def _is_table_row(line: str) -> bool:
    """From a spreadsheet, Markdown or a CSV file."""
    is_csv = len(_BARE_SEPARATOR.findall(line)) > max(line.count(" ") // 3, 1)
    return "\t" in line.strip() or line.count("|") > 1 or is_csv
