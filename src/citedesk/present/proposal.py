"""This module lays out a proposal, a ranking and a track record as tables, and a proposal as a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from citedesk.i18n import Phrase, restore_phrase, translate
from citedesk.present.cells import Table, cell, count_cell, range_cell
from citedesk.present.labels import term
from citedesk.present.saved_rule import notes_on_views
from citedesk.present.sheets.cells import csv_text
from citedesk.present.work_wording import with_field_names
from citedesk.records.portfolio import Proposal, Tally, TrackRecord, Trade
from citedesk.records.runs import Analysis
from citedesk.records.saved_rules import SavedRuleView

_LOCAL_FIELDS = ("local_price", "local_currency")
"""A book in several currencies exports these as its last columns."""


def ranked(results: Sequence[Analysis]) -> list[Analysis]:
    """Sort by the desk's rating, then by the rule's verdict. Those with no decision come last."""

    def rank(result: Analysis) -> tuple[float, float, str]:
        rating = result.decision.rating if result.decision else float("-inf")
        return -rating, -(result.rule.verdict or 0), result.ticker

    return sorted(results, key=rank)


def ranking_table(results: Sequence[Analysis]) -> Table:
    """Return the terminal's table of several stocks' decisions, the best first."""
    repeated = any(result.stability for result in results)
    columns = ["ticker", "desk", "rating", "agreement", "rule", "verdict", "run"]
    if not repeated:
        columns.remove("agreement")
    views = {result.ticker: result.saved_rule for result in results if result.saved_rule}
    has_views = any(view.action for view in views.values())
    if has_views:
        columns.insert(-1, "saved rule")
    rows = []
    for result in ranked(results):
        if result.decision:
            row = [result.ticker, result.decision.action, str(result.decision.rating)]
        else:
            row = [result.ticker, "abstains" if result.stability else result.outcome, ""]
        if repeated:
            row.append(cell(result.stability.agreement if result.stability else None, ".0%"))
        row += [result.rule.action or "n/a", cell(result.rule.verdict, "+.2f")]
        if has_views:
            row.append(_saved_view(views.get(result.ticker)))
        rows.append([*row, result.run_id])
    return Table(f"Ranked, as of {results[0].as_of}", columns, rows, " ".join(notes_on_views(views)))


def _saved_view(view: SavedRuleView | None) -> str:
    return term(view.action) if view and view.action else ""


def proposal_tables(proposal: Proposal) -> list[Table]:
    """Return the table of a proposal's trades, and that of its limits."""
    return [_trades_table(proposal), _limits_table(proposal)]


def proposal_context(proposal: Proposal, lang: str) -> dict[str, Any]:
    """Return what a proposal's page in the app shows. Its notes name the form's fields, and no flags."""
    notes = [with_field_names(translate(note, lang), lang) for note in _notes(proposal)]
    return {"proposal": proposal, "notes": notes}


def _trades_table(proposal: Proposal) -> Table:
    title = Phrase(
        "Proposal by the {decider}, as of {day}", decider=term(proposal.decide), day=proposal.as_of
    )
    if proposal.value:
        title = Phrase(
            "{title}, for {value:,.0f} {currency}",
            title=title,
            value=proposal.value,
            currency=proposal.currency,
        )
    columns: list[str] = [
        Phrase("ticker"),
        Phrase("view"),
        Phrase("now"),
        Phrase("wanted"),
        Phrase("target"),
        Phrase("shares to trade"),
        Phrase("cut by"),
    ]
    shown = proposal.of_interest()
    rows = [
        [
            trade.ticker,
            term(trade.view or ""),
            *(cell(weight, ".1%") for weight in (trade.weight, trade.wanted_weight, trade.target_weight)),
            cell(trade.share_change, "+,.10g") if trade.share_change else "",
            ", ".join(trade.limits),
        ]
        for trade in sorted(shown, key=lambda trade: (trade.weight - trade.target_weight, trade.ticker))
    ]
    if any(view.action for view in proposal.saved_rule.values()):
        columns.insert(2, Phrase("saved rule"))
        for row in rows:
            row.insert(2, _saved_view(proposal.saved_rule.get(row[0])))
    return Table(title, columns, rows, Phrase.joined(" ", _notes(proposal)))


def _notes(proposal: Proposal) -> list[str]:
    notes = [restore_phrase(note, proposal.phrases) for note in proposal.notes]
    return [*notes, *notes_on_views(proposal.saved_rule)]


def _limits_table(proposal: Proposal) -> Table:
    rows = [
        [
            use.name,
            *(cell(share, ".1%") for share in (use.limit, use.before, use.after)),
            Phrase("still over") if use.is_over else "",
        ]
        for use in proposal.limits
    ]
    return Table(
        Phrase("Limits"), [Phrase("limit"), Phrase("at"), Phrase("before"), Phrase("after"), ""], rows
    )


def track_tables(record: TrackRecord) -> list[Table]:
    """Return a table of the decisions made at the time, and one of those made about the past, if there are any."""
    columns: list[str] = [
        "",
        Phrase("decisions"),
        Phrase("with a side"),
        Phrase("hit rate"),
        Phrase("95% interval"),
        Phrase("excess %"),
        Phrase("rule's sides"),
        Phrase("rule's hit rate"),
        Phrase("rule's excess %"),
    ]
    live = Table(
        Phrase("Made at the time"),
        columns,
        [_tally_row(tally) for tally in record.live],
        Phrase("Decisions that overlap in time share their luck, so intervals are too narrow."),
    )
    hindsight = Table(
        Phrase("Made about the past"),
        columns,
        [_tally_row(tally) for tally in record.hindsight],
        Phrase("Where a model decided, it may have remembered the outcome."),
    )
    return [table for table in (live, hindsight) if table.rows]


def _tally_row(tally: Tally) -> list[str]:
    names = {
        "all": term(tally.name),
        "rating": Phrase("rating: {name}", name=term(tally.name)),
        "analyst": Phrase("analyst: {name}", name=term(tally.name)),
        "model": Phrase("model: {name}", name=tally.name),
    }
    return [
        names[tally.by],
        count_cell(tally.decisions),
        count_cell(tally.sided),
        cell(tally.hit_rate, ".0%"),
        range_cell(tally.low, tally.high, ".0%") if tally.sided else "",
        cell(tally.excess_pct, "+.2f"),
        count_cell(tally.rule_sided),
        cell(tally.rule_hit_rate, ".0%"),
        cell(tally.rule_excess_pct, "+.2f"),
    ]


def trades_csv(proposal: Proposal) -> str:
    """Return the trades that change a weight, as a CSV file's text."""
    text = io.StringIO()
    writer = csv.writer(text)
    fields = [name for name in Trade.model_fields if name not in _LOCAL_FIELDS]
    local = _LOCAL_FIELDS if any(trade.local_currency for trade in proposal.trades) else ()
    writer.writerow([*fields, "currency", "as_of", "proposal", "approved_by", *local])
    approver = proposal.review.by if proposal.review else None
    about = [proposal.currency, proposal.as_of, proposal.run_id, approver]
    for trade in proposal.trades:
        if trade.target_weight != trade.weight:
            values = dict(trade)
            row = [*(values[name] for name in fields), *about, *(values[name] for name in local)]
            writer.writerow(map(_spreadsheet_cell, row))
    return text.getvalue()


def _spreadsheet_cell(value: object) -> object:
    """Return the value in a form that a spreadsheet shows as it is, and never runs as a formula."""
    if isinstance(value, float):
        return f"{value:.10f}".rstrip("0").rstrip(".")
    if isinstance(value, list):
        value = " ".join(value)
    return csv_text(value) if isinstance(value, str) else value
