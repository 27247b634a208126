"""This module keeps what a text is held to, in a form that a run can record and check again."""

from collections.abc import Sequence
from dataclasses import dataclass

from citedesk.checker import Checker, Item
from citedesk.records.claims import CheckResult


@dataclass(frozen=True)
class Grounds:
    """These are a text's sources, with what the `Checker` is told of them."""

    items: Sequence[Item]
    by_id: bool = False
    about: str = ""
    others: Sequence[str] = ()

    def check(self, text: str) -> CheckResult:
        """Return the verdicts on a text. Its writer may propose a stop or a target."""
        checker = Checker(
            self.items, by_id=self.by_id, about=self.about, others=self.others, allow_proposals=True
        )
        return checker.check(text)
