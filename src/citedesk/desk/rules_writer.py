"""The `rules` writer: the rule's answer in template prose, with no model. It faces the same checks as one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from citedesk.desk.assignment import Assignment
from citedesk.desk.draft_checks import Problem
from citedesk.desk.form import MOST_AGAINST
from citedesk.desk.observations import Observation, observe
from citedesk.desk.roles import CALLS, VIEWS, WRITER
from citedesk.models.interface import Reply
from citedesk.records.evidence import SIDES
from citedesk.records.runs import Usage
from citedesk.text.formatting import label_language

_STRONG_VERDICT = 1.5
_HORIZON = 5
"""The rule decides weekly."""
_STOP_RANGES, _TARGET_RANGES = 2, 3
_VOLATILITY_BORNE = {"risk_aggressive": 80, "risk_neutral": 45, "risk_conservative": 25}
_SENTENCES = {
    "weak": (
        "Taken together, the scores are too near neutral for the rule to take a side.",
        "En conjunto, las puntuaciones son demasiado neutras para que la regla tome partido.",
    ),
    "split": (
        "The scores lean one way, but disagree too much for the rule to act.",
        "Las puntuaciones se inclinan hacia un lado, pero discrepan demasiado para que la regla actúe.",
    ),
    "nothing": (
        "Nothing that the analysts cite points this way.",
        "Nada de lo que citan los analistas apunta en este sentido.",
    ),
    "proceed": (
        "Volatility is {volatility_20d}, which this voice accepts.",
        "La volatilidad es del {volatility_20d}, aceptable para esta voz.",
    ),
    "reduce": (
        "Volatility is {volatility_20d}, enough for this voice to want a smaller position.",
        "La volatilidad es del {volatility_20d}: esta voz pide una posición menor.",
    ),
    "idle": (
        "The rule takes no side, so there is no position to limit; volatility is {volatility_20d}.",
        "La regla no toma partido y no hay posición que limitar; la volatilidad es del {volatility_20d}.",
    ),
}


@dataclass(frozen=True)
class RulesWriter:
    threshold: float

    async def draft(
        self, assignment: Assignment, step: str, rejections: Sequence[Sequence[Problem]]
    ) -> Reply:
        role, rule = assignment.role, assignment.evidence.rule
        seen = list(observe(assignment))
        if rejections:  # only a quoted headline can fail the checks
            seen = [item for item in seen if item.cites[0] in assignment.evidence.facts]
        side = SIDES.get(rule.action or "", 0)
        answer: dict[str, Any] = {"answers": assignment.answerable[-1]} if assignment.answerable else {}
        stance = None
        if role is WRITER:
            points = [item for item in seen if item.cites != ("close",)] or seen
        elif role.topics:
            score = fmean(rule.scores.get(topic, 0) for topic in role.topics)
            points, stance = seen, VIEWS[2 + round(max(-2, min(2, score)))]
        elif role.name in ("bull", "bear"):
            points = _leaning(seen, 1 if role.name == "bull" else -1)
        elif role.name in _VOLATILITY_BORNE:
            points, stance = _risk(assignment, side)
        else:
            lean = side or (1 if (rule.verdict or 0) >= 0 else -1)
            scores = [item for item in seen if item.cites[0].startswith("score_")]
            # A hold rests on the scores as a whole; a side, on whatever agrees with it.
            points = (
                _leaning(seen, side) if side else sorted(scores, key=lambda item: -abs(item.lean)) or seen
            )
            rating = side * (2 if abs(rule.verdict or 0) >= _STRONG_VERDICT else 1)
            stance = {"facilitator": ("bear", "even", "bull")[side + 1], "trader": rule.action}.get(
                role.name, CALLS[rating + 2]
            )
            if role.proposes:
                answer |= _levels(assignment, side)
            if role.weighs_against:
                unused = [item for item in seen if item not in points[: role.points]]
                answer["against"] = _points(_leaning(unused, -side or lean), MOST_AGAINST, assignment)
            if not side and scores:
                why = "split" if abs(rule.verdict or 0) >= self.threshold else "weak"
                cites = tuple(item.cites[0] for item in scores)
                points = [Observation("technical", 0, _sentence(why, assignment), cites), *points]
        answer["points"] = _points(points, role.points, assignment)
        return Reply(json.dumps(answer | ({role.stance[0]: stance} if role.stance else {})), Usage())


def _leaning(seen: list[Observation], lean: int) -> list[Observation]:
    """The scores first, since they alone decide."""
    return sorted(
        (item for item in seen if item.lean == lean), key=lambda item: not item.cites[0].startswith("score_")
    )


def _points(chosen: list[Observation], most: int, assignment: Assignment) -> list[dict[str, Any]]:
    points = [{"cites": list(item.cites), "text": item.text} for item in chosen[:most]]
    return points or [{"cites": [next(iter(assignment.sources))], "text": _sentence("nothing", assignment)}]


def _risk(assignment: Assignment, side: int) -> tuple[list[Observation], str]:
    volatility = assignment.evidence.facts.get("volatility_20d")
    if volatility is None:
        return [], "reduce"
    advice = "reduce" if side and volatility.value > _VOLATILITY_BORNE[assignment.role.name] else "proceed"
    return [
        Observation("technical", 0, _sentence(advice if side else "idle", assignment), (volatility.id,))
    ], advice


def _levels(assignment: Assignment, side: int) -> dict[str, float]:
    facts = assignment.evidence.facts
    horizon = {"horizon_sessions": facts["horizon"].value if "horizon" in facts else _HORIZON}
    close, swing = facts["close"].value, side * facts["atr_14"].value if "atr_14" in facts else 0
    if not 0 < abs(swing) < close / 8:
        return horizon
    levels = {"entry": close, "stop": close - _STOP_RANGES * swing, "target": close + _TARGET_RANGES * swing}
    return horizon | {name: float(f"{level:.6g}") for name, level in levels.items()}


def _sentence(name: str, assignment: Assignment) -> str:
    return _SENTENCES[name][label_language(assignment.lang) == "es"]
