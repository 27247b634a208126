"""This module holds each figure of a stored research note to its formula, its evidence or its assumption.

It does not put the note together again, so it serves for a note of any version of the desk.
"""

import math
from collections.abc import Iterator, Mapping
from datetime import date
from graphlib import CycleError, TopologicalSorter

from citedesk.checker.formulas import FormulaError, calculate
from citedesk.desk.assumptions import assumed_facts
from citedesk.desk.long_assignment import facts_and_cells
from citedesk.evidence.arithmetic import Operand, operands_in, work_out
from citedesk.evidence.scenarios import agrees_with, steps_of, upside_of
from citedesk.present.note.ledger import Ledger
from citedesk.present.note.sections.saved_rule import saved_rule_facts
from citedesk.records.evidence import Fact
from citedesk.records.note import Figure, ResearchNote
from citedesk.records.points import SCENARIO_NAMES
from citedesk.records.runs import Analysis


def figure_faults(note: ResearchNote, analysis: Analysis) -> Iterator[str]:
    """Yield a sentence for each figure, series, scenario or condition that does not follow from the run."""
    ledger = Ledger(analysis.evidence, analysis.proposed, analysis.lang)
    yield from _calculation_faults(note, analysis)
    yield from _evidence_faults(note, analysis, ledger)
    yield from _series_faults(note, ledger)
    yield from _assumption_faults(note, analysis)
    yield from _conclusion_faults(note, analysis)


def _same(one: float, other: float) -> bool:
    """Say whether two values differ by no more than storing them to thirteen digits could explain."""
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)


def _calculation_faults(note: ResearchNote, analysis: Analysis) -> Iterator[str]:
    values: dict[str, Operand] = {key: figure.value for key, figure in note.figures.items()}
    values |= {key: list(series.values.values()) for key, series in note.series.items()}
    facts = _facts_for_formulas(analysis) if any(figure.by_model for figure in note.figures.values()) else {}
    for key, figure in note.figures.items():
        if figure.kind != "calculation":
            continue
        try:
            value, unit, operands = _worked_out_again(figure, values, facts)
        except (FormulaError, ValueError):
            yield f"The note's calculation {key} cannot be worked out from the figures that the note holds."
            continue
        if not operands or operands != figure.operands or not set(operands) <= values.keys():
            yield f"The note's calculation {key} does not rest on the operands that it lists."
        elif not _same(value, figure.value) or unit != figure.unit:
            yield f"The note's calculation {key} is {figure.value:.12g}, but its formula gives {value:.12g} {unit}."
    try:
        TopologicalSorter({key: figure.operands for key, figure in note.figures.items()}).prepare()
    except CycleError as error:
        yield f"The note's calculation {error.args[1][0]} rests on itself."


def _worked_out_again(
    figure: Figure, values: Mapping[str, Operand], facts: Mapping[str, Fact]
) -> tuple[float, str, list[str]]:
    """Return a calculation's value, unit and operands. Only a model's formula works out its own unit."""
    formula = figure.formula or ""
    if figure.by_model:
        again = calculate(formula, facts)
        return again.value, again.unit, again.operands
    return work_out(formula, values), figure.unit, operands_in(formula)


def _facts_for_formulas(analysis: Analysis) -> dict[str, Fact]:
    """Return all that a model's formula could name."""
    facts = facts_and_cells(analysis.evidence) | analysis.proposed
    for turn in analysis.notes:
        facts |= assumed_facts(turn.scenarios, turn.conditions, analysis.evidence)
    return facts


def _evidence_faults(note: ResearchNote, analysis: Analysis, ledger: Ledger) -> Iterator[str]:
    further = _further_facts(analysis)
    for key, figure in note.figures.items():
        if figure.known_at and figure.known_at > analysis.evidence.cutoff:
            yield f"The note's figure {key} became known after the cutoff."
        if recorded := ledger.figures.get(key):
            same_kind = (figure.kind == "assumption") == (recorded.kind == "assumption")
            if not _same(figure.value, recorded.value) or figure.unit != recorded.unit or not same_kind:
                yield f"The note's figure {key} is not the evidence's {recorded.value:.12g} {recorded.unit}."
            elif figure.period != recorded.period:
                yield f"The note's figure {key} is for another period than the evidence's."
        elif figure.kind == "fact" and not (key in further and _same(figure.value, further[key])):
            yield f"The note's fact {key} is not in the evidence."


def _further_facts(analysis: Analysis) -> dict[str, float]:
    """Return the values that a run holds outside its facts and exhibits, under the ids that a note gives them."""
    evidence = analysis.evidence
    values: dict[str, float | None] = {
        f"close_d{day:%Y%m%d}": close for day, close in (evidence.past_closes | evidence.closes).items()
    }
    if evidence.market:
        values["market_stocks"] = evidence.market.stocks
        values |= {f"market_level_d{day:%Y%m%d}": level for day, level in evidence.market.levels.items()}
    if analysis.earlier:
        values |= {f"earlier_{key}": fact.value for key, fact in analysis.earlier.facts.items()}
    if analysis.saved_rule:
        values |= saved_rule_facts(analysis.saved_rule)
    values["rule_disagreement"] = evidence.rule.disagreement
    return {key: value for key, value in values.items() if value is not None}


def _series_faults(note: ResearchNote, ledger: Ledger) -> Iterator[str]:
    """A series of the evidence must be whole. One that a section cut from it must agree with it day by day."""
    for key, series in note.series.items():
        if key in ledger.series:
            holds = (series.values, series.unit) == (ledger.series[key].values, ledger.series[key].unit)
        else:
            holds = any(_is_part_of(series.values, whole.values) for whole in ledger.series.values())
        if not holds:
            yield f"The note's series {key} is not the evidence's."


def _is_part_of(part: Mapping[date, float], whole: Mapping[date, float]) -> bool:
    return part.items() <= whole.items()


def _assumption_faults(note: ResearchNote, analysis: Analysis) -> Iterator[str]:
    expected = {
        step.id: step.value for scenario in note.scenarios for step in steps_of(scenario, analysis.evidence)
    }
    expected |= {f"condition_{number}": one.threshold for number, one in enumerate(note.conditions, 1)}
    for key, value in expected.items():
        if key in note.figures and not _same(note.figures[key].value, value):
            yield f"The note's figure {key} is not what its scenario or its condition says."
    thresholds = [one.threshold for one in analysis.earlier.conditions] if analysis.earlier else []
    for key, figure in note.figures.items():
        if key.startswith("earlier_threshold_") and figure.value not in thresholds:
            yield f"The note's figure {key} is no threshold of the earlier note."


def _conclusion_faults(note: ResearchNote, analysis: Analysis) -> Iterator[str]:
    """Code's scenarios need not bear out the call, and the note says so where they do not. A model's must."""
    if analysis.decision is None or note.action != analysis.decision.action:
        yield "The note's call is not the run's decision."
    upsides = {scenario.name: upside_of(scenario, analysis.evidence) for scenario in note.scenarios}
    if upsides and not (
        tuple(upsides) == SCENARIO_NAMES and upsides["bear"] < upsides["base"] < upsides["bull"]
    ):
        yield "The note's scenarios do not rise from bear to base to bull."
    for turn in analysis.notes:
        if turn.scenarios and sorted(turn.scenarios, key=str) != sorted(note.scenarios, key=str):
            yield "The note's scenarios are not the fund manager's."
        elif turn.scenarios and not agrees_with(note.action, upsides["base"]):
            yield "The note's base case does not bear out its call."
        if turn.conditions and turn.conditions != note.conditions:
            yield "The note's conditions are not the fund manager's."
