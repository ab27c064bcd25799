"""Slash commands, and the menu that completes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from inglenook.common.translation import tr
from inglenook.ui.composer.editor import Editor
from inglenook.ui.look import theme
from inglenook.ui.widgets.choices import persona_label, value_words

_ROWS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    about: str
    run: Callable[[str], object]  # with whatever follows the name
    choices: Callable[[], Sequence[str]] = tuple
    takes_text: bool = False


def find_command(text: str, commands: Sequence[Command]) -> tuple[Command, str] | None:
    """None for anything else that starts with a slash, such as a path: that is a message."""
    word, *rest = text.split(maxsplit=1) or [""]
    for command in commands:
        if word.lower() == f"/{command.name}":
            return command, "".join(rest).strip()
    return None


def completions(text: str, commands: Sequence[Command]) -> list[tuple[str, str]]:
    """Each as the whole text that it would leave, and a few words about it."""
    word, space, rest = text.lower().partition(" ")
    if not word.startswith("/") or "\n" in text:
        return []
    if not space:
        return [
            (f"/{c.name}" + (" " if c.takes_text or c.choices() else ""), c.about)
            for c in commands
            if f"/{c.name}".startswith(word)
        ]
    choices = [choice for c in commands if word == f"/{c.name}" for choice in c.choices()]
    matching = [
        choice for choice in choices if rest.strip() in f"{choice} {_label(choice)}".lower()
    ]
    matching.sort(key=lambda choice: choice.lower() != rest.strip())
    return [(f"{word} {choice}", _label(choice)) for choice in matching]


def _label(choice: str) -> str:
    """What the window calls it, if that is another word."""
    labels = (value_words(choice), persona_label(choice))
    return next((each for each in labels if each.casefold() != choice.casefold()), "")


class SlashMenu(QListWidget):
    """Floats over the transcript. The editor keeps the focus, and passes the keys on."""

    toggled = Signal()

    def __init__(self, parent: QWidget, editor: Editor, commands: Sequence[Command]) -> None:
        super().__init__(parent)
        self.setObjectName("popup")
        self.setAccessibleName(tr("Commands"))
        self.setFont(theme.font(theme.CONTROL))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(4, 4, 4, 4)
        self._editor = editor
        self._commands = commands
        composer = editor.parentWidget()
        assert composer
        self._composer = composer
        composer.installEventFilter(self)
        editor.textChanged.connect(self._offer)
        editor.intercept = self._take_key
        self.itemClicked.connect(lambda item: self._complete(item, submit=True))
        self.hide()

    def setVisible(self, visible: bool) -> None:
        changed = visible == self.isHidden()
        super().setVisible(visible)
        if changed:
            self.toggled.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Move and not self.isHidden():
            self._place()
        return super().eventFilter(watched, event)

    def _offer(self) -> None:
        short = self._editor.document().characterCount() < 200
        offered = completions(self._editor.toPlainText(), self._commands) if short else []
        self.clear()
        self.setVisible(bool(offered))
        if not offered:
            return
        for text, about in offered:
            item = QListWidgetItem(f"{text.strip()}   ·   {about}" if about else text, self)
            item.setData(Qt.ItemDataRole.UserRole, text)
        self.setCurrentRow(0)
        self._place()
        self.raise_()

    def _place(self) -> None:
        height = self.sizeHintForRow(0) * min(self.count(), _ROWS_SHOWN) + 12
        self.resize(min(self._composer.width(), 480), height)
        self.move(self._composer.pos() - QPoint(0, height + 6))

    def _take_key(self, event: QKeyEvent) -> bool:
        key = event.key()
        if self.isHidden() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return False
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if key == Qt.Key.Key_Down else -1
            self.setCurrentRow((self.currentRow() + step) % self.count())
        elif key in (Qt.Key.Key_Tab, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._complete(self.currentItem(), submit=key != Qt.Key.Key_Tab)
        elif key == Qt.Key.Key_Escape:
            self.hide()
        else:
            return False
        return True

    def _complete(self, item: QListWidgetItem, *, submit: bool) -> None:
        text, typed = item.data(Qt.ItemDataRole.UserRole), self._editor.toPlainText()
        found = find_command(typed, self._commands)
        self._editor.set_text(text)
        if submit and (not text.endswith(" ") or (found and found[0].takes_text)):
            self._editor.submitted.emit()
