"""This module makes the manager's assumptions citable, and keeps them from being passed off as facts."""

import re
from collections.abc import Iterator, Mapping, Sequence

from citedesk.evidence.conditions import threshold_label
from citedesk.evidence.scenarios import steps_of
from citedesk.records.claims import Claim
from citedesk.records.evidence import Evidence, Fact
from citedesk.records.points import Condition, Point, Scenario
from citedesk.text.formatting import is_currency
from citedesk.text.language import sentence_at

_SOURCE = "the manager's assumptions"
_LOOKS_AHEAD = re.compile(
    r"\b(?:cases?|scenarios?|assum\w+|base|bear|bull|would|could|should|will|might|if|unless|until|once|were\sit"
    r"|expect\w*|forecast\w*|estimat\w+|model\w*|project\w+|impl(?:y|ies|ied)|worth|values?d?|upside|downside"
    r"|threshold|trigger|next|ahead|we|our|I|my"
    r"|casos?|escenarios?|sup(?:on\w+|uest\w+)|asum\w+|bajista|alcista|\w+r[ií]an?|si|salvo|esper\w+|prev\w+|estim\w+"
    r"|val(?:e|or\w*)|potencial|umbral|próxim\w+|nuestr\w+)\b",
    re.I,
)
_REPORTS = re.compile(
    r"\b(?:was|were|been|had|grew|rose|fell|dropped|jumped|climbed|declined|increased|decreased|reached|hit|reported"
    r"|posted|earned|delivered|closed|averaged|came\sin|stood|stands|trades|traded|currently|already|is\snow"
    r"|fue(?:ron)?|era|creci(?:ó|eron)|subi(?:ó|eron)|cay(?:ó|eron)|alcanz(?:ó|aron)|cerró|registró|cotiza)"
    r"(?:\s(?:at|to|by|of|a|an|about|only|just|un|una|el|al|del?|en|hasta))*\s$",
    re.I,
)
_ATTRIBUTES = re.compile(
    r"\b(?:management|company|analysts?|consensus|street|guidance|dirección|empresa|analistas|consenso)(?:['’]s)?"
    r"(?:\s(?:now|has|had|itself))?\s(?:expect|guid|forecast|see|target|project|sa[yi]|of|for|is|calls|prev|esper)\w*"
    r"(?:\s\w+){0,3}\s$",
    re.I,
)
_DATED_IN_THE_PAST = re.compile(
    r"\s(?:\w+\s){0,3}?(?:last\s(?:quarter|year)|in\sthe\s(?:last|latest|past)\b|a\syear\sago|el\saño\spasado)",
    re.I,
)
_A_VALUE = re.compile(
    r"\bg[ai]ves?\s\{(?:bear|base|bull)_(?:value|upside)\}|\{(?:bear|base|bull)_value\}\sa\sshare"
)
_UNREAL = re.compile(r"\b(?:if|unless|once|until|si)\b", re.I)
_WRITTEN = re.compile(
    r"(?P<sign>[-−+])?(?P<money>[$€£¥])?(?P<digits>\d[\d,]*(?:\.\d+)?)\s?(?P<unit>%|x|×|times|billion|million)?"
)
_UNITS = {"%": "%", "x": "x", "×": "x", "times": "x"}
_SCALES = {"billion": 1e9, "million": 1e6}


def assumed_facts(
    scenarios: Sequence[Scenario], conditions: Sequence[Condition], evidence: Evidence
) -> dict[str, Fact]:
    """Return the scenarios' figures and the conditions' thresholds, under ids such as `base_upside`."""
    figures = [
        (step.id, step.label, step.value, step.unit) for one in scenarios for step in steps_of(one, evidence)
    ]
    figures += [
        (f"condition_{number}", threshold_label(one), one.threshold, evidence.facts[one.fact].unit)
        for number, one in enumerate(conditions, 1)
    ]
    about = {"period": str(evidence.as_of), "source": _SOURCE, "known_at": evidence.cutoff, "topic": "plan"}
    return {
        key: Fact.model_validate({"id": key, "label": str(label), "value": value, "unit": unit, **about})
        for key, label, value, unit in figures
    }


def is_assumed(source: object) -> bool:
    """Say whether a source is one of the manager's assumptions, or follows from them."""
    return isinstance(source, Fact) and source.source == _SOURCE


def with_placeholders(text: str, failed: Sequence[Claim], assumed: Mapping[str, Fact]) -> str:
    """Put an assumption's placeholder where the text spells out its very value, as "a multiple of 26x" does."""
    for claim in sorted(failed, key=lambda claim: -claim.start):
        written = _WRITTEN.fullmatch(claim.text)
        if claim.kind != "figure" or not written:
            continue
        if key := next((key for key, fact in assumed.items() if _spells_out(written, fact)), None):
            text = f"{text[: claim.start]}{{{key}}}{text[claim.end :]}"
    return text


def passed_off(point: Point, assumed: Mapping[str, Fact], *, in_a_reason: bool) -> Iterator[str]:
    """Yield a fault for each assumed figure that the text gives as something that happened.

    A reason stands beside its assumption. Any other sentence has to say that it looks ahead.
    """
    said_so_until = -1  # a sentence that follows one about the assumptions goes on from it
    for claim in point.claims:
        used = claim.calculation.operands if claim.calculation else [claim.source]
        if assumed.keys().isdisjoint(used):
            continue
        start, end = sentence_at(point.draft, claim.start)
        before, after = point.draft[start : claim.start], point.draft[claim.end : end]
        as_history = (_REPORTS.search(before) and not _UNREAL.search(before)) or _DATED_IN_THE_PAST.match(
            after
        )
        gives_a_value = _A_VALUE.search(point.draft, start, end)
        words = re.sub(r"\{[^{}]*\}", "", before + after)
        if (
            as_history
            or _ATTRIBUTES.search(before)
            or not (in_a_reason or gives_a_value or start <= said_so_until or _LOOKS_AHEAD.search(words))
        ):
            yield (
                f"{claim.text!r} in {point.draft[:70]!r}: it rests on your own assumption, and reads as a fact. "
                'Say whose figure it is, as in "our base case assumes".'
            )
        else:
            said_so_until = end + 1


def _spells_out(written: re.Match[str], fact: Fact) -> bool:
    value = float(written["digits"].replace(",", "")) * _SCALES.get(written["unit"], 1)
    if written["unit"] in _UNITS:
        has_its_unit = _UNITS[written["unit"]] == fact.unit
    else:
        has_its_unit = is_currency(fact.unit) if written["money"] else fact.unit in ("", "x")
    signed = -value if written["sign"] in ("-", "−") else value
    return has_its_unit and (signed == fact.value or (not written["sign"] and value == -fact.value))
