"""Every setting, built from its definition. A change holds at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QLineEdit,
    QListWidget,
    QMenu,
    QSpinBox,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from inglenook.store.settings import DEFINITIONS, Definition, Value, override
from inglenook.ui import theme
from inglenook.ui.chat.surroundings import persona_label
from inglenook.ui.dialogs.base import MARGINS, WorkingDialog
from inglenook.ui.session import Session
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import Label

_FIELD_WIDTH = 190


class SettingsDialog(WorkingDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings", 760, 520)
        self._session = session
        self._asked: dict[str, Value] = {n: getattr(session.settings, n) for n in DEFINITIONS}
        self.fields: dict[str, QWidget] = {}
        self.groups = QListWidget()
        self.groups.setAccessibleName("Groups of settings")
        self.groups.setFont(theme.font(theme.CONTROL))
        self.groups.setFixedWidth(130)
        pages = QStackedWidget()
        forms: dict[str, QVBoxLayout] = {}
        for name, definition in DEFINITIONS.items():
            if definition.group not in forms:
                page = QWidget()
                forms[definition.group] = column(None, spacing=18, margins=(0, 4, 0, 0))
                page.setLayout(forms[definition.group])
                pages.addWidget(page)
                self.groups.addItem(definition.group)
            form = forms[definition.group]
            form.insertWidget(form.count() - 1, self._line(name, definition))
        self.groups.currentRowChanged.connect(pages.setCurrentIndex)
        self.groups.setCurrentRow(0)
        done = Button("Done", on_click=self.accept, look=Look.FILLED)
        body = row(self.groups, pages, spacing=20)
        self.setLayout(column(body, self.notice, row(None, done), spacing=12, margins=MARGINS))

    def commit(self) -> None:
        if focused := self.focusWidget():
            focused.clearFocus()

    def _line(self, name: str, definition: Definition) -> QWidget:
        field = self.fields[name] = self._field(name, definition)
        field.setAccessibleName(definition.label)
        description = definition.description
        if override(name):
            field.setEnabled(False)
            description = f"Set by the environment variable {definition.variable}."
        about = Label(description, theme.SMALL, "secondary", wrap=True)
        words = column(Label(definition.label), about, spacing=2)
        box = row(words, spacing=16)
        box.setStretch(0, 1)
        box.addWidget(field, alignment=Qt.AlignmentFlag.AlignVCenter)
        line = QWidget()
        line.setLayout(box)
        return line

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
            else _line_edit(value, change)
        )
        field.setFont(theme.font(theme.CONTROL))
        field.setFixedWidth(_FIELD_WIDTH)
        return field

    def _picker(self, name: str, definition: Definition) -> MenuButton:
        def label(value: Value) -> str:
            if definition.names == "model":
                return str(value) or "Let Auto choose"
            return persona_label(str(value))

        def choose(value: str) -> None:
            button.show_label(label(value))
            self._change(name, value)

        def fill(menu: QMenu) -> None:
            choices = {
                "model": ["", *(model.name for model in self._session.models)],
                "persona": [p.name for p in self._session.personas if not p.fault],
            }.get(definition.names, list(definition.choices))
            for value in choices:
                checked = value == self._asked[name]
                add_item(menu, label(value), partial(choose, value), checked=checked)

        button = MenuButton(fill, label(self._asked[name]), look=Look.OUTLINED)
        button.setMaximumWidth(_FIELD_WIDTH)
        return button

    def _change(self, name: str, value: Value) -> None:
        if value != self._asked[name]:
            self._asked[name] = value
            self.notice.hide()
            self.tasks.start(self._session.call(lambda e: e.change_settings({name: value})))


def _number_box(value: int, definition: Definition, change: Callable[[Value], None]) -> QSpinBox:
    box = QSpinBox()
    box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
    low, high = definition.bounds
    box.setRange(-(-low // definition.scale), high // definition.scale)
    box.setSuffix(f" {definition.unit}" if definition.unit else "")
    box.setLocale(QLocale(QLocale.Language.English))
    box.setGroupSeparatorShown(True)
    box.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
    box.setKeyboardTracking(False)
    box.setValue(value // definition.scale)
    box.valueChanged.connect(lambda shown: change(shown * definition.scale))
    return box


def _line_edit(value: str, change: Callable[[Value], None]) -> QLineEdit:
    edit = QLineEdit(value)
    edit.editingFinished.connect(lambda: change(edit.text().strip()))
    return edit
