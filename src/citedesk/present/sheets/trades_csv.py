"""This module writes a proposal's trades as a CSV file, with a line for each."""

import csv
import io

from citedesk.present.sheets.cells import csv_text
from citedesk.records.portfolio import Proposal, Trade

_LOCAL_FIELDS = ("local_price", "local_currency")
"""A book in several currencies exports these as its last columns."""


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
