"""The `rules` writer gives the rule's answer in template prose, and faces the same checks as a model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from citedesk.desk.assignment import Assignment
from citedesk.desk.form import MOST_AGAINST
from citedesk.desk.observations import Observation, observe
from citedesk.desk.roles import CALLS, VIEWS, WRITER
from citedesk.desk.submissions import Rejection
from citedesk.i18n import Phrase, translate
from citedesk.models.interface import Reply
from citedesk.records.evidence import SIDES
from citedesk.records.runs import Usage

_STRONG_VERDICT = 1.5
_HORIZON = 5
"""The rule decides weekly."""
_STOP_RANGES, _TARGET_RANGES = 2, 3
"""The stop and the target lie this many average true ranges from the entry."""
_VOLATILITY_ACCEPTED = {"risk_aggressive": 80, "risk_neutral": 45, "risk_conservative": 25}
_DEBATE_WINNERS = {-1: "bear", 0: "even", 1: "bull"}


@dataclass(frozen=True)
class RulesWriter:
    """This writer fills each role's form from the rule's answer. The rule takes a side at `threshold`."""

    threshold: float

    async def draft(self, assignment: Assignment, step: str, rejections: Sequence[Rejection]) -> Reply:
        """Return the role's answer as the JSON that a model would write."""
        role, rule = assignment.role, assignment.evidence.rule
        seen = list(observe(assignment))
        if rejections:  # only a quoted headline can fail the checks
            seen = [item for item in seen if item.cites[0] in assignment.evidence.facts]
        side = SIDES.get(rule.action or "", 0)
        answer: dict[str, Any] = {"answers": assignment.answerable[-1]} if assignment.answerable else {}
        stance = None
        if role.name == WRITER.name:
            if assignment.evidence.events:  # the brief opens with those, and a quoted story would repeat one
                seen = [item for item in seen if item.cites[0] in assignment.evidence.facts]
            points = [item for item in seen if item.cites != ("close",)] or seen
        elif role.topics:
            score = fmean(rule.scores.get(topic, 0) for topic in role.topics)
            points, stance = seen, VIEWS[2 + round(max(-2, min(2, score)))]
        elif role.name in ("bull", "bear"):
            points = _leaning(seen, 1 if role.name == "bull" else -1)
        elif role.name in _VOLATILITY_ACCEPTED:
            points, stance = _risk_advice(assignment, side)
        else:
            scores = [item for item in seen if item.is_score]
            # A side rests on whatever agrees with it; a hold, on the scores as a whole.
            strongest_first = sorted(scores, key=lambda item: -abs(item.lean))
            points = _leaning(seen, side) if side else (strongest_first or seen)
            stance = _deciding_stance(assignment, side)
            if role.proposes:
                answer |= _levels(assignment, side)
            if role.weighs_against:
                unused = [item for item in seen if item not in points[: role.points]]
                # The case against a hold is the side that the verdict leans to.
                verdict_lean = 1 if (rule.verdict or 0) >= 0 else -1
                against = _leaning(unused, -side if side else verdict_lean)
                answer["against"] = _points(against, MOST_AGAINST, assignment)
            if not side and scores:
                points = [self._why_it_holds(assignment, scores), *points]
        answer["points"] = _points(points, role.points, assignment)
        if role.stance:
            answer[role.stance[0]] = stance
        return Reply(json.dumps(answer), Usage())

    def _why_it_holds(self, assignment: Assignment, scores: list[Observation]) -> Observation:
        if abs(assignment.evidence.rule.verdict or 0) >= self.threshold:
            reason = Phrase("The scores lean one way, but disagree too much for the rule to act.")
        else:
            reason = Phrase("Taken together, the scores are too near neutral for the rule to take a side.")
        cites = tuple(item.cites[0] for item in scores)
        return Observation("technical", 0, translate(reason, assignment.lang), cites)


def _deciding_stance(assignment: Assignment, side: int) -> str | None:
    """Return the rule's answer in the words of the facilitator, the trader or the manager."""
    rule = assignment.evidence.rule
    if assignment.role.name == "facilitator":
        return _DEBATE_WINNERS[side]
    if assignment.role.name == "trader":
        return rule.action
    strength = 2 if abs(rule.verdict or 0) >= _STRONG_VERDICT else 1
    return CALLS[2 + side * strength]


def _leaning(seen: list[Observation], lean: int) -> list[Observation]:
    """Return the observations that lean this way. The scores come first, since they alone decide."""
    leaning = [item for item in seen if item.lean == lean]
    return [item for item in leaning if item.is_score] + [item for item in leaning if not item.is_score]


def _points(chosen: list[Observation], most: int, assignment: Assignment) -> list[dict[str, Any]]:
    if points := [{"cites": list(item.cites), "text": item.text} for item in chosen[:most]]:
        return points
    nothing = Phrase("Nothing that the analysts cite points this way.")
    return [{"cites": [next(iter(assignment.sources))], "text": translate(nothing, assignment.lang)}]


def _risk_advice(assignment: Assignment, side: int) -> tuple[list[Observation], str]:
    volatility = assignment.evidence.facts.get("volatility_20d")
    if volatility is None:
        return [], "reduce"
    if not side:
        advice = "proceed"
        sentence = Phrase(
            "The rule takes no side, so there is no position to limit; volatility is {volatility_20d}."
        )
    elif volatility.value > _VOLATILITY_ACCEPTED[assignment.role.name]:
        advice = "reduce"
        sentence = Phrase("Volatility is {volatility_20d}, enough for this voice to want a smaller position.")
    else:
        advice = "proceed"
        sentence = Phrase("Volatility is {volatility_20d}, which this voice accepts.")
    return [Observation("technical", 0, translate(sentence, assignment.lang), (volatility.id,))], advice


def _levels(assignment: Assignment, side: int) -> dict[str, float]:
    """Return the trader's horizon, with an entry, a stop and a target if the stock's range allows them."""
    facts = assignment.evidence.facts
    horizon = {"horizon_sessions": facts["horizon"].value if "horizon" in facts else _HORIZON}
    close = facts["close"].value
    swing = side * facts["atr_14"].value if "atr_14" in facts else 0
    if not 0 < abs(swing) < close / 8:
        return horizon
    levels = {"entry": close, "stop": close - _STOP_RANGES * swing, "target": close + _TARGET_RANGES * swing}
    return horizon | {name: float(f"{level:.6g}") for name, level in levels.items()}
