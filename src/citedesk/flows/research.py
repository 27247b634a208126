"""The flows that write about one stock share their resuming, review, publishing, replay and rechecking."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from citedesk.desk.drafting import Desk
from citedesk.desk.stand_ins import RecordedWriter
from citedesk.desk.version import DESK_VERSION, made_by_this_version
from citedesk.errors import CitedeskError
from citedesk.evidence.gather import EvidenceGatherer
from citedesk.flows.base import Flow
from citedesk.flows.desks import desk_as_left, desk_for, desk_to_replay, on_terms
from citedesk.flows.exporting import REPORT_FORMATS, refuse_if_altered, report_file
from citedesk.flows.publishing import finish, publish
from citedesk.market.cutoff import When
from citedesk.present.pdf.typesetting import require_typst
from citedesk.present.report import markdown
from citedesk.records.evidence import Evidence
from citedesk.records.journal import RunRecord
from citedesk.records.lab import Quote
from citedesk.records.proofs import Replay
from citedesk.records.runs import (
    STOPPED_SHORT,
    Analysis,
    Failure,
    OnProgress,
    Refusal,
    Research,
    Review,
)
from citedesk.runtime.evidence import evidence_from, gatherers_for, listed_tickers, universe_on
from citedesk.runtime.files import find_file, finish_publishing
from citedesk.runtime.models import ModelPool
from citedesk.runtime.run import Run
from citedesk.runtime.settings import override
from citedesk.settings.models import Caps
from citedesk.settings.workspace import TRANSPORT, Settings

if TYPE_CHECKING:
    from citedesk.lab.quote import Estimate

_R = TypeVar("_R", bound=Research)


class ResearchFlow(Flow, ABC, Generic[_R]):
    """A research flow turns one stock's evidence into a checked report."""

    resumable = True

    @abstractmethod
    async def execute(
        self, tickers: Sequence[str] | None, as_of: When, on_progress: OnProgress | None = None
    ) -> list[_R | Refusal]:
        """Return one result for each ticker, in order. With no tickers, take the universe."""

    @abstractmethod
    async def run_on(self, models: ModelPool, gatherer: EvidenceGatherer, ticker: str) -> _R:
        """Run on one stock, within another flow that has already opened the models."""

    @abstractmethod
    async def write(self, desk: Desk, settings: Settings, *, checkpoints: bool) -> _R:
        """Take a desk that has its evidence to a result, which is not yet published."""

    @abstractmethod
    async def rehearse(self, estimate: "Estimate", models: ModelPool, stocks: Sequence[Evidence]) -> Quote:
        """Add what a model would be asked about these stocks to the estimate, and return its quote."""

    def evidence_under(self, settings: Settings, changed: set[str], recorded: Evidence) -> Evidence:
        """Return the evidence for a run that is started again with those settings changed."""
        return recorded

    async def execute_one(self, ticker: str, as_of: When, on_progress: OnProgress | None = None) -> _R:
        """Run on one stock. If its run cannot start, raise the reason."""
        (result,) = await self.execute([ticker], as_of, on_progress)
        if isinstance(result, Refusal):
            raise result.error.as_error()
        return result

    def tickers_or_universe(self, tickers: Sequence[str] | None, as_of: When) -> list[str]:
        """Return the tickers as a list, or with None the universe on that date."""
        named = listed_tickers(tickers)
        return universe_on(self.runtime.present(), as_of, self.settings) if named is None else named

    async def terms_for(self, models: ModelPool, stocks: Sequence[Evidence]) -> list[dict[str, Any]]:
        """Return, for each stock, what its run settles at the start besides its evidence, as documents."""
        return [{} for _ in stocks]

    def new_run(self, models: ModelPool, evidence: Evidence, terms: Mapping[str, Any] | None = None) -> Run:
        """Make a run that keeps its evidence, so that it resumes from the same bytes whatever is imported later."""
        if models.settings.pdf:
            require_typst()
        documents = {"evidence": evidence.model_dump(mode="json"), "versions": {"desk": DESK_VERSION}}
        documents |= terms or {}
        return self.runtime.run(
            self.kind, models, documents=documents, ticker=evidence.ticker, as_of=evidence.as_of
        )

    def conclude(self, run: Run, result: _R) -> _R:
        """Finish a run. One that got as far as a report is published, or held for review."""
        if result.outcome != "published":
            return finish(run, result)
        held = result.model_copy(update={"outcome": "awaiting_review", "draft": markdown(result)})
        settings = run.models.settings
        return finish(run, held) if settings.review else publish(run, held, pdf=settings.pdf)

    def conclude_review(self, run: Run, record: RunRecord, review: Review) -> _R:
        result = self.result(record).model_copy(update={"review": review})
        if review.approved:
            return publish(run, result, pdf=record.settings.get("pdf", False))
        return finish(run, result.model_copy(update={"outcome": "rejected", "reason": review.reason}))

    def result(self, record: RunRecord) -> _R:
        return cast(_R, super().result(record))

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        return super().stored_result(record) | {"evidence": record.documents["evidence"]}

    async def resume(self, run: Run, on_progress: OnProgress | None) -> _R:
        """A change to a setting that bears on what is written starts a new run instead."""
        record = self.runtime.journal.record(run.id)
        before = Settings.model_validate(record.settings)
        after = override(before, self.overrides)
        changed = {name for name, value in after if value != getattr(before, name)} - TRANSPORT
        if not changed and record.outcome not in (None, *STOPPED_SHORT):
            return self.result(record)
        if not changed and after.max_cost is not None and record.usage.cost_usd is None:
            raise CitedeskError(
                "unknown_price", "The cost of its calls so far is unknown. Cap it with --max-calls."
            )
        if after.pdf:
            require_typst()
        evidence = self.evidence_under(after, changed, Evidence.model_validate(record.documents["evidence"]))
        async with self.runtime.open_models(self.continuing(run.id, after)) as models:
            if changed:
                (terms,) = await self.terms_for(models, [evidence])
                with self.new_run(models, evidence, terms) as fresh:
                    return await self._carry_on(
                        fresh, on_terms(desk_for(fresh, evidence, on_progress), terms)
                    )
            run.take_up(models, self.asked_caps)
            run.reopen(after.recorded())
            return await self._carry_on(run, desk_as_left(run, record, evidence, on_progress))

    async def left_by_job(self, models: ModelPool, ticker: str, on_progress: OnProgress | None) -> _R | None:
        """Finish the run that an earlier try at this job began for a stock. Return None if there is none."""
        run_id = self.runtime.earlier_run(self.kind, ticker)
        job = self.runtime.job
        if job is None:
            return None
        if run_id is None:
            job.before_work()
            return None
        while self.runtime.journal.is_claimed(run_id):  # somebody is resuming it by hand
            job.before_work()
            await asyncio.sleep(1)
        async with self.runtime.existing_run(run_id) as run:
            record = self.runtime.journal.record(run_id)
            if record.outcome not in (None, *STOPPED_SHORT):
                for path in self.result(record).files.values():
                    finish_publishing(find_file(self.runtime.path, path))
                return self.result(record)
            run.take_up(models, Caps())
            run.reopen()
            evidence = Evidence.model_validate(record.documents["evidence"])
            return await self._carry_on(run, desk_as_left(run, record, evidence, on_progress))

    async def replay(self, record: RunRecord) -> Replay:
        """The run goes through every step and check again, and nothing is journalled.

        Where another version made the checks, their recorded verdicts are followed.
        """
        original = self.result(record)
        settings = Settings.model_validate(record.settings | {"engine": "langgraph"})
        recorded = RecordedWriter(record.calls, settings.max_tokens)
        desk = desk_to_replay(record, original.evidence, settings, recorded)
        again = await self.write(desk, settings, checkpoints=False)
        again = again.model_copy(update={"desk_version": original.desk_version})
        report = markdown(again) if again.outcome == "published" else None
        return Replay(
            run_id=record.run_id,
            ticker=again.ticker,
            as_of=again.as_of,
            outcome=again.outcome,
            decision=again.decision if isinstance(again, Analysis) else None,
            report=report,
            identical=report == (original.report or original.draft) and again.notes == original.notes,
            changed_prompts=recorded.changed_prompts,
        )

    async def quote(self, tickers: Sequence[str] | None, as_of: When) -> Quote:
        from citedesk.lab.quote import Estimate

        names, settings = self.tickers_or_universe(tickers, as_of), self.settings
        gatherers = gatherers_for(self.runtime.present(), names, as_of, settings)
        stocks = [evidence_from(one, name, settings) for name, one in zip(names, gatherers, strict=True)]
        async with self.runtime.open_models(settings, prices_only=True) as models:
            estimate = Estimate(
                models.tiers, settings, settings.max_drafts, self.runtime.journal, models.verifier
            )
            return await self.rehearse(estimate, models, stocks)

    def export(self, record: RunRecord, format: str) -> bytes:
        """It also gives the report and its tables, unless the run has been altered."""
        if format not in REPORT_FORMATS:
            return super().export(record, format)
        refuse_if_altered(record)
        return report_file(self.result(record), format)

    def recheck(self, record: RunRecord) -> tuple[int, list[str]]:
        from citedesk.flows.rechecking import faults_in, figures_checked  # only `verify` needs them

        if "result" not in record.documents:
            return 0, []
        try:
            result = self.result(record)
            faults = faults_in(result, same_version=made_by_this_version(record.documents))
            return figures_checked(result), list(faults)
        except (ValueError, KeyError, AttributeError, TypeError):  # whatever an edit has made of it
            return 0, ["The result or its evidence can no longer be read."]

    async def _carry_on(self, run: Run, desk: Desk) -> _R:
        return self.conclude(
            run, await self.write(desk, run.models.settings, checkpoints=bool(run.models.tiers))
        )


def or_refusals(tickers: Sequence[str], results: Sequence[_R | CitedeskError]) -> list[_R | Refusal]:
    """Put a refusal in the place of each ticker whose run could not start."""
    return [
        Refusal(ticker=ticker, error=Failure.of(item)) if isinstance(item, CitedeskError) else item
        for ticker, item in zip(tickers, results, strict=True)
    ]
