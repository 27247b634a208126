"""This module arranges the OpenAPI description for the page that lists the routes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from citedesk.i18n import Phrase

PREFIX = "/api/v1/"
_AREAS = {
    Phrase("Work"): ("quote", "tasks", "models", "tickers"),
    Phrase("Runs"): ("runs", "week", "check"),
    Phrase("Review"): ("review", "tool-calls", "audit"),
    Phrase("Chat"): ("lines", "conversations"),
    Phrase("Digests and schedules"): (
        "digests",
        "destinations",
        "watchlists",
        "schedules",
    ),
    Phrase("Companies and filings"): (
        "companies",
        "screen",
        "comparison",
        "search",
        "documents",
        "passages",
        "evidence",
    ),
    Phrase("Results"): ("track-record", "rules", "spend"),
    Phrase("Data"): ("data", "imports", "uploads", "fetches"),
    Phrase("Settings"): ("settings",),
}
"""Each area has the routes whose paths start with these words."""
_OTHER = Phrase("Other")


class Input(NamedTuple):
    """An input is a parameter of a route, or a field of its body."""

    name: str
    required: bool
    description: str


class Operation(NamedTuple):
    """An operation is one method on one path."""

    method: str
    path: str
    description: str
    inputs: list[Input]


def operations_by_area(spec: Mapping[str, Any]) -> dict[Phrase, list[Operation]]:
    """Return every operation, under the name of its area."""
    area_of = {word: area for area, words in _AREAS.items() for word in words}
    areas: dict[Phrase, list[Operation]] = {area: [] for area in (*_AREAS, _OTHER)}
    for path, methods in spec["paths"].items():
        area = area_of.get(path.removeprefix(PREFIX).partition("/")[0], _OTHER)
        for method, described in methods.items():
            inputs = _parameters(described) + _body_fields(described, spec)
            areas[area].append(Operation(method.upper(), path, described.get("description", ""), inputs))
    return {area: operations for area, operations in areas.items() if operations}


def _parameters(operation: Mapping[str, Any]) -> list[Input]:
    return [
        Input(parameter["name"], parameter.get("required", False), _described(parameter["schema"]))
        for parameter in operation.get("parameters", [])
        if parameter["in"] == "query"
    ]


def _body_fields(operation: Mapping[str, Any], spec: Mapping[str, Any]) -> list[Input]:
    fields = []
    for content in operation.get("requestBody", {}).get("content", {}).values():
        schema = _when_given(content.get("schema", {}))
        if reference := schema.get("$ref"):
            schema = spec["components"]["schemas"][reference.rpartition("/")[2]]
        for name, field in schema.get("properties", {}).items():
            fields.append(Input(name, name in schema.get("required", ()), _described(field)))
    return fields


def _described(field: Mapping[str, Any]) -> str:
    """Return a field's choices or its type, and then its description."""
    schema = _when_given(field)
    kinds = schema.get("enum") or [schema.get("format") or schema.get("type", "object")]
    return " ".join([*(f"`{kind}`" for kind in kinds), field.get("description", "")])


def _when_given(schema: Mapping[str, Any]) -> Mapping[str, Any]:
    """An optional value is described as a choice between its own schema and null."""
    first: Mapping[str, Any] = schema.get("anyOf", [schema])[0]
    return first
