"""`inglenook sync-server`: runs the sync server, or manages its tokens."""

import os
import sys
from argparse import Namespace
from contextlib import closing

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.serving import Server
from inglenook.common.translation import tr
from inglenook.sync.server.database import ServerDatabase
from inglenook.sync.server.routes import sync_app
from inglenook.sync.server.store import ServerStore


async def run(home: Home, arguments: Namespace) -> int:
    place = arguments.database or os.environ.get("INGLENOOK_SYNC_DATABASE")
    with closing(ServerDatabase(place or str(home.root / "sync-server.db"))) as db:
        store = ServerStore(db)
        if arguments.issue:
            print(store.issue(arguments.issue))
        elif arguments.revoke:
            if not store.revoke(arguments.revoke):
                raise InglenookError(tr("No token matches that user or token."))
        else:
            server = Server(sync_app(store), arguments.host, arguments.port)
            print(tr("Listening on {url}", url=server.url), file=sys.stderr, flush=True)
            await server.until_told_to_stop()
    return 0
