"""Asking before the chats here are replaced: by a backup, or because they are damaged."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr, tr_n
from inglenook.store import backups
from inglenook.transfer.backup import describe
from inglenook.transfer.restore import recover, restore
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.widgets.dialog import Question


async def offer_restore(parent: QWidget, client: EngineClient, path: Path) -> None:
    backup = await asyncio.to_thread(describe, path)
    body: str = tr_n(
        "“{name}” holds {count:,} chat, from {backup}. It takes the place of the "
        "chats, settings and personas here. Those are backed up first, into "
        "{backups}. Temporary chats are lost.",
        "“{name}” holds {count:,} chats, from {backup}. It takes the place of the "
        "chats, settings and personas here. Those are backed up first, into "
        "{backups}. Temporary chats are lost.",
        backup.chats,
        name=path.name,
        backup=backup,
        backups=client.home.backups,
    )
    if client.sync.address:
        body += "\n\n" + (
            tr(
                "Sync is on, and will bring back the changes made since. To get a deleted "
                "chat back, first turn sync off in Settings, and write in the chat before you"
                " turn it on."
            )
        )
    go = partial(client.restore, partial(restore, client.home, path), passing=True)
    Question(parent, tr("Restore this backup?"), body, {tr("Restore"): go}).open()


async def offer_recovery(parent: QWidget, client: EngineClient) -> None:
    backup = await asyncio.to_thread(backups.latest, client.home)
    body = (
        tr("The file will be set aside as it is, in {damaged}.", damaged=client.home.damaged)
        + "\n\n"
    )
    choices = {tr("Start afresh"): partial(client.restore, partial(recover, client.home, None))}
    if backup:
        body += tr_n(
            "The latest automatic backup, from {backup}, holds {count:,} chat.",
            "The latest automatic backup, from {backup}, holds {count:,} chats.",
            backup.chats,
            backup=backup,
        )
        choices[tr("Restore it")] = partial(client.restore, partial(recover, client.home, backup))
    else:
        body += tr("There is no automatic backup. If you made one, restore it from the File menu.")
    Question(parent, tr("The file that holds your chats is damaged"), body, choices).open()
