"""`inglenook serve`: the HTTP API, with no window."""

import os
import sys
from argparse import Namespace
from functools import partial

from inglenook.api.server import start_api
from inglenook.chats.updates import HousekeepingFailed
from inglenook.common.events import Event
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.engine import Engine
from inglenook.store.settings import DEFINITIONS, from_variable

say = partial(print, file=sys.stderr, flush=True)


async def run(home: Home, arguments: Namespace) -> int:
    if address := os.environ.get("OLLAMA_BASE_URL"):
        os.environ["OLLAMA_HOST"] = address
    for name in DEFINITIONS:  # nobody may be watching, so it must not run otherwise than was meant
        if name != "api_port" or arguments.port is None:
            from_variable(name)
    async with Engine(home, _tell) as engine:
        await engine.gateway.check()
        port = engine.settings.api_port if arguments.port is None else arguments.port
        server = start_api(engine, arguments.host, port, say)
        say(tr("Listening on {url}", url=server.url))
        if problem := engine.gateway.status.problem:
            say(problem.text)
        engine.housekeeping.start(at_once=True)
        await server.until_told_to_stop()
    return 0


def _tell(event: Event) -> None:
    if isinstance(event, HousekeepingFailed):
        say(event.problem.text)
