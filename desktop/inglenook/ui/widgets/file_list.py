"""The attachments of a message that has many."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from inglenook.common.phrases import Say
from inglenook.common.progress import file_size
from inglenook.common.stored_names import NOT_READ
from inglenook.common.translation import tr
from inglenook.store.records import Attachment
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label
from inglenook.ui.widgets.two_line_list import TwoLineList


class _Listed(NamedTuple):
    name: str
    state: str
    is_trouble: bool

    @classmethod
    def of(cls, file: Attachment) -> "_Listed":
        state = tr("Not read. Open it to see why") if file.is_stand_in else file_size(file.size)
        return cls(file.name.removesuffix(NOT_READ), state, file.is_stand_in)


class FileListDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        files: Sequence[Attachment],
        on_opened: Callable[[Attachment], None],
        on_removed: Callable[[list[Attachment]], None] | None,
    ) -> None:
        super().__init__(parent, tr("Attached files"), 560, 560)
        self._files, self._on_opened, self._on_removed = list(files), on_opened, on_removed
        self.heading, self.list = Label(size=17, bold=True), TwoLineList(tr("Attached files"))
        self.view = Button(tr("Open"), on_click=self._open)
        self.remove = Button(tr("Remove"), on_click=self._remove)
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)
        foot = row(None, self.view, self.remove, 4, done)
        self.setLayout(column(self.heading, self.list, foot, spacing=12, margins=MARGINS))
        self.list.selectionModel().selectionChanged.connect(self._show_buttons)
        self.list.activated.connect(self._open)
        self._show_files()

    def _show_files(self) -> None:
        self.heading.setText(Say.FILES(count=len(self._files)))
        self.list.show_rows([_Listed.of(each) for each in self._files])
        self._show_buttons()

    def _show_buttons(self) -> None:
        self.view.setVisible(len(chosen := self.list.selected) == 1)
        self.remove.setVisible(bool(chosen and self._on_removed))

    def _open(self) -> None:
        for number in self.list.selected[:1]:
            self._on_opened(self._files[number])
            self.accept()

    def _remove(self) -> None:
        assert self._on_removed
        chosen = set(self.list.selected)
        self._on_removed([self._files[number] for number in chosen])
        self._files = [file for number, file in enumerate(self._files) if number not in chosen]
        self.list.clearSelection()
        self._show_files()
