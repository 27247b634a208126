"""This module keeps what a text is held to, in a form that a run can record and check again."""

from collections.abc import Sequence
from dataclasses import dataclass

from citedesk.checker import Checker, Item
from citedesk.checker.formulas import check_report
from citedesk.records.claims import CheckResult


@dataclass(frozen=True)
class Grounds:
    """These are a text's sources, with what the `Checker` is told of them."""

    items: Sequence[Item]
    by_id: bool = False
    about: str = ""
    others: Sequence[str] = ()

    def check(self, text: str) -> CheckResult:
        """Return the verdicts on a text. Its writer may propose a stop or a target.

        The calculated figures in one of our own reports are worked out again.
        """
        checker = Checker(
            self.items, by_id=self.by_id, about=self.about, others=self.others, allow_proposals=True
        )
        if not self.by_id:
            return checker.check(text)
        facts = {item.id: item.fact for item in self.items if item.fact}
        return check_report(text, facts, checker.check)
