"""Downloads the starter models' weights, converts them and hands them to Ollama."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr
from inglenook.gateway.calls.client import Client
from inglenook.gateway.install.file_downloads import fetch_from_hub
from inglenook.gateway.install.model_downloads import model_manager
from inglenook.gateway.install.starter.convert import write_language_model, write_projector
from inglenook.gateway.install.turn_formats import CHATML, SMOLVLM, TurnFormat
from inglenook.gateway.models.catalogue import tag_of

Files = dict[str, Path]

_WEIGHTS = ("config.json", "tokenizer.json", "model.safetensors")
_EMBEDDING_EXTRAS = (
    "modules.json",
    "1_Pooling/config.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
)


def _chat_files(source: Path) -> Files:
    return {"model.gguf": write_language_model(source, "model.", CHATML.stop, source / "model")}


def _vision_files(source: Path) -> Files:
    text = write_language_model(source, "model.text_model.", SMOLVLM.stop, source / "model")
    return {"model.gguf": text, "projector.gguf": write_projector(source, source / "projector")}


def _embedding_files(source: Path) -> Files:
    """Ollama converts this architecture itself."""
    return {name: source / name for name in (*_WEIGHTS, *_EMBEDDING_EXTRAS)}


@dataclass(frozen=True, slots=True)
class Recipe:
    tag: str
    repository: str
    convert: Callable[[Path], Files]
    turns: TurnFormat | None = None
    extras: tuple[str, ...] = ()


RECIPES = (
    Recipe(
        tag_of("starter"),
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        _chat_files,
        CHATML,
    ),
    Recipe(
        tag_of("starter-vision"),
        "HuggingFaceTB/SmolVLM-256M-Instruct",
        _vision_files,
        SMOLVLM,
    ),
    Recipe(
        tag_of("starter-embedding"),
        "sentence-transformers/all-MiniLM-L6-v2",
        _embedding_files,
        extras=_EMBEDDING_EXTRAS,
    ),
)


@asynccontextmanager
async def _weights(
    home: Home, repository: str, extras: Sequence[str], subject: str, on_progress: OnProgress
) -> AsyncIterator[Path]:
    """Their folder, which is kept for another try unless the building succeeds."""
    folder = home.downloads / repository.replace("/", "-")
    try:
        step = tr("Downloading {subject}", subject=subject)
        await fetch_from_hub(repository, folder, step, on_progress, (*extras, *_WEIGHTS))
        on_progress(Progress(tr("Building {subject}", subject=subject)))
        yield folder
    except httpx.HTTPError as error:
        raise InglenookError(
            tr(
                "Could not download {repository} from huggingface.co. Check the connection, "
                "then try again.",
                repository=repository,
            )
        ) from error
    except OSError as error:
        raise file_error(tr("Could not build {subject}", subject=subject), error) from error
    shutil.rmtree(folder, ignore_errors=True)


async def install_starter_models(
    home: Home, server: Client, present: Collection[str], on_progress: OnProgress
) -> None:
    for number, recipe in enumerate(RECIPES, start=1):
        if recipe.tag in present:
            continue
        subject = tr(
            "{name} ({number} of {count})", name=recipe.tag, number=number, count=len(RECIPES) + 1
        )
        async with _weights(home, recipe.repository, recipe.extras, subject, on_progress) as source:
            files = await asyncio.to_thread(recipe.convert, source)
            async with model_manager(server, recipe.tag) as client:
                await client.create(
                    model=recipe.tag,
                    files={name: await client.create_blob(path) for name, path in files.items()},
                    **(recipe.turns.fields if recipe.turns else {}),
                )


async def install_starter_whisper(home: Home, target: Path, on_progress: OnProgress) -> None:
    def build(source: Path) -> None:
        from inglenook.gateway.install.starter.whisper import write_whisper

        write_whisper(source, target)  # the tokenizer, which marks it as whole, goes in last

    last = len(RECIPES) + 1
    subject = tr("{name} ({number} of {count})", name="Whisper tiny", number=last, count=last)
    extras = ["generation_config.json"]
    async with _weights(home, "openai/whisper-tiny", extras, subject, on_progress) as source:
        await asyncio.to_thread(build, source)
