"""What people have added to a page: the entries of a form, comments and marks."""

import ctypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pypdfium2 import raw

from inglenook.documents import notation
from inglenook.documents.pdf.drawings import Drawings, upright_box
from inglenook.documents.pdf.objects import Box, boxes_of_note
from inglenook.documents.pdf.right_to_left import as_read
from inglenook.documents.pdf.unseen import Unseen
from inglenook.documents.pdf.words import GAP, PageText, Rule, Word

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_MARKS = {
    raw.FPDF_ANNOT_HIGHLIGHT: "Highlighted",
    raw.FPDF_ANNOT_UNDERLINE: "Underlined",
    raw.FPDF_ANNOT_SQUIGGLY: "Underlined",
    raw.FPDF_ANNOT_STRIKEOUT: "Struck out",
}
_UNWRITTEN = {
    raw.FPDF_ANNOT_INK: "[handwriting, not read]",
    raw.FPDF_ANNOT_STAMP: "[stamp, not read]",
}
_SIZE = 10


@dataclass(slots=True)
class Annotations:
    entries: list[Word] = field(default_factory=list)  # they take their place among the words
    comments: list[str] = field(default_factory=list)


def read(pdf: Any, page: Any, text: PageText, drawings: Drawings, unseen: Unseen) -> Annotations:
    """Adds to `drawings` the lines that strike words out."""
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        is_hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if not (is_hidden or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)):
            boxes, words = boxes_of_note(note), _value(note, "Contents")
            if kind == raw.FPDF_ANNOT_REDACT or (kind in _MARKS and unseen.is_under(boxes)):
                words = ""  # some programs copy the marked words into the comment
            if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
                entry = _entry(pdf.formenv, note) if kind == raw.FPDF_ANNOT_WIDGET else words
                entry = entry and GAP if index in unseen.covered_entries else entry
                found.entries += (
                    [_as_word(entry, upright_box(text.turn, boxes[0]))] if entry else []
                )
            elif kind in _MARKS:
                marked = " ".join(filter(None, map(text.within, boxes)))
                if marked or not unseen.is_under(boxes):
                    found.comments.append(
                        f"[{_MARKS[kind]}: {marked}]{words and notation.comment(words)}"
                    )
            elif words or kind in _UNWRITTEN:
                found.comments.append(
                    notation.comment(words, _value(note, "T")).strip()
                    if words
                    else _UNWRITTEN[kind]
                )
                drawings.has_chart |= not words
            for box in boxes if kind == raw.FPDF_ANNOT_STRIKEOUT else ():
                left, bottom, right, top = upright_box(text.turn, box)
                drawings.across.append(Rule(left, right, (bottom + top) / 2))
        raw.FPDFPage_CloseAnnot(note)
    return found


def _entry(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind == raw.FPDF_FORMFIELD_PUSHBUTTON:
        return ""
    if kind < 0:  # the file does not list its fields
        value = {"Off": "☐ not ticked", "": _value(widget, "V")}.get(
            _value(widget, "AS"), "☑ ticked"
        )
        return value and f"[{value}]"
    name, hint, value = (
        _string(partial(get, form, widget))
        for get in (
            raw.FPDFAnnot_GetFormFieldName,
            raw.FPDFAnnot_GetFormFieldAlternateName,
            raw.FPDFAnnot_GetFormFieldValue,
        )
    )
    if kind == raw.FPDF_FORMFIELD_RADIOBUTTON:  # its name is that of its whole group
        name = hint = ""
    if kind in _TICKED:
        value = "☑ ticked" if raw.FPDFAnnot_IsChecked(form, widget) else "☐ not ticked"
    elif options := range(max(raw.FPDFAnnot_GetOptionCount(form, widget), 0)):
        chosen = (n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n))
        value = (
            ", ".join(
                _string(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, n)) for n in chosen
            )
            or value
        )
    label = hint[:80] or (name if re.fullmatch(r"[^\W\d]+([ _-][^\W\d]+)*", name) else "")
    return f"[{f'{label}: ' * bool(label)}{value or 'blank'}]"


def _as_word(text: str, box: Box) -> Word:
    left, bottom, right, top = box
    base = max((bottom + top) / 2 - 0.35 * _SIZE, top - 1.8 * _SIZE)
    # Turning a line twice leaves it as it was, and it will be turned with the other words.
    return Word(as_read(text), left, min(right, left + len(text) * _SIZE / 2), base, _SIZE)


def _value(note: Any, key: str) -> str:
    return _string(partial(raw.FPDFAnnot_GetStringValue, note, key.encode()))


def _string(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(size := max(get(None, 0), 2))
    get(ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
