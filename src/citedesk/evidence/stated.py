"""This module makes facts of the figures that `extract` has read out of stories."""

from datetime import timedelta

from citedesk.evidence.extraction import names_part_of_year
from citedesk.evidence.section import Section
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import FIGURES

_CURRENT_FOR = timedelta(days=120)


def add_stated_facts(section: Section, view: AsOf, company: Company) -> None:
    """Add the latest announcement and the latest guidance for each metric."""
    rows = view.rows(FIGURES, [company.id], after=view.cutoff - _CURRENT_FOR)
    latest = {
        (row["metric"], row["guidance"]): row
        for row in rows.iter_rows(named=True)
        # A store can hold year-to-date results from an older release, and they would pass for the quarter's.
        if row["guidance"] or not names_part_of_year(row["period"] or "")
    }
    for (metric, guidance), row in sorted(latest.items()):
        values = (
            {"guidance": row["low"], "guidance_high": row["high"]} if guidance else {"announced": row["low"]}
        )
        day = view.calendar(company.exchange).local_day(row["known_at"])
        source = f"story {row['id']}, read by {row['source']}"
        if row["period"]:
            source += f", for {row['period']}"
        for suffix, value in values.items():
            if value is not None:
                key = f"{metric}_{suffix}"
                section.add(key, value, source, row["known_at"], day, currency=row["unit"])
                said = {"quote": row["quote"], "span": row["span"] or None}
                section.facts[key] = section.facts[key].model_copy(update=said)
