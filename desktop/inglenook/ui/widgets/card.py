"""A model, or something else to get, with the buttons that act on it."""

from PySide6.QtWidgets import QFrame

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import ElidedLabel, Label

_AS_CARDS_SAY = {
    **dict.fromkeys(("vision", "image", "images", "photo", "photos", "pictures"), tr("sees")),
    **dict.fromkeys(("audio", "speech", "voice"), tr("hears")),
    **dict.fromkeys(("thinking", "reasoning"), tr("thinks")),
    **dict.fromkeys(("code", "coding"), "programming"),
    "embedding": tr("finds by meaning"),
}


class Card(QFrame):
    def __init__(self, title: str, detail: str, *buttons: Button) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(title)
        self.buttons = buttons
        self.title = ElidedLabel(title, theme.BODY, bold=True)
        self.badge = Label(size=theme.SMALL, tone="good")
        self.detail = Label(detail, theme.SMALL, "secondary", wrap=True)
        self.warning = Label(size=theme.SMALL, tone="accent", wrap=True)
        heading = row(self.title, self.badge, None, spacing=8)
        self.words = column(heading, self.detail, self.warning, spacing=2)
        box = row(self.words, 8, *buttons, margins=(16, 10, 12, 10))
        box.setStretch(0, 1)
        self.setLayout(box)
        self.warning.hide()
        for button in buttons:
            button.set_subject(title)
            button.setMinimumWidth(button.sizeHint().width())

    def has_words(self, words: str) -> bool:
        text = f"{self.accessibleName()} {self.detail.text()}".casefold()
        typed = words.casefold().split()
        return all(
            word in text or _AS_CARDS_SAY.get(word, word).casefold() in text for word in typed
        )

    def warn(self, text: str) -> None:
        self.warning.setText(text)
        self.warning.setVisible(bool(text))
