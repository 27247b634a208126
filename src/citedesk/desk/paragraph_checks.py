"""This module holds a long role's paragraph to its sources.

A paragraph may be all reasoning, and so cite nothing. A source that it draws on is cited for it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from citedesk.desk.assumptions import is_assumed, passed_off, with_placeholders
from citedesk.desk.point_checks import PointChecker
from citedesk.desk.second_reading import read_again
from citedesk.desk.submissions import CheckedPoint, Problem
from citedesk.records.claims import CheckResult
from citedesk.records.evidence import Evidence, Fact
from citedesk.text.formatting import one_line

_BARE_FORMULA = re.compile(r"\{(?=\s*\w+(?:\(|\s[-+*/]\s))")
"""A writer may leave the sign off a formula, as in `{times(a / b)}`."""


class ParagraphChecker:
    """A paragraph checker uses a point checker's sources."""

    def __init__(self, points: PointChecker, evidence: Evidence) -> None:
        self._points, self._evidence = points, evidence
        self._assumed = {key: fact for key, fact in points.facts.items() if is_assumed(fact)}
        self._on_record = dict.fromkeys(key for key in points.sources if key not in self._assumed)

    def check(
        self, text: str, cites: Sequence[str], *, is_reason: bool = False, mend_citations: bool = True
    ) -> CheckedPoint:
        """Return the paragraph as it would be published, and what is wrong with it."""
        text, cites = _BARE_FORMULA.sub("{= ", one_line(text)), [key.strip("{}[] ") for key in cites]
        result = self._result(text, cites)
        if mend_citations and (forgotten := self._points.forgotten(text, cites, result, self._on_record)):
            cites = list(dict.fromkeys([*cites, *forgotten]))
            result = self._result(text, cites)
        failed = [claim for claim in result.claims if claim.verdict != "supported"]
        if failed and (rewritten := with_placeholders(text, failed, self._assumed)) != text:
            text, result = rewritten, self._result(rewritten, cites)
        found = self._points.as_checked(text, cites, result)
        misstated = passed_off(found.point, self._assumed, in_a_reason=is_reason)
        return replace(found, problems=[*found.problems, *(Problem("figure", fault) for fault in misstated)])

    def _result(self, text: str, cites: Sequence[str]) -> CheckResult:
        usable = self._points.usable(text, cites)
        return self._without_retellings(
            read_again(text, usable, self._points.checker, self._evidence, self._points.facts)
        )

    def _without_retellings(self, result: CheckResult) -> CheckResult:
        """Leave a clause with no figure unchecked where it only seems to go against a story or a passage.

        A long text often says both that something stopped and that it resumed. Facts still settle such a clause.
        """
        doubtful = [
            claim
            for claim in result.claims
            if claim.kind == "statement"
            and claim.verdict != "supported"
            and claim.source
            and not isinstance(self._points.sources.get(claim.source), Fact)
        ]
        claims = [claim for claim in result.claims if claim not in doubtful]
        unchecked = [*result.unchecked, *(claim.text for claim in doubtful)]
        return result.model_copy(update={"claims": claims, "unchecked": unchecked})
