"""This module reads JSON and JSON Lines that hold a vendor's reply, or a table in any of its usual shapes."""

import json
from collections.abc import Iterator
from typing import Any

from citedesk.errors import CitedeskError
from citedesk.i18n import Phrase
from citedesk.ingest.formats.limits import check_repeated_text, check_sparseness
from citedesk.ingest.formats.workbooks import table_of_rows
from citedesk.ingest.headers import field_of, kind_of, match_headings
from citedesk.ingest.raw import RawTable, no_table
from citedesk.ingest.vendors import read_reply
from citedesk.ingest.vendors.context import ImportContext

_WRAPPED_AT_MOST = 4
_SAID_OF_EVERY_ROW = ("ticker", "symbol", "currency", "adjusted")
_SAME_FIELDS = "Give every row the same fields."


def read_json(text: str, context: ImportContext) -> list[RawTable]:
    """Return the tables in a JSON or JSON Lines text."""
    try:
        document = json.loads(text, strict=False)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        if getattr(error, "msg", "") != "Extra data":
            raise CitedeskError(
                "bad_file", Phrase("it is not valid JSON ({cause}). Export it again.", cause=error)
            ) from None
        return [_json_lines(text)]
    if (tables := read_reply(document, context)) is not None:
        return tables
    if isinstance(document, list) and document and all(isinstance(row, list) for row in document):
        lengths = [len(row) for row in document]
        check_sparseness(len(lengths) * max(lengths), sum(lengths), _SAME_FIELDS)
        table = table_of_rows(document, {})
    elif records := max(_record_lists(document), key=len, default=None):
        table = _table_of([_flat(record) for record in records], "JSON")
    else:
        raise no_table("it holds no list of records. Give one object for each row.")
    table.format, table.from_json = "JSON", True
    return [table]


def _json_lines(text: str) -> RawTable:
    records, malformed_lines = [], []
    for number, line in enumerate(text.rstrip().split("\n"), 1):
        try:
            record = json.loads(line.strip().rstrip(",") or "{}", strict=False)
        except RecursionError:
            raise _too_deep() from None
        except ValueError:
            record = None
        if isinstance(record, dict):
            records.append(_flat(record))
        else:
            records.append({})
            malformed_lines.append(number)
    table = _table_of(records, "JSON Lines")
    table.malformed_lines, table.from_json = malformed_lines, True
    return table


def _table_of(records: list[dict[str, Any]], format: str) -> RawTable:
    names = set[str]().union(*records)
    check_sparseness(len(records) * len(names), sum(map(len, records)), _SAME_FIELDS)
    return RawTable.of_records(records, format)


def _under(wrapper: dict[str, Any], rows: list[Any]) -> list[dict[str, Any]]:
    """Return the records among the rows, each with the fields of the object that wraps them."""
    check_repeated_text(sum(len(str(value)) for value in wrapper.values()) * len(rows), 0)
    return [wrapper | row for row in rows if isinstance(row, dict)]


def _record_lists(node: Any, depth: int = 0) -> Iterator[list[dict[str, Any]]]:
    """Yield every way to read the node as a table. An object that wraps a table can name its ticker."""
    if isinstance(node, list) and node and all(isinstance(row, dict) for row in node):
        yield node
    if not isinstance(node, dict) or not node or depth > _WRAPPED_AT_MOST:
        return
    values = list(node.values())
    named = any(field_of(key) for key in node)
    if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):  # pandas' "split"
        index = node.get("index") or [None] * len(node["data"])
        rows = (row for row in node["data"] if isinstance(row, list))
        yield [
            {"": at} | dict(zip(map(str, node["columns"]), row, strict=False))
            for at, row in zip(index, rows, strict=False)
        ]
    elif all(isinstance(value, dict) and not any(map(_is_nested, value.values())) for value in values):
        if named:  # by column, then by row
            check_sparseness(len(values[0]) * len(values), sum(map(len, values)), _SAME_FIELDS)
            yield [{"": at} | {name: node[name].get(at) for name in node} for at in values[0]]
        else:
            yield [{"": key} | row for key, row in node.items()]
    elif named and all(isinstance(value, list) and not any(map(_is_nested, value)) for value in values):
        if len(set(map(len, values))) == 1:
            yield [dict(zip(node, row, strict=True)) for row in zip(*values, strict=True)]
    elif all(key.isupper() for key in node) and all(isinstance(value, list) for value in values):
        yield [row for key, rows in node.items() for row in _under({"ticker": key}, rows)]
    else:
        shared = {key: value for key, value in node.items() if key.lower() in _SAID_OF_EVERY_ROW}
        for value in values:
            yield from (_under(shared, rows) for rows in _record_lists(value, depth + 1))
        if not depth and kind_of(match_headings(list(node))):  # JSON Lines with one line
            yield [node]


def _is_nested(value: object) -> bool:
    return isinstance(value, dict | list)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with the members of its nested objects lifted up, such as the title in `content`."""
    inner = {
        key: value
        for name, part in record.items()
        if isinstance(part, dict) and (name == "content" or not field_of(name))
        for key, value in part.items()
        if name == "content" or key not in ("id", "name", "url", "created_at", "description")
    }
    return inner | {
        key: value for key, value in record.items() if key != "content" or not isinstance(value, dict)
    }


def _too_deep() -> CitedeskError:
    return CitedeskError(
        "too_large", "it is nested hundreds of levels deep. Give one flat object for each row."
    )
