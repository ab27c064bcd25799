"""A tool's JSON Schema, in the part of that language which Ollama passes on to a model.

Ollama refuses a request over `true` as a schema, and drops $ref, allOf, oneOf and defaults
without a word. Some models' templates fail on a type that is a list, or is missing.
"""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from inglenook.chats.titles import one_line

Schema = dict[str, Any]

_MAX_DEPTH, _MAX_NODES = 5, 500  # references can go round, or double at each step
_MAX_DESCRIPTION, _MAX_CHOICES = 1000, 50
_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
}


@dataclass(frozen=True, slots=True)
class Listed:
    """A tool as its server lists it."""

    name: str
    description: str
    schema: Schema
    as_written: Schema  # which may allow more than a model is told


def listed(name: str, description: str, schema: Schema) -> Listed:
    simple = _Simplifier(schema).simplify(schema, 0)
    arguments = {
        "type": "object",
        "properties": simple.get("properties", {}),
        "required": simple.get("required", []),
    }
    return Listed(name, one_line(description, _MAX_DESCRIPTION), arguments, schema)


def shortened(tool: Listed) -> Listed:
    """With the first sentence of each description."""

    def short(schema: Schema) -> Schema:
        made = dict(schema)
        if "description" in made:
            made["description"] = first_sentence(made["description"], 80)
        if "items" in made:
            made["items"] = short(made["items"])
        if "properties" in made:
            made["properties"] = {key: short(each) for key, each in made["properties"].items()}
        return made

    description = first_sentence(tool.description, 160)
    return replace(tool, description=description, schema=short(tool.schema))


def first_sentence(text: str, limit: int) -> str:
    return re.split(r"(?<=[.!?。]) (?=[^a-z'\"])", text, maxsplit=1)[0][:limit]


class _Simplifier:
    def __init__(self, root: Schema) -> None:
        self._root = root
        self._nodes = 0

    def simplify(self, node: object, depth: int) -> Schema:
        schema = self._flat(node, 0)
        choices = [schema["const"]] if "const" in schema else _list(schema.get("enum"))
        choices = [each for each in choices if isinstance(each, str | int | float)]
        kinds = _types_of(schema) or [_guessed_type(schema, choices)]
        notes = [
            one_line(str(schema.get("description") or ""), _MAX_DESCRIPTION),
            f"(or {' or '.join(kinds[1:])})" if kinds[1:] else "",
            f"(default: {json.dumps(schema['default'], ensure_ascii=False)[:80]})"
            if schema.get("default") is not None
            else "",
        ]
        simple: Schema = {"type": kinds[0]}
        if description := " ".join(filter(None, notes)):
            simple["description"] = description
        if 0 < len(choices) <= _MAX_CHOICES:
            simple["enum"] = choices
        goes_on = depth < _MAX_DEPTH and self._nodes < _MAX_NODES
        if kinds[0] == "array":
            items = schema.get("items") or schema.get("prefixItems")
            item = items[0] if isinstance(items, list) else items
            simple["items"] = self.simplify(item, depth + 1) if goes_on else {"type": "string"}
        elif kinds[0] == "object" and goes_on and (inner := _dict(schema.get("properties"))):
            simple["properties"] = {
                key: self.simplify(each, depth + 1) for key, each in inner.items()
            }
            simple["required"] = [key for key in inner if key in _list(schema.get("required"))]
        return simple

    def _flat(self, node: object, hops: int) -> Schema:
        """With what it refers to, and its alternatives, merged into it."""
        self._nodes += 1
        schema = dict(_dict(node))
        if hops > _MAX_DEPTH or self._nodes > _MAX_NODES:
            return schema
        parts = [self._target(schema["$ref"])] if "$ref" in schema else []
        for part in (*parts, *_list(schema.get("allOf"))):
            schema = _both(schema, self._flat(part, hops + 1))
        options = [
            self._flat(each, hops + 1)
            for each in (*_list(schema.get("anyOf")), *_list(schema.get("oneOf")))
        ]
        options = [each for each in options if each.get("type") != "null"]
        return _both(schema, _either(options)) if options else schema

    def _target(self, reference: object) -> object:
        """Only inside the schema: nothing is fetched."""
        start, *steps = str(reference).split("/")
        node: object = self._root if start == "#" else None
        for step in steps:
            if isinstance(node, list):
                node = {str(place): each for place, each in enumerate(node)}
            node = _dict(node).get(step.replace("~1", "/").replace("~0", "~"))
        return node


def _both(own: Schema, other: Schema) -> Schema:
    merged = {key: other[key] for key in other.keys() - {"anyOf", "oneOf"}} | own
    merged["properties"] = _dict(other.get("properties")) | _dict(own.get("properties"))
    merged["required"] = [*_list(own.get("required")), *_list(other.get("required"))]
    return merged


def _either(options: list[Schema]) -> Schema:
    merged: Schema = {}
    for option in options:
        merged = _both(merged, option)
    choices = [[each["const"]] if "const" in each else _list(each.get("enum")) for each in options]
    merged.pop("const", None)
    return merged | {
        "type": [kind for option in options for kind in _types_of(option)],
        "enum": [value for values in choices for value in values] if all(choices) else [],
        "required": [
            key
            for key in _list(options[0].get("required"))
            if all(key in _list(option.get("required")) for option in options)
        ],
    }


def _types_of(schema: Schema) -> list[str]:
    given = _list(schema.get("type")) or [schema.get("type")]
    return list(dict.fromkeys(kind for kind in given if kind in list(_TYPES.values())))


def _guessed_type(schema: Schema, choices: list[Any]) -> str:
    if schema.get("properties") or schema.get("items"):
        return "object" if schema.get("properties") else "array"
    return _TYPES.get(type(choices[0] if choices else schema.get("default")), "string")


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _dict(value: object) -> Schema:
    return value if isinstance(value, dict) else {}
