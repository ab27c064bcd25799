"""A computer that runs release 6f3289a: computer.py HOME SERVER TOKEN [TEXT].

It adds the text to its one chat, syncs, and prints its state. Its keyring is a file beside HOME.
"""

import asyncio
import json
import sys
from pathlib import Path

from inglenook.engine import Engine
from inglenook.paths import Home
from inglenook.store import secrets
from inglenook.store.records import Draft, Thread


async def main(home, server, token, text=""):
    async with Engine(Home(Path(home))) as engine:
        disk = engine.threads.disk
        if not engine.sync.status.address:
            await engine.sync.connect(server, token, "correct horse")
        if text:
            (thread,) = disk.threads.latest(1) or [Thread()]
            engine.editor.append(thread, [Draft(text).as_question(thread.id, thread.leaf_id)])
        trouble = (await engine.sync.now()).trouble
        said = disk.db.values("SELECT content FROM messages ORDER BY number")
    print(json.dumps({"trouble": trouble, "said": said}))


keyring = Path(sys.argv[1]).with_suffix(".secret")
secrets.read_secret = lambda _: keyring.read_text() if keyring.exists() else ""
secrets.write_secret = lambda _, secret: keyring.write_text(secret)
asyncio.run(main(*sys.argv[1:]))
