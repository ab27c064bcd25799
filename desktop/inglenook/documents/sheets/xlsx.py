"""Excel's XLSX."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from xml.etree.ElementTree import iterparse

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.xml_parts import Element, attribute, name_of
from inglenook.documents.reading import Layout, Reading, require_short
from inglenook.documents.sheets.formulas import mark_for
from inglenook.documents.sheets.number_formats import BUILT_IN, Show, shown_as, value_in
from inglenook.documents.sheets.sheet import MOST_COLUMNS, MOST_ROWS, NewSheet, Sheet
from inglenook.documents.sheets.size import check_xlsx

_BOOK = "xl/workbook.xml"
_ON = ("1", "true")
_POSITIONS = {"superscript": notation.RAISED, "subscript": notation.LOWERED}
_ESCAPE = re.compile(r"_x([0-9A-F]{4})_")


def recognises(file: File) -> bool:
    return _BOOK in file.parts


def read(file: File) -> Reading:
    reading, texts = Reading(layout=Layout.SHEETS), list[str]()
    for sheet in sheets(file, reading):
        texts.append(sheet.text(reading))
        require_short(file.name, sum(map(len, texts)))
    if any(path.startswith("xl/charts/") for path in file.parts):
        reading.note(Say.CHARTS_UNREAD())
    reading.text = "\n\n".join(texts)
    return reading


def sheets(file: File, reading: Reading, new_sheet: NewSheet = Sheet) -> Iterator[Sheet]:
    book, targets = xml.parsed(file, _BOOK), xml.related(file, _BOOK)
    shown = []
    for listed in book.iterfind("{*}sheets/*"):
        kind, path = targets[attribute(listed, "id")]
        if listed.get("state", "visible") != "visible":
            reading.note(Say.HIDDEN_CELLS())
        elif kind == "worksheet":
            shown.append((listed.get("name", ""), path))
    check_xlsx(file, (path for _, path in shown))
    reader = _SheetReader(file, reading, attribute(book.find("{*}workbookPr"), "date1904") in _ON)
    for name, path in shown:
        yield reader.read(new_sheet(file.name, name), path)


class _SheetReader:
    def __init__(self, file: File, reading: Reading, from_1904: bool) -> None:
        self._file, self._reading = file, reading
        self._strings = [
            _rich_text(each)
            for path in xml.related_of_kind(file, _BOOK, "sharedStrings")
            if path in file.parts
            for each in self._elements(path, "si")
        ]
        styles = xml.parsed(file, next(iter(xml.related_of_kind(file, _BOOK, "styles")), ""))
        codes = BUILT_IN | {
            int(each.get("numFmtId")): each.get("formatCode", "")
            for each in styles.iterfind("{*}numFmts/*")
        }
        forms = dict(enumerate(map(_form, styles.iterfind("{*}fonts/{*}font"))))
        self._from_1904 = from_1904
        self._shared_marks: dict[str, str] = {}  # of formulas that are written once for many cells
        self._formats = {
            str(number): (
                codes.get(int(each.get("numFmtId", 0)), ""),
                forms.get(int(each.get("fontId", 0)), "{}"),
            )
            for number, each in enumerate(styles.iterfind("{*}cellXfs/*"))
        }

    def read(self, sheet: Sheet, path: str) -> Sheet:
        number, writer = 0, value_in if sheet.holds_values else shown_as
        styles = {
            style: (writer(code, from_1904=self._from_1904), "{}" if sheet.holds_values else form)
            for style, (code, form) in ({"0": ("", "{}")} | self._formats).items()
        }
        merged = []
        for element in self._elements(path, "row", "col", "mergeCell", "autoFilter"):
            is_hidden = element.get("hidden") in _ON
            if (kind := name_of(element)) == "row":
                number = int(element.get("r") or number + 1)
                cells = self._cells(element, styles, sheet.holds_values)
                (sheet.add_hidden_row if is_hidden else sheet.add_row)(number, cells)
                if is_hidden and element.get("outlineLevel", "0") != "0":
                    sheet.unfold(range(number, number + 1))
            elif kind == "mergeCell":
                merged.append(_area(element.get("ref")))
            elif kind == "autoFilter":
                sheet.unfold(_filtered(element))
            elif is_hidden:
                last = min(int(element.get("max")), MOST_COLUMNS)
                sheet.hidden_columns.update(range(max(int(element.get("min")) - 1, 0), last))
        for table in xml.related_of_kind(self._file, path, "table"):
            for element in xml.parsed(self._file, table).iterfind("{*}autoFilter"):
                sheet.unfold(_filtered(element))
        for rows, columns in merged:
            sheet.merge(rows, columns)
        self._add_comments(sheet, path)
        self._add_drawings(sheet, path)
        return sheet

    def _elements(self, path: str, *names: str) -> Iterator[Element]:
        endings = tuple(f"}}{name}" for name in names)
        with self._file.zipped.open(path) as part:
            for _, element in iterparse(part):
                if element.tag.endswith(endings):
                    yield element
                    element.clear()

    def _cells(
        self, row: Element, styles: dict[str, tuple[Show, str]], with_marks: bool
    ) -> dict[int, str]:
        cells, column, value_tag = {}, -1, f"{row.tag[:-3]}v"
        for cell in row:
            place, kind, value = cell.get("r"), cell.get("t", "n"), cell.findtext(value_tag)
            column = _column(place.rstrip("0123456789")) if place else column + 1
            show, form = styles.get(cell.get("s", "0")) or styles["0"]
            if not value:
                text = self._without_value(cell) if len(cell) else ""
            elif kind == "n":
                text = show(float(value))
                if with_marks and len(cell) > 1:
                    text += self._mark(cell[0], column)
            elif kind == "s":
                text = self._strings[int(value)]
            else:
                text = ("TRUE" if value in _ON else "FALSE") if kind == "b" else value
            if text:
                cells[column] = text if form == "{}" else form.format(text)
        return cells

    def _mark(self, formula: Element, column: int) -> str:
        if not formula.text:
            return self._shared_marks.get(formula.get("si", ""), "")
        mark = mark_for(formula.text, column)
        if shared := formula.get("si"):
            self._shared_marks[shared] = mark
        return mark

    def _without_value(self, cell: Element) -> str:
        if (own := cell.find("{*}is")) is not None:
            return _rich_text(own)
        if (formula := cell.find("{*}f")) is None or cell.get("t") == "str":
            return ""
        self._reading.note(Say.NO_SAVED_RESULTS())
        return f"[no saved result: ={formula.text or '…'}]"

    def _add_comments(self, sheet: Sheet, path: str) -> None:
        for part in xml.related_of_kind(self._file, path, "comments"):
            for each in xml.parsed(self._file, part).iterfind("{*}commentList/*"):
                words = "".join(text.text or "" for text in each.iter("{*}t"))
                if words.startswith("[Threaded comment]"):  # after an apology for older Excel
                    words = words.partition("Comment:")[2]
                sheet.append_to_cell(*_place(each.get("ref")), notation.comment(words))

    def _add_drawings(self, sheet: Sheet, path: str) -> None:
        file = self._file
        for part in xml.related_of_kind(file, path, "drawing"):
            boxes = xml.parsed(file, part).iter("{*}txBody")
            sheet.remarks += notation.labelled("Text box", (" ".join(b.itertext()) for b in boxes))
            for picture in xml.related_of_kind(file, part, "image"):
                sheet.remarks.append(self._reading.add_picture(partial(file.part, picture)))


def _form(font: Element) -> str:
    """What text in this font is to be put into."""
    looks = {name_of(each): each.get("val", "1") for each in font}
    if looks.get("strike") in _ON:
        return notation.STRUCK
    return _POSITIONS.get(looks.get("vertAlign", ""), "{}")


def _rich_text(string: Element) -> str:
    text = ""
    for part in string:
        if part.tag.endswith("}t"):
            text += part.text or ""
        elif part.tag.endswith("}r"):  # and not "rPh", which gives the sound of Japanese
            font = part.find("{*}rPr")
            text += _form(() if font is None else font).format(part.findtext("{*}t") or "")
    if "_x" in text:
        text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)).replace("\x1f", " "), text)
    return text.strip()


@lru_cache(maxsize=2**14)
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _area(name: str) -> tuple[range, range]:
    (top, left), (bottom, right) = map(_place, (name.split(":") * 2)[:2])
    return range(top, bottom + 1), range(left, right + 1)


def _filtered(auto_filter: Element) -> range:
    """Some programs name only the header, or whole columns."""
    top, bottom, *_ = *map(int, re.findall(r"\d+", auto_filter.get("ref", ""))), 0, 0
    return range(top + 1, (bottom if bottom > top else MOST_ROWS) + 1)


def _place(name: str) -> tuple[int, int]:
    letters = name.rstrip("0123456789")
    return int(name[len(letters) :]), _column(letters)
