"""This module weighs the holdings, and finds the positions and sectors that are over their limits."""

from collections import defaultdict
from dataclasses import dataclass, field

from citedesk.errors import CitedeskError
from citedesk.evidence.attention import make_reason
from citedesk.flows.digest.subject import Problem
from citedesk.i18n import Phrase
from citedesk.market.asof import AsOf
from citedesk.market.identity import Company
from citedesk.records.digest import Reason, ReasonSource
from citedesk.records.portfolio import Holdings, Position
from citedesk.risk.cross_checks import conflicts_in
from citedesk.risk.valuation import Valuation
from citedesk.settings.portfolio import PortfolioOptions
from citedesk.text.formatting import one_line

_MOST_CONFLICTS = 3
_SHOWN_DECIMALS = 1
"""A weight is over its limit only if it is so as it is shown."""


@dataclass
class Book:
    """This is what the holdings add to a digest. Its keys are companies' ids."""

    weights: dict[str, float] = field(default_factory=dict)
    """These are in percent, and negative for a short position."""
    reasons: dict[str, list[Reason]] = field(default_factory=lambda: defaultdict(list))
    problems: list[Problem] = field(default_factory=list)


def weigh(view: AsOf, holdings: Holdings, settings: PortfolioOptions) -> Book:
    """Value the holdings at the cutoff. Whatever makes the weights doubtful or impossible is a problem."""
    book, conflicts = Book(), [*holdings.conflicts, *conflicts_in(view, holdings)]
    doubts = [Phrase("Check the holdings. {cause}", cause=cause) for cause in conflicts[:_MOST_CONFLICTS]]
    valued = [position for position in holdings.positions if _can_be_valued(view, position)]
    if len(valued) < len(holdings.positions) and not (holdings.by_weight or settings.capital):
        doubts.append(
            Phrase("The weights leave out the positions that have no prices, so they may be too high.")
        )
    try:
        valuation = Valuation(view, holdings.model_copy(update={"positions": valued}), [], settings.capital)
    except CitedeskError as error:
        doubts.append(Phrase("No limit was tested. {cause}", cause=error.message))
    else:
        pairs = zip(valuation.companies, valuation.weights.tolist(), strict=True)
        book.weights = {company.id: 100 * weight for company, weight in pairs if weight}
        held = [view.listed[key] for key in book.weights if key in view.listed]
        source = ReasonSource(kind="holdings", title=holdings.source)
        _add_positions_over(book, held, 100 * settings.max_position, source)
        _add_sectors_over(book, held, 100 * settings.max_sector, source)
    book.problems = [Problem("bad_holdings", doubt) for doubt in doubts]
    return book


def _can_be_valued(view: AsOf, position: Position) -> bool:
    has_own_value = bool(position.shares) and position.value is not None
    return position.shares == 0 or has_own_value or view.find(position.ticker) is not None


def _is_over(weight: float, limit: float) -> bool:
    return round(weight, _SHOWN_DECIMALS) > round(limit, _SHOWN_DECIMALS)


def _add_positions_over(book: Book, held: list[Company], limit: float, source: ReasonSource) -> None:
    for company in held:
        figures = {"weight": abs(book.weights[company.id]), "limit": limit}
        if _is_over(**figures):
            wording = Phrase(
                "The position is {weight:.1f}% of the holdings, over its limit of {limit:g}%.", **figures
            )
            book.reasons[company.id].append(
                make_reason("over_limit", wording, figures=figures, sources=[source])
            )


def _add_sectors_over(book: Book, held: list[Company], limit: float, source: ReasonSource) -> None:
    """Give a sector's reason to its largest position alone, so that one fact does not flag many stocks."""
    sectors: dict[str, dict[str, float]] = defaultdict(dict)
    for company in held:
        if company.sector:
            sectors[company.sector][company.id] = abs(book.weights[company.id])
    for sector, sizes in sectors.items():
        figures = {"sector_weight": sum(sizes.values()), "limit": limit}
        if _is_over(figures["sector_weight"], limit):
            wording = Phrase(
                "Its sector, {sector}, is {sector_weight:.1f}% of the holdings, over the limit of {limit:g}%. "
                "This is the largest position in it.",
                sector=one_line(sector, 60),
                **figures,
            )
            largest = max(sizes, key=lambda key: sizes[key])
            book.reasons[largest].append(
                make_reason("over_limit", wording, figures=figures, sources=[source])
            )
