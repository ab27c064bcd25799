"""The rows of a CSV file, or of a workbook's text, found once and split only when shown."""

import csv
import io
import re
from array import array
from dataclasses import dataclass, field

from inglenook.documents.reading import MAX_CHARACTERS

_SHEET = re.compile(r"\[sheet: (.*)\]")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


@dataclass(slots=True)
class Grid:
    name: str
    text: str
    delimiter: str = ""  # of a CSV file
    starts: "array[int]" = field(default_factory=lambda: array("q"))  # of each row, in the text
    ends: "array[int]" = field(default_factory=lambda: array("q"))
    width: int = 1

    def add_row(self, start: int, end: int, cells: int) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.width = max(self.width, cells)

    def row(self, number: int) -> list[str]:
        line = self.text[self.starts[number] : self.ends[number]]
        if self.delimiter:
            return next(csv.reader(io.StringIO(line), delimiter=self.delimiter), [])
        if not line.startswith("|"):
            return [line]
        cells = _BETWEEN_CELLS.split(line)[1:-1]
        return [cell.strip().replace("\\|", "|").replace("<br>", "\n") for cell in cells]


def sheets_in(text: str) -> list[Grid]:
    grids: list[Grid] = []
    for found in re.finditer(r"(?m)^.*$", text):
        if named := _SHEET.fullmatch(line := found[0]):
            grids.append(Grid(named[1], text))
        elif grids and not line.startswith("| --- |"):
            grids[-1].add_row(*found.span(), line.count("|") - line.count("\\|") - 1)
    return grids


def csv_in(text: str) -> list[Grid]:
    # Commas count for half, since they may be decimal ones.
    sample = re.sub(r'"[^"]*"', "", text[:20_000])
    counts = {each: sample.count(each) for each in "\t;|,"} | {",": sample.count(",") // 2}
    grid = Grid("", text, max(counts, key=counts.__getitem__) if any(counts.values()) else ",")
    csv.field_size_limit(MAX_CHARACTERS)
    lines, start = io.StringIO(text), 0
    for cells in csv.reader(iter(lines.readline, ""), delimiter=grid.delimiter):
        grid.add_row(start, start := lines.tell(), len(cells))
    return [grid]
