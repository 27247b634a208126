"""This module picks each statement item's value from among one filing's XBRL tags.

Company facts and inline XBRL both go through it, so that they agree on every filing that they share.
"""

from collections.abc import Callable, Iterable
from datetime import date

from citedesk.ingest.vendors.xbrl_debt import DEBT_TAGS, long_term_debt, short_term_debt, total_debt
from citedesk.ingest.vendors.xbrl_values import Period, Tagged, Values, best, largest, total
from citedesk.market.statement_items import COVER_ITEMS, INSTANTS, PER_SHARE, SHARE_COUNTS

_TAGS = {
    "revenue": "Revenues RegulatedAndUnregulatedOperatingRevenue RevenueFromContractWithCustomerExcludingAssessedTax "
    "RevenuesNetOfInterestExpense RevenueFromContractWithCustomerIncludingAssessedTax SalesRevenueNet Revenue "
    "RevenueFromContractsWithCustomers RevenueAndOperatingIncome",
    "cost_of_revenue": "CostOfRevenue CostOfGoodsAndServicesSold CostOfSales",
    "gross_profit": "GrossProfit",
    "net_interest_income": "InterestIncomeExpenseNet InterestRevenueExpense",
    "premiums_earned": "PremiumsEarnedNet InsuranceRevenue PremiumsEarnedNetPropertyAndCasualty",
    "research_development": "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost "
    "ResearchAndDevelopmentExpense ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost",
    "impairment": "AssetImpairmentCharges GoodwillAndIntangibleAssetImpairment GoodwillImpairmentLoss "
    "ImpairmentOfIntangibleAssetsExcludingGoodwill ImpairmentOfLongLivedAssetsHeldForUse ImpairmentOfRealEstate "
    "ImpairmentLossRecognisedInProfitOrLoss",
    "restructuring": "RestructuringCharges RestructuringCosts RestructuringAndRelatedCostIncurredCost "
    "RestructuringCostsAndAssetImpairmentCharges RestructuringSettlementAndImpairmentProvisions "
    "ExpenseOfRestructuringActivities",
    "operating_income": "OperatingIncomeLoss ProfitLossFromOperatingActivities",
    "interest_expense": "InterestExpense InterestExpenseNonoperating InterestAndDebtExpense "
    "InterestExpenseOperating InterestExpenseDebt FinanceCosts",
    "pretax_income": "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest "
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments "
    "ProfitLossBeforeTax",
    "income_tax": "IncomeTaxExpenseBenefit IncomeTaxExpenseContinuingOperations",
    "net_income": "NetIncomeLoss ProfitLossAttributableToOwnersOfParent "
    "NetIncomeLossAvailableToCommonStockholdersBasic ProfitLoss",
    "eps_diluted": "EarningsPerShareDiluted EarningsPerShareBasicAndDiluted DilutedEarningsLossPerShare "
    "BasicAndDilutedEarningsLossPerShare NetIncomeLossNetOfTaxPerOutstandingLimitedPartnershipUnitDiluted",
    "dividends_per_share": "CommonStockDividendsPerShareDeclared CommonStockDividendsPerShareCashPaid "
    "DividendsRecognisedAsDistributionsToOwnersPerShare",
    "operating_cash_flow": "NetCashProvidedByUsedInOperatingActivities CashFlowsFromUsedInOperatingActivities "
    "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
    "depreciation": "DepreciationDepletionAndAmortization DepreciationAmortizationAndAccretionNet "
    "DepreciationAndAmortization AdjustmentsForDepreciationAndAmortisationExpense "
    "DepreciationAndAmortisationExpense Depreciation",
    "stock_compensation": "ShareBasedCompensation AdjustmentsForSharebasedPayments "
    "AllocatedShareBasedCompensationExpense",
    "capex": "PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets "
    "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities "
    "PurchaseOfPropertyPlantAndEquipmentIntangibleAssetsOtherThanGoodwillInvestmentPropertyAndOtherNoncurrentAssets "
    "PaymentsForProceedsFromProductiveAssets "
    "PaymentsToAcquireOtherPropertyPlantAndEquipment PaymentsToAcquireMachineryAndEquipment "
    "PaymentsToAcquireOtherProductiveAssets",
    "buybacks": "PaymentsForRepurchaseOfCommonStock PaymentsForRepurchaseOfEquity "
    "PaymentsToAcquireOrRedeemEntitysShares",
    "dividends_paid": "PaymentsOfDividendsCommonStock PaymentsOfDividends PaymentsOfOrdinaryDividends "
    "DividendsPaidToEquityHoldersOfParentClassifiedAsFinancingActivities "
    "DividendsPaidClassifiedAsFinancingActivities",
    "cash": "CashAndCashEquivalentsAtCarryingValue CashAndCashEquivalents "
    "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents CashAndDueFromBanks Cash",
    "short_term_investments": "ShortTermInvestments MarketableSecuritiesCurrent "
    "AvailableForSaleSecuritiesDebtSecuritiesCurrent DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent "
    "AvailableForSaleSecuritiesCurrent OtherShortTermInvestments HeldToMaturitySecuritiesCurrent "
    "CurrentInvestments ShorttermDepositsNotClassifiedAsCashEquivalents",
    "long_term_investments": "LongTermInvestments MarketableSecuritiesNoncurrent "
    "AvailableForSaleSecuritiesDebtSecuritiesNoncurrent AvailableForSaleSecuritiesNoncurrent "
    "DebtSecuritiesAvailableForSaleExcludingAccruedInterestNoncurrent OtherLongTermInvestments "
    "HeldToMaturitySecuritiesNoncurrent",
    "assets": "Assets",
    "deposits": "Deposits DepositsFromCustomers",
    **DEBT_TAGS,
    "liabilities": "Liabilities",
    "equity": "StockholdersEquity EquityAttributableToOwnersOfParent Equity "
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    "shares_diluted": "WeightedAverageNumberOfDilutedSharesOutstanding AdjustedWeightedAverageShares "
    "WeightedAverageNumberOfShareOutstandingBasicAndDiluted WeightedAverageLimitedPartnershipUnitsOutstandingDiluted",
    "shares_outstanding": "EntityCommonStockSharesOutstanding",
    "public_float": "EntityPublicFloat",
}
TAGS = {item: tags.split() for item, tags in _TAGS.items()}
"""These are each item's tags in US GAAP and IFRS, best first. Filers move between them."""
HEADLINE_TAGS = ("Assets", "Equity", "NetIncomeLoss", "ProfitLoss")
"""Every set of statements has some of these, so they show its currency and its periods."""

_ANY_PERIOD = ("revenue", "operating_income", "net_income", "eps_diluted", "operating_cash_flow", "assets",
               "liabilities", "equity", "shares_diluted", *COVER_ITEMS)  # fmt: skip
"""These are read for any period, each from the best tag that it has."""
_WITHIN_REVENUE = "RevenuesNetOfInterestExpense PremiumsEarnedNet InsuranceRevenue OperatingLeaseLeaseIncome"
"""A bank's, an insurer's or a landlord's total revenue is at least each of these."""
_LEAST_SHARE_OF_TOTAL = 0.6
_REVENUE_OF_A_TRADE = (
    "RealEstateRevenueNet RegulatedOperatingRevenue ElectricUtilityRevenue OilAndGasRevenue "
    "HealthCareOrganizationRevenue ContractsRevenue"
)
"""Each of these is the top line of a filer that tags no other."""
_FROM_CONTRACTS = (
    "RevenueFromContractWithCustomerExcludingAssessedTax RevenueFromContractWithCustomerIncludingAssessedTax"
)
_CAPEX_OF_A_TRADE = (
    "PaymentsToExploreAndDevelopOilAndGasProperties PaymentsToAcquireOilAndGasPropertyAndEquipment",
    "PaymentsToDevelopRealEstateAssets PaymentsForConstructionInProcess",
    "PaymentsForCapitalImprovements",
)
"""These are the rival tags of each kind of capex that drillers, landlords and utilities show on its own line."""
_BASIC = {
    "eps_diluted": "EarningsPerShareBasic BasicEarningsLossPerShare",
    "shares_diluted": "WeightedAverageNumberOfSharesOutstandingBasic WeightedAverageShares",
}
"""A filing that tags only these has one line for basic and diluted figures, as a loss-maker's does."""
_OF_A_BANK = "NoninterestExpense NoninterestIncome Deposits DepositsFromCustomers"
_CLAIMS = "PolicyholderBenefitsAndClaimsIncurredNet PolicyholderBenefitsAndClaimsIncurredHealthCare"


def unit_of(item: str, currency: str) -> str:
    """Return the unit that an item's facts have, as company facts write it."""
    if item in SHARE_COUNTS:
        return "shares"
    return f"{currency}/shares" if item in PER_SHARE else currency


def has_passed(tag: str, end: date, filed: date) -> bool:
    """Say whether a fact's period was over when it was filed. A cover can count shares on the day itself."""
    return end < filed or (end == filed and tag in TAGS["shares_outstanding"])


def values_of(item: str, tagged: Tagged, ends: Iterable[date]) -> Values:
    """Return an item's value for each period of one filing, whose statements' periods end on the days `ends`.

    Most items are read only for those periods, since the notes also tag them for the day of a deal. They are
    also read from one tag throughout, since their tags differ in scope, as cash does with restricted cash.
    """
    if item in _BASIC:
        return best(tagged, _TAGS[item]) or best(tagged, _BASIC[item])
    if item in _ANY_PERIOD:
        return _revenue(tagged) if item == "revenue" else best(tagged, _TAGS[item])
    days, instant = set(ends), item in INSTANTS

    def in_statements(values: Values) -> Values:
        return {
            (start, end): value
            for (start, end), value in values.items()
            if end in days and (start == end) == instant
        }

    choices = [_RECIPES[item](tagged)] if item in _RECIPES else list(map(tagged, TAGS[item]))
    if item in _LAST_RESORTS:
        choices.append(_LAST_RESORTS[item](tagged))
    found = max(
        map(in_statements, choices), key=lambda values: max((end for _, end in values), default=date.min)
    )
    return in_statements(_with_capex_of_a_trade(found, tagged)) if item == "capex" else found


def _with_capex_of_a_trade(general: Values, tagged: Tagged) -> Values:
    """Add what went on wells or buildings, where that is too large to be a part of the general line."""
    of_trade = total(best(tagged, kind) for kind in _CAPEX_OF_A_TRADE)
    return total(
        [general, {period: value for period, value in of_trade.items() if value > general.get(period, -1)}]
    )


def _current_investments(tagged: Tagged) -> Values:
    """Return the short-term investments that have no tag of their own.

    They are tagged together with cash, or as plain investments beside the long-term ones.
    """
    cash, room = tagged("CashAndCashEquivalentsAtCarryingValue"), tagged("AssetsCurrent")
    long_term = best(tagged, _TAGS["long_term_investments"])
    plain = {
        day: value
        for day, value in best(tagged, "Investments MarketableSecurities").items()
        if day in long_term and value != long_term[day] and value <= room.get(day, 0) - cash.get(day, 0)
    }
    with_cash = tagged("CashCashEquivalentsAndShortTermInvestments")
    return plain | {
        day: value - cash[day] for day, value in with_cash.items() if day in cash and value > cash[day]
    }


def _income_plus_tax(tagged: Tagged) -> Values:
    """Return the income before tax as net income plus tax, unless other lines stand between the two."""
    if best(tagged, "IncomeLossFromDiscontinuedOperationsNetOfTax ProfitLossFromDiscontinuedOperations"):
        return {}
    minority = tagged("NetIncomeLossAttributableToNoncontrollingInterest")
    income = best(tagged, "ProfitLoss" if minority else "ProfitLoss NetIncomeLoss")
    tax = best(tagged, _TAGS["income_tax"])
    return {period: value + tax[period] for period, value in income.items() if period in tax}


def _revenue(tagged: Tagged) -> Values:
    """Return the revenue, and not a bank's or an insurer's fee line, which uses the tags of others' totals.

    A tag is a fee line throughout a filing if any of its values there is less than a part of the revenue. A
    bank that tags no total has its net interest income plus its other income.
    """
    interest, other = tagged("InterestIncomeExpenseNet"), tagged("NoninterestIncome")
    sums = {period: value + other[period] for period, value in interest.items() if period in other}
    parts = [sums, *map(tagged, _WITHIN_REVENUE.split())]
    if tagged("NoninterestExpense"):
        parts.append(interest)
    net = tagged("RevenuesNetOfInterestExpense")
    floors = {**largest(parts), **net}

    def is_partial(tag: str, period: Period, value: float) -> bool:
        # Losses on investments can take `Revenues`, the best tag, below the premiums or the interest in it.
        share = _LEAST_SHARE_OF_TOTAL if tag == "Revenues" and period not in net else 0.99
        return floors.get(period, 0) > 0 and value < share * floors[period]

    totals = [
        tag for tag in TAGS["revenue"] if not any(is_partial(tag, *fact) for fact in tagged(tag).items())
    ]
    return _revenue_with_no_total(tagged) | sums | best(tagged, " ".join(totals))


def _revenue_with_no_total(tagged: Tagged) -> dict[Period, float]:
    """Return a trade's own top line, or goods plus services as before 2018, or a landlord's rents plus its fees."""
    rents = tagged("OperatingLeaseLeaseIncome")
    fees = {period: value for period, value in best(tagged, _FROM_CONTRACTS).items() if period in rents}
    # Others tag the little rent that they get, and may have their sales under a tag of their own.
    of_landlord = total([rents, fees]) if tagged("RealEstateInvestmentPropertyNet") else {}
    sales = total(map(tagged, ("SalesRevenueGoodsNet", "SalesRevenueServicesNet")))
    return largest([of_landlord, sales, *map(tagged, _REVENUE_OF_A_TRADE.split())])


def _cost_of_revenue(tagged: Tagged) -> Values:
    """Return the whole cost of revenue. An insurer's cost of goods leaves out its claims, so it is not that."""
    if best(tagged, _CLAIMS):
        return tagged("CostOfRevenue")
    return total(map(tagged, ("CostOfGoodsSold", "CostOfServices"))) | best(tagged, _TAGS["cost_of_revenue"])


def _net_interest_income(tagged: Tagged) -> Values:
    """Return a bank's net interest income. Other companies use its tag for the interest on their cash."""
    return best(tagged, _TAGS["net_interest_income"]) if best(tagged, _OF_A_BANK) else {}


def _impairment(tagged: Tagged) -> Values:
    """Return the largest impairment that is tagged, since the broader tags may or may not hold the narrower."""
    return largest(map(tagged, TAGS["impairment"]))


_RECIPES: dict[str, Callable[[Tagged], Values]] = {
    "cost_of_revenue": _cost_of_revenue,
    "net_interest_income": _net_interest_income,
    "impairment": _impairment,
    "short_term_debt": short_term_debt,
    "long_term_debt": long_term_debt,
    "debt": total_debt,
}
_LAST_RESORTS: dict[str, Callable[[Tagged], Values]] = {
    "short_term_investments": _current_investments,
    "pretax_income": _income_plus_tax,
}
"""These work an item out where a filing has none of its tags."""
