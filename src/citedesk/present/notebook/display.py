"""This module turns any record into a piece of HTML for a notebook, with no script and nothing to load."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from citedesk.present.cells import Table
from citedesk.present.notebook import views
from citedesk.present.notebook.blocks import Block, bounded
from citedesk.present.notebook.fields import fields_view
from citedesk.present.pages import render
from citedesk.records.base import Record
from citedesk.records.comparison import StockComparison
from citedesk.records.digest import Digest
from citedesk.records.evidence import Evidence
from citedesk.records.financials import Financials
from citedesk.records.fitted import Fit
from citedesk.records.lab import Backtest
from citedesk.records.portfolio import Proposal, TrackRecord
from citedesk.records.runs import Research
from citedesk.records.screen import Screen
from citedesk.records.signal_study import SignalStudy
from citedesk.records.sweep import Sweep

_VIEWS: dict[type[Record], Callable[[Any], Iterable[Block]]] = {
    Backtest: views.backtest_view,
    SignalStudy: views.study_view,
    Fit: views.fit_view,
    Sweep: views.sweep_view,
    Research: views.research_view,
    Evidence: views.evidence_view,
    Digest: views.digest_view,
    Screen: views.screen_view,
    StockComparison: views.comparison_view,
    Financials: views.financials_view,
    Proposal: views.proposal_view,
    TrackRecord: views.track_record_view,
}
_NO_FIGURE = ("", "–", "n/a", "none")
_LONGEST_NUMBER = 26
_STARTS_WITH_A_NUMBER = re.compile(r"[-−+]?\$?\d")


def as_html(record: Record) -> str:
    """Return the record's own view if it has one, and otherwise a view of its fields."""
    view = next((view for kind, view in _VIEWS.items() if isinstance(record, kind)), fields_view)
    blocks = [bounded(block) for block in view(record)]
    return render("notebook.html", "en", blocks=blocks, kind=_kind, numeric_columns=_numeric_columns)


def _kind(block: Block) -> str:
    return type(block).__name__


def _numeric_columns(table: Table) -> set[int]:
    """Return the places of the columns that mostly hold numbers, which are set to the right."""
    numeric = set()
    for place in range(1, len(table.columns)):
        cells = [row[place] for row in table.rows if place < len(row) and row[place] not in _NO_FIGURE]
        numbers = sum(bool(_STARTS_WITH_A_NUMBER.match(text)) for text in cells)
        if 2 * numbers > len(cells) and max(map(len, cells)) <= _LONGEST_NUMBER:
            numeric.add(place)
    return numeric
