"""A row of a Markdown table, whose readers drop whatever lies past the last column."""

import re

_BAR = re.compile(r"(?<!\\)\|")
_CODE_OR_MATHS = re.compile(
    r"(`+)[^`]+\1|\\\(.{1,500}?\\\)|\$\$[^$]+\$\$|\$(?=\S)[^$]+(?<=\S)\$(?!\d)"
)


def cells_in(line: str) -> int:
    return len(_BAR.findall(line.strip(" >\t").removeprefix("|").removesuffix("|"))) + 1


def fitted(line: str, columns: int, inner_bar: str, *, is_header: bool = False) -> str:
    """With `inner_bar` in place of each bar that cannot be the end of a cell."""
    if cells_in(line) > columns:
        line = _CODE_OR_MATHS.sub(lambda found: inner_bar.join(_BAR.split(found[0])), line)
    if is_header or cells_in(line) <= columns:
        return line
    *cells, rest = _BAR.split(line, maxsplit=columns - (not line.lstrip(" >").startswith("|")))
    words = rest.rstrip(" |")
    return "|".join([*cells, inner_bar.join(_BAR.split(words)) + rest[len(words) :]])
