"""What the system shows of Inglenook, in each language: its entry, installer and permissions."""

import gettext
import io
import re
from functools import cache
from pathlib import Path

from babel import Locale

from bundler import HERE
from inglenook.common.catalogues import SHIPPED, compiled

DESKTOP_ENTRY = HERE / "app.inglenook.Inglenook.desktop"
_SHOWN = re.compile(r"(?m)^(Name|GenericName|Comment|Keywords)=(?!Inglenook$)(.*)$")
INSTALLER = {
    "installed": "Inglenook is installed",
    "where": "You will find it in the Start menu.",
    "open": "Open Inglenook",
    "kept": "Inglenook will be removed. Your chats and models are kept.",
    "running": "Quit Inglenook, then press Retry. It is still running.",
    "unchanged": "Nothing was changed.",
    "closing": "Closing Inglenook",
    "quick": "Inglenook quick ask",
}
PERMISSIONS = {
    "NSLocalNetworkUsageDescription": "To reach an Ollama or a sync server that you chose.",
    "NSMicrophoneUsageDescription": "For dictating and talking. It is all done on this computer.",
}
_IN_NSIS = {"zh_CN": "SimpChinese", "zh_TW": "TradChinese", "pt_BR": "PortugueseBR"}
_ON_A_MAC = {"zh_CN": "zh-Hans", "zh_TW": "zh-Hant"}


def english_texts() -> list[str]:
    in_entry = (words for _, words in _SHOWN.findall(DESKTOP_ENTRY.read_text("utf-8")))
    return [*in_entry, *INSTALLER.values(), *PERMISSIONS.values()]


@cache
def _catalogues() -> dict[str, gettext.NullTranslations]:
    sources = sorted(SHIPPED.glob("*.po"))
    return {each.stem: gettext.GNUTranslations(io.BytesIO(compiled(each))) for each in sources}


def desktop_entry(folder: Path) -> Path:
    def in_each(line: re.Match[str]) -> str:
        own = (f"{line[1]}[{name}]={c.gettext(line[2])}" for name, c in _catalogues().items())
        return "\n".join([line[0], *own])

    text = _SHOWN.sub(in_each, DESKTOP_ENTRY.read_text("utf-8"))
    (path := folder / DESKTOP_ENTRY.name).write_text(text, "utf-8")
    return path


def installer_languages(folder: Path) -> Path:
    """The first is for a Windows in any other language."""
    lines, shortcuts = list[str](), list[str]()
    for name, catalogue in ({"en": gettext.NullTranslations()} | _catalogues()).items():
        language = _IN_NSIS.get(name) or str(Locale.parse(name).english_name)
        own = {key: _in_nsis(catalogue.gettext(text)) for key, text in INSTALLER.items()}
        lines.append(f'!insertmacro MUI_LANGUAGE "{language}"')
        lines += (f'LangString {key} ${{LANG_{language.upper()}}} "{own[key]}"' for key in own)
        shortcuts.append(f'Delete "$SMPROGRAMS\\{own["quick"]}.lnk"')
    lines += ["!macro DeleteQuickAsk", *shortcuts, "!macroend", ""]
    (path := folder / "languages.nsh").write_text("\n".join(lines), "utf-8-sig")
    return path


def permission_texts(folder: Path) -> list[tuple[str, str]]:
    """Each file, and its folder in a Mac's app."""
    files = []
    for name, catalogue in _catalogues().items():
        place = f"{_ON_A_MAC.get(name, name)}.lproj"
        (folder / place).mkdir(parents=True, exist_ok=True)
        own = {
            key: catalogue.gettext(text).replace('"', r"\"") for key, text in PERMISSIONS.items()
        }
        lines = "".join(f'"{key}" = "{text}";\n' for key, text in own.items())
        (path := folder / place / "InfoPlist.strings").write_text(lines, "utf-8")
        files.append((str(path), place))
    return files


def _in_nsis(text: str) -> str:
    return text.replace("$", "$$").replace('"', '$\\"')
