"""Every setting, built from its definition. A change holds at once."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QLineEdit,
    QListWidget,
    QMenu,
    QSpinBox,
    QStackedWidget,
    QWidget,
)

from inglenook.common.catalogues import ENGLISH, SYSTEM, available
from inglenook.common.errors import InglenookError
from inglenook.common.translation import own_name, tr, tr_as
from inglenook.gateway.server.address import without_password
from inglenook.media.audio.whisper_models import is_complete
from inglenook.store.secrets import SEARCH_KEY, write_secret
from inglenook.store.settings import DEFAULTS, DEFINITIONS, Definition, Value, is_overridden
from inglenook.system import autostart
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.dialogs.memories import MemoriesDialog
from inglenook.ui.look import theme
from inglenook.ui.models.downloads import Downloads
from inglenook.ui.models.page import ModelsDialog
from inglenook.ui.settings.sync_page import SyncPage
from inglenook.ui.settings.tools_page import ToolsPage
from inglenook.ui.settings.voice_choices import USUAL, VoiceChoices
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.choices import (
    THEMES,
    choice_label,
    persona_label,
)
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog, labelled, line_edit
from inglenook.ui.widgets.layout import column, row, scrolling
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import keys_label

_FIELD_WIDTH, _WIDEST_PICKER, _LEAST_WIDTH = 190, 270, 620
_GROUPS = {
    "General": tr("General"),
    "Models": tr("Models"),
    "Voice": tr("Voice"),
    "Search": tr_as("a group of settings", "Search"),
    "Tools": tr("Tools"),
    "Sync": tr("Sync"),
    "Advanced": tr("Advanced"),
}


class SettingsDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient, group: str) -> None:
        super().__init__(parent, tr("Settings"), 760, 560)
        self.setMinimumWidth(min(_LEAST_WIDTH, self.width()))
        self._client = client
        self._asked: dict[str, Value] = {
            name: _as_shown(name, getattr(client.settings, name)) for name in DEFINITIONS
        }
        self.fields: dict[str, QWidget] = {}
        self.voices = VoiceChoices(self, client, self.tasks)
        self.finished.connect(self.voices.close)
        self.groups = QListWidget()
        self.groups.setAccessibleName(tr("Groups of settings"))
        self.groups.setFont(theme.font(theme.CONTROL))
        widest = max(map(self.groups.fontMetrics().horizontalAdvance, _GROUPS.values()))
        self.groups.setFixedWidth(max(widest + 36, 130))
        pages = QStackedWidget()
        forms = {
            definition.group: column(None, spacing=18, margins=(0, 4, 4, 0))
            for definition in DEFINITIONS.values()
        }
        for name, definition in DEFINITIONS.items():
            form = forms[definition.group]
            form.insertWidget(form.count() - 1, self._line(name, definition))
        forms["General"].insertWidget(4, self._login_line())
        about = tr("See and change what Inglenook knows about you.")
        memory = self._opening_line(tr("Memory"), about, MemoriesDialog)
        forms["General"].insertWidget(forms["General"].count() - 1, memory)
        forms["Search"].insertWidget(forms["Search"].count() - 1, self._key_line())
        models = self._opening_line(
            tr("Your models"), tr("Get more, or remove some."), ModelsDialog
        )
        forms["Models"].insertWidget(0, models)
        for line in (self.voices.sample_line, self._whisper_line()):
            forms["Voice"].insertWidget(forms["Voice"].count() - 1, line)
        self.tools = ToolsPage(client, self)
        self.sync = SyncPage(client, self.tasks)
        self.sync.turn_on.clicked.connect(self.notice.hide)
        own = {"Tools": self.tools, "Sync": self.sync}
        for name, label in _GROUPS.items():
            pages.addWidget(own.get(name) or scrolling(forms[name]))
            self.groups.addItem(label)
        self.groups.currentRowChanged.connect(pages.setCurrentIndex)
        self.groups.currentRowChanged.connect(self._note_group)
        self.groups.setCurrentRow(list(_GROUPS).index(group))
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)
        body = row(self.groups, pages, spacing=20)
        self.setLayout(column(body, self.notice, row(None, done), spacing=12, margins=MARGINS))

    def commit(self) -> None:
        if focused := self.focusWidget():
            focused.clearFocus()
        self.tools.commit()

    def _note_group(self, place: int) -> None:
        if list(_GROUPS)[place] == "Voice":
            self.voices.look_for_voices()

    def _line(self, name: str, definition: Definition) -> QWidget:
        field = self.fields[name] = self._field(name, definition)
        description = definition.description
        if is_overridden(name):
            field.setEnabled(False)
            description = tr(
                "Set by the environment variable {variable}.", variable=definition.variable
            )
        return labelled(definition.label, description, field)

    def _login_line(self) -> QWidget:
        async def show_state() -> None:
            self.login.setChecked(await asyncio.to_thread(autostart.is_on))

        async def turn(on: bool) -> None:
            try:
                await asyncio.to_thread(autostart.turn, on)
            finally:
                await show_state()

        self.login = Switch(tr("Start at login"))
        self.login.clicked.connect(lambda on: self.tasks.start(turn(on)))
        self.tasks.start(show_state())
        about = tr("Have Inglenook ready when you log in, without opening its window.")
        return labelled(tr("Start at login"), about, self.login)

    def _opening_line(
        self, label: str, about: str, dialog: Callable[[QWidget, EngineClient], WorkingDialog]
    ) -> QWidget:
        button = Button(tr("Open"), look=Look.OUTLINED)
        button.clicked.connect(lambda: dialog(self, self._client).open())
        return labelled(label, about, button)

    def _whisper_line(self) -> QWidget:
        def download() -> None:
            Downloads(self._client).whisper()
            self.accept()

        async def hide_if_there() -> None:
            folder = self._client.home.whisper / DEFAULTS.whisper_model
            if await asyncio.to_thread(is_complete, folder):
                line.hide()

        button = Button(tr("Download"), on_click=download, look=Look.OUTLINED)
        about = tr("It writes out recordings and what you say. One download of about 490 MB.")
        line = labelled(tr("Get the speech model"), about, button)
        self.tasks.start(hide_if_there())
        return line

    def _key_line(self) -> QWidget:
        async def save(key: str) -> None:
            if not key.isascii() or len(key.split()) > 1:
                raise InglenookError(tr("That is not a key. Copy it again from ollama.com."))
            await asyncio.to_thread(write_secret, SEARCH_KEY, key)
            self.notice.say(
                tr("The key is saved.") if key else tr("The key is removed."),
                seconds=4,
                calm=True,
            )

        def finished() -> None:
            if self.key.isModified():
                self.key.setModified(False)
                self.tasks.start(save(self.key.text().strip()))

        self.key = line_edit(tr("Ollama key"), tr("Paste a new key"))
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.key.setFixedWidth(_FIELD_WIDTH)
        self.key.editingFinished.connect(finished)
        about = tr("Only for Ollama's search. Get one at ollama.com/settings/keys.")
        return labelled(tr("Ollama key"), about, self.key)

    def _field(self, name: str, definition: Definition) -> QWidget:
        value, change = self._asked[name], partial(self._change, name)
        if isinstance(value, bool):
            switch = Switch(definition.label)
            switch.setChecked(value)
            switch.toggled.connect(change)
            return switch
        if definition.choices or definition.names:
            return self._picker(name, definition)
        field = (
            _number_box(value, definition, change)
            if isinstance(value, int)
            else _text_field(value, change)
        )
        if name == "ollama_address" and isinstance(field, QLineEdit):
            field.editingFinished.connect(lambda: field.setText(without_password(field.text())))
        field.setFont(theme.font(theme.CONTROL))
        field.setFixedWidth(_FIELD_WIDTH)
        return field

    def _picker(self, name: str, definition: Definition) -> MenuButton:
        def label(value: Value) -> str:
            if definition.names == "model":
                return str(value) or tr("Let Auto choose")
            if definition.group == "Voice":
                return str(value) or USUAL
            if name == "quick_shortcut" and value != "off":
                return keys_label(str(value), with_control_key=True)
            if definition.names == "language":
                return THEMES[SYSTEM] if value == SYSTEM else own_name(str(value))
            if definition.names == "persona":
                return persona_label(str(value))
            return THEMES.get(str(value)) or choice_label(str(value))

        def choose(value: str) -> None:
            button.show_label(label(value))
            self._change(name, value)
            if definition.names == "language":
                self.notice.say(
                    tr("To see it, choose Quit in the menu, and open Inglenook again."), calm=True
                )

        def fill(menu: QMenu) -> None:
            if definition.group == "Voice":
                self.voices.fill(definition.names, menu, str(self._asked[name]), choose)
                return
            choices = {
                "model": ["", *(model.name for model in self._client.models)],
                "language": [SYSTEM, *sorted({ENGLISH, *available()})],
                "persona": [p.name for p in self._client.personas if not p.fault],
            }.get(definition.names, list(definition.choices))
            for value in choices:
                checked = value == self._asked[name]
                add_item(menu, label(value), partial(choose, value), checked=checked)

        button = MenuButton(fill, label(self._asked[name]), look=Look.OUTLINED)
        button.setMaximumWidth(_WIDEST_PICKER)
        return button

    def _change(self, name: str, value: Value) -> None:
        if value != self._asked[name]:
            self._asked[name] = _as_shown(name, value)  # so a password is sent every time
            self.notice.hide()
            self.tasks.start(self._client.call(ENGINE.change_settings, {name: value}))


def _as_shown(name: str, value: Value) -> Value:
    return without_password(str(value)) if name == "ollama_address" else value


class _NumberBox(QSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the page, and changes nothing


def _number_box(value: int, definition: Definition, change: Callable[[Value], None]) -> QSpinBox:
    box = _NumberBox()
    box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    low, high = definition.bounds
    box.setRange(-(-low // definition.scale), high // definition.scale)
    unit = definition.unit
    box.setSuffix(tr("{percent}%", percent="") if unit == "%" else f" {unit}".rstrip())
    box.setGroupSeparatorShown(bool(definition.unit))
    box.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
    box.setKeyboardTracking(False)
    box.setValue(value // definition.scale)
    box.valueChanged.connect(lambda shown: change(shown * definition.scale))
    return box


def _text_field(value: str, change: Callable[[Value], None]) -> QLineEdit:
    edit = QLineEdit(value)
    edit.editingFinished.connect(lambda: change(edit.text().strip()))
    return edit
