"""What an empty chat shows: an invitation, or what is still needed before the first answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from inglenook.errors import Problem, Remedy
from inglenook.gateway.models import recommended_for
from inglenook.gateway.status import State
from inglenook.ui import theme
from inglenook.ui.icons import app_icon
from inglenook.ui.session import Session
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import remedy_label
from inglenook.ui.widgets.text import Label


class Welcome(QWidget):
    def __init__(
        self, session: Session, mend: Callable[[Problem], None], get_starters: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._mend = mend
        self._act: Callable[[], None] = lambda: None
        mark = QLabel()
        mark.setPixmap(app_icon().pixmap(48, 48))
        self.heading = Label(size=22, bold=True, wrap=True)
        self.body = Label(size=theme.BODY, tone="secondary", wrap=True)
        self.note = Label(tone="secondary", wrap=True)
        self.action = Button(on_click=lambda: self._act(), look=Look.OUTLINED, height=32)
        self.starters = Button("Try tiny models", on_click=get_starters, height=32)
        for label in (mark, self.heading, self.body, self.note):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._words = words = QWidget()
        words.setMaximumWidth(460)
        buttons = row(None, self.action, self.starters, None, spacing=8)
        words.setLayout(
            column(None, mark, 8, self.heading, self.body, 20, self.note, buttons, None, spacing=8)
        )
        box = row(None, words, None, margins=(20, 0, 20, 0))
        box.setStretchFactor(words, 100)
        self.setLayout(box)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._words.setVisible(self.height() > 260)

    def refresh(self, *, temporary: bool) -> None:
        session = self._session
        best = recommended_for(session.memory)
        get_best = Problem("", Remedy.GET_MODEL, best)
        heading, problem, note = "What's on your mind?", None, ""
        body = "Ask a question, or drop in a photo, a recording or a document."
        if (
            session.memory is not None
            and session.settings.local_only
            and not session.settings.can_search
        ):
            body += "\nNothing leaves this computer."
        no_model = not session.models and session.status.state is not State.STARTING
        if problem := session.status.problem:
            heading, body = "One thing is missing", problem.text
        elif no_model:
            heading, problem = "Get a model to talk to", get_best
            body = f"It downloads once, and then works offline. {best} suits this computer."
        elif temporary:
            heading = "Temporary chat"
            body = "Nothing here is written to the disk. It is gone when you quit Inglenook."
        elif session.models and all(model.toy for model in session.models):
            problem = get_best
            note = (
                f"The installed models are toys, and get much wrong.\nFor real answers, get {best}."
            )
        self.heading.setText(heading)
        self.body.setText(body)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        idle = session.progress is None
        self.action.setVisible(idle and bool(problem and problem.remedy))
        self.starters.setVisible(idle and no_model and not session.status.problem)
        if problem:
            self.action.set_label(remedy_label(problem))
            self._act = partial(self._mend, problem)
