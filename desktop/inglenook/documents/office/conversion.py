"""From anydoc's blocks to Markdown. Its own writer loses merged cells, and moves footnotes away."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from string import ascii_lowercase
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents import notation
from inglenook.documents.file import File, damaged
from inglenook.documents.reading import Reading, not_read

_LONGEST_RAISED = 30  # characters; more is a line that was only nudged
_ROMAN = dict(
    zip(
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        strict=True,
    )
)
_PICTURE_TYPES = re.compile(r"image/(png|jpe?g|gif|bmp|tiff|webp|avif|heic)")


def converted(
    file: File, data: bytes, kind: str, reading: Reading, *, styles_mean_position: bool = False
) -> str:
    """With `styles_mean_position`, bold stands for raised, italic for lowered, both for hidden."""
    # This function is local. Only anydoc's `to_markdown` can send a file to its makers.
    import anydoc

    try:
        document = anydoc.to_document(data, kind)  # type: ignore[arg-type]
    except anydoc.EncryptedError as error:
        raise file.locked() from error
    except anydoc.ResourceLimitError as error:
        raise too_large(file) from error
    except anydoc.UnsupportedError as error:
        raise InglenookError(
            tr("“{name}” is in too old a format. Save it as a PDF.", name=file.name)
        ) from error
    except anydoc.ConvertError as error:
        raise damaged(file.name) from error
    quote = "Speaker notes: " if kind in ("ppt", "pptx", "odp") else "> "
    return notation.finished(_Writer(document, reading, quote, styles_mean_position).whole())


def too_large(file: File) -> InglenookError:
    return InglenookError(
        tr("“{name}” is too large or too complex. Save it as a PDF.", name=file.name)
    )


class _Writer:
    def __init__(self, document: Any, reading: Reading, quote: str, positions: bool) -> None:
        self._document, self._reading, self._quote = document, reading, quote
        self._styles_mean_position = positions
        self._assets = document.assets
        self._stand_ins: dict[int, str] = {}  # by asset
        self._notes = {note.id: note for note in document.notes}
        self._numbers: dict[str, int] = {}  # of the notes that have been referred to
        self._due: list[str] = []

    def whole(self) -> str:
        """Each footnote follows its paragraph, so that a passage holds both."""
        written: list[str] = []
        for block in self._document.blocks:
            written += [self._block(block), *self._due_notes()]
        for key in list(self._notes):
            self._mark(key)
        return "\n\n".join(filter(None, [*written, *self._due_notes()]))

    def _due_notes(self) -> Iterator[str]:
        while self._due:
            if note := self._notes.get(key := self._due.pop(0)):
                yield f"[^{self._numbers[key]}]: {self._blocks(note.blocks, ' ')}"

    def _mark(self, key: str) -> str:
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers) + 1
            self._due.append(key)
        return f"[^{self._numbers[key]}]"

    def _blocks(self, blocks: Iterable[Any], between: str = "\n") -> str:
        return between.join(filter(None, map(self._block, blocks)))

    def _block(self, block: Any) -> str:
        match block.kind:
            case "heading":
                words = self._inlines(block.content, emphasis=False).strip()
                return words and f"{'#' * block.level} {words}"
            case "paragraph":
                return self._inlines(block.content).strip()
            case "list":
                return "\n".join(self._items(block.list))
            case "table":
                return self._table(block.table)
            case "block_quote":
                words = self._blocks(block.blocks)
                return words and self._quote + words
            case "code_block":
                return f"````\n{block.text.rstrip()}\n````"
            case "math":
                return f"$${block.text}$$"
        return ""

    def _items(self, listed: Any) -> Iterator[str]:
        for number, item in enumerate(listed.items, start=listed.start):
            label = item.marker_label or _label(listed.marker, number)
            yield f"{label} {self._blocks(item.blocks)}".replace("\n", "\n   ")

    def _table(self, table: Any) -> str:
        rows: list[list[str]] = []
        for slots in table.grid:
            rows.append(row := [])
            for slot in slots:
                if cell := slot.cell:
                    row.append(self._blocks(cell.blocks))
                else:
                    row.append(notation.merged(rows[slot.origin_row][slot.origin_col]))
        if max(map(len, rows), default=0) < 2:  # a frame, rather than a table
            return "\n\n".join(filter(None, (cell for row in rows for cell in row)))
        width = max(map(len, rows))
        return notation.table([row + [""] * (width - len(row)) for row in rows])

    def _inlines(self, inlines: Iterable[Any], *, emphasis: bool = True) -> str:
        written = []
        for style, run in groupby(inlines, _style_of):
            text, (bold, italic, struck) = "".join(map(self._inline, run)), style
            if self._styles_mean_position:
                text = _positioned(text, raised=bold, lowered=italic)
            elif emphasis and (bold or italic) and any(map(str.isalnum, text)):
                text = notation.wrapped(text, "**" if bold else "*")
            written.append(notation.STRUCK.format(text) if struck else text)
        return "".join(written)

    def _inline(self, inline: Any) -> str:
        match inline.kind:
            case "text":
                return str(inline.text)
            case "link":
                words, target = self._inlines(inline.content), inline.target
                is_worth_it = target.kind == "external" and words.strip() not in target.value
                return f"[{words}]({target.value})" if is_worth_it else words
            case "image":
                return self._picture(inline.source.asset_id, inline.alt or "")
            case "note_ref":
                return self._mark(inline.note_id)
            case "line_break":
                return "\n"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "☑" if inline.checked else "☐"
        return ""

    def _picture(self, number: int | None, caption: str) -> str:
        if number is None or not _PICTURE_TYPES.fullmatch(self._assets[number].media_type):
            self._reading.note(Say.DRAWING_UNREAD())
            return not_read("drawing or embedded object", caption)
        if number not in self._stand_ins:
            asset = self._assets[number]
            self._stand_ins[number] = self._reading.add_picture(lambda: asset.data, caption)
        return self._stand_ins[number]


def _positioned(text: str, *, raised: bool, lowered: bool) -> str:
    if raised == lowered or len(text) > _LONGEST_RAISED:
        return "" if raised and lowered else text
    return (notation.RAISED if raised else notation.LOWERED).format(text)


def _style_of(inline: Any) -> tuple[bool, bool, bool]:
    style = inline.style
    return (style.bold, style.italic, style.strike) if style else (False, False, False)


def _label(marker: str, number: int) -> str:
    if marker == "bullet":
        return "-"
    label = str(number)
    if marker.endswith("alpha") and 0 < number < 1000:
        label = ascii_lowercase[(number - 1) % 26] * ((number - 1) // 26 + 1)
    elif marker.endswith("roman") and 0 < number < 4000:
        label = ""
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            label += letters * times
    return f"{label.upper() if marker.startswith('upper') else label}."
