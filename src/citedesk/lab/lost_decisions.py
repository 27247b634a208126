"""This module tells the decisions that a provider failed from those on which the model abstained."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from citedesk.desk.stages import DeskResult
from citedesk.journal.decision_cache import CachedDecision
from citedesk.records.runs import Failure

MOST_LOST = 0.05
"""A backtest is an error if the provider failed more than this share of a strategy's decisions."""
_FEWEST_FOR_AN_OUTAGE = 50
_CUT_OFF = "Every draft ran out of tokens. Start again with a higher --max-tokens."


def fault_in(result: DeskResult) -> str | None:
    """Say how the provider failed a decision or one of its roles, or return None if it did not."""
    if result.stops:
        return result.stops[0].message
    for gap in result.dropped:
        if gap.code == "role_failed":
            return f"The model did not answer ({gap.details['cause']})."
        if gap.code == "role_rejected" and gap.details["cause"] == "cut_off":
            return _CUT_OFF
    return None


@dataclass
class Losses:
    """This counts one strategy's decisions that the provider failed."""

    tried: int = 0
    lost: int = 0
    short_of_a_role: int = 0
    causes: Counter[str] = field(default_factory=Counter)

    def add(self, decisions: Sequence[CachedDecision]) -> None:
        """Count these decisions."""
        self.tried += len(decisions)
        for decision in decisions:
            if decision.fault is None:
                continue
            self.causes[decision.fault] += 1
            if decision.rating is None:
                self.lost += 1
            else:
                self.short_of_a_role += 1

    @property
    def too_many(self) -> bool:
        """Say whether the result would tell more of the provider than of the model."""
        return self.causes.total() > MOST_LOST * self.tried

    @property
    def is_an_outage(self) -> bool:
        """Say whether so much fails that it is pointless to begin more decisions."""
        return self.causes.total() >= max(_FEWEST_FOR_AN_OUTAGE, self.tried // 2 + 1)

    def failure(self, strategy: str) -> Failure:
        """Return the error that names the counts and the commonest cause."""
        ((cause, _),) = self.causes.most_common(1)
        message = (
            f"{self.lost:,} of {self.tried:,} decisions of `{strategy}` were lost to the provider, and "
            f"{self.short_of_a_role:,} more lacked a role. Over {MOST_LOST:.0%} is too many to score. {cause}"
        )
        return Failure(code="decisions_lost", message=message)
