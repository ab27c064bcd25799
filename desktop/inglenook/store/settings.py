"""The app's settings, each defined once. The dialog and the manual are made from this table."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from inglenook.common.errors import InglenookError, Remedy, file_error
from inglenook.common.events import Event
from inglenook.common.translation import joined_sentences, tr, tr_as

Value = bool | int | str


@dataclass(frozen=True, slots=True)
class Definition:
    group: str
    label: str
    description: str
    variable: str = ""  # the environment variable that overrides it
    bounds: tuple[int, int] = (0, 0)
    unit: str = ""
    scale: int = 1  # how many of the stored value make one `unit`
    choices: tuple[str, ...] = ()
    names: str = (
        ""  # what the value is the name of: a model, persona, language, microphone or voice
    )


def _setting(default: Value, *about: Any, **details: Any) -> Any:
    return field(default=default, metadata={"definition": Definition(*about, **details)})


@dataclass(frozen=True, slots=True)
class Settings:
    theme: str = _setting(
        "system",
        "General",
        tr("Appearance"),
        tr("Light, dark, or the same as your computer."),
        choices=("system", "light", "dark"),
    )
    language: str = _setting(
        "system",
        "General",
        tr("Language"),
        tr("For Inglenook's own words. Answers follow the language that you write in."),
        names="language",
    )
    text_size: int = _setting(
        100,
        "General",
        tr("Text size"),
        tr("For messages and the message box."),
        bounds=(80, 250),
        unit="%",
    )
    tray_icon: bool = _setting(
        True,
        "General",
        tr("Keep running"),
        tr("Closing the window leaves an icon by the clock."),
    )
    quick_shortcut: str = _setting(
        "off",
        "General",
        tr("Quick ask shortcut"),
        tr("Opens a small chat over any program, while Inglenook is running."),
        choices=("off", "Ctrl+Shift+Space", "Ctrl+Alt+Space", "Alt+Shift+Space", "Alt+Space"),
    )
    reduce_motion: bool = _setting(
        False, "General", tr("Reduce motion"), tr("Turn animations off.")
    )
    default_persona: str = _setting(
        "default",
        "General",
        tr("Default persona"),
        tr("How the model behaves in a new chat."),
        "DEFAULT_PERSONA",
        names="persona",
    )
    personas_dir: str = _setting(
        "",
        "Advanced",
        tr("Personas folder"),
        tr("Where your own personas are saved. Leave it empty for the usual place."),
        "PERSONAS_DIR",
    )
    local_only: bool = _setting(
        True, "Models", tr("Local only"), tr("Never send a chat to Ollama's cloud.")
    )
    reflex_model: str = _setting(
        "",
        "Models",
        tr("Quick questions"),
        tr("The model that Auto picks for short, simple questions."),
        names="model",
    )
    reasoning_model: str = _setting(
        "",
        "Models",
        tr("Hard questions"),
        tr("The model that Auto picks for analysis and code."),
        names="model",
    )
    ollama_address: str = _setting(
        "",
        "Advanced",
        tr("Ollama's address"),
        tr("To use another computer, such as 192.168.1.20:11434. Leave it empty for this one."),
        "OLLAMA_HOST",
    )
    keep_alive_seconds: int = _setting(
        300,
        "Advanced",
        tr("Keep a model loaded"),
        tr("How long it stays ready after an answer, even if you quit. Enter -1 for no limit."),
        "MODEL_KEEP_ALIVE_SECONDS",
        bounds=(-1, 604_800),
        unit=tr_as("a unit", "s"),
    )
    idle_ttl_seconds: int = _setting(
        360,
        "Advanced",
        tr("Unload at the latest"),
        tr(
            "While Inglenook is open, an unused model is unloaded after this, whatever "
            "is set above."
        ),
        "IDLE_TTL_SECONDS",
        bounds=(1, 604_800),
        unit=tr_as("a unit", "s"),
    )
    queue_concurrency: int = _setting(
        1,
        "Advanced",
        tr("Answers at once"),
        tr("How many chats are answered at the same time. The others wait."),
        "QUEUE_CONCURRENCY",
        bounds=(1, 64),
    )
    queue_max_size: int = _setting(
        20,
        "Advanced",
        tr("Waiting questions"),
        tr("How many questions can wait for their turn."),
        "QUEUE_MAX_SIZE",
        bounds=(0, 10_000),
    )
    context_tokens: int = _setting(
        131_072,
        "Advanced",
        tr("Longest context length"),
        tr("Lower this to save memory. Models then read less of a chat at once."),
        "MODEL_CONTEXT_TOKENS",
        bounds=(512, 16_777_216),
        unit=tr("tokens"),
    )
    summarize_threshold: int = _setting(
        70,
        "Advanced",
        tr("Summarise at"),
        tr("Older messages are summarised once a chat fills this much of the context length."),
        "CONTEXT_SUMMARIZE_THRESHOLD",
        bounds=(1, 100),
        unit="%",
    )
    summary_keep_recent: int = _setting(
        10,
        "Advanced",
        tr("Keep word for word"),
        tr("How many of the latest messages the model still reads in full after a summary."),
        "CONTEXT_SUMMARY_KEEP_RECENT",
        bounds=(0, 1000),
    )
    whisper_model: str = _setting(
        "small",
        "Advanced",
        tr("Speech model"),
        tr("The Whisper model that writes out recordings: a size such as small, or a folder."),
        "INGLENOOK_WHISPER_MODEL",
    )
    microphone: str = _setting(
        "", "Voice", tr("Microphone"), tr("For dictating and for talking."), names="microphone"
    )
    voice: str = _setting(
        "",
        "Voice",
        tr("Voice"),
        tr("Reads answers in its own language. Other languages get a voice of theirs."),
        names="voice",
    )
    voice_speed: int = _setting(
        100,
        "Voice",
        tr("Speed"),
        tr("How fast answers are read aloud."),
        bounds=(50, 200),
        unit="%",
    )
    search_provider: str = _setting(
        "none",
        "Search",
        tr("Search the web with"),
        tr(
            "The service that gets the model's searches. Turn Search on in each chat "
            "that may use it."
        ),
        choices=("none", "ollama", "searxng"),
    )
    searxng_address: str = _setting(
        "",
        "Search",
        tr("SearXNG address"),
        tr("Only for SearXNG: your server, with JSON results on."),
    )
    api_enabled: bool = _setting(
        False,
        "Advanced",
        tr("HTTP API"),
        tr("Let other programs on this computer ask questions."),
    )
    api_port: int = _setting(
        3000,
        "Advanced",
        tr("API port"),
        tr("Programs reach it at 127.0.0.1 on this port."),
        "PORT",
        bounds=(1, 65_535),
    )
    api_keeps_sessions: bool = _setting(
        True,
        "Advanced",
        tr("Save API chats"),
        tr("Show what programs ask in your list of chats, unless they send cache=false."),
    )
    api_model: str = _setting(
        "",
        "Advanced",
        tr("API model"),
        tr("The model that answers programs. If you pick none, it is gemma4:e4b or else Auto."),
        "OLLAMA_MODEL",
        names="model",
    )
    max_upload_bytes: int = _setting(
        52_428_800,
        "Advanced",
        tr("Largest attachment"),
        tr("Raise this to attach larger pictures and documents."),
        "MAX_UPLOAD_BYTES",
        bounds=(1, 2_000_000_000),
        unit=tr_as("a unit", "MB"),
        scale=2**20,
    )

    @property
    def can_search(self) -> bool:
        has_address = self.search_provider != "searxng" or bool(self.searxng_address)
        return self.search_provider != "none" and has_address


@dataclass(frozen=True, slots=True)
class SettingsChanged(Event):
    settings: Settings


DEFAULTS = Settings()
DEFINITIONS: Mapping[str, Definition] = {
    entry.name: entry.metadata["definition"] for entry in fields(Settings)
}


def from_variable(name: str) -> Value | None:
    """The environment's value for a setting. An InglenookError if it cannot be one."""
    definition = DEFINITIONS[name]
    if not (text := os.environ.get(definition.variable, "").strip().strip("\"'")):
        return None
    is_number = any(definition.bounds) and re.fullmatch(r"-?\d{1,30}", text)
    return _checked(name, int(text) if is_number else text, definition.variable)


def is_overridden(name: str) -> bool:
    with suppress(InglenookError):
        return from_variable(name) is not None
    return False


def _checked(name: str, value: object, source: str) -> Value:
    definition, default = DEFINITIONS[name], getattr(DEFAULTS, name)
    (low, high), given = definition.bounds, {"source": source, "value": repr(value)[:60]}
    if isinstance(default, bool):
        if isinstance(value, bool):
            return value
        fault = tr("{source} must be true or false, not {value}.", **given)
    elif isinstance(default, int):
        if type(value) is int and low <= value <= high:
            return value
        fault = tr(
            "{source} must be a whole number from {low} to {high}, not {value}.",
            low=low,
            high=high,
            **given,
        )
    elif isinstance(value, str) and (not definition.choices or value in definition.choices):
        return value
    elif names := definition.choices:
        fault = tr("{source} must be one of {names:list}, not {value}.", names=names, **given)
    else:
        fault = tr("{source} must be text, not {value}.", **given)
    raise InglenookError(fault, Remedy.SETTINGS)


def _read(path: Path) -> dict[str, object]:
    try:
        saved = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise file_error(tr("Could not read {path}", path=path), error) from error
    except (ValueError, RecursionError) as error:
        raise InglenookError(
            tr("{path} is not valid JSON ({error}). Mend or delete it.", path=path, error=error)
        ) from error
    if not isinstance(saved, dict):
        raise InglenookError(tr("{path} must hold a JSON object. Mend or delete it.", path=path))
    return saved


def read_settings(path: Path) -> tuple[Settings, str]:
    """The defaults, then the file, then the environment. With what is wrong in those."""
    values: dict[str, Any] = {}
    saved, faults = {}, []
    try:
        saved = _read(path)
    except InglenookError as error:
        faults.append(str(error))
    for name in DEFINITIONS:
        try:
            if (value := from_variable(name)) is not None:
                values[name] = value
        except InglenookError as error:
            if name != "api_port":  # PORT is as likely to be meant for another program
                faults.append(str(error))
        if name in saved and name not in values:
            try:
                values[name] = _checked(
                    name, saved[name], tr("{name} in {path}", name=name, path=path)
                )
            except InglenookError as error:
                faults.append(str(error))
    told = joined_sentences(*faults[:3], tr("Meanwhile, the usual settings are used in its place."))
    return replace(DEFAULTS, **values), told if faults else ""


def load_settings(path: Path) -> Settings:
    return read_settings(path)[0]


def save_settings(path: Path, changes: Mapping[str, Value]) -> Settings:
    """Keeps whatever else the file holds, such as the settings of a newer version."""
    from inglenook.store.files import write_atomically

    checked = {name: _checked(name, new, DEFINITIONS[name].label) for name, new in changes.items()}
    write_atomically(path, json.dumps(_read(path) | checked, indent=2).encode())
    return load_settings(path)
