"""Tools' arguments as gemma4 can see and write them, and back.

Its renderer hides an argument that is named like a key of JSON Schema, and any enum that is not
of strings. Its parser takes only ASCII letters, digits and _ in an argument's name.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from inglenook.gateway.calls.wire import Request, ToolCall

Schema = Mapping[str, Any]

_HIDDEN = frozenset(("description", "type", "properties", "required", "nullable"))


def with_plain_arguments(request: Request) -> Request:
    """Earlier calls are translated too, so that the model reads them as it wrote them."""
    tools = tuple(replace(tool, schema=_plain_schema(tool.schema)) for tool in request.tools)
    messages = tuple(
        replace(each, call=_translated(each.call, request, to_plain=True)) if each.call else each
        for each in request.messages
    )
    return replace(request, tools=tools, messages=messages)


def with_real_arguments(call: ToolCall, request: Request) -> ToolCall:
    return _translated(call, request, to_plain=False)


def _translated(call: ToolCall, request: Request, *, to_plain: bool) -> ToolCall:
    schema = next((tool.schema for tool in request.tools if tool.name == call.name), {})
    return replace(call, arguments=_value(call.arguments, schema, to_plain))


def _plain_schema(schema: Schema) -> Schema:
    plain = dict(schema)
    if "enum" in schema:
        plain |= {"type": "string", "enum": list(map(_as_text, schema["enum"]))}
    if "items" in schema:
        plain["items"] = _plain_schema(schema["items"])
    if "properties" in schema:
        names = _plain_names(schema["properties"])
        plain["properties"] = {
            names[name]: _saying_its_name(name, _plain_schema(inner))
            for name, inner in schema["properties"].items()
        }
        plain["required"] = [names.get(name, name) for name in schema.get("required", ())]
    return plain


def _saying_its_name(name: str, schema: Schema) -> Schema:
    """A name in another script has lost its meaning."""
    if name.isascii():
        return schema
    return {**schema, "description": f"{name}. {schema.get('description', '')}".strip()}


def _value(value: Any, schema: Schema, to_plain: bool) -> Any:
    """What the schema does not know is left as it is, for the tool to judge."""
    if isinstance(value, list):
        return [_value(each, schema.get("items", {}), to_plain) for each in value]
    if isinstance(value, Mapping):
        inner = schema.get("properties", {})
        plain = _plain_names(inner)
        real = {} if to_plain else {new: name for name, new in plain.items()}
        translated = {}
        for key, each in value.items():
            name = real.get(str(key), str(key))
            new_key = plain.get(name, name) if to_plain else name
            translated[new_key] = _value(each, inner.get(name, {}), to_plain)
        return translated
    if "enum" not in schema:
        return value
    text = _as_text(value)
    return text if to_plain else next((c for c in schema["enum"] if _as_text(c) == text), value)


def _plain_names(real: Collection[str]) -> dict[str, str]:
    names, taken = {}, {*real, *_HIDDEN}
    for name in real:
        plain = re.sub(r"\W", "_", name, flags=re.ASCII) or "_"
        while plain in taken and (plain != name or name in _HIDDEN):
            plain += "_"
        taken.add(plain)
        names[name] = plain
    return names


def _as_text(choice: object) -> str:
    return choice if isinstance(choice, str) else json.dumps(choice)
