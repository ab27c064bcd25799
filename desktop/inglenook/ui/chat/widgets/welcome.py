"""What an empty chat shows: an invitation, or what is still needed before the first answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QWidget

from inglenook.common.errors import Problem, Remedy
from inglenook.common.progress import file_size
from inglenook.common.translation import tr
from inglenook.gateway.models.catalogue import recommended_for
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look import theme
from inglenook.ui.look.icons import app_icon
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import remedy_label
from inglenook.ui.widgets.text import Label

BRING_CHATS = tr("Import from ChatGPT or Claude")


def needs_setting_up(client: EngineClient) -> bool:
    if problem := client.status.problem:
        return problem.remedy is Remedy.GET_OLLAMA
    return client.has_looked and not client.models


class Welcome(QWidget):
    def __init__(
        self,
        client: EngineClient,
        mend: Callable[[Problem], None],
        import_chats: Callable[[], None],
    ) -> None:
        super().__init__()
        self._client = client
        self._mend = mend
        self._act: Callable[[], None] = lambda: None
        mark = QLabel()
        mark.setPixmap(app_icon().pixmap(48, 48))
        self.heading = Label(size=22, bold=True, wrap=True)
        self.body = Label(size=theme.BODY, tone="secondary", wrap=True)
        self.note = Label(tone="secondary", wrap=True)
        self.action = Button(on_click=lambda: self._act(), look=Look.OUTLINED, height=32)
        self.bring = Button(BRING_CHATS, on_click=import_chats, look=Look.ACCENT)
        self.bring.hide()  # once there are chats
        for label in (mark, self.heading, self.body, self.note):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._words = words = QWidget()
        words.setMaximumWidth(460)
        buttons = column(row(None, self.action, None), row(None, self.bring, None))
        words.setLayout(
            column(None, mark, 8, self.heading, self.body, 20, self.note, buttons, None, spacing=8)
        )
        box = row(None, words, None, margins=(20, 0, 20, 0))
        box.setStretchFactor(words, 100)
        self.setLayout(box)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._words.setVisible(self.height() > 260)

    def refresh(self, *, temporary: bool) -> None:
        client = self._client
        best = recommended_for(client.machine)
        heading, problem, note = tr("What's on your mind?"), None, ""
        body = tr("Ask a question, or drop in a photo, a recording or a document.")
        if (
            client.machine.memory is not None
            and client.settings.local_only
            and not client.settings.can_search
        ):
            body += "\n" + tr("Nothing leaves this computer.")
        if problem := client.status.problem:
            heading, body = tr("One thing is missing"), problem.text
        elif temporary:
            heading = tr("Temporary chat")
            body = tr("This chat is not saved. It is gone when you quit Inglenook.")
        elif client.models and all(model.trust.is_last_resort for model in client.models):
            problem = Problem("", Remedy.GET_MODEL, best.tag)
            note = tr(
                "The installed models are very small, and get much wrong.\nFor real answers, "
                "get {best} (about {size}).",
                best=best.tag,
                size=file_size(best.size),
            )
        self.heading.setText(heading)
        self.body.setText(body)
        self.note.setText(note)
        self.note.setVisible(bool(note))
        idle = client.downloads.job is None
        self.action.setVisible(idle and bool(problem and problem.remedy))
        if problem:
            self.action.set_label(remedy_label(problem))
            self._act = partial(self._mend, problem)
