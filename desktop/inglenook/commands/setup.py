"""`inglenook setup`: gets Ollama and a model."""

import sys
from argparse import Namespace

from inglenook.commands.advice import TOY_NOTE
from inglenook.commands.progress_lines import progress_lines
from inglenook.composer.auto import usable
from inglenook.engine import Engine
from inglenook.gateway.models import recommended_for
from inglenook.paths import Home


async def run(home: Home, arguments: Namespace) -> int:
    show = progress_lines()
    async with Engine(home) as engine:
        if arguments.whisper:
            await engine.setup.get_whisper(engine.settings.whisper_model, show)
            return 0
        await engine.setup.get_ollama(show)
        present = usable(engine.gateway.models, engine.settings)
        if arguments.if_needed and present:
            return 0
        if arguments.starter:
            await engine.setup.get_starter_models(show)
        elif arguments.gguf:
            print(await engine.setup.import_model(arguments.gguf, show), file=sys.stderr)
        elif arguments.model or all(model.toy for model in present):
            name = arguments.model or recommended_for(engine.gateway.memory)
            await engine.setup.get_model(name, show)
        models = usable(engine.gateway.models, engine.settings)
    print(f"Ready to chat with: {', '.join(model.name for model in models)}", file=sys.stderr)
    if all(model.toy for model in models):
        print(TOY_NOTE, file=sys.stderr)
    return 0
