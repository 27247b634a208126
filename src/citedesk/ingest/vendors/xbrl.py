"""This module turns EDGAR's company facts into statement lines, each known from the filing that first gave
its value.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from citedesk.ingest.vendors.xbrl_tags import HEADLINE_TAGS, TAGS, has_passed, unit_of, values_of
from citedesk.ingest.vendors.xbrl_values import Period, Values

FORMS = ("10-", "20-F", "40-F", "6-K", "8-K", "S-1", "F-1")
"""Only these forms are read. Proxy statements are not, since their pay tables repeat net income at any scale.
"""


class ReportedValue(NamedTuple):
    """This is one value as one filing gave it."""

    filed: date
    accession: str
    form: str
    start: date
    end: date
    value: float


def reporting_currency(facts: Mapping[str, Any]) -> str:
    """Return the commonest currency, since a foreign filer adds a few figures in dollars for convenience."""
    units = Counter[str]()
    for tag in HEADLINE_TAGS:
        units.update({unit: len(rows) for unit, rows in _units(facts, tag).items()})
    return units.most_common(1)[0][0] if units else "USD"


def entries(facts: Mapping[str, Any], metric: str, currency: str) -> Iterator[ReportedValue]:
    """Yield each period's first value, and each change to it.

    A later filing that repeats a value adds nothing.
    """
    amounts, own = _FactsByFiling(facts, currency), _FactsByFiling(facts, unit_of(metric, currency))
    filings = {filing for tag in HEADLINE_TAGS for filing in amounts.under(tag)}
    filings |= {filing for tag in TAGS[metric] for filing in own.under(tag)}
    latest: dict[Period, float] = {}
    for filing in sorted(filings):
        ends = (end for tag in HEADLINE_TAGS for _, end in amounts.values(filing, tag))
        for period, value in sorted(values_of(metric, partial(own.values, filing), ends).items()):
            if latest.get(period) != value:
                latest[period] = value
                yield ReportedValue(*filing, *period, value)


_Filing = tuple[date, str, str]
"""This is a filing's date, accession number and form."""


class _FactsByFiling:
    """This groups the company facts in one unit by filing. Each tag is read when it is first asked for."""

    def __init__(self, facts: Mapping[str, Any], unit: str) -> None:
        self._facts, self._unit = facts, unit
        self._tags: dict[str, dict[_Filing, dict[Period, float]]] = {}

    def under(self, tag: str) -> Mapping[_Filing, Values]:
        """Return each filing's values under a tag, leaving out forecasts."""
        if tag not in self._tags:
            filings = self._tags[tag] = defaultdict(dict)
            for row in _units(self._facts, tag).get(self._unit, ()):
                days = row["filed"], row.get("start", row["end"]), row["end"]
                filed, start, end = map(date.fromisoformat, days)
                if row["form"].startswith(FORMS) and has_passed(tag, end, filed):
                    filings[filed, row["accn"], row["form"]][start, end] = float(row["val"])
        return self._tags[tag]

    def values(self, filing: _Filing, tag: str) -> Values:
        """Return one filing's values under a tag."""
        return self.under(tag).get(filing, {})


def _units(facts: Mapping[str, Any], tag: str) -> dict[str, list[dict[str, Any]]]:
    units: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for taxonomy in ("us-gaap", "ifrs-full", "dei"):
        for unit, rows in facts.get(taxonomy, {}).get(tag, {}).get("units", {}).items():
            units[unit] += rows
    return units
