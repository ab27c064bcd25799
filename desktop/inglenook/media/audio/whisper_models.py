"""Which speech model is meant, and where it is."""

from pathlib import Path

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.paths import Home, in_home
from inglenook.common.translation import tr
from inglenook.store.settings import DEFAULTS

STARTER = "starter"
# Without its tokenizer, faster-whisper would fetch one from the internet unasked.
_NEEDED = ("model.bin", "config.json", "tokenizer.json")
# Each name's repository on huggingface.co, and about how many megabytes it is.
KNOWN = {
    "tiny": ("Systran/faster-whisper-tiny", 80),
    "base": ("Systran/faster-whisper-base", 150),
    "small": ("Systran/faster-whisper-small", 490),
    "medium": ("Systran/faster-whisper-medium", 1500),
    "large-v3": ("Systran/faster-whisper-large-v3", 3100),
    "large-v3-turbo": ("mobiuslabsgmbh/faster-whisper-large-v3-turbo", 1600),
    "tiny.en": ("Systran/faster-whisper-tiny.en", 80),
    "base.en": ("Systran/faster-whisper-base.en", 150),
    "small.en": ("Systran/faster-whisper-small.en", 490),
    "medium.en": ("Systran/faster-whisper-medium.en", 1500),
}


def is_complete(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _NEEDED)


def find_model(home: Home, chosen: str) -> Path:
    """Never downloads: that takes the user's consent."""
    chosen = chosen or DEFAULTS.whisper_model
    if chosen not in KNOWN:
        if is_complete(folder := in_home(chosen)):
            return folder
        raise InglenookError(
            tr(
                "The speech model “{chosen}” is neither a folder with {names:list}, nor one "
                "of {other_names:list}.",
                chosen=chosen,
                names=list(_NEEDED),
                other_names=list(KNOWN),
            ),
            Remedy.SETTINGS,
        )
    for name in (chosen, STARTER) if chosen == DEFAULTS.whisper_model else (chosen,):
        if is_complete(home.whisper / name):
            return home.whisper / name
    raise InglenookError(
        tr(
            "Recordings need the speech model Whisper {chosen}: one download of about "
            "{known} MB from huggingface.co. After that it works offline.",
            chosen=chosen,
            known=KNOWN[chosen][1],
        ),
        Remedy.GET_WHISPER,
    )
