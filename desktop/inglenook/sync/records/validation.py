"""Checks on what another computer sent, so that a fault there cannot break the app here."""

import json
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, create_model

from inglenook.common.phrases import from_data
from inglenook.store.blocks import BlockKind
from inglenook.store.parts import PART_TYPES
from inglenook.store.records import Origin
from inglenook.store.rows.text_versions import MadeBy
from inglenook.sync.records.personas import is_persona
from inglenook.sync.records.shapes import FIELDS, KINDS, OWNERS, Item

MISSHAPEN = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    IndexError,
    RecursionError,
    OverflowError,
)

_Whole = Annotated[int, Field(ge=0, lt=2**53)]
_Number = Annotated[float, Field(ge=0, lt=2**35)]
_Chunks = Annotated[int, Field(ge=0, lt=2**16)]  # of one file
_Id = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=1000)]
_Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


def _shape(kind: str, **types: Any) -> Any:
    """A field is text unless it is named."""
    fields: dict[str, Any] = dict.fromkeys(FIELDS.get(kind, ()), (str, ...))
    fields |= {name: (each, ...) for name, each in types.items()}
    return create_model(kind, __config__=ConfigDict(strict=True), **fields)


_ATTACHMENT = _shape(
    "attachment", digest=_Digest, size=_Whole, width=_Whole, height=_Whole, seconds=_Number
)
_OPTIONS = create_model(
    "options",
    __config__=ConfigDict(strict=True, extra="forbid"),
    system=(str, ""),
    temperature=(_Number, 0),
    top_p=(_Number, 0),
    seed=(_Whole, 0),
    num_predict=(_Whole, 0),
    unticked=(list[str], []),
)
_SHAPES: dict[str, Any] = {
    "persona": _shape("persona", hex=Annotated[str, Field(pattern="^([0-9a-f]{2})*$")]) | None,
    "space": _shape("space") | None,
    "space_file": _shape("space_file", space_id=_Id, digest=_Digest, size=_Whole),
    "memory": _shape("memory", explicit=_Whole, created_at=_Number, message_id=_Id | None) | None,
    "about_me": _shape("about_me"),
    "text_version": _shape(
        "text_version",
        source=_Id,
        made_by=MadeBy,
        follows=dict[_Id, _Whole],
        undo_id=_Id | None,
        revision=_Whole,
        created_at=_Number,
        saved_at=_Number,
    )
    | None,
    "snapshot": _shape("snapshot", changed_at=_Number, value=_Whole),
    "deletion": _shape("deletion", seen=dict[_Id, _Whole]) | None,
    "thread": _shape(
        "thread",
        titled=_Whole,
        space_id=_Id | None,
        pinned=_Whole,
        archived=_Whole,
        picture_aware=_Whole,
        created_at=_Number,
        options=_OPTIONS,
        origin=Origin,
    ),
    "leaf": _shape("leaf", leaf_id=_Id | None, updated_at=_Number),
    "description": _shape("description"),
    "file": dict[str, tuple[_Digest, _Chunks]],
    "message": _shape(
        "message",
        parent_id=_Id | None,
        parts=list[dict[str, Any]],
        status=Literal["done", "stopped", "interrupted", "failed", "deleted"],
        problem=dict[str, Any] | None,
        tokens_per_second=_Number,
        created_at=_Number,
        documents_left_out=_Whole,
        is_transcript=_Whole,
        attachments=list[_ATTACHMENT],  # type: ignore[valid-type]
    ),
}
_VALUES = {kind: TypeAdapter(shape) for kind, shape in _SHAPES.items()}
_PARTS: dict[str, TypeAdapter[Any]] = {name: TypeAdapter(kind) for name, kind in PART_TYPES.items()}
_PROBLEM = TypeAdapter(dict[str, str])
_BLOCK = create_model(
    "block",
    __config__=ConfigDict(strict=True, extra="forbid"),
    kind=(BlockKind, ...),
    length=(_Whole, ...),
    source=(str, ""),
    place=(str, ""),
    mark=(_Whole, 0),
    keys=(list[str], []),
    snippet=(str, ""),
)
_BLOCKS: TypeAdapter[Any] = TypeAdapter(list[_BLOCK])  # type: ignore[valid-type]
_ENVELOPE: TypeAdapter[Any] = TypeAdapter(tuple[_Whole, tuple[_Id, _Id, _Id], list[_Whole] | None])


def check_envelope(record: dict[str, Any]) -> Item:
    _ENVELOPE.validate_json(
        json.dumps([record["format"], record["item"], record.get("versions")]), strict=True
    )
    item = Item(*record["item"])
    if item.kind in ("persona", "space", "snapshot"):
        is_placed = not item.thread_id and (item.kind != "persona" or is_persona(item.id))
    elif item.kind in ("memory", "about_me"):
        is_placed = item.kind == "memory" or item == ("about_me", "me", "")
    else:
        is_own = item.kind in ("deletion", "leaf", *OWNERS)
        is_placed = bool(item.thread_id) and (item.id == item.thread_id or not is_own)
    if item.kind not in KINDS or not is_placed:
        raise ValueError(item.kind)
    return item


def check_value(item: Item, value: Any) -> None:
    """Raises one of MISSHAPEN."""
    _VALUES[item.kind].validate_json(json.dumps(value), strict=True)
    if item.kind == "message":
        if value["parent_id"] == item.id:
            raise ValueError(item.kind)
        for part in value["parts"]:
            found = {
                key: [json.loads(_worded(each, "why")) for each in part[key]]
                for key in ("doubts", "corrections")
                if key in part
            }
            _PARTS[part["type"]].validate_json(
                _worded(part | found, "title", "detail", "rows", "totals"), strict=True
            )
        _PROBLEM.validate_json(_worded(value["problem"] or {}, "text"), strict=True)
        _BLOCKS.validate_json(json.dumps(value.get("blocks", [])), strict=True)


def _worded(fields: dict[str, Any], *phrases: str) -> str:
    return json.dumps(fields | {key: from_data(fields[key]) for key in phrases if key in fields})
