"""The texts, paths and pictures of a page, from the lowest to the topmost, and where each is."""

from collections.abc import Iterator, Sequence
from ctypes import addressof, c_float
from dataclasses import dataclass
from typing import Any

from pypdfium2 import PdfMatrix, raw

Box = tuple[float, float, float, float]  # left, bottom, right, top
_EDGES = [c_float() for _ in range(4)]
_AS_IT_IS = PdfMatrix()


@dataclass(slots=True, eq=False)
class Painted:
    handle: Any
    kind: int
    order: int
    outer: Any  # the matrix of the forms that it is inside
    box: Box  # on the unturned page

    @property
    def address(self) -> int:
        return addressof(self.handle.contents)

    @property
    def matrix(self) -> Any:
        return _matrix_of(self.handle).multiply(self.outer)


def painted_on(page: Any) -> list[Painted]:
    found = []
    handles = (raw.FPDFPage_GetObject(page, n) for n in range(raw.FPDFPage_CountObjects(page)))
    for order, (handle, kind, outer) in enumerate(_unpacked(handles, _AS_IT_IS)):
        raw.FPDFPageObj_GetBounds(handle, *_EDGES)
        left, bottom, right, top = _EDGES
        box = left.value, bottom.value, right.value, top.value
        found.append(
            Painted(handle, kind, order, outer, box if outer is _AS_IT_IS else outer.on_rect(*box))
        )
    return found


def _unpacked(handles: Iterator[Any], outer: Any) -> Iterator[tuple[Any, int, Any]]:
    """PDFium limits how deep forms go."""
    for handle in handles:
        if (kind := raw.FPDFPageObj_GetType(handle)) == raw.FPDF_PAGEOBJ_FORM:
            numbers = range(raw.FPDFFormObj_CountObjects(handle))
            inside = (raw.FPDFFormObj_GetObject(handle, n) for n in numbers)
            yield from _unpacked(inside, _matrix_of(handle).multiply(outer))
        else:
            yield handle, kind, outer


def _matrix_of(handle: Any) -> Any:
    raw.FPDFPageObj_GetMatrix(handle, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def boxes_of_note(note: Any) -> list[Box]:
    """One for each line that an annotation marks, or else its whole."""
    boxes, quad = [], raw.FS_QUADPOINTSF()
    for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(note), 200)):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, quad)
        boxes.append(
            around((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4))
        )
    return boxes or [box_of_note(note)]


def box_of_note(note: Any) -> Box:
    raw.FPDFAnnot_GetRect(note, rect := raw.FS_RECTF())
    return around((rect.left, rect.right), (rect.bottom, rect.top))


def around(xs: Sequence[float], ys: Sequence[float]) -> Box:
    return min(xs), min(ys), max(xs), max(ys)
