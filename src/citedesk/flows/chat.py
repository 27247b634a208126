"""`chat` wires a conversation to its line, model, tools, servers and loop."""

import re
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

from citedesk.agent.access import admit
from citedesk.agent.conversation import AgentLoop, Conversation, Transcript
from citedesk.agent.grounding import HOW_TO_WRITE_FIGURES, AnswerCheck
from citedesk.agent.line import RESEARCH, load_line
from citedesk.agent.memory import TurnMemory
from citedesk.agent.runners.direct import run_direct
from citedesk.agent.sources.collection import Sources
from citedesk.agent.sources.report import briefing_on
from citedesk.agent.sources.source import results_in
from citedesk.agent.turn import ChatTurn
from citedesk.agent.valve import SentenceValve
from citedesk.desk.assignment import names_company
from citedesk.desk.prompts import language_name
from citedesk.errors import CitedeskError
from citedesk.flows.base import Flow
from citedesk.flows.mcp import clock_at, local_tools
from citedesk.flows.registry import FLOWS, load_flow
from citedesk.flows.research import ResearchFlow
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.market.identity import Company
from citedesk.models.schema_tools import SchemaTools
from citedesk.records.journal import RunRecord
from citedesk.records.lines import Chat, Confirm, Line, LineSource
from citedesk.records.runs import Research, Review
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override, provider_settings
from citedesk.settings.workspace import FILE, Settings
from citedesk.stops import Ending, JobStopped, RunStopped, person_stop
from citedesk.tools.gate import Gate
from citedesk.tools.loading import load_function
from citedesk.tools.registry import Tool


class ChatFlow(Flow):
    """A conversation is one run, which each message reopens."""

    kind = "chat"
    result_type = Chat

    async def execute(self, message: str, line: LineSource = None, **opening: Any) -> Chat:
        """Send one message. `opening` holds the other arguments of `conversation`."""
        async with self.conversation(line, **opening) as conversation:
            return await conversation.send(message)

    @asynccontextmanager
    async def conversation(
        self,
        line: LineSource = None,
        *,
        run_id: str | None = None,
        as_of: When = None,
        confirm: Confirm | None = None,
        accept: Collection[str] = (),
        memory: TurnMemory | None = None,
        about: str | None = None,
    ) -> AsyncIterator[Conversation]:
        """Begin a conversation, or with `run_id` go on with one. A job gives the `memory` of its turn.

        A new conversation `about` a run is told of its report, and is locked at that report's cutoff.
        """
        runtime = self.runtime
        async with AsyncExitStack() as stack:
            run = stack.enter_context(runtime.existing_run(run_id)) if run_id else None
            if run:
                self._refuse_if_waiting(run)
            transcript, settings, notes = (
                self._continued(run, line, as_of) if run else self._begun(line, as_of, about)
            )
            chosen = transcript.line
            models = await stack.enter_async_context(runtime.open_models(settings))
            tools = local_tools(runtime, settings, chosen.tool_modules)
            notes += [
                f"The line lists {name}, and there is no such tool." for name in missing_tools(chosen, tools)
            ]
            loop = self._loop(models, chosen, tools)
            hook = load_function(settings.handoff_hook, runtime.path) if settings.handoff_hook else None
            allowed = {*chosen.tools, chosen.flow} if chosen.mode == "aiflow" else set(chosen.tools)
            for server in chosen.mcp_servers:
                from citedesk.tools.remote import connect

                offered = await stack.enter_async_context(connect(server, runtime.environment))
                admitted = admit(
                    chosen, server, offered, runtime.journal.pins, confirm, server.name in accept, notes
                )
                tools |= {tool.name: tool for tool in admitted}
                allowed |= {tool.name for tool in offered}
            clock = clock_at(runtime, settings, transcript.cutoff)
            today = clock.now().cutoff.date()
            if run:
                run.take_up(models, self.asked_caps)
            else:
                documents = {"transcript": transcript.model_dump(mode="json")}
                run = runtime.run(self.kind, models, documents=documents, as_of=today, line=chosen.line_id)
                stack.enter_context(run)
            redact = runtime.redactor([server.auth.variable for server in chosen.mcp_servers if server.auth])
            caller: Literal["flow", "tool"] = "flow" if chosen.mode == "aiflow" else "tool"
            gate = Gate(tools, allowed, clock, runtime.journal, run.id, caller, confirm, redact)
            report = self.report_of(transcript.about) if transcript.about else None
            sources = self._sources(transcript, run, clock.now(), memory, report)
            if settings.verifier and chosen.mode == "ia_direct" and not chosen.check_answers:
                notes.append(
                    "The verifier will not run, because the line checks no answers. Set its checkAnswers."
                )
            instructions = [HOW_TO_WRITE_FIGURES] if sources else []
            if transcript.cutoff or chosen.check_answers:
                instructions.append(f"The date is {today}.")
            if settings.lang != "en":
                instructions.append(f"Answer in {language_name(settings.lang)}.")
            if report:
                instructions.append(briefing_on(report, with_ids=sources is not None))
            yield Conversation(
                run,
                transcript,
                gate,
                models.caller,
                loop,
                settings.max_tokens,
                settings.max_drafts,
                " ".join(instructions),
                AnswerCheck(sources, settings.lang, run.verifier),
                hook,
                notes,
                memory,
                {"model": settings.model} | ({"job": runtime.job.job_id} if runtime.job else {}),
            )

    def lines(self, more: Sequence[Path]) -> dict[str, Line]:
        """Load the built-in line, those in the workspace's `lines` folder, and `more` files."""
        return {
            line.line_id: line for line in (RESEARCH, *(load_line(file)[0] for file in self.line_files(more)))
        }

    def line_files(self, more: Sequence[Path]) -> list[Path]:
        """List the files in the workspace's `lines` folder, and then `more`."""
        own = sorted(
            path for path in (self.runtime.path / "lines").glob("*") if path.suffix in (".json", ".toml")
        )
        return [*own, *more]

    def report_of(self, reference: str) -> Research:
        """Return the decision or the brief that a conversation can be about."""
        record = self.runtime.journal.record(reference, calls=False)
        flow = load_flow(record.kind, self.runtime) if record.kind in FLOWS else None
        if isinstance(flow, ResearchFlow) and "result" in record.documents:
            result: Research = flow.result(record)
            if result.report or result.draft:
                return result
        raise CitedeskError(
            "no_result",
            Phrase("That run has no report to ask about. Open a finished note or brief, and ask from there."),
        )

    def conclude_review(self, run: Run, record: RunRecord, review: Review) -> Chat:
        """A handoff leaves the queue, and stays with the person who has taken it."""
        run.finish(record.documents["result"], Ending("handoff", record.reason))
        return Chat.model_validate(record.documents["result"])

    def _refuse_if_waiting(self, run: Run) -> None:
        """A turn that waits for a person holds no lock, and no other turn may come between."""
        job, own = self.runtime.journal.jobs.working_on(run.id), self.runtime.job
        if job and not (own and own.job_id == job.job_id):
            fix = f"Wait for it, or stop it with `citedesk jobs stop {job.job_id}`."
            raise CitedeskError("run_busy", f"Conversation {run.id} is still answering a message. {fix}")

    def _sources(
        self, transcript: Transcript, run: Run, view: AsOf, memory: TurnMemory | None, report: Research | None
    ) -> Sources | None:
        """Return what has come up so far, or None if the line checks no answers. A flow checks its own."""
        if not transcript.line.check_answers or transcript.line.mode != "ia_direct":
            return None
        sources = Sources(view)
        if report:
            sources.add_report(report)
        for message in transcript.said:
            sources.add_message(message)
        events = self.runtime.journal.audit.events(run.id)
        if memory and (turn := memory.recall("turn")):  # its results are added as it is gone through again
            events = events[: turn["first_entry"]]
        for result in results_in(events):
            sources.add_result(result)
        return sources

    def _begun(
        self, source: LineSource, as_of: When, about: str | None
    ) -> tuple[Transcript, Settings, list[str]]:
        line, notes = _load(source)
        if about:
            report = self.report_of(about)
            transcript = Transcript(line=line, cutoff=report.evidence.cutoff, about=report.run_id)
        else:
            cutoff = self.runtime.present().cutoff_for(None, as_of)[0] if as_of else None
            transcript = Transcript(line=line, cutoff=cutoff)
        return transcript, self.settings_for(line), notes

    def settings_for(self, line: Line) -> Settings:
        """Return the settings that a line answers under. `--model` sets its provider aside, with its address."""
        name, workspace = line.provider_config_id, self.runtime.settings
        if not name or "model" in self.overrides:
            return self.settings
        if name not in workspace.providers:
            raise CitedeskError(
                "bad_line",
                f"The line's provider {name!r} is unknown. Add [providers.{name}] to {FILE}, or pass --model.",
            )
        return override(workspace, provider_settings(workspace, name) | self.overrides)

    def _continued(self, run: Run, source: LineSource, as_of: When) -> tuple[Transcript, Settings, list[str]]:
        record = self.runtime.journal.record(run.id, calls=False)
        if record.kind != self.kind:
            message = f"Run {run.id} is a {record.kind}, and not a conversation. Start a new conversation."
            raise CitedeskError("not_resumable", message)
        if record.outcome == "handoff":
            raise CitedeskError(
                "not_resumable", f"Run {run.id} is with a person now. Start a new conversation."
            )
        transcript, notes = Transcript.model_validate(record.documents["transcript"]), list[str]()
        if as_of and self.runtime.present().cutoff_for(None, as_of)[0] != transcript.cutoff:
            raise CitedeskError(
                "bad_option", "A conversation keeps the clock that it began with. Leave out --as-of."
            )
        if source is not None:
            transcript.line, notes = _load(source)
        if self.runtime.job:  # nobody is there to name a model, so the workspace's own answers
            settings = self.settings_for(transcript.line)
        else:
            settings = override(Settings.model_validate(record.settings), self.overrides)
        settings = self.continuing(run.id, settings)
        if transcript.line.provider_config_id in self.runtime.settings.providers:
            caps = settings.caps.lowered_to(self.settings_for(transcript.line).caps)
            settings = override(settings, caps._asdict())
        return transcript, settings, notes

    def _loop(self, models: ModelPool, line: Line, tools: Mapping[str, Tool]) -> AgentLoop:
        settings = models.settings
        if line.mode == "aiflow":
            flow = load_flow(line.flow, self.runtime) if line.flow in FLOWS else None
            if isinstance(flow, ResearchFlow):
                return partial(_answer_by_research, flow, models)
            if line.flow in tools and tools[line.flow].type != "tool":
                return partial(_answer_by_tool, line.flow)
            raise CitedeskError(
                "bad_line", f"There is no flow {line.flow!r}. Use brief, analyze, or a tool of type flow."
            )
        if not models.tiers:
            hint = "Name one with --model, or use a line in aiflow mode."
            raise CitedeskError(
                "model_needed",
                f"The agent needs a model to pick its tools, and {settings.model} cannot. {hint}",
            )
        model = models.tiers["deep"]
        if settings.runner != "direct":
            from citedesk.agent.runners.vendors import vendor_runner

            return vendor_runner(settings.runner, model, settings, self.runtime.environment)
        by_schema = settings.tool_calling == "schema" or model.name.startswith("local:")
        return partial(run_direct, SchemaTools(model.name, model) if by_schema else model)


def _load(source: LineSource) -> tuple[Line, list[str]]:
    return load_line(Path(source) if isinstance(source, str) else source)


def missing_tools(line: Line, tools: Collection[str]) -> list[str]:
    """List the tools that a line allows and that do not exist. Its servers' tools are not looked for."""
    servers = {server.name for server in line.mcp_servers}
    return [name for name in line.tools if name not in tools and name.partition(".")[0] not in servers]


async def _answer_by_tool(name: str, turn: ChatTurn, valve: SentenceValve | None) -> str:
    """A user's own flow is a tool that is handed the message."""
    arguments = {"message": turn.messages[-1].text}
    turn.prepare(name, arguments)
    result = await turn.use(name, arguments)
    if result.data is None:
        raise RunStopped("flow_failed", result.text)
    return str(result.data.get("result", result.text))


async def _answer_by_research(
    flow: ResearchFlow[Any], models: ModelPool, turn: ChatTurn, valve: SentenceValve | None
) -> str:
    """A built-in flow runs on the first stock that the message names, within the conversation's budget."""
    gate, view = turn.gate, turn.gate.clock.now()
    company = _first_named(turn.messages[-1].text, view)
    if company is None:
        return "Which stock? Name it by its ticker, as in $AAPL."
    try:
        made = await flow.run_on(
            models.charged_to(gate.run_id), gate.clock.gatherer(view), view.symbol(company)
        )
    except CitedeskError as error:
        raise RunStopped(error.code, error.message) from error
    except JobStopped:
        raise person_stop() from None
    gate.journal.audit.add(gate.run_id, "flow", flow.kind, run=made.run_id, outcome=made.outcome)
    if made.outcome == "awaiting_review":
        return f"The report awaits review as run {made.run_id}."
    if made.report is None:
        raise RunStopped(made.error.code if made.error else made.outcome, made.reason or "")
    return str(made.report)


def _first_named(message: str, view: AsOf) -> Company | None:
    for word in re.findall(r"\$[\w.-]+\w|\b[A-Z\d][A-Z\d.-]*[A-Z]\b", message):
        if company := view.find(word):
            return company
    for company in view.listed.values():
        if company.name and names_company(message, company.id, company.name):
            return company
    return None
