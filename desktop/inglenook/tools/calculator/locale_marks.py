"""The marks that this computer's user writes numbers with."""

import os
import plistlib
import re
import subprocess
import sys
from contextlib import suppress
from typing import Any, NamedTuple

_WINDOWS_DECIMAL, _WINDOWS_THOUSANDS = 0x0E, 0x0F


class Marks(NamedTuple):
    decimal: str
    thousands: str


POINT, COMMA = Marks(".", ","), Marks(",", ".")


def of_this_computer() -> Marks:
    """Blocks."""
    if sys.platform == "win32":
        import ctypes

        def setting(kind: int) -> str:
            mark = ctypes.create_unicode_buffer(8)
            ctypes.windll.kernel32.GetLocaleInfoEx(None, kind, mark, len(mark))
            return mark.value

        return Marks(setting(_WINDOWS_DECIMAL), setting(_WINDOWS_THOUSANDS))
    if sys.platform == "darwin":  # where an app that is opened by a click has no LANG
        with suppress(OSError, subprocess.SubprocessError, ValueError):
            command = ["/usr/bin/defaults", "export", "NSGlobalDomain", "-"]
            exported = subprocess.run(command, capture_output=True, check=True, timeout=5).stdout
            return in_mac_preferences(plistlib.loads(exported))
    names = filter(None, map(os.environ.get, ("LC_ALL", "LC_NUMERIC", "LANG")))
    return of_locale(next(names, ""))


def in_mac_preferences(preferences: dict[str, Any]) -> Marks:
    name = preferences.get("AppleLocale", "")
    if region := re.search(r"\brg=([a-z]{2})", name):  # en_US@rg=dezzzz is English in Germany
        name = f"{re.split('[-_@]', name)[0]}_{region[1]}"
    usual, own = of_locale(name), preferences.get("AppleICUNumberSymbols", {})
    return Marks(own.get("0", usual.decimal), own.get("1", usual.thousands))


def of_locale(name: str) -> Marks:
    """Such as de_DE.UTF-8. Where a language is not at home in a region, the region decides."""
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol, get_group_symbol

    language, *rest = re.split("[-_]", re.split("[.@]", name)[0])
    region = "".join(rest[-1:]).upper()
    for each in (f"{language}_{region}", f"und_{region}", language) if region else (language,):
        with suppress(ValueError, UnknownLocaleError):
            locale = Locale.parse(each)
            if each == language or locale.territory == region:
                return Marks(get_decimal_symbol(locale), get_group_symbol(locale))
    return POINT
