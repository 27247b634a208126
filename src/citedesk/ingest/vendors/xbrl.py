"""This module turns EDGAR's company facts into statement lines, each known from the filing that first gave
its value.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from operator import attrgetter
from typing import Any, NamedTuple

TAGS = {
    "revenue": "Revenues RevenueFromContractWithCustomerExcludingAssessedTax RevenuesNetOfInterestExpense "
    "RevenueFromContractWithCustomerIncludingAssessedTax SalesRevenueNet Revenue RevenueFromContractsWithCustomers "
    "RevenueAndOperatingIncome",
    "operating_income": "OperatingIncomeLoss ProfitLossFromOperatingActivities",
    "net_income": "NetIncomeLoss ProfitLossAttributableToOwnersOfParent "
    "NetIncomeLossAvailableToCommonStockholdersBasic ProfitLoss",
    "operating_cash_flow": "NetCashProvidedByUsedInOperatingActivities CashFlowsFromUsedInOperatingActivities "
    "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    "eps_diluted": "EarningsPerShareDiluted EarningsPerShareBasicAndDiluted DilutedEarningsLossPerShare",
    "shares_diluted": "WeightedAverageNumberOfDilutedSharesOutstanding AdjustedWeightedAverageShares "
    "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
    "assets": "Assets",
    "liabilities": "Liabilities",
    "equity": "StockholdersEquity EquityAttributableToOwnersOfParent Equity "
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    "public_float": "EntityPublicFloat",
}
"""These are each metric's tags in US GAAP and IFRS, best first. Filers move between them."""
_WITHIN_REVENUE = ("RevenuesNetOfInterestExpense", "PremiumsEarnedNet", "InsuranceRevenue")
"""A bank's or an insurer's total revenue is at least each of these."""
_ADDITIVE = ("revenue", "operating_income", "net_income", "operating_cash_flow")
FORMS = ("10-", "20-F", "40-F", "6-K", "8-K", "S-1", "F-1")
"""Only these forms are read. Proxy statements are not, since their pay tables repeat net income at any scale.
"""
_LEAST_SHARE_OF_TOTAL = 0.6
_QUARTER = range(75, 120)


class ReportedValue(NamedTuple):
    """This is one value as one filing gave it. Values sort by filing, and within a filing by best tag."""

    filed: date
    accession: str
    derived: bool
    rank: int
    start: date
    end: date
    value: float
    form: str

    @property
    def place(self) -> tuple[str, date, date]:
        """Return the filing and the period that the value belongs to."""
        return self.accession, self.start, self.end


def reporting_currency(facts: Mapping[str, Any]) -> str:
    """Return the commonest currency, since a foreign filer adds a few figures in dollars for convenience."""
    units = Counter[str]()
    for tag in ("Assets", "Equity", "NetIncomeLoss", "ProfitLoss"):
        units.update({unit: len(rows) for unit, rows in _units(facts, tag).items()})
    return units.most_common(1)[0][0] if units else "USD"


def entries(facts: Mapping[str, Any], metric: str, currency: str) -> Iterator[ReportedValue]:
    """Yield each period's first value, and each change to it.

    A later filing that repeats a value adds nothing.
    """
    unit = {"shares_diluted": "shares", "eps_diluted": f"{currency}/shares"}.get(metric, currency)
    reported = [
        entry for rank, tag in enumerate(TAGS[metric].split()) for entry in _reported(facts, tag, unit, rank)
    ]
    if metric == "revenue":
        reported = _total_revenues(facts, unit, reported)
    reported.sort()
    latest: dict[tuple[date, date], ReportedValue] = {}
    for entry in sorted([*reported, *(_quarters(reported) if metric in _ADDITIVE else ())]):
        before = latest.get((entry.start, entry.end))
        if before and before.accession == entry.accession:
            continue
        latest[entry.start, entry.end] = entry
        if before is None or before.value != entry.value:
            yield entry


def _reported(facts: Mapping[str, Any], tag: str, unit: str, rank: int = 0) -> Iterator[ReportedValue]:
    for row in _units(facts, tag).get(unit, ()):
        if row["form"].startswith(FORMS) and (entry := _entry(row, rank)).end < entry.filed:
            yield entry


def _total_revenues(
    facts: Mapping[str, Any], unit: str, reported: list[ReportedValue]
) -> list[ReportedValue]:
    """Return the revenues without a bank's or an insurer's fee lines, which use the tags of others' totals.

    A tag is a fee line throughout a filing if any of its values there is less than a part of the revenue. A
    bank that tags no total has its net interest income plus its other income.
    """

    def by_period(tag: str) -> dict[tuple[str, date, date], ReportedValue]:
        return {entry.place: entry for entry in _reported(facts, tag, unit)}

    interest, other = by_period("InterestIncomeExpenseNet"), by_period("NoninterestIncome")
    last_rank = len(TAGS["revenue"].split())
    sums = [
        entry._replace(rank=last_rank, value=entry.value + other[place].value)
        for place, entry in interest.items()
        if place in other
    ]
    banks = {entry.accession for entry in _reported(facts, "NoninterestExpense", unit)}
    parts = [*sums, *(entry for entry in interest.values() if entry.accession in banks)]
    parts += [entry for tag in _WITHIN_REVENUE for entry in _reported(facts, tag, unit)]
    least = {entry.place: entry.value for entry in sorted(parts, key=attrgetter("value"))}
    net_rank = TAGS["revenue"].split().index("RevenuesNetOfInterestExpense")
    net = {entry.place: entry.value for entry in reported if entry.rank == net_rank}
    partial = set()
    for entry in reported:
        floor = net.get(entry.place, least.get(entry.place))
        # Losses on investments can take `Revenues`, the best tag, below the premiums or the interest in it.
        share = _LEAST_SHARE_OF_TOTAL if entry.rank == 0 and entry.place not in net else 0.99
        if floor is not None and floor > 0 and entry.value < share * floor:
            partial.add((entry.accession, entry.rank))
    return [entry for entry in reported if (entry.accession, entry.rank) not in partial] + sums


def _units(facts: Mapping[str, Any], tag: str) -> dict[str, list[dict[str, Any]]]:
    units: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for taxonomy in ("us-gaap", "ifrs-full", "dei"):
        for unit, rows in facts.get(taxonomy, {}).get(tag, {}).get("units", {}).items():
            units[unit] += rows
    return units


def _entry(row: Mapping[str, Any], rank: int) -> ReportedValue:
    filed, start, end = map(date.fromisoformat, (row["filed"], row.get("start", row["end"]), row["end"]))
    return ReportedValue(filed, row["accn"], False, rank, start, end, float(row["val"]), row["form"])


def _quarters(reported: list[ReportedValue]) -> Iterator[ReportedValue]:
    """Yield each quarter that can be derived as the year to date less the year to the quarter before.

    Only the longer period's first filing is used. A year that is restated later, without its nine months,
    would put the whole restatement into the fourth quarter.
    """
    so_far: dict[date, dict[date, list[ReportedValue]]] = defaultdict(lambda: defaultdict(list))
    for entry in reported:
        by_end = so_far[entry.start]
        first = not by_end[entry.end]
        by_end[entry.end].append(entry)
        shorter = [e for end, held in by_end.items() if (entry.end - end).days in _QUARTER for e in held]
        if first and shorter:
            less = max(shorter, key=lambda other: (other.rank == entry.rank, other.filed, -other.rank))
            yield entry._replace(derived=True, start=less.end + timedelta(1), value=entry.value - less.value)
