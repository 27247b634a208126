"""This module holds evidence while it is being gathered."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from citedesk.catalog import make_fact
from citedesk.evidence.gaps import gap
from citedesk.records.evidence import Analyst, Fact, Gap


@dataclass
class Section:
    """A section is one analyst's facts and gaps."""

    topic: Analyst
    currency: str
    facts: dict[str, Fact] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)

    def add(
        self,
        key: str,
        value: float,
        source: str,
        known_at: datetime,
        end: date,
        start: date | None = None,
        *,
        currency: str | None = None,
        assumed: bool = False,
    ) -> None:
        """Add a fact, unless its value is NaN, which is how a calculation says that it lacked something."""
        if math.isfinite(value):
            unit = currency or self.currency
            self.facts[key] = make_fact(
                key,
                value,
                source=source,
                known_at=known_at,
                end=end,
                start=start,
                currency=unit,
                assumed=assumed,
            )

    def add_gap(self, code: str, **details: object) -> None:
        """Note that something is missing. The code is a key of `GAP_MESSAGES`."""
        self.gaps.append(gap(code, self.topic, **details))

    def add_gap_for_missing(self, code: str, keys: Iterable[str]) -> None:
        """Add one gap that names those of these facts which the section lacks, if there are any."""
        if absent := [key for key in keys if key not in self.facts]:
            self.add_gap(code, facts=", ".join(absent))
