"""This module finds revenue and profit by segment, product and region among a filing's dimensions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from babel import Locale

from citedesk.ingest.vendors.inline_facts import Dimensions, Element, Fact, text_in
from citedesk.ingest.vendors.xbrl_tags import TAGS, Period, Tagged, Values, values_of

_ITEMS = ("revenue", "gross_profit", "operating_income", "pretax_income", "net_income")
SEGMENT_TAGS = {tag for item in _ITEMS for tag in TAGS[item]} | {"InterestIncomeExpenseNet"}
"""A part of a company is read if it has a fact under one of these."""
_AXES = {
    "StatementBusinessSegmentsAxis": "segment",
    "SegmentsAxis": "segment",
    "SubsegmentsAxis": "subsegment",
    "ProductOrServiceAxis": "product",
    "ProductsAndServicesAxis": "product",
    "StatementGeographicalAxis": "region",
    "GeographicalAreasAxis": "region",
}
_CONSOLIDATION_AXES = ("ConsolidationItemsAxis", "SegmentConsolidationItemsAxis")
_BEFORE_ELIMINATIONS = (
    "OperatingSegmentsExcludingIntersegmentEliminationMember",
    "OperatingSegmentsMember",
    "ReportableSegmentsMember",
    "ReportableSubsegmentsMember",
    "ReportableGeographicalComponentsMember",
)
"""On a consolidation axis, these say only that the figure is a part's own. The others are reconciling items."""
_WORDS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SMALL_WORDS = ("And", "Of", "The", "For", "In", "To", "From")
_STANDARD_LABELS = {"NonUsMember": "Outside the US"}
_LONGEST_CELL = 120


class Part(NamedTuple):
    """A part is a segment, a product or a region, as one set of dimensions names it."""

    axis: str
    member: str
    parents: tuple[str, ...]
    """These are the members on other axes that it lies within, such as a product's segment."""
    basis: int
    """This is 0 if the figure has no consolidation member, or else one more than that member's rank."""


class PartValue(NamedTuple):
    """This is one item of one part of the company, for one period."""

    item: str
    axis: str
    member: str
    label: str
    period: Period
    value: float


def part_values(facts: Sequence[Fact], groups: Mapping[Dimensions, Tagged]) -> Iterator[PartValue]:
    """Yield each part's revenue and profits, in the order in which the filing first shows the parts."""
    facts = [fact for fact in facts if fact.tag in SEGMENT_TAGS and _part(fact.context.dimensions)]
    labels = _Labels(fact.element for fact in facts)
    ends = {fact.context.period[1] for fact in facts}
    for item in _ITEMS:
        shown = (fact for fact in facts if item == "revenue" or fact.tag in TAGS[item])
        by_axis: dict[str, dict[Part, Values]] = defaultdict(dict)
        for dimensions in dict.fromkeys(fact.context.dimensions for fact in shown):
            if (part := _part(dimensions)) and (values := values_of(item, groups[dimensions], ends)):
                by_axis[part.axis][part] = values
        for axis, parts in by_axis.items():
            for members, values in _one_breakdown(parts).items():
                *parents, own = map(labels.of, members)
                label = f"{own} ({', '.join(parents)})" if parents else own
                for period, value in values.items():
                    yield PartValue(item, axis, "/".join(members), label, period, value)


def _part(dimensions: Dimensions) -> Part | None:
    """Return the part that dimensions name, or None for eliminations and for cuts that are not kept."""
    members, basis = {}, 0
    for axis, member in dimensions:
        name = member.rpartition(":")[2]
        if axis in _CONSOLIDATION_AXES and name in _BEFORE_ELIMINATIONS:
            basis = _BEFORE_ELIMINATIONS.index(name) + 1
        elif axis in _AXES and "Elimination" not in name:
            members[_AXES[axis]] = member
        else:
            return None
    if not members or ("region" in members and members.keys() - {"region", "segment"}):
        return None
    *outer, inner = [axis for axis in ("segment", "subsegment", "product", "region") if axis in members]
    axis = "product" if inner == "subsegment" else inner
    return Part(axis, members[inner], tuple(members[name] for name in outer), basis)


def _one_breakdown(parts: Mapping[Part, Values]) -> dict[tuple[str, ...], Values]:
    """Return one set of values for each member on an axis, with its parents first where they tell it apart.

    A product that lies within one segment is the company's whole figure for it. A region within a segment is
    not, and is kept only if the filing gives no regions for the whole company.
    """
    whole = {part.member for part in parts if not part.parents}
    places, of_basis = defaultdict(set), defaultdict(set)
    for part in parts:
        places[part.member].add(part.parents)
        of_basis[part.basis].add(part.member)
    names = {}
    for part in parts:
        if not part.parents:
            names[part] = [part.member]
        elif part.axis == "region":
            if not whole:
                names[part] = [*part.parents, part.member]
        elif part.member not in whole:
            names[part] = [*part.parents, part.member] if len(places[part.member]) > 1 else [part.member]
    found: dict[tuple[str, ...], Values] = {tuple(name): {} for name in names.values()}
    # Sales with and without those between segments are not mixed, if one basis covers all the members.
    for part in sorted(names, key=lambda part: (len(of_basis[part.basis]), -part.basis)):
        found[tuple(names[part])] = {**found[tuple(names[part])], **parts[part]}
    return found


class _Labels:
    """This gives members readable names. The filing's labels are in another file, so its tables stand in."""

    def __init__(self, elements: Iterable[Element]) -> None:
        tables = (next(element.iterancestors("table"), None) for element in elements)
        self._written: dict[str, str] = {}
        for table in dict.fromkeys(table for table in tables if table is not None):
            for cell in table.iter("td", "th"):
                if (len(cell) or cell.text) and len(text := text_in(cell)) < _LONGEST_CELL:
                    text = re.sub(r"(?: ?\(\w\),?)+$|[:*]+$", "", text)
                    self._written.setdefault(_letters(text), text)

    def of(self, member: str) -> str:
        """Return a member's name as a table writes it, or else as its own words."""
        prefix, _, name = member.rpartition(":")
        if prefix == "country":
            return str(Locale("en").territories.get(name, name))
        if name in _STANDARD_LABELS:
            return _STANDARD_LABELS[name]
        words = _WORDS.findall(re.sub(r"(?<=.)(?:(?<!Other)Segment)?Member$", "", name))
        spelt = " ".join(
            word.lower() if at and word in _SMALL_WORDS else word for at, word in enumerate(words)
        )
        return self._written.get(_letters(spelt)) or spelt or name


def _letters(text: str) -> str:
    return re.sub(r"and|[^a-z0-9]", "", text.lower())
