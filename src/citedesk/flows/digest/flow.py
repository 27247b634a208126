"""`digest` makes one page on what needs attention, and keeps it as a run."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext

from citedesk.errors import CitedeskError
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.base import Flow
from citedesk.flows.digest.compiling import Compiled, compile_digest
from citedesk.flows.digest.kept import ABOUT, about
from citedesk.flows.digest.notes import DigestNotes
from citedesk.flows.digest.previewing import last_notes
from citedesk.flows.digest.rechecking import recheck_reasons
from citedesk.flows.digest.subject import subject_of
from citedesk.flows.exporting import refuse_if_altered
from citedesk.flows.holdings import HoldingsSource
from citedesk.flows.saved_rules.choosing import rules_in_use
from citedesk.flows.watchlists import NameOrPath
from citedesk.market.cutoff import When
from citedesk.present import digest as present
from citedesk.present.pdf.typesetting import require_typst
from citedesk.records.digest import Digest, DigestPreview
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.lab import Quote
from citedesk.records.runs import Failure, OnProgress, Usage
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override
from citedesk.settings.models import RULES, Caps
from citedesk.settings.workspace import TRANSPORT, Settings
from citedesk.stops import Ending
from citedesk.text.formatting import one_line

OnStart = Callable[[str], None]
"""This is called with a run's id, once the run is in the journal and before any call to a model."""


class DigestFlow(Flow):
    """The reasons are found first and journalled with the run, so a resumed digest has only its notes to finish."""

    kind = "digest"
    result_type = Digest
    resumable = True

    async def execute(
        self,
        tickers: Sequence[str] | None = None,
        as_of: When = None,
        *,
        watchlist: NameOrPath | None = None,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        analyze: int = 0,
        since: When = None,
        afresh: bool = False,
        problems: Sequence[Failure | str] = (),
        on_start: OnStart | None = None,
        on_progress: OnProgress | None = None,
    ) -> Digest:
        """No model is opened unless `analyze` asks for notes."""
        settings = self.settings
        _check_count(analyze)
        if analyze and settings.pdf:
            require_typst()
        compiled = await self._compile(tickers, as_of, watchlist, holdings, columns, since, afresh)
        all_problems = [*self._shown_safely(problems), *compiled.digest.problems]
        draft = compiled.digest.model_copy(update={"problems": all_problems})
        documents = {
            "plan": {"analyze": analyze, "digest": draft.model_dump(mode="json")},
            "period": compiled.period.model_dump(mode="json"),
            "told": compiled.told,
            ABOUT: about(draft),
        }
        async with (
            self.runtime.open_models(settings) if analyze else nullcontext() as models,
            self.runtime.run(
                self.kind,
                models,
                model=None if models else RULES,
                settings=settings.recorded(),
                documents=documents,
                as_of=draft.as_of,
            ) as run,
        ):
            if on_start:
                on_start(run.id)
            return self._publish(run, await self._with_notes(run, draft, analyze, on_progress), settings)

    async def resume(self, run: Run, on_progress: OnProgress | None) -> Digest:
        """A finished digest goes on only with a stopped note or, given a new cap, a capped or failed one."""
        record = self.runtime.journal.record(run.id, calls=False)
        before = Settings.model_validate(record.settings)
        after = override(before, self.overrides)
        if changed := {name for name, value in after if value != getattr(before, name)} - TRANSPORT:
            raise CitedeskError(
                "bad_option", f"A digest cannot be resumed with another {min(changed)}. Run the digest again."
            )
        retry = self.asked_caps != Caps()
        if record.outcome is not None:
            finished = Digest.model_validate(self.result(record))
            worth_going_on = ("stopped", "capped", "error") if retry else ("stopped",)
            if all(note.outcome not in worth_going_on for note in finished.notes):
                return finished
        plan = record.documents["plan"]
        draft = Digest.model_validate(plan["digest"])
        if not plan["analyze"]:
            return self._publish(run, draft, after)
        async with self.runtime.open_models(self.continuing(run.id, after)) as models:
            run.take_up(models, self.asked_caps)
            run.reopen(after.recorded())
            written = await self._with_notes(run, draft, plan["analyze"], on_progress, retry=retry)
            return self._publish(run, written, after)

    async def preview(self, as_of: When, watchlist: NameOrPath | None) -> DigestPreview:
        """It takes up every note that is published by now. Nothing is journalled."""
        digest = (await self._compile(None, as_of, watchlist, None, None, None, True)).digest
        return DigestPreview(digest=digest, last_notes=last_notes(self.runtime.journal, digest))

    async def quote(
        self,
        tickers: Sequence[str] | None,
        as_of: When,
        *,
        watchlist: NameOrPath | None = None,
        holdings: HoldingsSource = None,
        columns: Mapping[str, str] | None = None,
        analyze: int = 0,
        since: When = None,
        afresh: bool = False,
    ) -> Quote:
        """The quote is for the notes that this very digest would ask for. Nothing is journalled."""
        _check_count(analyze)
        if not analyze:
            raise CitedeskError(
                "bad_option", "A digest with no notes calls no model. Quote it with --analyze N."
            )
        digest = (await self._compile(tickers, as_of, watchlist, holdings, columns, since, afresh)).digest
        priced = [stock.ticker for stock in digest.stocks[:analyze] if stock.close is not None]
        return await AnalyzeFlow(self.runtime, self.overrides).quote(priced, digest.cutoff)

    def usage_of(self, run: RunSummary) -> Usage:
        """A digest makes no call itself, and costs what its notes did."""
        if run.as_of is None or run.model == RULES:
            return run.usage
        journal = self.runtime.journal
        notes = journal.recall.notes_for_digest(run.run_id, run.as_of)
        return Usage.total(map(journal.spending.usage, notes.values()))

    def recheck(self, record: RunRecord) -> tuple[int, list[str]]:
        """Each reason is held to its stored wording and figures. The market's data is not read again."""
        if "result" not in record.documents:
            return 0, []
        try:
            return recheck_reasons(Digest.model_validate(self.result(record)))
        except (ValueError, LookupError, AttributeError, TypeError):  # whatever an edit has made of it
            return 0, ["The result can no longer be read."]

    def export(self, record: RunRecord, format: str) -> bytes:
        """It also gives the page as Markdown or HTML, unless the run has been altered."""
        if format in ("pdf", "xlsx", "csv"):
            raise CitedeskError(
                "bad_option", f"A digest does not export as .{format}. Name a .md, .html or .json file."
            )
        if format not in ("md", "html"):
            return super().export(record, format)
        refuse_if_altered(record)
        digest = Digest.model_validate(self.result(record))
        return (digest.report if format == "md" else present.page(digest, record.settings["lang"])).encode()

    async def _compile(
        self,
        tickers: Sequence[str] | None,
        as_of: When,
        watchlist: NameOrPath | None,
        holdings: HoldingsSource,
        columns: Mapping[str, str] | None,
        since: When,
        afresh: bool,
    ) -> Compiled:
        runtime, settings = self.runtime, self.settings

        def work() -> Compiled:
            subject = subject_of(runtime, settings, tickers, watchlist, holdings, columns)
            rules, problems = [], []
            try:
                rules = rules_in_use(runtime, settings)
            except CitedeskError as error:  # a digest often runs unattended, and is of use without the rule
                problems.append(Failure(code=error.code, message=error.message))
            journal, market = runtime.journal, runtime.present()
            compiled = compile_digest(
                journal, market, settings, subject, as_of, since, afresh=afresh, saved_rules=rules
            )
            problems += compiled.digest.problems
            return compiled._replace(digest=compiled.digest.model_copy(update={"problems": problems}))

        return await asyncio.to_thread(work)

    def _shown_safely(self, problems: Sequence[Failure | str]) -> list[Failure]:
        """Return a caller's problems with no key in them, since a source's error can quote its address."""
        redact, shown = self.runtime.redactor(), []
        for problem in [problems] if isinstance(problems, str) else problems:
            failure = Failure(code="problem", message=problem) if isinstance(problem, str) else problem
            message = one_line(redact(failure.message))
            in_app = failure.in_app if message == failure.message else None
            shown.append(Failure(code=failure.code, message=message, in_app=in_app))
        return shown

    async def _with_notes(
        self, run: Run, draft: Digest, count: int, on_progress: OnProgress | None, *, retry: bool = False
    ) -> Digest:
        if not count:
            return draft
        notes = await DigestNotes(self.runtime, run).for_most_pressing(draft, count, on_progress, retry=retry)
        usage = self.usage_of(self.runtime.journal.summary(run.id))
        return draft.model_copy(update={"notes": notes, "usage": usage})

    def _publish(self, run: Run, draft: Digest, settings: Settings) -> Digest:
        digest, name = draft.model_copy(update={"run_id": run.id}), f"reports/digest-{draft.as_of}-{run.id}"
        report = present.markdown(digest, settings.lang)
        files = {
            "markdown": run.files.add("markdown", f"{name}.md", report.encode()),
            "html": run.files.add("html", f"{name}.html", present.page(digest, settings.lang).encode()),
        }
        digest = digest.model_copy(
            update={"report": report, "report_path": files["markdown"], "html_path": files["html"]}
        )
        run.finish(digest.model_dump(mode="json") | {"files": files}, Ending("published"))
        return digest


def _check_count(analyze: int) -> None:
    if isinstance(analyze, bool) or not isinstance(analyze, int) or analyze < 0:
        raise CitedeskError("bad_option", "Bad value for analyze: give the number of notes, 0 or more.")
