"""A job's progress, and then how it ended."""

from functools import partial

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from inglenook.common.translation import tr, tr_n
from inglenook.ui.bridge.jobs import Ending, JobLine
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import ElidedLabel


class JobBar(QWidget):
    """Most windows never see a job, so its parts are made only for the first."""

    details_wanted = Signal(str)

    def __init__(self, line: JobLine) -> None:
        super().__init__()
        self._line = line
        self._told: Ending | None = None
        line.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        line = self._line
        if self.layout() is None and (line.job or line.ending):
            self._build()
        if self.layout():
            self._show_progress()
            self._show_ending()
        self.setVisible(bool(line.job or (line.ending and not self.notice.isHidden())))

    def skip_old_news(self) -> None:
        if self._line.ending:
            self.notice.hide()
            self.refresh()

    def _build(self) -> None:
        self.label = ElidedLabel()
        self.figures = ElidedLabel(size=theme.SMALL, tone="secondary")
        self._bar = QProgressBar(textVisible=False)
        self.cancel = Button(tr("Cancel"), on_click=self._line.cancel)
        words = column(None, self.label, self._bar, self.figures, None, spacing=6)
        self._running = QFrame()
        self._running.setObjectName("panel")
        self._running.setLayout(row(words, self.cancel, spacing=12, margins=(16, 10, 8, 10)))
        self.notice = Notice()
        self.notice.dismissed.connect(partial(self._line.say, None))
        self.setLayout(column(self.notice, self._running, spacing=8))

    def _show_progress(self) -> None:
        job, progress, waiting = self._line.job, self._line.progress, len(self._line.waiting)
        self._running.setVisible(job is not None)
        if job and progress:
            more = tr_n(
                "{step}, and then {count} more",
                "{step}, and then {count} more",
                waiting,
                step=progress.step,
            )
            self.label.setText(more if waiting else progress.step)
            self.figures.setText(progress.figures or tr("Working…"))
            self._bar.setAccessibleName(progress.step)
            self._bar.setMaximum(1000 if progress.total else 0)
            self._bar.setValue(min(progress.done * 1000 // (progress.total or 1), 1000))
            self.cancel.setVisible(job.stoppable)

    def _show_ending(self) -> None:
        line, ending = self._line, self._line.ending
        told, self._told = self._told, ending
        if ending is None:
            self.notice.hide()
        elif ending is told:
            return
        elif line.unfinished:
            label = tr("Try again") if line.failed else tr("Resume")
            mend = ending.problem and line.unfinished.mend(ending.problem)
            self.notice.say(ending.text, *(mend or (label, line.resume)), calm=not line.failed)
        elif ending.place:
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(ending.place))
            self.notice.say(ending.text, tr("Show"), show, calm=True)
        else:
            label = tr("See which") if ending.details else ""
            self.notice.say(
                ending.text, label, partial(self.details_wanted.emit, ending.details), calm=True
            )
