"""Asks how chats are to be exported, and then where."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QButtonGroup, QWidget

from inglenook.common.stored_names import shown_title
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Thread
from inglenook.transfer.markdown import file_name, plain_name
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.export.exporting import FORMATS, export_chats, print_chat
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.dialog import MARGINS, Dialog, labelled
from inglenook.ui.widgets.files import pick, pick_new
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel

_OTHERS = tr("Also add the questions and answers that you edited or regenerated.")


class ExportDialog(Dialog):
    def __init__(self, window: QWidget, client: EngineClient, threads: Sequence[Thread]) -> None:
        super().__init__(window, tr("Export"), 460, 250)
        self._window = window
        self._client = client
        self._threads = threads
        group = QButtonGroup(self)
        self.formats = {
            name: Button(name, look=Look.OUTLINED, height=32) for name in FORMATS.values()
        }
        for button in self.formats.values():
            button.setCheckable(True)
            group.addButton(button)
        self.formats["PDF"].setChecked(True)
        self.other_versions = Switch(tr("Other versions"))
        self.print = Button(tr("Print…"), on_click=self._print, height=32)
        self.export = Button(tr("Export…"), on_click=self._pick, look=Look.FILLED, height=32)
        heading = (
            tr_n("Export {count:,} chat", "Export {count:,} chats", len(threads))
            if threads[1:]
            else tr("Export “{title}”", title=shown_title(threads[0].title))
        )
        parts = (
            ElidedLabel(heading, 17, bold=True),
            row(*self.formats.values(), None, spacing=8),
            labelled(tr("Other versions"), _OTHERS, self.other_versions),
            None,
            row(
                self.print, None, Button(tr("Cancel"), on_click=self.reject, height=32), self.export
            ),
        )
        self.setLayout(column(*parts, spacing=16, margins=MARGINS))
        self.print.setVisible(len(threads) == 1)
        self.export.setFocus()

    def _print(self) -> None:
        others = self.other_versions.isChecked()
        self.accept()
        print_chat(self._window, self._client, self._threads[0], other_versions=others)

    def _pick(self) -> None:
        ending = next(each for each, name in FORMATS.items() if self.formats[name].isChecked())
        threads, others = self._threads, self.other_versions.isChecked()
        export = partial(export_chats, self._client, ending=ending, other_versions=others)

        def into(folders: Sequence[Path]) -> None:
            export({each: folders[0] / file_name(each, ending) for each in threads})

        self.accept()
        if threads[1:]:
            pick(self._window, tr("Export into"), into, folder=True)
        else:
            name = plain_name(shown_title(threads[0].title)) + ending
            pick_new(self._window, tr("Export"), name, lambda path: export({threads[0]: path}))
