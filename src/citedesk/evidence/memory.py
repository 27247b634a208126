"""This module states how earlier decisions on a stock turned out. Each is known only once its outcome was."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from citedesk.catalog import OUTCOME_IDS, make_fact
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.market.schema import OUTCOMES
from citedesk.records.evidence import Fact, action_of


class Lesson(NamedTuple):
    """A lesson is an earlier decision, with the return beyond the market's that followed it."""

    rating: int
    horizon: int
    excess_pct: float
    decided: date
    known_at: datetime
    reflection: str | None = None

    @classmethod
    def of(cls, outcome: Mapping[str, Any]) -> "Lesson":
        """Return the lesson in a row of the store's outcomes."""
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
    """Return the outcomes of the last few decisions on the company, as facts."""
    rows = view.rows(OUTCOMES, [company.id]).tail(len(OUTCOME_IDS)).reverse().iter_rows(named=True)
    return lesson_facts(map(Lesson.of, rows))


def lesson_facts(newest_first: Iterable[Lesson]) -> dict[str, Fact]:
    """Return the first few lessons as facts, by id."""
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
