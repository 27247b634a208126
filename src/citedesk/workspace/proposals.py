"""From holdings and the desk's decisions to a proposal that waits for a person."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from citedesk.errors import CitedeskError
from citedesk.evidence.catalog import make_fact
from citedesk.i18n import Phrase, store_phrases
from citedesk.ingest.holdings import holdings_of, read_holdings
from citedesk.ingest.raw import RawTable
from citedesk.journal import new_run_id
from citedesk.journal.integrity import tampering
from citedesk.market.cutoff import When
from citedesk.present.proposal import trades_csv
from citedesk.records.evidence import Evidence
from citedesk.records.journal import RunRecord
from citedesk.records.portfolio import Holdings, Proposal
from citedesk.records.runs import Analysis, Progress, Refusal
from citedesk.risk.portfolio import Portfolio
from citedesk.workspace.flows import analyze_all
from citedesk.workspace.home import Home
from citedesk.workspace.settings import Settings

HoldingsSource = str | os.PathLike[str] | Mapping[str, float] | None
"""A file, or shares by ticker with `CASH` for the cash."""


def stocks_held(home: Home, holdings: Holdings) -> list[str]:
    """Those that have prices."""
    held = dict.fromkeys(position.ticker for position in holdings.positions)
    return list(filter(home.present().find, held))


async def propose(
    home: Home,
    tickers: Sequence[str] | None,
    as_of: When,
    source: HoldingsSource,
    settings: Settings,
    on_progress: Callable[[Progress], None] | None,
) -> Proposal:
    holdings, market = load_holdings(source, settings), home.present()
    if tickers is None:
        tickers = stocks_held(home, holdings)
    if not tickers:
        raise CitedeskError("usage", "There is no stock to decide on. Name some, or pass --all.")
    view = market.at(max(market.cutoff_for(ticker, as_of)[0] for ticker in tickers))
    portfolio = Portfolio(view, holdings, [t for t in tickers if view.find(t)], settings, settings.capital)

    def with_position(evidence: Evidence) -> Evidence:
        facts = {
            key: make_fact(key, value, end=evidence.as_of, source=holdings.source, known_at=evidence.cutoff)
            for key, value in portfolio.position(evidence.ticker).items()
        }
        return evidence.model_copy(update={"facts": evidence.facts | facts})

    results = await analyze_all(home, tickers, as_of, settings, on_progress, with_position)
    decided = [result for result in results if isinstance(result, Analysis)]
    if not decided and isinstance(first := results[0], Refusal):
        raise CitedeskError(first.error.code, first.error.message)
    by_desk = settings.decide == "desk"
    actions = {
        r.ticker: (r.decision.action if r.decision else None) if by_desk else r.rule.action for r in decided
    }
    trades, limits = portfolio.trades(actions)
    undecided = [
        *(r.ticker for r in results if isinstance(r, Refusal)),
        *(t for t, a in actions.items() if a is None),
    ]
    notes = list(portfolio.notes)
    if undecided:
        notes.append(Phrase("No decision on: {tickers}.", tickers=", ".join(undecided[:20])))
    proposal = Proposal(
        run_id=new_run_id(),
        as_of=max(result.as_of for result in decided),
        outcome="awaiting_review",
        decide=settings.decide,
        currency=portfolio.currency,
        value=portfolio.value and round(portfolio.value, 2),
        trades=trades,
        limits=limits,
        notes=notes,
        phrases=store_phrases(notes),
        runs={result.ticker: result.run_id for result in decided},
        analyses=results,
    )
    documents, model = {"holdings": holdings.model_dump(mode="json")}, settings.model if by_desk else "rules"
    with home.journal.together():
        home.journal.start(
            proposal.run_id,
            "proposal",
            model=model,
            settings=settings.recorded(),
            documents=documents,
            as_of=proposal.as_of,
        )
        home.journal.finish(proposal.run_id, proposal.outcome, None, proposal.model_dump(mode="json"))
    return proposal


def exported(record: RunRecord, format: str) -> bytes:
    """Only what a person approved, as they approved it."""
    if not any(event.kind == "approved" for event in record.events):
        state = "was rejected" if record.outcome == "rejected" else "is not approved"
        raise CitedeskError(
            "not_approved", f"Proposal {record.run_id} {state}. It exports after `citedesk runs approve`."
        )
    if faults := tampering(record):
        raise CitedeskError(
            "altered", f"Proposal {record.run_id} has lost its approval. {faults[0]} Make it again."
        )
    proposal = Proposal.model_validate(record.documents["result"])
    if format == "json":
        return json.dumps(proposal.to_json(), indent=1, ensure_ascii=False).encode()
    return trades_csv(proposal).encode("utf-8-sig")  # or Excel garbles the accents


def load_holdings(source: HoldingsSource, settings: Settings) -> Holdings:
    if source is None:
        return Holdings(by_weight=True)
    if isinstance(source, Mapping):
        rows = ({"ticker": ticker, "shares": shares} for ticker, shares in source.items())
        return holdings_of([RawTable.of_records(rows, decimal=".")], "your holdings")
    return read_holdings(Path(source).expanduser(), settings.decimal)
