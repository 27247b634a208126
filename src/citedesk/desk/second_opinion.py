"""This module puts the points that code has passed to the run's verifier, which can only add faults."""

from collections.abc import Sequence
from dataclasses import replace

from citedesk.checker import Item
from citedesk.checker.second_opinion import CheckedText, Verifier
from citedesk.desk.submissions import CheckedPoint, Problem
from citedesk.records.claims import CheckResult


async def reviewed(
    checked: Sequence[CheckedPoint], verifier: Verifier, items: Sequence[Item], step: str
) -> list[CheckedPoint]:
    """Return the points with the verifier's faults, or raise `RunStopped`. A kept point is not reviewed twice."""
    points = list(checked)
    waiting = [place for place, point in enumerate(points) if not point.problems and not point.reviewed]
    results = await verifier.review_all([_as_text(points[place], items) for place in waiting], step)
    for place, result in zip(waiting, results, strict=True):
        points[place] = _reviewed(points[place], result)
    return points


def _as_text(checked: CheckedPoint, items: Sequence[Item]) -> CheckedText:
    point = checked.point
    return CheckedText(
        point.draft, CheckResult(claims=point.claims, unchecked=point.unchecked), items, point.cites
    )


def _reviewed(checked: CheckedPoint, result: CheckResult) -> CheckedPoint:
    problems = [
        Problem("verifier", f"{claim.text[:70]!r}: {claim.reason}.")
        for claim in result.claims
        if claim.verdict != "supported"
    ]
    point = checked.point.model_copy(update={"unchecked": result.unchecked})
    return replace(checked, point=point, problems=problems, reviewed=True)
