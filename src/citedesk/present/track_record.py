"""This module lays out a track record as tables."""

from citedesk.i18n import Phrase
from citedesk.present.cells import Table, cell, count_cell, range_cell
from citedesk.present.labels import term
from citedesk.records.portfolio import Tally, TrackRecord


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
