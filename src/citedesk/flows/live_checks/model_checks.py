"""This module tries on a model each thing that the desk and the agent rely on."""

import json
import math
from collections.abc import AsyncIterator
from dataclasses import asdict, replace

from citedesk.desk.form import read_json
from citedesk.flows.depth import real_capacity
from citedesk.flows.live_checks.remarks import Remark
from citedesk.i18n import Phrase
from citedesk.models.caller import ceiling, most_tokens
from citedesk.models.interface import Message, Model, Reply, Request
from citedesk.models.schema_tools import SchemaTools
from citedesk.models.schemas import object_of
from citedesk.models.traits import thinking_room
from citedesk.records.runs import Usage
from citedesk.runtime.run import Run
from citedesk.settings.workspace import FILE, Settings
from citedesk.stops import CAPPED, RunStopped, is_final
from citedesk.text.formatting import one_line

CALLS_A_MODEL = 3
_MOST_TOKENS = 2_000
"""A reply may have this many tokens, and a model that thinks unasked may think for as many again."""
_QUICK_CONTEXT, _NOTE_CONTEXT = 8_192, 16_384
"""These hold the longest call of each kind of report on a stock with much evidence."""
_STANCES = ["up", "down"]
_STRUCTURED = Request(
    system="Answer in JSON.",
    prompt="A stock rose. Give its stance, and a reason of three words.",
    schema=object_of(
        {"stance": {"type": "string", "enum": _STANCES}, "reason": {"type": "string", "maxLength": 60}}
    ),
    max_tokens=_MOST_TOKENS,
)
_TOOL = {
    "name": "last_price",
    "description": "Returns a stock's last price.",
    "schema": object_of({"ticker": {"type": "string"}}),
}
_WITH_TOOL = Request(
    system="Use the tool, then answer in one short sentence.",
    prompt="",
    schema=None,
    max_tokens=_MOST_TOKENS,
    messages=[Message("user", "What is the last price of ACME?")],
    tools=[_TOOL],
)
_FIXES = {
    CAPPED: "Raise --max-calls or --max-cost, unless an earlier call failed.",
    "model_unreachable": "Check that the server is running, and --base-url.",
    "model_overflow": "Then try again.",
    "model_timeout": "Raise --timeout, or use a smaller model.",
    "model_throttled": "Wait a minute, or check your plan's limits.",
    "model_server_error": "Try again later, or look in the server's log.",
    "model_garbled": "Check that --base-url is the API's address, which usually ends in /v1.",
}
_BY_SCHEMA = f'Only chat needs tools. For it, set tool_calling = "schema" in {FILE}, or use another model.'


def most_cost(model: Model, settings: Settings) -> float | None:
    """Return the cap on a model's calls in US dollars, or None if its price is unknown."""
    output = min(settings.max_tokens, _MOST_TOKENS) + min(thinking_room(model), _MOST_TOKENS)
    each = ceiling(model, most_tokens(asdict(_WITH_TOOL)) + _MOST_TOKENS, output)
    return None if each is None else math.ceil(each * CALLS_A_MODEL * 100) / 100


class ModelChecks:
    """These are the checks of one model. Each call is reserved and journalled in the run."""

    def __init__(self, run: Run, model: Model) -> None:
        self._run, self._model, self._settings = run, model, run.models.settings

    async def remarks(self) -> AsyncIterator[Remark]:
        """Yield a remark on each check. After a fault that every call would meet, the rest are left out."""
        try:
            reply = await self._ask(self._model, _STRUCTURED, "structured answer")
        except RunStopped as stop:
            yield self._failed("Structured answer", stop, "Check its name, key and address.")
            if is_final(stop.failure):
                return
        else:
            yield _structured_answer(reply)
            yield self._usage(reply.usage)
        try:
            yield await self._tool_call()
        except RunStopped as stop:
            yield self._failed("Tool call", stop, _BY_SCHEMA)
        yield await self._context()

    async def _ask(self, model: Model, request: Request, step: str) -> Reply:
        request = replace(request, max_tokens=min(request.max_tokens, self._settings.max_tokens))
        return await self._run.models.caller.ask(model, request, self._run.id, step)

    def _failed(self, check: str, stop: RunStopped, otherwise: str) -> Remark:
        self._run.stops.append(stop.failure)
        return "problem", f"{check}: {str(stop).rstrip('.')}. {_FIXES.get(stop.failure.code, otherwise)}"

    def _usage(self, usage: Usage) -> Remark:
        if not usage.input_tokens:
            return "note", Phrase(
                "Usage: the server reports none, so each call is charged the most that it could cost, "
                "and a prompt that it cuts goes unseen. Set context_window to guard against that."
            )
        counted = Phrase(
            "Usage: reported, as {read:,} tokens in and {written:,} out.",
            read=usage.input_tokens,
            written=usage.output_tokens,
        )
        if usage.cost_usd is None:
            unpriced = Phrase("The price is unknown, so only --max-calls can cap it.")
            return "ok", Phrase.joined(" ", [counted, unpriced])
        return "ok", counted

    async def _tool_call(self) -> Remark:
        """The result is sent back too, since that is where providers' rules differ the most."""
        model, fix = self._model, _BY_SCHEMA
        if self._settings.tool_calling == "schema" or model.name.startswith("local:"):
            model, fix = SchemaTools(model.name, model), "Only chat needs tools. For it, use a larger model."
        reply = await self._ask(model, _WITH_TOOL, "tool call")
        if reply.finish != "stop":
            return "problem", f"Tool call: {_unfinished(reply)}"
        if not reply.tool_calls:
            return "problem", f"Tool call: it answered without calling the tool. {fix}"
        if any(call.name != _TOOL["name"] or "ticker" not in call.arguments for call in reply.tool_calls):
            return "problem", f"Tool call: it got the tool's name or arguments wrong. {fix}"
        messages = [
            *_WITH_TOOL.messages,
            Message("assistant", reply.text, reply.tool_calls, reply.native),
            *(Message("tool", json.dumps({"price": 42}), (call,)) for call in reply.tool_calls),
        ]
        answer = await self._ask(model, replace(_WITH_TOOL, messages=messages), "tool result")
        if "42" not in answer.text:
            return "note", Phrase("Tool call: it called the tool, but did not then answer with the result.")
        return "ok", Phrase("Tool call: it called the tool, and answered with the result.")

    async def _context(self) -> Remark:
        capacity, from_ollama = await real_capacity(self._model, self._settings)
        if capacity.context is None:
            return (
                "note",
                Phrase(
                    "Context: unknown. Set context_window, so that a prompt that is too long is not sent."
                ),
            )
        found = f"Context: {capacity.context:,} tokens"
        fix = "Use a model with more, or raise context_window if this one has more."
        if from_ollama or capacity.assumed:
            found += ", as Ollama reports" if from_ollama else ", if Ollama has its default"
            fix = f"Start Ollama with OLLAMA_CONTEXT_LENGTH={_NOTE_CONTEXT}, or raise the model's num_ctx."
        if capacity.assumed:
            return "note", f"{found}. It would not say. {fix} Then set context_window to the same."
        if capacity.context < _QUICK_CONTEXT:
            return "problem", f"{found}, and even a quick report can need {_QUICK_CONTEXT:,}. {fix}"
        if capacity.context < _NOTE_CONTEXT:
            return "note", f"{found}: enough for a quick report, but seldom for a research note. {fix}"
        return "ok", f"{found}." if from_ollama else Phrase(
            "Context: {tokens:,} tokens.", tokens=capacity.context
        )


def _structured_answer(reply: Reply) -> Remark:
    if reply.finish != "stop":
        return "problem", f"Structured answer: {_unfinished(reply)}"
    try:
        answer = read_json(reply.text)
    except ValueError:
        answer = None
    if (
        isinstance(answer, dict)
        and answer.get("stance") in _STANCES
        and isinstance(answer.get("reason"), str)
    ):
        return "ok", Phrase("Structured answer: it fits the schema.")
    return "problem", (
        f"Structured answer: it does not fit the schema ({one_line(reply.text, 80) or 'it is empty'}). "
        "Use a server that enforces JSON Schema, or a larger model."
    )


def _unfinished(reply: Reply) -> str:
    if reply.finish == "length":
        return "it ran out of tokens. Lower --reasoning-effort, or raise --max-tokens for real work."
    return "a content filter stopped it. Check the provider's filter settings."
