"""Downloads the starter models' weights, converts them and hands them to Ollama."""

import asyncio
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub.utils.tqdm import disable_progress_bars

from inglenook.errors import InglenookError, file_error
from inglenook.gateway.downloads import model_manager
from inglenook.gateway.models import tag_of
from inglenook.gateway.starter.convert import write_language_model, write_projector
from inglenook.gateway.wire import OnProgress, Progress

Files = dict[str, Path]

_CHAT_STOP = "<|im_end|>"
_CHAT_TEMPLATE = (
    "{{- range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
_VISION_STOP = "<end_of_utterance>"
_VISION_TEMPLATE = (
    '<|im_start|>{{- range .Messages }}{{- if eq .Role "system" }}System: '
    '{{ else if eq .Role "user" }}User: {{ else }}Assistant: {{ end }}'
    "{{ .Content }}<end_of_utterance>\n{{ end }}Assistant:"
)


def _chat_files(source: Path, scratch: Path) -> Files:
    return {"model.gguf": write_language_model(source, "model.", _CHAT_STOP, scratch / "model")}


def _vision_files(source: Path, scratch: Path) -> Files:
    text = write_language_model(source, "model.text_model.", _VISION_STOP, scratch / "model")
    return {"model.gguf": text, "projector.gguf": write_projector(source, scratch / "projector")}


def _embedding_files(source: Path, _scratch: Path) -> Files:
    """Ollama converts this architecture itself."""
    paths = (path for path in source.rglob("*") if path.is_file())
    return {path.relative_to(source).as_posix(): path for path in paths}


@dataclass(frozen=True, slots=True)
class Recipe:
    tag: str
    repository: str
    convert: Callable[[Path, Path], Files]
    template: str | None = None
    stop: str | None = None


RECIPES = (
    Recipe(
        tag_of("starter"),
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        _chat_files,
        _CHAT_TEMPLATE,
        _CHAT_STOP,
    ),
    Recipe(
        tag_of("starter-vision"),
        "HuggingFaceTB/SmolVLM-256M-Instruct",
        _vision_files,
        _VISION_TEMPLATE,
        _VISION_STOP,
    ),
    Recipe(tag_of("starter-embedding"), "sentence-transformers/all-MiniLM-L6-v2", _embedding_files),
)


def _download(repository: str) -> Path:
    patterns = ["*.json", "model.safetensors", "vocab.txt", "merges.txt"]
    disable_progress_bars()
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return Path(
            huggingface_hub.snapshot_download(repository, allow_patterns=patterns, token=False)
        )
    except Exception as error:  # the library raises those of whichever HTTP stack it uses
        raise InglenookError(
            f"Could not download {repository} from huggingface.co. Check the connection and the "
            "disk's free space, then try again."
        ) from error


async def install_starter_models(
    address: str, present: Collection[str], on_progress: OnProgress
) -> None:
    missing = [recipe for recipe in RECIPES if recipe.tag not in present]
    for number, recipe in enumerate(missing, start=1):
        subject = f"{recipe.tag} ({number} of {len(missing)})"
        on_progress(Progress(f"Downloading {subject}"))
        source = await asyncio.to_thread(_download, recipe.repository)
        on_progress(Progress(f"Building {subject}"))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                files = await asyncio.to_thread(recipe.convert, source, Path(scratch))
            except OSError as error:
                raise file_error(f"build {recipe.tag}", error) from error
            async with model_manager(address, recipe.tag) as client:
                await client.create(
                    model=recipe.tag,
                    files={name: await client.create_blob(path) for name, path in files.items()},
                    template=recipe.template,
                    parameters={"stop": [recipe.stop]} if recipe.stop else None,
                )


async def install_starter_whisper(target: Path, on_progress: OnProgress) -> None:
    def build(source: Path) -> None:
        from inglenook.gateway.starter.whisper import write_whisper

        write_whisper(source, target)  # the tokenizer, which marks it as whole, goes in last

    on_progress(Progress("Downloading Whisper tiny"))
    source = await asyncio.to_thread(_download, "openai/whisper-tiny")
    on_progress(Progress("Building Whisper tiny"))
    try:
        await asyncio.to_thread(build, source)
    except OSError as error:
        raise file_error("build Whisper tiny", error) from error
