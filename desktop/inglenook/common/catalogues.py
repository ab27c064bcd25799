"""Which language the user reads, and its catalogue. Both are settled once, as a process starts."""

import gettext
import io
import json
import os
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inglenook.common.paths import RESOURCES, Home

SHIPPED = RESOURCES / "translations"
SYSTEM, ENGLISH = "system", "en"
_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order
_TRADITIONAL = {"hant", "tw", "hk", "mo"}


class Language(NamedTuple):
    name: str  # of its catalogue
    locale: str  # for numbers and dates, with the user's region if that speaks it
    catalogue: gettext.NullTranslations


UNTRANSLATED = Language(ENGLISH, "en_001", gettext.NullTranslations())


def available(inside: str = "") -> dict[str, Path]:
    """One in the data folder comes before the one of its name that is shipped."""
    folders = (SHIPPED / inside, Home.locate().translations / inside)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.po"))}


@cache
def current() -> Language:
    wanted = [_parts(each) for each in _of_the_system()]
    with suppress(OSError, ValueError, AttributeError, RecursionError):  # the settings tell of that
        chosen = json.loads(Home.locate().settings.read_bytes()).get("language", SYSTEM)
        if chosen != SYSTEM and isinstance(chosen, str):
            own = _parts(chosen)
            at_home = [each for each in wanted if each[:1] == own]  # with the user's region
            wanted = [*at_home, own, *wanted]
    for language, *rest in wanted:
        region = rest[-1].upper() if rest and len(rest[-1]) == 2 else ""
        locale = f"{language}_{region}".rstrip("_")
        if language == ENGLISH:
            return UNTRANSLATED._replace(locale=locale) if region else UNTRANSLATED
        usual = language if language != "zh" else "zh_TW" if _TRADITIONAL & {*rest} else "zh_CN"
        for name in filter((paths := available()).__contains__, (locale, usual)):
            return Language(name, locale, load(paths[name]))
    return UNTRANSLATED


def load(source: Path) -> gettext.NullTranslations:
    """Reading its text takes longer than a launch, so it is compiled once and kept."""
    about, name = source.stat(), f".{source.parent.name}.{source.stem}"
    kept = Home.locate().translations / f"{name}-{about.st_size}-{int(about.st_mtime)}.mo"
    with suppress(Exception), kept.open("rb") as file:  # damage raises many kinds
        return gettext.GNUTranslations(file)
    try:
        data = compiled(source)
        catalogue = gettext.GNUTranslations(io.BytesIO(data))
    except Exception as error:  # noqa: BLE001  (a translator's slip must not stop the app)
        print(f"inglenook: {source}: {error}", file=sys.stderr)
        return gettext.NullTranslations()
    with suppress(OSError):
        kept.parent.parent.mkdir(0o700, parents=True, exist_ok=True)
        kept.parent.mkdir(0o700, exist_ok=True)
        for old in kept.parent.glob(f"{name}-*.mo"):
            old.unlink()
        (part := kept.with_suffix(f".{os.getpid()}.mo")).write_bytes(data)
        part.replace(kept)
    return catalogue


def compiled(source: Path) -> bytes:
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    text = io.StringIO(source.read_text("utf-8-sig"))
    write_mo(written := io.BytesIO(), read_po(text, abort_invalid=True))
    return written.getvalue()


def _parts(name: str) -> list[str]:
    """Such as de_AT.UTF-8 or zh-Hans-CN."""
    return re.split("[-_]", re.split("[.@]", name.lower())[0])


def _of_the_system() -> list[str]:
    if names := next(filter(None, map(os.environ.get, _VARIABLES)), ""):
        return names.split(":")
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":  # where an app that is opened by a click has no LANG
        import plistlib

        with suppress(OSError, ValueError, KeyError):
            preferences = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return list(plistlib.loads(preferences.read_bytes())["AppleLanguages"])
    return []
