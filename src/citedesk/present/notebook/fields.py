"""This module shows a record that has no view of its own: its plain fields, then a table for each collection."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from itertools import islice

from pydantic import BaseModel

from citedesk.present.cells import Table
from citedesk.present.notebook.blocks import MOST_LINES, Block, Folded, Text
from citedesk.records.base import Record

_MOST_TABLES, _MOST_ROWS = 6, 20


def fields_view(record: Record) -> Iterator[Block]:
    """Yield the record's name, a table of its fields, and a table for each field that holds other records."""
    yield Text(type(record).__name__, "title")
    fields = {name: value for name, value in _fields(record).items() if not _is_blank(value)}
    nested = [name for name, value in fields.items() if _holds_records(value)][:_MOST_TABLES]
    plain = [[name, _text(value)] for name, value in fields.items() if name not in nested]
    if plain:
        yield Table("", ["field", "value"], plain)
    for name in nested:
        table = _records_table(name, fields[name])
        yield table if len(nested) == 1 else Folded(name, [table._replace(title="")])


def _fields(record: BaseModel) -> dict[str, object]:
    return {name: getattr(record, name) for name, field in type(record).model_fields.items() if field.repr}


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str | list | tuple | dict) and not value)


def _holds_records(value: object) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list | tuple) and all(isinstance(item, BaseModel) for item in value)


def _records_table(title: str, held: object) -> Table:
    assert isinstance(held, dict | list | tuple)
    keyed = held.items() if isinstance(held, dict) else enumerate(held)
    shown = {key: _fields(item) for key, item in islice(keyed, _MOST_ROWS)}
    names = list(dict.fromkeys(name for fields in shown.values() for name in fields))
    names = [name for name in names if not all(_is_blank(fields.get(name)) for fields in shown.values())]
    rows = [[str(key), *(_text(fields.get(name)) for name in names)] for key, fields in shown.items()]
    note = f"These are the first {_MOST_ROWS} of {len(held):,}." if len(held) > _MOST_ROWS else ""
    return Table(title, ["", *names], rows, note)


def _text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:.6g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M %Z}"
        case date():
            return value.isoformat()
        case BaseModel():
            return _text({name: inner for name, inner in _fields(value).items() if not _is_blank(inner)})
        case list() | tuple() | Mapping() if len(value) > MOST_LINES:
            return f"{len(value):,} items"
        case Mapping():
            return ", ".join(f"{key}: {_text(inner)}" for key, inner in value.items())
        case list() | tuple():
            return ", ".join(map(_text, value))
    return str(value)
