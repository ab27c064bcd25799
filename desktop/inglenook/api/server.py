"""Starting the API."""

import os
from collections.abc import Callable

from inglenook.api.guard import Guard
from inglenook.api.old_sessions import take_over
from inglenook.api.routes import Routes
from inglenook.common.errors import InglenookError
from inglenook.common.network import is_loopback
from inglenook.common.paths import in_home
from inglenook.common.serving import Server
from inglenook.common.translation import tr
from inglenook.engine import Engine

TOKEN_VARIABLE = "INGLENOOK_API_TOKEN"


def start_api(engine: Engine, host: str, port: int, warn: Callable[[str], None]) -> Server:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token or is_loopback(host)):
        raise InglenookError(
            tr(
                "Other machines can reach {host}, so the API needs a token. Set "
                "{token_variable} to a long random text.",
                host=host,
                token_variable=TOKEN_VARIABLE,
            )
        )
    if folder := os.environ.get("SESSION_CACHE_DIR"):
        for line in take_over(engine, in_home(folder)):
            warn(line)
    return Server(Guard(Routes(engine).app(), host, token), host, port)
