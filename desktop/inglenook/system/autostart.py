"""Starting at login. The system's own entry is the only record of whether it is on."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.translation import tr
from inglenook.system import desktop_entry

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_NAME = "Inglenook"
_AGENT = "app.inglenook.Inglenook"
# macOS runs a download that was never moved from a place that is gone at the next login.
_PASSING_PLACE = re.compile(r"^/Volumes/Inglenook\b|/AppTranslocation/")


def is_on() -> bool:
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            return bool(winreg.QueryValueEx(key, _NAME))
        return False
    return _entry().exists()


def turn(on: bool) -> None:
    command = [*desktop_entry.own_command(), "--background"]
    if on and sys.platform == "darwin" and _PASSING_PLACE.search(sys.executable):
        raise InglenookError(tr("Drag Inglenook into Applications and open it from there first."))
    try:
        if sys.platform == "win32":
            import winreg

            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, subprocess.list2cmdline(command))
                if not on:
                    winreg.DeleteValue(key, _NAME)
        elif on:
            if home := os.environ.get("INGLENOOK_HOME"):
                command = ["/usr/bin/env", f"INGLENOOK_HOME={Path(home).absolute()}", *command]
            _entry().parent.mkdir(parents=True, exist_ok=True)
            _entry().write_bytes(
                _agent(command)
                if sys.platform == "darwin"
                else desktop_entry.entry(command, Icon="inglenook")
            )
        else:
            _entry().unlink(missing_ok=True)
    except OSError as error:
        raise file_error(tr("Could not change what starts at login"), error) from error


def _entry() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/LaunchAgents" / f"{_AGENT}.plist"
    config = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return Path(config, "autostart", "inglenook.desktop")


def _agent(command: list[str]) -> bytes:
    import plistlib

    about = {"Label": _AGENT, "AssociatedBundleIdentifiers": _AGENT}  # for Login Items to name it
    # Ollama runs under it, and would otherwise be throttled as a background job.
    how = {"ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"}
    return plistlib.dumps(about | how)
