"""Wiring a conversation: its line, model, tools, servers and runner."""

import re
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from citedesk.agent.access import admit
from citedesk.agent.conversation import AgentLoop, Conversation, Transcript
from citedesk.agent.grounding import SentenceValve
from citedesk.agent.line import load_line
from citedesk.agent.runners.direct import run_direct
from citedesk.agent.turn import ChatTurn, Ended
from citedesk.desk.assignment import names_company
from citedesk.desk.prompts import language_name
from citedesk.errors import CitedeskError
from citedesk.journal import new_run_id
from citedesk.market.cutoff import When
from citedesk.models.schema_tools import SchemaTools
from citedesk.records.lines import Line
from citedesk.records.runs import Research
from citedesk.settings.models import ModelOptions
from citedesk.tools.gate import Confirm, Gate
from citedesk.tools.loading import load_function
from citedesk.tools.registry import Tool
from citedesk.workspace.home import Home
from citedesk.workspace.job import Job, open_job
from citedesk.workspace.serving import clock_at, local_tools
from citedesk.workspace.settings import FILE, Settings, override

LineSource = str | Path | Mapping[str, Any] | None
_FLOWS = ("brief", "analyze")


@asynccontextmanager
async def open_conversation(
    home: Home,
    line: LineSource,
    run: str | None,
    as_of: When,
    confirm: Confirm | None,
    accept: Collection[str],
    overrides: Mapping[str, Any],
) -> AsyncIterator[Conversation]:
    journal = home.journal
    run_id = journal.resolve(run) if run else new_run_id()
    async with AsyncExitStack() as stack:
        stack.enter_context(journal.claim(run_id))
        transcript, settings, notes = (
            _continued(home, run_id, line, as_of) if run else _begun(home, line, as_of)
        )
        chosen, settings = transcript.line, settings.overridden(overrides)
        if not run and chosen.provider_config_id:
            settings = _with_provider(home.settings, chosen.provider_config_id, overrides)
        job = await stack.enter_async_context(open_job(home, settings))
        tools = local_tools(home, settings, chosen.tool_modules)
        notes += [
            f"The line lists {name}, and there is no such tool."
            for name in chosen.tools
            if name not in tools and name.partition(".")[0] not in {s.name for s in chosen.mcp_servers}
        ]
        runner = _runner(job, chosen, tools)
        hook = load_function(settings.handoff_hook, home.path) if settings.handoff_hook else None
        allowed = {*chosen.tools, chosen.flow} if chosen.mode == "aiflow" else set(chosen.tools)
        for server in chosen.mcp_servers:
            from citedesk.tools.remote import connect

            offered = await stack.enter_async_context(connect(server, home.environment))
            tools |= {
                t.name: t
                for t in admit(chosen, server, offered, journal.pins, confirm, server.name in accept, notes)
            }
            allowed |= {tool.name for tool in offered}
        clock = clock_at(home, settings, transcript.cutoff)
        secrets = [server.auth.variable for server in chosen.mcp_servers if server.auth]
        caller: Any = "flow" if chosen.mode == "aiflow" else "tool"
        gate = Gate(tools, allowed, clock, journal, run_id, caller, confirm, home.redactor(secrets))
        if run:
            journal.spending.set_caps(run_id, overrides.get("max_calls"), overrides.get("max_cost"))
        else:
            documents = {"transcript": transcript.model_dump(mode="json")}
            job.start(run_id, "chat", documents, None, clock.now().cutoff.date(), line=chosen.line_id)
        extra = [f"The date is {clock.now().cutoff:%Y-%m-%d}."] * (
            bool(transcript.cutoff) or chosen.check_answers
        )
        extra += [f"Answer in {language_name(settings.lang)}."] * (settings.lang != "en")
        yield Conversation(
            transcript,
            gate,
            job.caller,
            runner,
            settings.max_tokens,
            settings.max_drafts,
            " ".join(extra),
            hook,
            notes,
        )


def _begun(home: Home, line: LineSource, as_of: When) -> tuple[Transcript, Settings, list[str]]:
    loaded, notes = load_line(Path(line) if isinstance(line, str) else line)
    return (
        Transcript(line=loaded, cutoff=as_of and home.present().cutoff_for(None, as_of)[0]),
        home.settings,
        notes,
    )


def _continued(
    home: Home, run_id: str, line: LineSource, as_of: When
) -> tuple[Transcript, Settings, list[str]]:
    record = home.journal.record(run_id)
    if record.kind != "chat" or record.outcome == "handoff":
        cause = (
            "is with a person now" if record.kind == "chat" else f"is a {record.kind}, and not a conversation"
        )
        raise CitedeskError("not_resumable", f"Run {run_id} {cause}. Start a new conversation.")
    transcript = Transcript.model_validate(record.documents["transcript"])
    if as_of and home.present().cutoff_for(None, as_of)[0] != transcript.cutoff:
        raise CitedeskError(
            "bad_option", "A conversation keeps the clock that it began with. Leave out --as-of."
        )
    if line is not None:
        transcript.line, notes = load_line(Path(line) if isinstance(line, str) else line)
    return transcript, Settings.model_validate(record.settings), [] if line is None else notes


def _with_provider(settings: Settings, name: str, overrides: Mapping[str, Any]) -> Settings:
    """`--model` sets the line's provider aside, with its address."""
    if overrides.get("model"):
        return settings.overridden(overrides)
    if name not in settings.providers:
        raise CitedeskError(
            "bad_line",
            f"The line's provider {name!r} is unknown. Add [providers.{name}] to {FILE}, or pass --model.",
        )
    override(ModelOptions(), settings.providers[name], f" under [providers.{name}]")
    return settings.overridden(settings.providers[name]).overridden(overrides)


def _runner(job: Job, line: Line, tools: Mapping[str, Tool]) -> AgentLoop:
    settings = job.settings
    if line.mode == "aiflow":
        if line.flow not in _FLOWS and (line.flow not in tools or tools[line.flow].type == "tool"):
            raise CitedeskError(
                "bad_line", f"There is no flow {line.flow!r}. Use brief, analyze, or a tool of type flow."
            )
        return partial(_run_flow, job, line.flow)
    if not job.tiers:
        hint = "Name one with --model, or use a line in aiflow mode."
        raise CitedeskError(
            "model_needed", f"The agent needs a model to pick its tools, and {settings.model} cannot. {hint}"
        )
    model = job.tiers["deep"]
    if settings.runner != "direct":
        from citedesk.agent.runners.vendors import vendor_runner

        return vendor_runner(settings.runner, model, settings, job.home.environment)
    by_schema = settings.tool_calling == "schema" or model.name.startswith("local:")
    return partial(run_direct, SchemaTools(model.name, model) if by_schema else model)


async def _run_flow(job: Job, flow: str, turn: ChatTurn, valve: SentenceValve | None) -> str:
    """A built-in flow runs on the first stock that the message names; a user's is handed the message."""
    from citedesk.workspace.flows import start_analyses, start_briefs

    message = turn.messages[-1].text
    if flow not in _FLOWS:
        result = await turn.use(flow, {"message": message})
        if result.data is None:
            raise Ended("error", result.text, "flow_failed")
        return str(result.data.get("result", result.text))
    view = turn.gate.clock.now()
    named = [view.find(word) for word in re.findall(r"\$[\w.-]+\w|\b[A-Z\d][A-Z\d.-]*[A-Z]\b", message)]
    named += [
        company
        for company in view.listed.values()
        if company.name and names_company(message, company.id, company.name)
    ]
    company = next(filter(None, named), None)
    if company is None:
        return "Which stock? Name it by its ticker, as in $AAPL."
    gatherer, ticker = turn.gate.clock.gatherer(view), view.symbol(company)
    job = job.charged_to(turn.gate.run_id)
    try:
        made: Research | CitedeskError
        (made,) = await (
            start_briefs(job, [(ticker, gatherer)])
            if flow == "brief"
            else start_analyses(job, [gatherer.evidence(ticker)])
        )
    except CitedeskError as error:
        made = error
    if isinstance(made, CitedeskError):
        raise Ended("error", made.message, made.code)
    job.home.journal.audit.add(turn.gate.run_id, "flow", flow, run=made.run_id, outcome=made.outcome)
    if made.outcome == "awaiting_review":
        return f"The report awaits review as run {made.run_id}."
    if made.report is None:
        raise Ended("capped" if made.outcome == "capped" else "error", made.reason or "", made.outcome)
    return made.report
