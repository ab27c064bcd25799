"""Getting a speech model from huggingface.co."""

import shutil

import httpx

from inglenook.common.errors import InglenookError, Remedy, file_error
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress
from inglenook.common.translation import tr
from inglenook.gateway.install.file_downloads import fetch_from_hub
from inglenook.media.audio.whisper_models import KNOWN

_REQUIRED = ("config.json", "tokenizer.json", "model.bin")
_OPTIONAL = ("vocabulary.txt", "vocabulary.json", "preprocessor_config.json")  # each has some


async def download_whisper(home: Home, name: str, on_progress: OnProgress) -> None:
    """The model appears whole or not at all."""
    folder, step = home.downloads / f"whisper-{name}", tr("Downloading Whisper {name}", name=name)
    try:
        home.whisper.mkdir(exist_ok=True)
        await fetch_from_hub(KNOWN[name][0], folder, step, on_progress, _REQUIRED, _OPTIONAL)
        shutil.rmtree(home.whisper / name, ignore_errors=True)
        shutil.move(folder, home.whisper / name)
    except httpx.HTTPError as error:
        raise InglenookError(
            tr(
                "Could not download Whisper {name} from huggingface.co. Check the "
                "connection, or give the folder of a model in Settings.",
                name=name,
            ),
            Remedy.GET_WHISPER,
        ) from error
    except OSError as error:
        raise file_error(tr("Could not save Whisper {name}", name=name), error) from error
