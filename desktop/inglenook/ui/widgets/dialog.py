"""What the dialogs share."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import move_focus
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row, size_within_screen
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import Label, as_window_title

MARGINS = (20, 20, 20, 16)


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent)
        self.setWindowTitle(as_window_title(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_within_screen(self, width, height)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)


class Question(Dialog):
    """The last choice is the one that is recommended."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        body: str,
        choices: Mapping[str, Callable[[], object]],
        leave: str = tr("Cancel"),
    ) -> None:
        super().__init__(parent, title, 480, 160)
        self.body = Label(body, tone="secondary", wrap=True)
        self.buttons = {}
        for label, action in choices.items():
            look = Look.FILLED if label == list(choices)[-1] else Look.OUTLINED
            self.buttons[label] = Button(label, on_click=self.accept, look=look, height=32)
            self.buttons[label].clicked.connect(lambda _=False, action=action: action())
        cancel = Button(leave, on_click=self.reject, height=32)
        foot = row(None, cancel, *self.buttons.values(), spacing=8)
        heading = Label(title, 17, bold=True, wrap=True)
        self.setLayout(column(heading, self.body, None, 8, foot, spacing=8, margins=MARGINS))
        self.setAccessibleDescription(body)
        self.resize(self.width(), self.heightForWidth(self.width()))
        cancel.setFocus()


class WorkingDialog(Dialog):
    """Has the engine do things, shows what goes wrong, and closes only once they are done."""

    def __init__(self, parent: QWidget, title: str, width: int, height: int) -> None:
        super().__init__(parent, title, width, height)
        self.notice = Notice()
        self.tasks = Tasks(self.complain)
        self._closing = Tasks(self.complain)
        self._complaints = 0

    def commit(self) -> None:
        """Starts saving whatever is still being typed."""

    def done(self, result: int) -> None:
        self.commit()
        self._closing.start(self._close_when_saved(result))

    async def _close_when_saved(self, result: int) -> None:
        complaints = self._complaints
        await self.tasks.finish()
        if complaints == self._complaints:  # a refusal gets read before the dialog goes
            super().done(result)

    def complain(self, problem: Problem) -> None:
        self._complaints += 1
        self.notice.say(problem.text)


def text_box(name: str, text: str = "", *, read_only: bool = False) -> QPlainTextEdit:
    box = QPlainTextEdit()
    box.setObjectName("field")
    box.setAccessibleName(name)
    box.setFont(theme.font(theme.CONTROL))
    box.setTabChangesFocus(True)
    box.setReadOnly(read_only)
    box.setPlainText(text)
    return box


def line_edit(name: str, placeholder: str = "") -> QLineEdit:
    edit = QLineEdit()
    edit.setAccessibleName(name)
    edit.setPlaceholderText(placeholder)
    edit.setFont(theme.font(theme.CONTROL))
    return edit


def labelled(label: str, description: str, field: QWidget) -> QWidget:
    if isinstance(field, Button):
        field.set_subject(label)
    else:
        field.setAccessibleName(label)
    about = Label(description, theme.SMALL, "secondary", wrap=True)
    box = row(column(Label(label), about, spacing=2), spacing=16)
    box.setStretch(0, 1)
    box.addWidget(field, alignment=Qt.AlignmentFlag.AlignVCenter)
    line = QWidget()
    line.setLayout(box)
    return line
