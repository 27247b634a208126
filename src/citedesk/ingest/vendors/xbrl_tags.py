"""This module picks each statement item's value from among one filing's XBRL tags.

Company facts and inline XBRL both go through it, so that they agree on every filing that they share.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import date

from citedesk.market.statement_items import COVER_ITEMS, INSTANTS, PER_SHARE, SHARE_COUNTS

Period = tuple[date, date]
Values = Mapping[Period, float]
Tagged = Callable[[str], Values]
"""This returns what one filing gave under a tag, such as `Assets`, for each period."""

_TAGS = {
    "revenue": "Revenues RevenueFromContractWithCustomerExcludingAssessedTax RevenuesNetOfInterestExpense "
    "RevenueFromContractWithCustomerIncludingAssessedTax SalesRevenueNet Revenue RevenueFromContractsWithCustomers "
    "RevenueAndOperatingIncome RegulatedAndUnregulatedOperatingRevenue",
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
    "BasicAndDilutedEarningsLossPerShare",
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
    "PaymentsToAcquireOilAndGasPropertyAndEquipment PaymentsToExploreAndDevelopOilAndGasProperties "
    "PaymentsForCapitalImprovements PaymentsForConstructionInProcess PaymentsForProceedsFromProductiveAssets "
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
    "short_term_debt": "DebtCurrent CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings",
    "long_term_debt": "LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations LongtermBorrowings",
    "debt": "DebtLongtermAndShorttermCombinedAmount DebtAndCapitalLeaseObligations Borrowings",
    "liabilities": "Liabilities",
    "equity": "StockholdersEquity EquityAttributableToOwnersOfParent Equity "
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    "shares_diluted": "WeightedAverageNumberOfDilutedSharesOutstanding AdjustedWeightedAverageShares "
    "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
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
_OF_A_BANK = "NoninterestExpense NoninterestIncome Deposits DepositsFromCustomers"
_CLAIMS = "PolicyholderBenefitsAndClaimsIncurredNet PolicyholderBenefitsAndClaimsIncurredHealthCare"

_ROUNDED_IN_WORDS = 0.02
"""A note may say "$6.0 billion" of a balance of $5,983 million."""
_CURRENT_PORTION = (
    "LongTermDebtCurrent LongTermDebtAndCapitalLeaseObligationsCurrent CurrentPortionOfLongtermBorrowings"
)
_CURRENT_KINDS = (
    "ConvertibleDebtCurrent ConvertibleNotesPayableCurrent",
    "NotesPayableCurrent SeniorNotesCurrent UnsecuredDebtCurrent",
    "SecuredDebtCurrent LoansPayableCurrent LoansPayableToBankCurrent",
)
_BORROWING_KINDS = (
    "CommercialPaper",
    "OtherShortTermBorrowings ShortTermBankLoansAndNotesPayable LinesOfCreditCurrent",
)
_NONCURRENT_KINDS = (
    "ConvertibleDebtNoncurrent ConvertibleLongTermNotesPayable",
    "LongTermNotesAndLoans LongTermNotesPayable SeniorLongTermNotes UnsecuredLongTermDebt",
    "SecuredLongTermDebt LongTermLoansPayable LongTermLoansFromBank",
    "LongTermLineOfCredit",
)
_WITH_CURRENT_PORTION = "LongTermDebt LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities"
_UNCLASSIFIED_KINDS = (
    "UnsecuredDebt SeniorNotes NotesPayable",
    "SecuredDebt",
    "LoansPayable",
    "LineOfCredit",
)
"""Each group of kinds holds the rival tags of one kind of debt, so that adding the groups counts none twice."""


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
    if item in _ANY_PERIOD:
        return _revenue(tagged) if item == "revenue" else _best(tagged, _TAGS[item])
    days, instant = set(ends), item in INSTANTS
    choices = [_RECIPES[item](tagged)] if item in _RECIPES else map(tagged, TAGS[item])
    in_statements = (
        {
            (start, end): value
            for (start, end), value in values.items()
            if end in days and (start == end) == instant
        }
        for values in choices
    )
    return max(in_statements, key=lambda values: max((end for _, end in values), default=date.min))


def _best(tagged: Tagged, tags: str) -> dict[Period, float]:
    """Return each period's value under the first of the tags that has one."""
    return {period: value for tag in reversed(tags.split()) for period, value in tagged(tag).items()}


def _total(parts: Iterable[Values]) -> dict[Period, float]:
    totals: dict[Period, float] = {}
    for part in parts:
        for period, value in part.items():
            totals[period] = totals.get(period, 0) + value
    return totals


def _largest(parts: Iterable[Values]) -> dict[Period, float]:
    return dict(sorted((pair for part in parts for pair in part.items()), key=lambda pair: pair[1]))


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
    floors = {**_largest(parts), **net}

    def is_partial(tag: str, period: Period, value: float) -> bool:
        # Losses on investments can take `Revenues`, the best tag, below the premiums or the interest in it.
        share = _LEAST_SHARE_OF_TOTAL if tag == "Revenues" and period not in net else 0.99
        return floors.get(period, 0) > 0 and value < share * floors[period]

    totals = [
        tag for tag in TAGS["revenue"] if not any(is_partial(tag, *fact) for fact in tagged(tag).items())
    ]
    return sums | _best(tagged, " ".join(totals))


def _cost_of_revenue(tagged: Tagged) -> Values:
    """Return the whole cost of revenue. An insurer's cost of goods leaves out its claims, so it is not that."""
    if _best(tagged, _CLAIMS):
        return tagged("CostOfRevenue")
    return _total(map(tagged, ("CostOfGoodsSold", "CostOfServices"))) | _best(
        tagged, _TAGS["cost_of_revenue"]
    )


def _net_interest_income(tagged: Tagged) -> Values:
    """Return a bank's net interest income. Other companies use its tag for the interest on their cash."""
    return _best(tagged, _TAGS["net_interest_income"]) if _best(tagged, _OF_A_BANK) else {}


def _impairment(tagged: Tagged) -> Values:
    """Return the largest impairment that is tagged, since the broader tags may or may not hold the narrower."""
    return _largest(map(tagged, TAGS["impairment"]))


def _current_portion(tagged: Tagged) -> Values:
    return _total(_best(tagged, kind) for kind in _CURRENT_KINDS) | _best(tagged, _CURRENT_PORTION)


def _short_term_debt(tagged: Tagged) -> Values:
    """Return the debt that is due within a year: borrowings, and the current portion of long-term debt.

    Some filers count that portion among their borrowings, which then equal it plus their commercial paper, or
    equal the total that is tagged.
    """
    kinds, portion = _total(_best(tagged, kind) for kind in _BORROWING_KINDS), _current_portion(tagged)
    borrowings = _best(tagged, "ShortTermBorrowings ShorttermBorrowings")
    stated = _best(tagged, _TAGS["short_term_debt"])
    totals = _total([kinds | borrowings, portion]) | stated
    whole = _total([kinds, portion]) | stated
    return totals | {
        period: value
        for period, value in borrowings.items()
        if math.isclose(value, whole.get(period, 0), rel_tol=_ROUNDED_IN_WORDS)
    }


def _long_term_debt(tagged: Tagged) -> Values:
    """Return the debt that is due after a year. Banks and landlords do not divide theirs, so theirs is all here."""
    current = _current_portion(tagged)
    whole = _total(_best(tagged, kind) for kind in _UNCLASSIFIED_KINDS) | _best(tagged, _WITH_CURRENT_PORTION)
    remainder = {period: max(value - current.get(period, 0), 0) for period, value in whole.items()}
    kinds = _total(_best(tagged, kind) for kind in _NONCURRENT_KINDS)
    stated = _best(tagged, _WITH_CURRENT_PORTION)
    return (
        remainder
        | {period: value for period, value in kinds.items() if period not in stated}
        | _best(tagged, _TAGS["long_term_debt"])
    )


def _debt(tagged: Tagged) -> Values:
    """Return the total debt where it is tagged. A "total" that is below the long-term debt is one loan's."""
    least = _long_term_debt(tagged)
    return {period: v for period, v in _best(tagged, _TAGS["debt"]).items() if v >= least.get(period, 0)}


_RECIPES: dict[str, Callable[[Tagged], Values]] = {
    "cost_of_revenue": _cost_of_revenue,
    "net_interest_income": _net_interest_income,
    "impairment": _impairment,
    "short_term_debt": _short_term_debt,
    "long_term_debt": _long_term_debt,
    "debt": _debt,
}
