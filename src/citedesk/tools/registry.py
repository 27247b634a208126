"""This module makes a tool of a typed Python function."""

import asyncio
import contextvars
import inspect
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args, get_type_hints, overload

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, create_model

from citedesk.errors import CitedeskError

if TYPE_CHECKING:
    from citedesk.tools.clock import Clock

Json = dict[str, Any]
ToolType = Literal["tool", "flow", "mixed"]
LONGEST_ARGUMENTS, LONGEST_RESULT = 20_000, 30_000
"""These limits are in characters of JSON. A tool may have its own."""
_F = TypeVar("_F", bound=Callable[..., Any])
_TOOL_ATTRIBUTE = "__citedesk_tool__"
_PLAIN_NAME = re.compile(r"[a-zA-Z](?:_?[a-zA-Z0-9]){0,31}\w{0,20}")


@dataclass(frozen=True)
class Tool:
    """A tool is what a model is told of a function, with the means to validate and run a call to it."""

    name: str
    description: str
    input_schema: Json
    output_schema: Json | None
    validate: Callable[[Json], Json]
    """It returns the arguments as `run` takes them, or raises `CitedeskError`."""
    run: Callable[[Json, "Clock"], Awaitable[Json]]
    type: ToolType = "tool"
    confirm: bool = False
    read_only: bool = False
    """This is passed on to MCP clients as a hint. It grants nothing."""
    timeout: float = 30
    barred: str | None = None
    """If this is set, it is the reason that the tool may not run, whatever the allow-list says."""
    longest_arguments: int = LONGEST_ARGUMENTS
    longest_result: int = LONGEST_RESULT


@overload
def tool(function: _F, /) -> _F: ...
@overload
def tool(
    *,
    type: ToolType = "tool",
    confirm: bool = False,
    read_only: bool = False,
    timeout: float = 30,
    longest_arguments: int = LONGEST_ARGUMENTS,
    longest_result: int = LONGEST_RESULT,
) -> Callable[[_F], _F]: ...
def tool(function: _F | None = None, /, **traits: Any) -> _F | Callable[[_F], _F]:
    """Make a typed function, sync or async, a tool. Its docstring is what a model is told.

    `type` is `tool` for agents, `flow` for explicit flows only, or `mixed` for both. With `confirm`, each call
    needs a person's yes. A parameter named `cutoff` is given the clock's cutoff, and is hidden from callers.
    """

    def mark(target: _F) -> _F:
        setattr(target, _TOOL_ATTRIBUTE, _tool_from(target, traits))
        return target

    return mark(function) if function else mark


def tools_in(holder: object) -> list[Tool]:
    """Return the tools that a module holds, or the one that a function is."""
    members = [holder] if callable(holder) else list(vars(holder).values())
    return [found for member in members if isinstance(found := getattr(member, _TOOL_ATTRIBUTE, None), Tool)]


def _tool_from(function: Callable[..., Any], traits: Json) -> Tool:
    name, hints = function.__name__, get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    injected = parameters.keys() & {"clock", "cutoff"}
    untyped = [p for p in (*parameters, "return") if p not in hints]
    if untyped:
        raise CitedeskError("bad_tool", f"{name} cannot be a tool: {', '.join(untyped)} has no type.")
    if not _PLAIN_NAME.fullmatch(name) or traits.get("type", "tool") not in get_args(ToolType):
        cause = "it needs a plain name, and a type of tool, flow or mixed"
        raise CitedeskError("bad_tool", f"{name} cannot be a tool: {cause}.")
    fields: Json = {
        key: (hints[key], ... if p.default is p.empty else p.default)
        for key, p in parameters.items()
        if key not in injected
    }
    try:
        arguments = create_model(name, __config__=ConfigDict(extra="forbid", allow_inf_nan=False), **fields)
        result: TypeAdapter[Any] = TypeAdapter(hints["return"])
        input_schema, output_schema = arguments.model_json_schema(), result.json_schema(mode="serialization")
    except PydanticUserError as error:
        raise CitedeskError("bad_tool", f"{name} cannot be a tool: {str(error).splitlines()[0]}") from error
    wrapped = output_schema.get("type") != "object"  # MCP's structured results are objects
    if wrapped:
        shared = {"$defs": output_schema.pop("$defs")} if "$defs" in output_schema else {}
        output_schema = {
            "type": "object",
            "properties": {"result": output_schema},
            "required": ["result"],
            **shared,
        }

    def validate(values: Json) -> Json:
        try:
            return dict(arguments.model_validate(values))
        except ValidationError as error:
            raise CitedeskError(
                "bad_arguments", f"{_faults(error)}. Its arguments are: {', '.join(fields) or 'none'}."
            ) from None

    async def run(values: Json, clock: "Clock") -> Json:
        values = values | {key: clock if key == "clock" else clock.now().cutoff for key in injected}
        returned = await (
            function(**values) if inspect.iscoroutinefunction(function) else _in_thread(function, values)
        )
        try:
            data = result.dump_python(result.validate_python(returned), mode="json")
        except ValidationError as error:
            raise CitedeskError(
                "bad_result", f"The tool returned something that it does not declare: {_faults(error)}."
            ) from None
        return {"result": data} if wrapped else dict(data)

    return Tool(
        name,
        inspect.getdoc(function) or name,
        _untitled(input_schema),
        output_schema,
        validate,
        run,
        **traits,
    )


async def _in_thread(function: Callable[..., Any], values: Json) -> Any:
    """Run the function in its own thread, which does not keep the process alive if it never returns."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function(**values))
        except BaseException as error:
            outcome.set_exception(error if isinstance(error, Exception) else RuntimeError(repr(error)))

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(outcome)


def _faults(error: ValidationError) -> str:
    def explain(fault: Any) -> str:
        place = ".".join(map(str, fault["loc"]))[:60] or "the value"
        return (
            f"{place} is not an argument"
            if fault["type"] == "extra_forbidden"
            else f"{place}: {fault['msg']}"
        )

    return "; ".join(map(explain, error.errors()[:5]))


def _untitled(schema: Json) -> Json:
    """Remove Pydantic's titles. They repeat the names, and every character is sent with every call."""
    for part in (schema, *schema.get("properties", {}).values()):
        part.pop("title", None)
    return schema
