"""Whether a value fits a JSON Schema. What is not understood here is left for the tool to judge."""

from collections.abc import Mapping

_MAX_DEPTH = 10
_CLASSES: dict[str, type | tuple[type, ...]] = {
    "string": str,
    "boolean": bool,
    "integer": (int, float),
    "number": (int, float),
    "array": list,
    "object": dict,
    "null": type(None),
}


def fits(value: object, schema: object, depth: int = 0) -> bool:
    """No reference is followed and no pattern is run, since a server wrote the schema."""
    if not isinstance(schema, Mapping) or depth > _MAX_DEPTH:
        return True
    if value is None and schema.get("nullable"):
        return True
    kinds = _list(schema.get("type")) or [schema.get("type")]
    if not any(_is_of(value, kind) for kind in kinds):
        return False
    if (choices := _list(schema.get("enum"))) and value not in choices:
        return False
    options = _list(schema.get("anyOf")) or _list(schema.get("oneOf"))
    if options and not any(fits(value, option, depth + 1) for option in options):
        return False
    if isinstance(value, list) and "prefixItems" not in schema:
        return all(fits(each, schema.get("items"), depth + 1) for each in value)
    if isinstance(value, dict):
        is_whole = all(str(key) in value for key in _list(schema.get("required")))
        return is_whole and all(fits(value[key], part_of(schema, key), depth + 1) for key in value)
    return True


def part_of(schema: Mapping[str, object], name: str) -> object:
    """The schema of that property, or None."""
    properties = schema.get("properties")
    return properties.get(name) if isinstance(properties, Mapping) else None


def _is_of(value: object, kind: object) -> bool:
    if not isinstance(kind, str) or kind not in _CLASSES:
        return True
    if isinstance(value, bool):
        return kind == "boolean"
    if kind == "integer" and isinstance(value, float):
        return value.is_integer()
    return isinstance(value, _CLASSES[kind])


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []
