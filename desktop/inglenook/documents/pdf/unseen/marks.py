"""A page's annotations, as things that may lie over its words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from pypdfium2 import raw

from inglenook.documents.pdf.objects import Box, box_of_note, boxes_of_note

# Not a note's icon or a form's field, which lie where they happen to.
_DRAWINGS = (
    *(raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_CIRCLE, raw.FPDF_ANNOT_POLYGON, raw.FPDF_ANNOT_INK),
    *(raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_POLYLINE, raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_STAMP),
)


class Mark(NamedTuple):
    number: int
    kind: int
    box: Box
    redacted: list[Box]  # marked to be removed, which a viewer may show as a mere outline

    @property
    def is_drawing(self) -> bool:
        return self.kind in _DRAWINGS

    @property
    def may_cover(self) -> bool:
        return self.is_drawing or self.kind == raw.FPDF_ANNOT_FREETEXT

    @property
    def is_entry(self) -> bool:
        return self.kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)


def marks_on(page: Any) -> list[Mark]:
    found = []
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        with _opened(page, number) as note:
            if not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                kind = raw.FPDFAnnot_GetSubtype(note)
                redacted = boxes_of_note(note) if kind == raw.FPDF_ANNOT_REDACT else []
                found.append(Mark(number, kind, box_of_note(note), redacted))
    return found


@contextmanager
def switched_off(page: Any, marks: Iterable[Mark]) -> Iterator[None]:
    def switch() -> None:
        for number in numbers:
            with _opened(page, number) as note:
                flags = raw.FPDFAnnot_GetFlags(note)
                raw.FPDFAnnot_SetFlags(note, flags ^ raw.FPDF_ANNOT_FLAG_HIDDEN)

    numbers = [mark.number for mark in marks]
    switch()
    try:
        yield
    finally:
        switch()


@contextmanager
def _opened(page: Any, number: int) -> Iterator[Any]:
    note = raw.FPDFPage_GetAnnot(page, number)
    try:
        yield note
    finally:
        raw.FPDFPage_CloseAnnot(note)
