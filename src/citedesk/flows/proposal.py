"""A proposal turns holdings and the desk's decisions into trades that wait for a person."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, cast

from citedesk.errors import CitedeskError
from citedesk.flows.analyze import AnalyzeFlow
from citedesk.flows.base import Flow, as_json_file
from citedesk.flows.holdings import HoldingsSource, load_holdings, stop_at_conflicts, view_for
from citedesk.i18n import Phrase, store_phrases
from citedesk.journal.integrity import tampering
from citedesk.market.cutoff import When
from citedesk.market.doubts import DOUBTS, describe_doubt
from citedesk.present.sheets.trades_csv import trades_csv
from citedesk.records.evidence import Action, Evidence
from citedesk.records.journal import RunRecord, RunSummary
from citedesk.records.lab import Quote
from citedesk.records.portfolio import Holdings, Proposal
from citedesk.records.runs import STOPPED_SHORT, Analysis, OnProgress, Outcome, Refusal, Review, Usage
from citedesk.risk.currencies import with_currencies
from citedesk.risk.portfolio import Portfolio
from citedesk.runtime.evidence import listed_tickers, with_facts
from citedesk.runtime.run import Run
from citedesk.settings.models import RULES
from citedesk.stops import Ending


class _Decisions(AnalyzeFlow):
    """These decisions are made for a proposal, which bears on their depth."""

    in_proposal = True


class ProposalFlow(Flow):
    """Each stock is decided in a run of its own, and then the proposal's run records the trades."""

    kind = "proposal"
    result_type = Proposal
    export_format = "csv"

    async def execute(
        self,
        tickers: Sequence[str] | None,
        as_of: When,
        source: HoldingsSource = None,
        on_progress: OnProgress | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> Proposal:
        """With no tickers, it decides on the stocks held."""
        names, portfolio = self.portfolio_for(tickers, as_of, source, columns)

        def with_position(evidence: Evidence) -> Evidence:
            facts = portfolio.position(evidence.ticker, evidence.cutoff)
            return with_facts(evidence, facts, portfolio.holdings.source)

        results = await _Decisions(self.runtime, self.overrides).execute(
            names, as_of, on_progress, with_position
        )
        return self._propose(portfolio.holdings, portfolio, results)

    def portfolio_for(
        self,
        tickers: Sequence[str] | None,
        as_of: When,
        source: HoldingsSource,
        columns: Mapping[str, str] | None,
    ) -> tuple[list[str], Portfolio]:
        """Return the stocks to decide on, and the valued portfolio. Holdings that cannot be used are refused."""
        settings, market = self.settings, self.runtime.present()
        read, names = load_holdings(source, settings, columns), listed_tickers(tickers)
        reviewed = [company for name in names or () if (company := market.find(name))]
        holdings = with_currencies(market, read, settings.currency, reviewed)
        if names is None:
            names = list(
                filter(market.find, dict.fromkeys(position.ticker for position in holdings.positions))
            )
        view = view_for(market, names, as_of)
        stop_at_conflicts(view, holdings)
        if not names:
            raise CitedeskError(
                "usage",
                "There is no stock to decide on. Name some, or pass --all.",
                in_app=Phrase("There is no stock to decide on. Name some under Tickers."),
            )
        return names, Portfolio(view, holdings, list(filter(view.find, names)), settings, settings.capital)

    async def quote(self, tickers: Sequence[str] | None, as_of: When) -> Quote:
        return await _Decisions(self.runtime, self.overrides).quote(tickers, as_of)

    def stored_result(self, record: RunRecord) -> dict[str, Any]:
        stored = super().stored_result(record)
        return stored | {"usage": self._usage_in(stored)}

    def usage_of(self, run: RunSummary) -> Usage:
        """A proposal makes no call itself, and costs what its decisions did."""
        stored = self.runtime.journal.document(run.run_id, "result")
        return self._usage_in(stored) if stored else run.usage

    def conclude_review(self, run: Run, record: RunRecord, review: Review) -> Proposal:
        ending = Ending("published") if review.approved else Ending("rejected", review.reason)
        answer = {"outcome": ending.outcome, "reason": ending.reason, "review": review}
        proposal = Proposal.model_validate(self.stored_result(record) | answer)
        run.finish(proposal.model_dump(mode="json"), ending)
        return proposal

    def export(self, record: RunRecord, format: str) -> bytes:
        """It gives only the trades that a person approved, as they approved them."""
        if not any(event.kind == "approved" for event in record.events):
            if record.outcome in ("abandoned", *STOPPED_SHORT):
                raise CitedeskError(
                    "not_approved", f"Proposal {record.run_id} has no trades. {record.reason}"
                )
            state = "was rejected" if record.outcome == "rejected" else "is not approved"
            raise CitedeskError(
                "not_approved", f"Proposal {record.run_id} {state}. It exports after `citedesk runs approve`."
            )
        if faults := tampering(record):
            raise CitedeskError(
                "altered", f"Proposal {record.run_id} has lost its approval. {faults[0]} Make it again."
            )
        proposal = Proposal.model_validate(self.stored_result(record))
        if format == "json":
            return as_json_file(proposal)
        return trades_csv(proposal).encode("utf-8-sig")  # or Excel garbles the accents

    def _propose(
        self, holdings: Holdings, portfolio: Portfolio, results: list[Analysis | Refusal]
    ) -> Proposal:
        settings = self.settings
        decided = [result for result in results if isinstance(result, Analysis)]
        refused = [result for result in results if isinstance(result, Refusal)]
        if not decided:
            raise refused[0].error.as_error()
        actions = {result.ticker: self._action(result) for result in decided}
        ending = self._ending(decided)
        trades, limits = portfolio.trades(actions) if ending.outcome == "awaiting_review" else ([], [])
        notes = [*portfolio.notes, *_doubts_about_prices(decided)]
        if why_quick := decided[0].why_quick:  # the stocks share one depth
            notes.append(Phrase.from_stored(why_quick))
        undecided = [refusal.ticker for refusal in refused] + [
            t for t, action in actions.items() if action is None
        ]
        if undecided:
            notes.append(Phrase("No decision on: {tickers}.", tickers=", ".join(undecided[:20])))
        cut_short = [result.ticker for result in decided if result.outcome in STOPPED_SHORT]
        if cut_short and settings.decide == "rule":
            notes.append(
                Phrase(
                    "The desk did not finish its report on: {tickers}. The trades are the rule's, and do not "
                    "depend on it.",
                    tickers=", ".join(cut_short[:20]),
                )
            )
        as_of = max(result.as_of for result in decided)
        with self.runtime.run(
            self.kind,
            model=settings.model if settings.decide == "desk" else RULES,
            settings=settings.recorded(),
            documents={"holdings": holdings.model_dump(mode="json")},
            as_of=as_of,
        ) as run:
            proposal = Proposal(
                run_id=run.id,
                as_of=as_of,
                outcome=cast(Outcome, ending.outcome),
                reason=ending.reason,
                decide=settings.decide,
                currency=portfolio.currency,
                value=portfolio.value and round(portfolio.value, 2),
                trades=trades,
                limits=limits,
                rates=portfolio.rates,
                notes=notes,
                phrases=store_phrases([*notes, ending.reason]),
                runs={result.ticker: result.run_id for result in decided},
                saved_rule={result.ticker: result.saved_rule for result in decided if result.saved_rule},
                usage=Usage.total(result.usage for result in decided),
                analyses=results,
            )
            run.finish(proposal.model_dump(mode="json"), ending)
        return proposal

    def _ending(self, decided: list[Analysis]) -> Ending:
        """The buys share the capital, so trades that were sized without some of the desk's decisions would be wrong."""
        if self.settings.decide == "desk":
            for outcome in ("error", "capped", "stopped"):  # raising a cap would not mend an error
                if missing := [result.ticker for result in decided if result.outcome == outcome]:
                    return Ending(outcome, _why_no_trades(outcome, missing, len(decided)))
            if all(result.outcome == "abandoned" for result in decided):
                return Ending("abandoned", Phrase("The desk reached no decision, so no trade is proposed."))
        return Ending("awaiting_review")

    def _usage_in(self, stored: dict[str, Any]) -> Usage:
        if "usage" in stored:
            return Usage.model_validate(stored["usage"])
        return Usage.total(
            map(self.runtime.journal.spending.usage, stored["runs"].values())
        )  # 0.1.0 kept none

    def _action(self, result: Analysis) -> Action | None:
        if self.settings.decide == "rule":
            return result.rule.action
        return result.decision.action if result.decision else None


def _why_no_trades(outcome: str, missing: list[str], stocks: int) -> Phrase:
    cause = {"capped": Phrase("The cap"), "stopped": Phrase("A person"), "error": Phrase("An error")}[outcome]
    if len(missing) == stocks:
        return Phrase("{cause} stopped every decision, so no trade is proposed.", cause=cause)
    return Phrase(
        "{cause} stopped {missing:,} of the {stocks:,} decisions ({tickers}), so no trade is proposed.",
        cause=cause,
        missing=len(missing),
        stocks=stocks,
        tickers=", ".join(missing[:20]),
    )


def _doubts_about_prices(decided: list[Analysis]) -> list[Phrase]:
    return [
        Phrase(
            "{ticker}: {doubt}",
            ticker=result.ticker,
            doubt=describe_doubt(gap.code, date.fromisoformat(gap.details["day"])),
        )
        for result in decided
        for gap in result.gaps
        if gap.code in DOUBTS
    ]
