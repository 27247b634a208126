"""This module finds the recent periods whose profit departs from that of the periods around them.

Each rule asks for a departure that is both unusual for this company and large beside its usual profit.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median as middle

from citedesk.evidence.measures import Measure, calculated, difference, median, percent
from citedesk.evidence.statements import Statements, period_tag
from citedesk.records.exhibits import OneOffCause
from citedesk.signals.financial_history import Span
from citedesk.signals.statement_lines import naming_all

_YEAR_AND_A_BIT = 400
"""Periods that ended within these days of the newest make up the twelve months, or are the base of its growth."""
_READ = {"quarter": 13, "year": 6}
_NEIGHBOURS = {"quarter": 8, "year": 4}
_FEWEST_NEIGHBOURS = {"quarter": 4, "year": 2}
_NEARBY = 4
_SHARE_OF_PROFIT, _SHARE_OF_REVENUE = 0.2, 0.01
"""A one-off moves a period's profit by at least this share of the usual profit, and of revenue."""
_TAX_POINTS, _MARGIN_POINTS, _SHARE_OF_MARGIN = 10, 4, 0.25
_POINTS_WITHOUT_PROFIT = 5
"""Where there is no profit to measure a swing against, it must be this percentage of revenue."""
_DEVIATIONS = 4
"""A figure is unusual at this many of its neighbours' median deviations from their median."""


@dataclass(frozen=True)
class OneOff:
    """A one-off is a percentage of one period that is far from its usual level."""

    cause: OneOffCause
    measure: str
    """This is a key of the catalogue's `ONE_OFF_MEASURES`."""
    actual: Measure
    usual: Measure | None
    effect: Measure | None
    """This is what it added to net income. It is None where the statements do not show that it will not recur."""
    size: float
    """This is its size in percent of revenue, by which the largest are chosen."""


@dataclass(frozen=True)
class _Period:
    """This is one period's income statement."""

    revenue: Measure
    net: Measure
    operating: Measure | None
    impairment: Measure | None
    pretax: Measure | None
    tax_rate: Measure | None

    @property
    def below_line(self) -> Measure | None:
        """Return what tax and items outside operations added to operating income, which is usually negative."""
        return difference(self.net, self.operating) if self.operating else None

    @property
    def kept_share(self) -> Measure | None:
        """Return net income in percent of operating income, if that is above zero."""
        return percent(self.net, self.operating) if self.operating else None

    def margin(self, income: Measure) -> Measure:
        """Return an amount in percent of the period's revenue."""
        return calculated(
            100 * income.value / self.revenue.value, "%", "100 * {0} / {1}", income, self.revenue
        )

    def days_from(self, other: "_Period") -> int:
        """Return the days between two periods' ends."""
        return abs((self.revenue.end - other.revenue.end).days)


def find_one_offs(statements: Statements, *, earlier_years: int = 0) -> list[OneOff]:
    """Return the one-offs of the last five quarters, or two years if the statements are annual, newest first.

    With `earlier_years`, the search goes back by that many years more.
    """
    span = statements.span
    periods = list(_periods(statements, _READ[span] + earlier_years * (4 if span == "quarter" else 1)))
    if len(periods) <= _FEWEST_NEIGHBOURS[span]:
        return []
    found: list[OneOff] = []
    for period in periods:
        if (statements.newest - period.revenue.end).days in range(_YEAR_AND_A_BIT + 365 * earlier_years):
            others = [other for other in periods if other is not period]
            found += _Comparison(period, others, span).one_offs()
    return found


def _periods(statements: Statements, most: int) -> Iterator[_Period]:
    for revenue in statements.series("revenue", statements.span, most):
        items = ("net_income", "operating_income", "impairment", "pretax_income", "income_tax")
        lines = [statements.ending(item, statements.span, revenue.end) for item in items]
        net, operating, impairment, pretax, tax = lines
        if net and revenue.value > 0 and all(line.unit == revenue.unit for line in lines if line):
            rate = percent(tax, pretax) if tax and pretax else None
            yield _Period(revenue, net, operating, impairment, pretax, rate)


def _in_same_season(one: _Period, other: _Period) -> bool:
    return min(one.days_from(other) % 365, -one.days_from(other) % 365) < 30


def _is_unusual(value: float, others: Sequence[float], least: float) -> bool:
    """Say whether a value is at least `least` from the others' median, and far outside their own scatter."""
    usual = middle(others)
    scatter = middle(abs(other - usual) for other in others)
    return abs(value - usual) >= max(least, _DEVIATIONS * scatter)


def _has_lasted(value: float, usual: float, latest: Sequence[float]) -> bool:
    """Say whether the newest other period departs the same way by over half as much. That is a new level."""
    return any((other - usual) / (value - usual) > 0.5 for other in latest if value != usual)


class _Comparison:
    """This holds one period against those around it."""

    def __init__(self, period: _Period, others: list[_Period], span: Span) -> None:
        """`others` are all the other periods, newest first."""
        self._period, self._latest, self._fewest = period, others[0], _FEWEST_NEIGHBOURS[span]
        self._neighbours = neighbours = sorted(others, key=period.days_from)[: _NEIGHBOURS[span]]
        self._same_season = [other for other in others if _in_same_season(period, other)]
        usual_profit = middle(abs(other.net.value) / other.revenue.value for other in neighbours)
        self._material = period.revenue.value * max(_SHARE_OF_PROFIT * usual_profit, _SHARE_OF_REVENUE)
        self._rates = [other.tax_rate for other in neighbours if other.tax_rate]

    def one_offs(self) -> list[OneOff]:
        """Return at most one one-off above the operating line and one below it, so that none is counted twice."""
        below = self._tax() or self._non_operating()
        above = self._impairment()
        if above is None and (self._period.operating or below is None):
            above = self._margin()
        return [found for found in (above, below) if found]

    def _credited(self, effect: Measure) -> Measure:
        """Credit an effect to the period's own statement, and not to the last of those that it is held against."""
        return effect._replace(source=f"{self._period.net.source}, against the median of other periods")

    def _usual(self, measures: Sequence[Measure]) -> Measure | None:
        """Return the neighbours' median, as a figure with no formula whose source says what it is."""
        usual = median(measures) if len(measures) >= self._fewest else None
        if usual is None:
            return None
        tag = period_tag(self._period.revenue.start, self._period.revenue.end)
        files = naming_all(usual.source.partition(", ")[0], [measure.source for measure in measures])
        source = f"{files}, the median of {len(measures)} other periods"
        return usual._replace(id=f"usual_beside_{tag}", source=source, derived=True, formula="", operands=())

    def _tax(self) -> OneOff | None:
        rate, pretax, usual = self._period.tax_rate, self._period.pretax, self._usual(self._rates)
        if rate is None or pretax is None or usual is None:
            return None
        usual = usual.named(f"tax_rate_{usual.id}")
        amount = pretax.value * (usual.value - rate.value) / 100
        rates = [other.value for other in self._rates]
        if abs(amount) < self._material or not _is_unusual(rate.value, rates, _TAX_POINTS):
            return None
        if self._latest.tax_rate and _has_lasted(rate.value, usual.value, [self._latest.tax_rate.value]):
            return None
        effect = calculated(amount, pretax.unit, "{0} * ({1} - {2}) / 100", pretax, usual, rate)
        return OneOff("tax", "tax_rate", rate, usual, self._credited(effect), self._size(amount))

    def _non_operating(self) -> OneOff | None:
        """Find a swing between operating and net income.

        Tax takes a share of profit, and interest a fixed amount. A swing must show on both views, or else every
        lean season of a company with debt would be one.
        """
        period, operating, net = self._period, self._period.operating, self._period.net
        by_amount = self._swing_in_amount()
        if operating is None or by_amount is None:
            return None
        kept = self._usual([share for other in self._neighbours if (share := other.kept_share)])
        if kept is None:
            effect = by_amount
        else:
            amount = net.value - operating.value * kept.value / 100
            if amount * by_amount.value <= 0 or min(abs(amount), abs(by_amount.value)) < self._material / 2:
                return None
            kept = kept.named(f"kept_{kept.id}")
            by_share = calculated(amount, net.unit, "{0} - {1} * {2} / 100", net, operating, kept)
            effect = by_share if operating.value > 0 else by_amount
        if max(operating.value, net.value) < 0 < effect.value:
            return None  # a loss usually saves some tax
        if effect is by_amount and self._size(effect.value) < _POINTS_WITHOUT_PROFIT:
            return None
        expected = net.value - effect.value
        if (
            abs(effect.value) < max(self._material, _SHARE_OF_PROFIT * abs(expected))
            or not self._swing_stands_out()
        ):
            return None
        effect, formula = self._credited(effect), "100 * ({0} - {1}) / {2}"
        usual = calculated(100 * expected / period.revenue.value, "%", formula, net, effect, period.revenue)
        return OneOff(
            "non_operating", "net_margin", period.margin(net), usual, effect, self._size(effect.value)
        )

    def _swing_in_amount(self) -> Measure | None:
        """Return by how much net income differs from operating income plus what usually comes between them."""
        own = self._period.below_line
        usual = self._usual([amount for other in self._neighbours if (amount := other.below_line)])
        if own is None or usual is None:
            return None
        usual = usual.named(f"below_line_{usual.id}")
        return calculated(own.value - usual.value, own.unit, "{0} - {1} - {2}", *own.operands, usual)

    def _swing_stands_out(self) -> bool:
        """Say whether what comes below the operating line is far outside its usual scatter, and has not lasted."""
        as_share = (
            bool(self._period.kept_share) and sum(1 for p in self._neighbours if p.kept_share) >= self._fewest
        )

        def values(*periods: _Period) -> list[float]:
            figures = [period.kept_share if as_share else period.below_line for period in periods]
            return [figure.value for figure in figures if figure]

        (own,), around = values(self._period), values(*self._neighbours)
        return _is_unusual(own, around, 0) and not _has_lasted(own, middle(around), values(self._latest))

    def _impairment(self) -> OneOff | None:
        charge = self._period.impairment
        if charge is None or charge.value < self._material:
            return None
        alike = [
            other
            for other in self._neighbours
            if other.impairment and other.impairment.value > charge.value / 3
        ]
        nearby = [other for other in self._neighbours[:_NEARBY] if other in alike]
        if 2 * len(alike) >= len(self._neighbours) or len(nearby) >= 2:
            return None  # it writes off this much as a matter of course, or has begun to
        effect = None
        if rate := self._usual(self._rates):
            rate = rate.named(f"tax_rate_{rate.id}")
            amount = -charge.value * (1 - rate.value / 100)
            effect = self._credited(calculated(amount, charge.unit, "-{0} * (1 - {1} / 100)", charge, rate))
        return OneOff(
            "impairment", "impairment", self._period.margin(charge), None, effect, self._size(charge.value)
        )

    def _margin(self) -> OneOff | None:
        """Find a margin far from its neighbours', and as far the same way from the same season's in other years."""
        operating = self._period.operating is not None

        def margins(periods: list[_Period]) -> list[Measure]:
            incomes = [(other, other.operating if operating else other.net) for other in periods]
            return [other.margin(income) for other, income in incomes if income]

        (actual,), around, seasonal = (
            margins([self._period]),
            margins(self._neighbours),
            margins(self._same_season),
        )
        usual = self._usual(around)
        if usual is None or not seasonal or max(abs(actual.value), abs(usual.value)) > 100:
            return None
        least = max(_MARGIN_POINTS, _SHARE_OF_MARGIN * abs(usual.value))
        direction = 1 if actual.value > usual.value else -1
        if not _is_unusual(actual.value, [margin.value for margin in around], least):
            return None
        if _has_lasted(actual.value, usual.value, [margin.value for margin in margins([self._latest])]):
            return None
        if any(direction * (actual.value - other.value) < least for other in seasonal):
            return None
        if self._follows_sales(actual.value - usual.value):
            return None
        measure = "operating_margin" if operating else "net_margin"
        return OneOff("margin", measure, actual, usual, None, abs(actual.value - usual.value))

    def _follows_sales(self, points: float) -> bool:
        """Say whether the newest period's change in sales could alone have moved its margin by these points.

        A later period shows whether a margin lasted. Until then, a gain or a charge shows only as a change in
        costs, and profit that moves with sales and by less is operating leverage.
        """
        revenue, year_before = self._period.revenue, self._same_season[0].revenue
        if self._latest.revenue.end > revenue.end:
            return False
        change_in_points = 100 * (revenue.value - year_before.value) / revenue.value
        return change_in_points / points >= 1

    def _size(self, amount: float) -> float:
        return 100 * abs(amount) / self._period.revenue.value
