"""`inglenook setup`: gets Ollama and a model."""

import sys
from argparse import Namespace

from inglenook.commands.advice import TOY_NOTE
from inglenook.composer.auto import usable
from inglenook.engine import Engine
from inglenook.events import Event
from inglenook.gateway.models import recommended_for
from inglenook.gateway.status import DownloadChanged
from inglenook.paths import Home


class _ProgressLines:
    """A line for each step, and one for each tenth of a download."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, event: Event) -> None:
        if isinstance(event, DownloadChanged) and (progress := event.progress):
            line = progress.step
            if progress.total:
                tenths = progress.done * 10 // progress.total
                line += f": {tenths * 10}% of {progress.total / 1e6:,.0f} MB"
            if line != self._last:
                self._last = line
                print(line, file=sys.stderr, flush=True)


async def run(home: Home, arguments: Namespace) -> int:
    async with Engine(home, _ProgressLines()) as engine:
        if arguments.whisper:
            await engine.setup.get_whisper(engine.settings.whisper_model)
            return 0
        await engine.setup.get_ollama()
        present = usable(engine.gateway.models, engine.settings)
        if arguments.if_needed and present:
            return 0
        if arguments.starter:
            await engine.setup.get_starter_models()
        elif arguments.model or all(model.toy for model in present):
            await engine.setup.get_model(arguments.model or recommended_for(engine.gateway.memory))
        models = usable(engine.gateway.models, engine.settings)
    print(f"Ready to chat with: {', '.join(model.name for model in models)}", file=sys.stderr)
    if all(model.toy for model in models):
        print(TOY_NOTE, file=sys.stderr)
    return 0
