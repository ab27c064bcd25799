"""Copy and Save, at the top of a block of code."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.markdown.pieces import Drawing, Pieces, spans_in
from inglenook.markdown.splitting import rejoined
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.look.icons import svg_image
from inglenook.ui.widgets.buttons import Button, CopyButton


class CodeButtons:
    def __init__(self, parent: QWidget, block: Callable[[], Pieces]) -> None:
        self._block = block
        self._place = (0, 0)
        self.save = Button(tr("Save"), tip=tr("Save it as a file"), size=theme.SMALL)
        self.copy = CopyButton(lambda: _code_in(block()), tr("Copy"), tr("Copy the code"))
        self.save.clicked.connect(self._pick_file)
        self.enlarge: Button | None = None
        for button in (self.save, self.copy):
            button.setParent(parent)
            button.resize(button.sizeHint())
            button.show()

    def place(self, right: int, top: int) -> None:
        if self.enlarge is None and _diagram_in(self._block()[:1]):
            self.enlarge = Button(tr("Enlarge"), on_click=self._show_large, size=theme.SMALL)
            self.enlarge.setParent(self.save.parentWidget())
            self.enlarge.resize(self.enlarge.sizeHint())
            self.enlarge.show()
            self._place = (0, 0)
        if (right, top) != self._place:
            self._place = (right, top)
            self.copy.move(right - self.copy.width(), top)
            self.save.move(self.copy.x() - self.save.width(), top)
            if self.enlarge:
                self.enlarge.move(self.save.x() - self.enlarge.width(), top)

    def remove(self) -> None:
        for button in filter(None, (self.save, self.copy, self.enlarge)):
            button.hide()
            button.deleteLater()

    def _show_large(self) -> None:
        from inglenook.markdown.diagrams import for_dark
        from inglenook.ui.widgets.viewers import DiagramViewer

        if diagram := _diagram_in(self._block()):
            svg = for_dark(diagram.svg) if theme.colours() is theme.DARK else diagram.svg
            scale = 3000 / max(diagram.width, diagram.height)
            image = svg_image(svg, round(diagram.width * scale), round(diagram.height * scale))
            DiagramViewer(self.save.window(), image).open()

    def _pick_file(self) -> None:
        from inglenook.documents.sheets.csv_text import without_formulas
        from inglenook.markdown.code import ending_for
        from inglenook.store.files import write_atomically
        from inglenook.ui.widgets.dialog import Question
        from inglenook.ui.widgets.files import pick_new

        # The window owns the dialogs, since a message's widgets go when it scrolls out of sight.
        lines, window = self._block(), self.save.window()
        name, text = f"code{ending_for(getattr(lines[0], 'language', ''))}", _code_in(lines)
        if diagram := _diagram_in(lines):
            name, text = "diagram.svg", diagram.svg
        if is_table := name.endswith((".csv", ".tsv")):
            name = name.replace("code", "table")

        def complain(problem: Problem) -> None:
            Question(window, tr("It was not saved"), problem.text, {}, tr("Close")).open()

        def save(path: Path) -> None:
            Tasks(complain).start(asyncio.to_thread(write, path))

        def write(path: Path) -> None:
            words = (
                f"\N{BYTE ORDER MARK}{without_formulas(text)}" if is_table else text
            )  # for Excel
            write_atomically(path, f"{words}\n".encode(errors="replace"), private=False)

        pick_new(window, tr("Save"), name, save)


def _diagram_in(lines: Pieces) -> Drawing | None:
    return next((span.formula for span in spans_in(lines) if span.formula), None)


def _code_in(lines: Pieces) -> str:
    return rejoined("\n".join("".join(span.text for span in spans_in((line,))) for line in lines))
