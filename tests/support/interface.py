"""The public interface as a set of lines. `make interface` adds today's to `tests/released/interface.txt`."""

import inspect
from pathlib import Path

import typer
from fastapi import FastAPI
from pydantic import BaseModel

import citedesk
from citedesk.cli.app import app
from citedesk.records.journal import Total
from citedesk.records.lines import Line
from citedesk.records.proofs import Checkup
from citedesk.settings.backtest import BacktestOptions
from citedesk.settings.fetch import FetchOptions
from citedesk.settings.workspace import Settings
from citedesk.tools.loading import BUILT_IN
from citedesk.web.app import json_api

PINNED = Path(__file__).parents[1] / "released/interface.txt"


def interface():
    return {*_python(), *_commands(typer.main.get_command(app), "citedesk"), *_json(), *_tools(), *_routes()}


def _python():
    public = {name: getattr(citedesk, name) for name in citedesk.__all__}
    for name, item in public.items():
        yield f"python {name}"
        members = _members(item).items() if inspect.isclass(item) else [("", item)]
        for member, function in members:
            if isinstance(function, property) and not member.startswith("_"):
                yield f"python {name}.{member}"
            elif inspect.isfunction(function) and (
                not member.startswith("_") or (name, member) == ("Workspace", "__init__")
            ):
                yield from _signature(f"{name}.{member}".rstrip("."), function)
    for table, options in (("", Settings), ("backtest.", BacktestOptions), ("fetch.", FetchOptions)):
        yield from (f"setting {table}{name}" for name in options.model_fields)


def _members(owner):
    """`Workspace` inherits groups of its methods."""
    classes = owner.__mro__[:-1] if owner is citedesk.Workspace else [owner]
    return {name: member for one in reversed(classes) for name, member in vars(one).items()}


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    needed = [
        p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]
    yield f"python {name} needs ({', '.join(needed)})"
    for place, parameter in enumerate(parameters):
        position = f" at {place}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
        yield f"python {name} takes {parameter.name}{position}"


def _commands(command, path):
    yield f"cli {path} needs ({', '.join(p.name for p in command.params if p.required)})"
    for parameter in command.params:
        yield from (
            f"cli {path} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-"
        )
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{path} {name}")


def _json():
    records = [item for name in citedesk.__all__ if inspect.isclass(item := getattr(citedesk, name))]
    for record in (*records, Checkup, Total, Line):
        if issubclass(record, BaseModel):
            yield from _schema(record.model_json_schema(mode="serialization"), record.__name__)


def _tools():
    for name, tool in BUILT_IN.items():
        yield f"tool {name} needs ({', '.join(tool.input_schema.get('required', ()))})"
        yield from _schema(tool.input_schema, f"{name} in")
        yield from _schema(tool.output_schema, f"{name} out")


def _routes():
    served = FastAPI()
    served.include_router(json_api())
    described = served.openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield f"route {method.upper()} {path}"
            yield from (f"route {method.upper()} {path} {p['name']}" for p in operation.get("parameters", ()))
    for name in ("Work", "Answer", "Message", "Text", "Task", "Question", "Queue", "LineInfo", "Entry"):
        yield from _schema(described["components"]["schemas"][name], f"web {name}")


def _schema(schema, name):
    """Each key with each type or value that it can have."""
    for owner, shape in {name: schema, **schema.get("$defs", {})}.items():
        for key, field in shape.get("properties", {}).items():
            for option in field.get("anyOf", [field]):
                kinds = option.get("enum") or [
                    option.get("type") or option.get("$ref", "any").rpartition("/")[2]
                ]
                yield from (f"json {owner}.{key} {kind}" for kind in kinds)


if __name__ == "__main__":
    kept = set(PINNED.read_text(encoding="utf-8").splitlines()) if PINNED.exists() else set()
    PINNED.write_text("\n".join(sorted(kept | interface())) + "\n", encoding="utf-8")
