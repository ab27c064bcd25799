"""The tables of the ICDAR 2013 competition, in the folder that INGLENOOK_SETS names."""

import os
import re
import time
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from lxml import etree

from inglenook.documents import readers
from inglenook.documents.pages import pages_of
from tests.benchmarks import report


def plain(text):
    """The true cells have no marks for raised text, and keep the hyphens at the ends of lines."""
    text = unicodedata.normalize("NFKC", text.replace("<br>", "")).casefold()
    return "".join(filter(str.isalnum, text))


def true_rows(path):
    """Each row of two cells or more: its page, its cells, and whether one of them is wrapped."""
    for region in etree.parse(path).iter("region"):
        rows = defaultdict(list)
        for cell in sorted(region.iter("cell"), key=lambda each: int(each.get("start-col"))):
            if plain(text := cell.findtext("content", "").strip()):
                rows[cell.get("start-row")].append(text)
        for cells in (each for each in rows.values() if len(each) > 1):
            yield int(region.get("page")), cells, any("\n" in cell for cell in cells)


def rows_in(text):
    lines = (line for line in text.splitlines() if line.startswith("|"))
    return [[plain(cell) for cell in re.split(r"(?<!\\)\|", line)] for line in lines]


def arrives(cells, rows):
    """Each cell whole and alone, in order, in one row."""
    return any(all(plain(cell) in row for cell in cells) for row in map(iter, rows))


def measure(paths):
    counts = Counter()
    for path in paths:
        data, start = path.read_bytes(), time.process_time()
        pages = pages_of(readers.read(path.name, data, "").text)
        counts.update(seconds=time.process_time() - start, pages=len(pages))
        found = {number: rows_in(text) for number, text in pages.items()}
        for page, cells, is_wrapped in true_rows(path.with_name(f"{path.stem}-str.xml")):
            is_right = arrives(cells, found[page])
            counts.update(rows=1, right=is_right)
            counts.update(wrapped=is_wrapped, wrapped_right=is_wrapped and is_right)
    return counts


def pdf_tables():
    if not (sets := os.environ.get("INGLENOOK_SETS")):
        report("Rows of tables in PDFs", "skipped", beside="INGLENOOK_SETS is not set")
        return
    paths = sorted(Path(sets, "icdar").glob("*.pdf"))
    measure(paths[:1])  # loads the reader
    for half, some in (("tuned on", paths[::2]), ("held out", paths[1::2])):
        counts = measure(some)
        for what, right, count, target in [
            ("Rows of tables in PDFs", counts["right"], counts["rows"], "≥ 96%"),
            ("Those with wrapped cells", counts["wrapped_right"], counts["wrapped"], "≥ 85%"),
        ]:
            report(f"{what}, {half}", f"{right / count:.1%}", target, f"{right} of {count}")
        report(
            f"Reading a page, {half}",
            f"{1000 * counts['seconds'] / counts['pages']:.0f} ms",
            "< 50 ms",
            f"processor time; {counts['pages']} pages in {len(some)} files",
        )
