"""What Ollama's own desktop app keeps on this computer. It is only read."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path


def database() -> Path | None:
    folders = [Path.home() / "Library/Application Support", os.environ.get("LOCALAPPDATA")]
    places = (Path(folder, "Ollama", "db.sqlite") for folder in folders if folder)
    return next((place for place in places if place.is_file()), None)


def log() -> Path | None:
    beside = [found.with_name("server.log")] if (found := database()) else []
    places = [*beside, Path.home() / ".ollama/logs/server.log"]
    return next((place for place in places if place.is_file()), None)


def models_folder() -> Path | None:
    """One that was chosen in its settings, which `ollama serve` knows nothing of."""
    if found := database():
        with (
            suppress(sqlite3.Error, OSError),
            closing(sqlite3.connect(f"{found.as_uri()}?mode=ro", uri=True, timeout=1)) as db,
        ):
            for (folder,) in db.execute("SELECT CAST(models AS TEXT) FROM settings"):
                if folder and Path(folder).is_dir():
                    return Path(folder)
    return None
