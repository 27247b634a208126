"""One analyst's part of the evidence while it is being gathered."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime

from citedesk.evidence.catalog import make_fact
from citedesk.evidence.gaps import gap
from citedesk.records.evidence import Analyst, Fact, Gap


@dataclass
class Section:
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
        """NaN is how a calculation says that it lacked something: no fact is added."""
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

    def lack(self, code: str, **details: object) -> None:
        self.gaps.append(gap(code, self.topic, **details))

    def lack_absent(self, code: str, keys: Iterable[str]) -> None:
        if absent := [key for key in keys if key not in self.facts]:
            self.lack(code, facts=", ".join(absent))
