"""`chat` wires a conversation to its line, model, tools, servers and loop."""

from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, Literal

from citedesk.agent.access import admit
from citedesk.agent.conversation import Conversation, Transcript
from citedesk.agent.grounding import HOW_TO_WRITE_FIGURES, AnswerCheck
from citedesk.agent.line import load_line
from citedesk.agent.memory import TurnMemory
from citedesk.agent.sources.collection import Sources
from citedesk.agent.sources.report import briefing_on
from citedesk.agent.sources.source import results_in
from citedesk.desk.prompts import language_name
from citedesk.errors import CitedeskError
from citedesk.flows.base import Flow
from citedesk.flows.chat_loops import loop_for
from citedesk.flows.lines import missing_tools
from citedesk.flows.mcp import clock_at, local_tools
from citedesk.flows.registry import FLOWS, load_flow
from citedesk.flows.research import ResearchFlow
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.cutoff import When
from citedesk.records.journal import RunRecord
from citedesk.records.lines import Chat, Confirm, Line, LineSource
from citedesk.records.runs import Research, Review
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override, provider_settings
from citedesk.settings.workspace import FILE, Settings
from citedesk.stops import Ending
from citedesk.tools.gate import Gate
from citedesk.tools.loading import load_function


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
            loop = loop_for(runtime, models, chosen, tools)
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
        line, notes = load_line(source)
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
            transcript.line, notes = load_line(source)
        if self.runtime.job:  # nobody is there to name a model, so the workspace's own answers
            settings = self.settings_for(transcript.line)
        else:
            settings = override(Settings.model_validate(record.settings), self.overrides)
        settings = self.continuing(run.id, settings)
        if transcript.line.provider_config_id in self.runtime.settings.providers:
            caps = settings.caps.lowered_to(self.settings_for(transcript.line).caps)
            settings = override(settings, caps._asdict())
        return transcript, settings, notes
