"""This module makes facts of the figures that `extract` has read out of stories and releases."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from citedesk.documents.stored import documents_known
from citedesk.evidence.extraction import read_story, span_of_words
from citedesk.evidence.section import Section
from citedesk.evidence.wording.spans import PART_OF_YEAR, QUARTER, YEAR, YEAR_TO_DATE
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import FIGURES

_CURRENT_FOR = timedelta(days=120)

_Row = dict[str, Any]


def add_stated_facts(section: Section, view: AsOf, company: Company) -> None:
    """Add each metric's latest announcement, year to date and guidance, with adjusted figures apart."""
    rows = view.rows(FIGURES, [company.id], after=view.cutoff - _CURRENT_FOR).to_dicts()
    by_name = defaultdict(list)
    for row in _up_to_date(rows):
        by_name[f"{row['metric']}_adjusted" if row["adjusted"] else row["metric"]].append(row)
    documents = documents_known(view, [company.id]) if any(row["text_id"] for row in rows) else []
    files = {document.text_id: document.source for document in documents}
    for name in sorted(by_name):
        for suffix, value, row in _latest(by_name[name]):
            key = f"{name}_{suffix}"
            day = view.calendar(company.exchange).local_day(row["known_at"])
            place = (
                f"passage {row['id']} of {files[row['text_id']]}" if row["text_id"] else f"story {row['id']}"
            )
            source = f"{place}, read by {row['source']}"
            if row["period"]:
                source += f", for {row['period']}"
            section.add(key, value, source, row["known_at"], day, currency=row["unit"])
            # The name of a fact for the year to date says that much already.
            span = None if (suffix, row["span"]) == ("to_date", YEAR_TO_DATE) else row["span"] or None
            section.facts[key] = section.facts[key].model_copy(update={"quote": row["quote"], "span": span})


def _latest(rows: list[_Row]) -> Iterator[tuple[str, float, _Row]]:
    """Yield the end of each fact's id, its value and its row. A longer period never displaces a quarter."""
    results = sorted((row for row in rows if not row["guidance"]), key=lambda row: _recency(row, QUARTER))
    years = [row for row in results if row["span"] == YEAR]
    quarters = [row for row in results if row["span"] not in (YEAR, *PART_OF_YEAR)]
    announced = (quarters or years)[-1:]
    to_date = [row for row in results if row["span"] in PART_OF_YEAR or (quarters and row["span"] == YEAR)][
        -1:
    ]
    yield from (("announced", row["low"], row) for row in announced)
    yield from (("to_date", row["low"], row) for row in to_date)
    for row in sorted((row for row in rows if row["guidance"]), key=lambda row: _recency(row, YEAR))[-1:]:
        yield "guidance", row["low"], row
        if row["high"] is not None:
            yield "guidance_high", row["high"], row


def _recency(row: _Row, span: str) -> tuple[object, ...]:
    """Return a key that puts later rows last, and among those of one time the ones of this span."""
    return row["known_at"], row["span"] == span, bool(row["span"])


def _up_to_date(rows: list[_Row]) -> Iterator[_Row]:
    """Yield the rows, reading again those of release 0.1.0, which stored no basis and no part of a year."""
    read_again = {row["id"] for row in rows if row["adjusted"] is not None}
    for row in rows:
        if row["adjusted"] is not None:
            yield row
        elif row["id"] not in read_again:
            same = (
                found
                for found in read_story(row["quote"])
                if math.isclose(found.figure.value, abs(row["low"]))
            )
            span = span_of_words(row["period"] or "")
            yield row | {
                "adjusted": any(found.adjusted for found in same),
                "span": span if span in PART_OF_YEAR else row["span"],
            }
