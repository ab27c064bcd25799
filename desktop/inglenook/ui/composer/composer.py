"""The rounded box at the foot of a chat."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from inglenook.common.translation import tr
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.splitting import plain
from inglenook.store.records import Draft
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.composer.chips import Chips
from inglenook.ui.composer.controls import Controls
from inglenook.ui.composer.dictate_button import DictateButton
from inglenook.ui.composer.editor import Editor
from inglenook.ui.transcript.rich_text import RichText
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import add_item, new_menu, pop_up
from inglenook.ui.widgets.text import keys_label
from inglenook.ui.widgets.thumbnail import AttachmentHost

_BUTTONS_WIDTH, _EYE_WIDTH = 164, 34
_NARROWEST_WITH_PREVIEW = 500  # below that, the model's name needs the room


class Preview(QScrollArea):
    """The draft, with its Markdown drawn."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("preview")
        self.text = RichText()
        self.text.setAccessibleName(tr("Preview"))
        self.text.grew.connect(self._fit)
        self.setWidget(self.text)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_pieces(self, pieces: Pieces) -> None:
        self.text.show_pieces(pieces or plain(tr("Nothing to preview yet.")))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        width = self.width() - 12
        self.text.resize(width, self.text.fit(width))
        self.setFixedHeight(min(self.text.height() + 4, 200))


class Composer(QFrame):
    changed = Signal()
    submitted = Signal()
    stopped = Signal()
    hidden = Signal()
    files_wanted = Signal()
    folder_wanted = Signal()
    screenshot_wanted = Signal()

    def __init__(self, client: EngineClient, host: AttachmentHost, editor: Editor) -> None:
        super().__init__()
        self.setObjectName("composer")
        self._client = client
        self._busy = False
        self.preview: Preview | None = None
        self.chips = Chips(host)
        self.editor = editor
        self.controls = Controls(client)
        self.attach = Button("", "plus", tr("Attach files or a screenshot"), self._offer, height=32)
        self.show_preview = Button(icon="eye", tip=tr("Preview Markdown"), height=32)
        self.show_preview.setCheckable(True)
        self.dictate = DictateButton()
        self.talk = Button("", "talk", tr("Talk ({keys})", keys=keys_label("Ctrl+T")), height=32)
        self.talk.radius = 16
        self.send = Button("", "send", tr("Send"), self._send_or_stop, look=Look.FILLED, height=32)
        self._upper = column(self.chips, self.editor, margins=(6, 0, 6, 0))
        buttons = row(
            self.attach,
            self.show_preview,
            self.controls,
            self.dictate,
            self.talk,
            2,
            self.send,
            spacing=2,
        )
        buttons.setStretchFactor(self.controls, 1)
        self.setLayout(column(self._upper, buttons, spacing=12, margins=(10, 14, 10, 10)))

        self._preview_timer = QTimer(self, singleShot=True, interval=80)
        self._preview_timer.timeout.connect(lambda: client.tasks.start(self._refresh_preview()))
        self.show_preview.toggled.connect(self._toggle_preview)
        self.editor.submitted.connect(self.submitted)
        self.editor.textChanged.connect(self._edited)
        self.editor.focused.connect(partial(self._flag, "focused"))
        self.chips.changed.connect(self._edited)

    @property
    def draft(self) -> Draft:
        return Draft(self.editor.toPlainText(), self.chips.attachments)

    def take_draft(self) -> Draft:
        draft = self.draft
        self.editor.clear()
        for chip in list(self.chips.chips):
            self.chips.remove(chip)
        return draft

    def put_draft(self, draft: Draft) -> None:
        """In front of whatever has been typed or dropped meanwhile."""
        if draft.text:
            typed = self.editor.toPlainText()
            gap = " " if typed[:1].strip() and draft.text[-1].strip() else ""
            self.editor.set_text(draft.text + gap + typed)
        self.chips.put(draft.attachments, first=True)

    def set_busy(self, busy: bool) -> None:
        if busy != self._busy:
            self._busy = busy
            self.send.icon_name = "stop" if busy else "send"
            self.send.set_tip(tr("Stop") if busy else tr("Send"))
            self.send.update()

    def set_dropping(self, dropping: bool) -> None:
        self._flag("dropping", dropping)

    def _flag(self, name: str, on: bool) -> None:
        self.setProperty(name, on)
        self.style().polish(self)
        self.update()

    def fit_controls(self) -> None:
        has_eye = self.width() >= _NARROWEST_WITH_PREVIEW or self.show_preview.isChecked()
        self.show_preview.setVisible(has_eye)
        self.controls.fit_to(self.width() - _BUTTONS_WIDTH - _EYE_WIDTH * has_eye)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.fit_controls()

    def hideEvent(self, _event: QHideEvent) -> None:
        self.hidden.emit()

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self.editor.setFocus()

    def _offer(self) -> None:
        menu = new_menu(self)
        add_item(menu, tr("Attach files…"), self.files_wanted.emit, detail=keys_label("Ctrl+O"))
        add_item(menu, tr("Attach a folder…"), self.folder_wanted.emit)
        keys = keys_label("Ctrl+Shift+S")
        add_item(menu, tr("Ask about the screen"), self.screenshot_wanted.emit, detail=keys)
        pop_up(menu, self.attach)

    def _send_or_stop(self) -> None:
        (self.stopped if self._busy else self.submitted).emit()
        self.editor.setFocus()

    def _edited(self) -> None:
        self.editor.show_quotes()
        if self.preview:
            self._preview_timer.start()
        self.changed.emit()

    def _toggle_preview(self, shown: bool) -> None:
        if self.preview:
            self.preview.deleteLater()
            self.preview = None
        if shown:
            self.preview = Preview()
            self._upper.insertWidget(0, self.preview)
            self._preview_timer.start(0)

    async def _refresh_preview(self) -> None:
        pieces = await self._client.typesetter.text(self.editor.toPlainText())
        if self.preview:
            self.preview.show_pieces(pieces)
