"""This module writes the parts of the JSON Schemas that models answer in."""

from typing import Any


def choice(values: list[str]) -> dict[str, Any]:
    """Return the schema of a string that is one of these values."""
    return {"type": "string", "enum": values}


def or_null(schema: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of a value that may also be null."""
    return {"anyOf": [schema, {"type": "null"}]}


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object with exactly these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
