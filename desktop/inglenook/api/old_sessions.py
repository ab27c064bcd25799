"""Takes over the session files of the gemma-gateway server. The files are left as they are."""

import json
import re
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from inglenook.api.asking import chain
from inglenook.api.fields import checked_history
from inglenook.chats.titles import first_words
from inglenook.common.errors import InglenookError
from inglenook.engine import Engine
from inglenook.store.database import scrub
from inglenook.store.records import Description, Draft, Role, Thread, is_temporary

MAX_BYTES = 50_000_000
_UID = re.compile(r"[\w-]{1,100}", re.ASCII)


def take_over(engine: Engine, folder: Path) -> list[str]:
    """Returns a line for each file that could not be read."""
    if not folder.is_dir():
        raise InglenookError(f"SESSION_CACHE_DIR names {folder}, which is not a folder.")
    db, skipped = engine.threads.disk.db, []
    for path in sorted(folder.glob("*.json")):
        # Remembered, so that a session which is deleted here does not come back.
        if db.get_state(mark := f"taken over:{scrub(path.stem)}"):
            continue
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError(f"it is over {MAX_BYTES:,} bytes")
            with db.transaction():
                _add(engine, path.stem, json.loads(path.read_bytes()))
                db.set_state(mark, True)
        except HTTPException as error:
            skipped.append(f"{path} was skipped: {error.detail}")
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            skipped.append(f"{path} was skipped: {type(error).__name__}: {error}")
    return skipped


def _add(engine: Engine, uid: str, session: dict[str, Any]) -> None:
    if not _UID.fullmatch(uid) or is_temporary(uid):
        raise ValueError("its name is not a uid")
    messages = chain(uid, checked_history(session["history"]))
    if not messages or engine.threads.find(uid):
        return
    asked = next((m.content for m in messages if m.role is Role.USER and m.content.strip()), uid)
    thread = Thread(
        uid,
        first_words(Draft(asked)),
        persona=scrub(session.get("personaName") or ""),
        picture_aware=session.get("imageMode") not in ("off", False),
    )
    engine.editor.append(thread, messages)
    times = {"created_at": session["createdAt"] / 1000, "updated_at": session["updatedAt"] / 1000}
    if not all(0 <= moment < 2**33 for moment in times.values()):
        raise ValueError("its times are not in milliseconds since 1970")
    engine.editor.change(uid, **times)
    for image in session.get("images") or ():
        description = Description(scrub(image["name"]), "", scrub(image["description"]))
        engine.threads.disk.threads.describe(uid, description)
