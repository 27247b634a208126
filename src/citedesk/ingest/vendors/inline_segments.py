"""This module finds revenue and profit by segment, product and region among a filing's dimensions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from babel import Locale

from citedesk.ingest.vendors.inline_facts import Dimensions, Element, Fact, text_in
from citedesk.ingest.vendors.xbrl_tags import TAGS, values_of
from citedesk.ingest.vendors.xbrl_values import Period, Tagged, Values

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
_STANDARD_LABELS = {"NonUsMember": "Outside the US", "ProductMember": "Products", "ServiceMember": "Services"}
_GENERAL_WORDS = (
    "and",
    "net",
    "sales",
    "revenue",
    "revenues",
    "income",
    "operating",
    "segment",
    "other",
    "all",
)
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
    labels = _Labels(facts)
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

    def __init__(self, facts: Iterable[Fact]) -> None:
        members: dict[Element, set[str]] = defaultdict(set)
        for fact in facts:
            row, part = next(fact.element.iterancestors("tr"), None), _part(fact.context.dimensions)
            if row is not None and part:
                members[row].add(part.member)
        self._captions: dict[str, str] = {}
        for row, (member, *others) in members.items():
            caption = next(filter(None, map(_caption, row.iter("td", "th"))), "")
            if not others and _speaks_of(caption, member):
                self._captions.setdefault(member, caption)
        tables = dict.fromkeys(next(row.iterancestors("table"), row) for row in members)
        captions = (_caption(cell) for table in tables for cell in table.iter("td", "th"))
        self._written: dict[str, str] = {}
        for caption in sorted(dict.fromkeys(captions), key=str.isupper):
            self._written.setdefault(_letters(caption), caption)

    def of(self, member: str) -> str:
        """Return a member's name as a table writes it, or else as its own words."""
        prefix, _, name = member.rpartition(":")
        if prefix == "country":
            return str(Locale("en").territories.get(name, name))
        if name in _STANDARD_LABELS:
            return _STANDARD_LABELS[name]
        spelt = _spelt_out(member)
        return self._written.get(_letters(spelt)) or self._captions.get(member) or spelt


def _caption(cell: Element) -> str:
    """Return a short cell's text without its footnote marks, or else nothing."""
    if not (len(cell) or cell.text):
        return ""
    text = text_in(cell)
    if text[:1].isalpha() and (
        len(cell) > 1 or cell.find(".//br") is not None
    ):  # its lines need spaces between
        pieces = cast(list[object], cell.xpath(".//text() | .//br | .//div | .//p"))
        text = " ".join("".join(piece if isinstance(piece, str) else " " for piece in pieces).split())
    return re.sub(r"[®™]|(?: ?\(\w\),?)+$|[:*]+$", "", text).strip() if len(text) < _LONGEST_CELL else ""


def _spelt_out(member: str) -> str:
    name = member.rpartition(":")[2]
    words = _WORDS.findall(re.sub(r"(?<=.)(?:(?<!Other)Segment)?Member$", "", name))
    return (
        " ".join(word.lower() if at and word in _SMALL_WORDS else word for at, word in enumerate(words))
        or name
    )


def _speaks_of(caption: str, member: str) -> bool:
    """Say whether a row's caption names a member, by sharing most of its own words, and is not just "Net sales"."""
    words = re.findall(r"[a-z0-9]{3,}", caption.lower())
    shared = [word for word in words if word.removesuffix("s") in member.lower().rpartition(":")[2]]
    return (
        2 * len(shared) >= len(words)
        and any(word not in _GENERAL_WORDS for word in shared)
        and words[0] != "total"
    )


def _letters(text: str) -> str:
    return re.sub(r"and|[^a-z0-9]", "", text.lower())
