"""Sheets, and the tables in documents, to calculate with. What is guessed gets a note."""

import re
from itertools import islice

ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
DOCUMENT_ENDINGS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".odp", ".tif", ".tiff")
LEAST_ROWS = 3  # with figures, for a document's table to be worth a query
_ROW_WITH_FIGURE = re.compile(
    r"\n(?=\|)[^\n]*?\| (?!(?:19|20)\d\d \|)[^|\d\n]{0,4}\d[\d.,'’\s]{0,30}+[^|\d\n]{0,6}\|"
)


def is_table(name: str) -> bool:
    return name.lower().endswith(ENDINGS)


def seems_to_hold_tables(text: str) -> bool:
    """Of figures, in a document's text. This is quick, and `in_documents` has the last word."""
    return len([*islice(_ROW_WITH_FIGURE.finditer(text), LEAST_ROWS)]) == LEAST_ROWS
