"""Getting a speech model from huggingface.co."""

import shutil
import tempfile
from pathlib import Path

import httpx

from inglenook.errors import InglenookError, Remedy, file_error
from inglenook.gateway.fetch import fetch, internet
from inglenook.gateway.wire import OnProgress
from inglenook.media.whisper_models import KNOWN
from inglenook.paths import Home

HUB = "https://huggingface.co"
_REQUIRED = ("config.json", "tokenizer.json", "model.bin")
_OPTIONAL = ("vocabulary.txt", "vocabulary.json", "preprocessor_config.json")  # each has some


async def download_whisper(home: Home, name: str, on_progress: OnProgress) -> None:
    """The model appears whole or not at all."""
    step = f"Downloading Whisper {name}"
    try:
        home.whisper.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=home.whisper) as folder:
            async with internet() as http:
                for file in (*_OPTIONAL, *_REQUIRED):
                    url = f"{HUB}/{KNOWN[name][0]}/resolve/main/{file}"
                    try:
                        await fetch(http, url, Path(folder, file), step, on_progress)
                    except httpx.HTTPStatusError as error:
                        if file in _REQUIRED or error.response.status_code != httpx.codes.NOT_FOUND:
                            raise
            shutil.rmtree(home.whisper / name, ignore_errors=True)
            shutil.move(folder, home.whisper / name)
    except httpx.HTTPError as error:
        raise InglenookError(
            f"Could not download Whisper {name} from huggingface.co. Check the connection, or "
            "give the folder of a model in Settings.",
            Remedy.GET_WHISPER,
        ) from error
    except OSError as error:
        raise file_error(f"save Whisper {name}", error) from error
