"""`inglenook setup`: gets Ollama and a model."""

import sys
from argparse import Namespace

from inglenook.commands.advice import STARTER_NOTE
from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.composer.auto import usable
from inglenook.engine import Engine
from inglenook.gateway.models.catalogue import recommended_for


async def run(home: Home, arguments: Namespace) -> int:
    show = progress_lines()
    async with Engine(home) as engine:
        if arguments.whisper:
            await engine.installer.get_whisper(engine.settings.whisper_model, show)
            return 0
        await engine.installer.get_ollama(show)
        if arguments.update_ollama:
            print(await engine.installer.update_ollama(show), file=sys.stderr)
            return 0
        present = usable(engine.gateway.models, engine.settings)
        if arguments.if_needed and present:
            return 0
        if arguments.starter:
            await engine.installer.get_starter_models(show)
        elif arguments.gguf:
            print(await engine.installer.import_model(arguments.gguf, show), file=sys.stderr)
        elif arguments.model or all(model.trust.is_last_resort for model in present):
            name = arguments.model or recommended_for(engine.gateway.machine).tag
            await engine.installer.get_model(name, show)
        models = usable(engine.gateway.models, engine.settings)
    print(
        tr("Ready to chat with: {names:list}", names=[model.name for model in models]),
        file=sys.stderr,
    )
    if all(model.trust.is_last_resort for model in models):
        print(STARTER_NOTE, file=sys.stderr)
    return 0
