"""A proposal, a ranking and a track record as tables, and a proposal as a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from citedesk.present.tables import Table, cell
from citedesk.records.portfolio import Proposal, Tally, TrackRecord, Trade
from citedesk.records.runs import Analysis

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def ranked(results: Sequence[Analysis]) -> list[Analysis]:
    """By the desk's rating, then by the rule's verdict. Those with no decision come last."""
    return sorted(
        results,
        key=lambda r: (
            not r.decision,
            -r.decision.rating if r.decision else 0,
            -(r.rule.verdict or 0),
            r.ticker,
        ),
    )


def ranking_table(results: Sequence[Analysis]) -> Table:
    repeated = any(result.stability for result in results)
    rows = [
        [
            result.ticker,
            result.decision.action if result.decision else "abstains" if result.stability else result.outcome,
            str(result.decision.rating) if result.decision else "",
            *[cell(result.stability.agreement if result.stability else None, ".0%")] * repeated,
            result.rule.action or "n/a",
            cell(result.rule.verdict, "+.2f"),
            result.run_id,
        ]
        for result in ranked(results)
    ]
    return Table(
        f"Ranked, as of {results[0].as_of}",
        f"ticker|desk|rating|{'agreement|' * repeated}rule|verdict|run",
        rows,
    )


def proposal_tables(proposal: Proposal) -> list[Table]:
    moving = [
        trade for trade in proposal.trades if trade.weight or trade.wanted_weight or trade.view == "buy"
    ]
    trades = [
        [
            trade.ticker,
            trade.view or "",
            *(cell(weight, ".1%") for weight in (trade.weight, trade.wanted_weight, trade.target_weight)),
            cell(trade.share_change, "+,.10g") if trade.share_change else "",
            ", ".join(trade.limits),
        ]
        for trade in sorted(moving, key=lambda trade: (trade.weight - trade.target_weight, trade.ticker))
    ]
    limits = [
        [
            use.name,
            *(cell(x, ".1%") for x in (use.limit, use.before, use.after)),
            "still over" * (abs(use.after) > use.limit + 1e-6),
        ]
        for use in proposal.limits
    ]
    worth = f", for {proposal.value:,.0f} {proposal.currency}" if proposal.value else ""
    return [
        Table(
            f"Proposal by the {proposal.decide}, as of {proposal.as_of}{worth}",
            "ticker|view|now|wanted|target|shares to trade|cut by",
            trades,
            " ".join(proposal.notes),
        ),
        Table("Limits", "limit|at|before|after|", limits),
    ]


def track_tables(record: TrackRecord) -> list[Table]:
    def row(tally: Tally) -> list[str]:
        interval = f"{tally.low:.0%} to {tally.high:.0%}" if tally.sided else ""
        own = [
            f"{tally.decisions:,}",
            f"{tally.sided:,}",
            cell(tally.hit_rate, ".0%"),
            interval,
            cell(tally.excess_pct, "+.2f"),
        ]
        rule = [
            f"{tally.rule_sided:,}",
            cell(tally.rule_hit_rate, ".0%"),
            cell(tally.rule_excess_pct, "+.2f"),
        ]
        return [tally.name if tally.by == "all" else f"{tally.by}: {tally.name}", *own, *rule]

    headings = (
        "|decisions|with a side|hit rate|95% interval|excess %|rule's sides|rule's hit rate|rule's excess %"
    )
    parts = (
        (
            "Made at the time",
            record.live,
            "Decisions that overlap in time share their luck, so intervals are too narrow.",
        ),
        (
            "Made about the past",
            record.hindsight,
            "Where a model decided, it may have remembered the outcome.",
        ),
    )
    return [
        Table(title, headings, list(map(row, tallies)), note) for title, tallies, note in parts if tallies
    ]


def trades_csv(proposal: Proposal) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*Trade.model_fields, "currency", "as_of", "proposal", "approved_by"])
    about = [proposal.currency, proposal.as_of, proposal.run_id, proposal.review and proposal.review.by]
    for trade in (trade for trade in proposal.trades if trade.target_weight != trade.weight):
        cells = (" ".join(value) if isinstance(value, list) else value for _, value in trade)
        writer.writerow(map(_spreadsheet_cell, (*cells, *about)))
    return text.getvalue()


def _spreadsheet_cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10f}".rstrip("0").rstrip(".")
    return (
        f"'{value}"
        if isinstance(value, str) and (value.lstrip()[:1] in _FORMULA or value[:1] in _FORMULA)
        else value
    )
