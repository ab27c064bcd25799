"""Named colours and type sizes, and the switch between light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from inglenook.paths import RESOURCES

COLUMN = 720
BODY, CONTROL, SMALL = 14, 13, 12  # pixels


@dataclass(frozen=True, slots=True)
class Colours:
    background: str
    sidebar: str
    composer: str
    selection: str
    line: str
    text: str
    secondary: str
    accent: str
    toggled: str
    good: str
    highlight: str  # behind selected text, which must show inside a bubble too


LIGHT = Colours(
    background="#FCFBF9",
    sidebar="#F3F1ED",
    composer="#FFFFFF",
    selection="#EAE6DF",
    line="#E0DBD2",
    text="#24211D",
    secondary="#6B645A",
    accent="#B4491B",
    toggled="#FAE9DF",
    good="#2C7A4B",
    highlight="#F0CDB8",
)
DARK = Colours(
    background="#1C1A18",
    sidebar="#161412",
    composer="#262320",
    selection="#302C28",
    line="#3A3530",
    text="#ECE7E0",
    secondary="#A69E93",
    accent="#F0925E",
    toggled="#3D2A1F",
    good="#6CC28F",
    highlight="#6A412B",
)


def colours() -> Colours:
    return Theme.current


@cache
def font(size: int = BODY, *, bold: bool = False) -> QFont:
    """Shared: copy it before changing it."""
    result = QFont(QApplication.font())
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


@cache
def code_font() -> QFont:
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    result.setPixelSize(CONTROL)
    return result


class Theme(QObject):
    """Every widget hears of a change as a StyleChange event."""

    current = LIGHT

    def __init__(self, app: QApplication, choice: str) -> None:
        super().__init__()
        self._app = app
        self._choice = choice
        app.styleHints().colorSchemeChanged.connect(self._apply)
        self.choose(choice)

    def choose(self, choice: str) -> None:
        self._choice = choice
        forced = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        # For the title bar and the system's own dialogs.
        self._app.styleHints().setColorScheme(forced.get(choice, Qt.ColorScheme.Unknown))
        self._apply(self._app.styleHints().colorScheme())

    def _apply(self, system: Qt.ColorScheme) -> None:
        dark = system is Qt.ColorScheme.Dark if self._choice == "system" else self._choice == "dark"
        wanted = DARK if dark else LIGHT
        if wanted is Theme.current and self._app.styleSheet():
            return
        Theme.current = wanted
        self._app.setPalette(_palette(wanted))
        sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
        self._app.setStyleSheet(sheet.substitute(asdict(wanted)))


def _palette(named: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(named.selection), QColor(named.background))
    for colour, roles in (
        (named.composer, [role.Base, role.ToolTipBase]),
        (named.text, [role.WindowText, role.Text, role.ButtonText, role.HighlightedText]),
        (named.text, [role.ToolTipText]),
        (named.secondary, [role.PlaceholderText]),
        (named.accent, [role.Link, role.Accent]),
        (named.highlight, [role.Highlight]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette
