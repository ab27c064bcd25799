"""The attachments of the draft."""

import asyncio
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from inglenook.common.phrases import Say
from inglenook.common.progress import file_size
from inglenook.common.stored_names import shown_name
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Attachment, Kind
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.recording import RecordingView
from inglenook.ui.widgets.text import ElidedLabel
from inglenook.ui.widgets.thumbnail import SHOWN_APART, AttachmentHost, Thumbnail, list_files

_HEIGHT, _GAP, _LEAST_WIDTH = 48, 6, 200


class Chip(QFrame):
    progressed = Signal(str)  # from the engine's thread

    def __init__(self, parent: QWidget, name: str) -> None:
        super().__init__(parent)
        self.setObjectName("chip")
        self.attachments: tuple[Attachment, ...] = ()  # none while it is being read
        self.is_watched = False  # its scanned pages may be being read
        self.name = ElidedLabel(name)
        self.detail = ElidedLabel(tr("Reading…"), theme.SMALL, "secondary")
        self.remove = Button(icon="close", tip=tr("Remove {name}", name=name), height=24)
        self.stop = Button(icon="stop", tip=tr("Stop reading its pages"), height=24)
        words = column(None, self.name, self.detail, None, spacing=0)
        self.box = row(4, words, self.stop, self.remove, margins=(4, 3, 4, 3))
        self.box.setStretchFactor(words, 1)
        self.setLayout(self.box)
        self.progressed.connect(self.detail.setText)
        self.stop.hide()
        self.stop.clicked.connect(lambda: self.end_watching(tr("Stopped until you send it")))

    def end_watching(self, detail: str) -> None:
        self.is_watched = False
        self.stop.hide()
        self.detail.setText(detail)

    def show_progress(self, digest: str, progress: str) -> None:
        if self.is_watched and self.attachments[0].digest == digest:
            self.detail.setText(progress)
            self.stop.show()


class Chips(QScrollArea):
    changed = Signal()

    def __init__(self, host: AttachmentHost) -> None:
        super().__init__()
        self.chips: list[Chip] = []
        self._host = host
        self._sheet = QWidget()
        self._sheet.setObjectName("bare")
        self.setWidget(self._sheet)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return tuple(each for chip in self.chips for each in chip.attachments)

    def put(self, files: Sequence[Attachment], *, first: bool = False) -> None:
        """Many share one chip."""
        if not files:
            return
        if len(had := self.attachments) + len(files) <= SHOWN_APART:
            for index, file in enumerate(files, start=0 if first else len(self.chips)):
                self._fill(self.add(shown_name(file.name), index), file)
        else:
            for chip in [each for each in self.chips if each.attachments]:
                self._drop(chip)
            self._add_many((*files, *had) if first else (*had, *files))
        self.changed.emit()

    def fill(self, chip: Chip, attachment: Attachment) -> None:
        if len(self.attachments) < SHOWN_APART:
            self._fill(chip, attachment)
            self.changed.emit()
        else:
            self._drop(chip)
            self.put([attachment])

    def _add_many(self, files: tuple[Attachment, ...]) -> None:
        chip = self.add(Say.FILES(count=len(files)), 0)
        chip.attachments = files
        unread = sum(each.is_stand_in for each in files)
        chip.detail.setText(
            tr_n("{count:,} not read", "{count:,} not read", unread)
            if unread
            else file_size(sum(f.size for f in files))
        )
        chip.remove.icon_name = ""
        chip.remove.set_label(tr("Remove all"))
        chip.remove.set_tip(tr("Remove all"))
        listing = partial(list_files, self.window(), self._host, files, self._take_out)
        chip.box.insertWidget(0, Button("", "folder", tr("Show the files"), listing, height=38))

    def _take_out(self, files: list[Attachment]) -> None:
        gone = set(files)
        kept = [each for each in self.attachments if each not in gone]
        for chip in [each for each in self.chips if each.attachments]:
            self.remove(chip)
        self.put(kept, first=True)

    def add(self, name: str, index: int | None = None) -> Chip:
        chip = Chip(self._sheet, name)
        chip.remove.clicked.connect(lambda: self.remove(chip))
        self.chips.insert(len(self.chips) if index is None else index, chip)
        chip.show()
        self._arrange()
        self.ensureWidgetVisible(chip, 0, 0)
        return chip

    def _fill(self, chip: Chip, attachment: Attachment) -> None:
        chip.attachments = (attachment,)
        if attachment.kind is Kind.RECORDING:
            chip.name.hide()
            chip.detail.hide()
            chip.box.setStretch(1, 0)
            chip.box.insertWidget(0, RecordingView(attachment, self._host), stretch=1)
        else:
            chip.detail.setText(file_size(attachment.size))
            chip.box.insertWidget(0, Thumbnail(attachment, QSize(38, 38), self._host, radius=6))
        if attachment.kind is Kind.TEXT:
            for button in (chip.stop, chip.remove):
                button.clicked.connect(lambda: self._host.stop_reading(attachment))
            loading = asyncio.ensure_future(self._show_caveats(chip, attachment))
            chip.destroyed.connect(lambda: loading.cancel())

    async def _show_caveats(self, chip: Chip, document: Attachment) -> None:
        chip.is_watched = True
        self._host.progressed.connect(chip.show_progress)
        await self._host.watch_reading(document)
        if not chip.is_watched:
            return
        chip.end_watching(file_size(document.size))
        if caveats := (await self._host.about(document)).caveats:
            chip.detail.setText(" ".join(caveats))
            chip.detail.setProperty("tone", "accent")
            chip.detail.style().polish(chip.detail)

    def remove(self, chip: Chip) -> None:
        self._drop(chip)
        self.changed.emit()

    def _drop(self, chip: Chip) -> None:
        self.chips.remove(chip)
        chip.hide()
        chip.deleteLater()
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        width = self.viewport().width()
        columns = max(min((width + _GAP) // (_LEAST_WIDTH + _GAP), len(self.chips)), 1)
        step = (width + _GAP) // columns
        for index, chip in enumerate(self.chips):
            line, place = divmod(index, columns)
            chip.setGeometry(place * step, line * (_HEIGHT + _GAP), min(step - _GAP, 280), _HEIGHT)
        height = -(-len(self.chips) // columns) * (_HEIGHT + _GAP)
        self._sheet.resize(width, height)
        self.setFixedHeight(min(height, 2 * (_HEIGHT + _GAP)))
        self.setVisible(bool(self.chips))
