"""Named colours and type sizes, and the switch between light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from inglenook.common.paths import RESOURCES
from inglenook.store.settings import Settings

COLUMN, SIDEBAR = 720, 256
NARROW = 760  # in a window below this width, the sidebar is a drawer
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


def zoomed(pixels: float) -> int:
    """At the text size that the user has chosen."""
    return round(pixels * Theme.text_size / 100)


def side_margin(pane_width: int) -> int:
    """On each side of the column."""
    return max((pane_width - zoomed(COLUMN)) // 2, 20)


def reading_font(size: int = BODY) -> QFont:
    return font(zoomed(size))


def code_font() -> QFont:
    return _code_font(zoomed(CONTROL))


@cache
def _code_font(size: int) -> QFont:
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    result.setPixelSize(size)
    return result


class Theme(QObject):
    """Every widget hears of a change as a StyleChange event."""

    current = LIGHT
    text_size = 100  # percent

    def __init__(self, app: QApplication, settings: Settings) -> None:
        super().__init__()
        self._app = app
        self.settings = settings
        app.styleHints().colorSchemeChanged.connect(self._apply)
        self.follow(settings)

    def follow(self, settings: Settings) -> None:
        self.settings, choice = settings, settings.theme
        forced = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        # For the title bar and the system's own dialogs.
        self._app.styleHints().setColorScheme(forced.get(choice, Qt.ColorScheme.Unknown))
        self._apply(self._app.styleHints().colorScheme())

    def _apply(self, system: Qt.ColorScheme) -> None:
        choice, text_size = self.settings.theme, self.settings.text_size
        dark = system is Qt.ColorScheme.Dark if choice == "system" else choice == "dark"
        wanted = DARK if dark else LIGHT
        if (wanted, text_size) == (Theme.current, Theme.text_size) and self._app.styleSheet():
            return
        Theme.current, Theme.text_size = wanted, text_size
        self._app.setPalette(_palette(wanted))
        sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
        self._app.setStyleSheet(sheet.substitute(asdict(wanted), reading_size=zoomed(BODY)))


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
