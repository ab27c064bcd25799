"""Personas: a system prompt and sampling options in NAME.json."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from inglenook.common.errors import InglenookError, Remedy, file_error
from inglenook.common.paths import BUNDLED_PERSONAS
from inglenook.common.translation import tr
from inglenook.store.files import write_atomically

MAX_BYTES = 1_000_000
_FILE_SAFE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)\w([\w '()-]{0,58}[\w)])?", re.I)
# Ollama answers a value of the wrong type with a bare 500.
_WHOLE = ("seed", "top_k", "num_predict", "num_keep", "repeat_last_n")
_DECIMAL = (
    "temperature",
    "top_p",
    "min_p",
    "typical_p",
    "repeat_penalty",
    "presence_penalty",
    "frequency_penalty",
)


@dataclass(frozen=True, slots=True)
class Persona:
    name: str
    system: str = ""
    description: str = ""
    options: Mapping[str, object] = field(default_factory=dict)
    own: bool = False  # the user's file, as opposed to a bundled one
    fault: str = ""  # why it cannot be used


class Personas:
    """Read afresh at each use, so that a file edited by hand takes effect at once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def all(self) -> list[Persona]:
        return [self._read(path) for path in self._files().values()]

    def get(self, name: str) -> Persona:
        # Looked up among the files that exist: a name never becomes a path.
        path = self._files().get(name.casefold())
        if path is None:
            raise InglenookError(
                tr(
                    "There is no persona named “{name}” in {folder}.", name=name, folder=self.folder
                ),
                Remedy.PERSONAS,
            )
        persona = self._read(path)
        if persona.fault:
            raise InglenookError(persona.fault, Remedy.PERSONAS)
        return persona

    def save(self, persona: Persona) -> None:
        """A bundled persona's name makes the user's own copy, which then takes its place."""
        path = self._own_file(persona.name)
        if path is None and not _FILE_SAFE.fullmatch(persona.name):
            raise InglenookError(
                tr("A persona's name is up to 60 letters, digits, spaces and dashes.")
            )
        content = {
            "description": persona.description,
            "system": persona.system,
            "options": persona.options,
        }
        if fault := _fault_in(content):
            raise InglenookError(tr("The persona cannot be saved. {fault}", fault=fault))
        data = json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace")
        write_atomically(path or self.folder / f"{persona.name}.json", data)

    def remove(self, name: str) -> bool:
        """Whether the name is now free. A bundled persona's never is."""
        if path := self._own_file(name):
            try:
                path.unlink()
            except OSError as error:
                raise file_error(tr("Could not delete {path}", path=path), error) from error
        return name.casefold() not in self._files()

    def _own_file(self, name: str) -> Path | None:
        path = self._files().get(name.casefold())
        return path if path and path.parent != BUNDLED_PERSONAS else None

    def _files(self) -> dict[str, Path]:
        paths = [*BUNDLED_PERSONAS.glob("*.json"), *sorted(self.folder.glob("[!.]*"))]
        found = {name.casefold(): path for path in paths if (name := _name_of(path))}
        return dict(sorted(found.items(), key=lambda item: (item[0] != "default", item[0])))

    @staticmethod
    def _read(path: Path) -> Persona:
        name, own = _name_of(path), path.parent != BUNDLED_PERSONAS
        try:
            if not path.is_file() or path.stat().st_size > MAX_BYTES:
                fault = tr("It is not a file of under 1 MB.")
            else:
                # Not strict: people type line breaks straight into the prompt.
                content = json.loads(path.read_bytes(), strict=False)
                fault = _fault_in(content)
        except OSError as error:
            fault = str(file_error(tr("Could not read {path}", path=path.name), error))
        except UnicodeDecodeError:
            fault = tr("It is not saved as UTF-8.")
        except json.JSONDecodeError as error:
            fault = tr(
                "It is not valid JSON ({msg}: line {lineno}, column {colno}).",
                msg=error.msg,
                lineno=error.lineno,
                colno=error.colno,
            )
        except (RecursionError, ValueError):
            fault = tr("It is not valid JSON.")
        if fault:
            fault = tr(
                "The persona “{name}” cannot be used. {fault} It is at {path}.",
                name=name,
                fault=fault,
                path=path,
            )
            return Persona(name, own=own, fault=fault)
        description, options = content.get("description") or "", content.get("options") or {}
        system = content["system"].replace("\r\n", "\n")
        return Persona(name, system, description, options, own)


def _name_of(path: Path) -> str:
    # Notepad adds .txt unless it is told not to.
    match = re.fullmatch(r"(.+)\.json(\.txt)?", path.name, re.IGNORECASE)
    return match[1] if match else ""


def _fault_in(content: object) -> str:
    if not isinstance(content, dict) or not isinstance(content.get("system"), str):
        return tr("“system” must be there, and be text.")
    if not isinstance(content.get("description") or "", str):
        return tr("“description” must be text.")
    return fault_in_options(content.get("options") or {})


def fault_in_options(options: object) -> str:
    if not isinstance(options, dict):
        return tr("“options” must be an object.")
    for key, value in options.items():
        is_number = type(value) is int or (type(value) is float and math.isfinite(value))
        if not (is_number or isinstance(value, str | bool | list)):
            return tr("“{key}” must be a number.", key=key)
        if key in _DECIMAL and not is_number:
            return tr("“{key}” must be a number.", key=key)
        if key in _WHOLE and not (is_number and value == int(value)):
            return tr("“{key}” must be a whole number.", key=key)
        is_texts = isinstance(value, list) and all(isinstance(stop, str) for stop in value)
        if key == "stop" and not is_texts:
            return tr("“stop” must be a list of texts.")
    return ""
