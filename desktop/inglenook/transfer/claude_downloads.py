"""Claude's export in several files: a list of links, ZIPs of chats, and ZIPs of other things."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from inglenook.common.translation import in_quotes, tr
from inglenook.transfer.foreign import Chats, Unreadable, records, text

_OTHER_THINGS = re.compile(r"(light_metadata|projects|memories|frames|design_chats)-\d{3}\b.*\.zip")
_FIRST = "conversations-000.zip"
_MOST_NAMED = 20


def is_manifest(record: Mapping[str, Any]) -> bool:
    return any("export_url" in each for each in records(record.get("data_files")))


def holds_other_things(path: Path) -> bool:
    return bool(_OTHER_THINGS.fullmatch(path.name))


def with_chats_first(paths: Iterable[Path]) -> list[Path]:
    """People bring all that they downloaded. The rest is no fault, once the chats are in."""
    return sorted(paths, key=lambda path: holds_other_things(path) or "manifest" in path.name)


def no_chats_in(path: Path, taken: Collection[str]) -> Unreadable:
    advice = (
        tr("It is not needed.") if taken else tr("Claude puts those in “{first}”.", first=_FIRST)
    )
    return Unreadable(
        tr("“{name}” holds no chats. {advice}", name=path.name, advice=advice), is_aside=True
    )


def still_to_download(name: str, manifest: Mapping[str, Any], taken: Collection[str]) -> Chats:
    """`taken` are the files that chats came from, to whose names a browser may have added."""
    listed = records(manifest["data_files"])
    names = [" ".join(text(each.get("filename")).split())[:80] for each in listed]
    wanted = [each for each in names if each.startswith("conversations")] or [_FIRST]
    missing = [w for w in wanted if not any(t.startswith(w.removesuffix(".zip")) for t in taken)]
    if missing:
        files = list(map(in_quotes, missing[:_MOST_NAMED]))
        yield Unreadable(
            tr(
                "Download and import {files:list}. “{name}” holds only the links to them: open it "
                "in your browser, and go to the “export_url” beside each name.",
                files=files,
                name=name,
            ),
            is_aside=True,
        )
