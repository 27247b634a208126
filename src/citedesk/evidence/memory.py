"""How earlier decisions on a stock turned out, as facts. Each is known only from the day that its outcome was."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from citedesk.evidence.catalog import OUTCOME_IDS, make_fact
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import OUTCOMES
from citedesk.records.evidence import Fact, action_of


class Lesson(NamedTuple):
    rating: int
    horizon: int
    excess_pct: float
    decided: date
    known_at: datetime
    reflection: str | None = None

    @classmethod
    def of(cls, outcome: Mapping[str, Any]) -> "Lesson":
        """From a row of the store."""
        excess = outcome["return_pct"] - outcome["benchmark_pct"]
        return cls(
            outcome["rating"],
            outcome["horizon"],
            excess,
            outcome["decided"],
            outcome["known_at"],
            outcome["reflection"],
        )


def remembered(view: AsOf, company: Company) -> dict[str, Fact]:
    rows = view.rows(OUTCOMES, [company.id]).tail(len(OUTCOME_IDS)).reverse().iter_rows(named=True)
    return lesson_facts(map(Lesson.of, rows))


def lesson_facts(newest_first: Iterable[Lesson]) -> dict[str, Fact]:
    facts = {}
    for key, lesson in zip(OUTCOME_IDS, newest_first, strict=False):
        action, known = action_of(lesson.rating), lesson.known_at
        source = f"the desk's {action} of {lesson.decided}"
        fact = make_fact(
            key, lesson.excess_pct, start=lesson.decided, end=known.date(), source=source, known_at=known
        )
        label = (
            f"After an earlier {action}, the stock's return beyond the market's in {lesson.horizon} sessions"
        )
        facts[key] = fact.model_copy(update={"label": label, "quote": lesson.reflection})
    return facts
