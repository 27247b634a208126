"""This module lays out a proposal, for the terminal and the app."""

from typing import Any

from citedesk.i18n import Phrase, restore_phrase, translate
from citedesk.present.cells import Table, cell
from citedesk.present.labels import term
from citedesk.present.saved_rule import notes_on_views, view_cell
from citedesk.present.work_wording import with_field_names
from citedesk.records.portfolio import Proposal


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
            row.insert(2, view_cell(proposal.saved_rule.get(row[0])))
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
