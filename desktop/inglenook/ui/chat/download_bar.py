"""The progress of a download, above the composer."""

from PySide6.QtWidgets import QFrame, QProgressBar

from inglenook.events import Event
from inglenook.gateway.status import DownloadChanged
from inglenook.ui.session import Session
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel, file_size


class DownloadBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.label = ElidedLabel()
        self._bar = QProgressBar(textVisible=False, maximum=1000)
        self.cancel = Button("Cancel", on_click=session.cancel_download)
        words = column(None, self.label, self._bar, None, spacing=6)
        self.setLayout(row(words, self.cancel, spacing=12, margins=(16, 8, 8, 8)))
        session.announced.connect(self._hear)
        self.hide()

    def _hear(self, event: Event) -> None:
        if not isinstance(event, DownloadChanged):
            return
        self.setVisible(event.progress is not None)
        if progress := event.progress:
            sizes = f": {file_size(progress.done)} of {file_size(progress.total)}"
            self.label.setText(progress.step + (sizes if progress.total else "…"))
            self._bar.setMaximum(1000 if progress.total else 0)
            self._bar.setValue(progress.done * 1000 // (progress.total or 1))
