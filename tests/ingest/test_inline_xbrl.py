"""A filing's inline XBRL gives its statements and its segments."""

from datetime import date

import pytest

from citedesk import CitedeskError, Workspace
from citedesk.documents.html import parse_html
from citedesk.ingest.vendors.inline_xbrl import read_inline
from tests.evidence.filers import fact, import_facts
from tests.support.inline_filings import (
    CONSOLIDATION,
    LAST_YEAR,
    PRODUCT,
    REGION,
    SEGMENT,
    SHARE_CLASS,
    YEAR,
    YEAR_END,
    Filing,
)


def figures(filing, kind="statements", ticker="ACME"):
    """Return the newest period's values by item, or by axis, name and item."""
    tables = read_inline(parse_html(filing.html())).tables(ticker, date(2025, 2, 10))
    found = {}
    for table in (table for table in tables if table.implied["kind"] == kind):
        for number in range(len(table.cells)):
            row = dict(zip(table.headings, table.row(number), strict=True))
            key = (row["axis"], row["segment"], row["metric"]) if kind == "segments" else row["metric"]
            if row["period_end"] >= YEAR[1]:
                found[key] = float(row["value"])
    return found


@pytest.mark.parametrize(
    ("text", "attributes", "value"),
    [
        ("1,234.5", {"format": "ixt:num-dot-decimal", "scale": 6}, 1_234_500_000),
        ("1.234,5", {"format": "ixt:num-comma-decimal", "scale": 3}, 1_234_500),
        ("1&#160;234,5", {"format": "ixt:numcommadecimal"}, 1234.5),
        ("12", {"sign": "-", "scale": 3}, -12_000),
        ("57", {"scale": -2}, 0.57),
        ("—", {"format": "ixt:fixed-zero", "scale": 6}, 0),
        ("-", {"format": "ixt:zerodash"}, 0),
        ("no", {"format": "ixt-sec:numwordsen"}, 0),
        ("Two hundred and twenty-one thousand", {"format": "ixt-sec:numwordsen"}, 221_000),
        ("5 dollars 7 cents", {"format": "ixt:num-unit-decimal"}, 5.07),
        ("<b>4</b>2", {}, 42),
    ],
)
def test_a_number_follows_its_format_scale_and_sign(text, attributes, value):
    assert figures(Filing().add("NetIncomeLoss", text, **attributes)) == {"net_income": value}


@pytest.mark.parametrize(
    ("text", "attributes"),
    [("n/a", {}), ("NaN", {}), ("1", {"scale": 10**9}), ("1,5", {"format": "ixt:unheard-of"}), ("", {})],
)
def test_an_unreadable_number_is_left_out_and_counted(text, attributes):
    filing = Filing().add("Revenues", "9").add("NetIncomeLoss", text, **attributes)
    assert figures(filing) == {"revenue": 9}
    assert read_inline(parse_html(filing.html())).unreadable == 1


def test_nested_facts_share_their_text_and_the_most_precise_repeat_is_kept():
    filing = Filing()
    filing.add("NetIncomeLoss", filing.tagged("OperatingIncomeLoss", "70"))
    filing.add("Revenues", "7,214", scale=6, decimals=-6).add("Revenues", "7.2", scale=9, decimals=-8)
    assert figures(filing) == {"revenue": 7_214e6, "operating_income": 70, "net_income": 70}


def test_the_cover_gives_common_stock_only():
    filing = Filing()
    for number, (symbol, title) in enumerate(
        [
            ("ACME27", "2.5% Notes due 2027"),
            ("ACME.B", "Class B Common Stock, with preferred stock purchase rights"),
            ("ACMEP", "Depositary Shares, each a 1/20th interest in a Preferred Share"),
            ("ACMEW", "Warrants to buy common stock"),
        ]
    ):
        on = {SHARE_CLASS: f"acme:Security{number}Member"}
        filing.cover("TradingSymbol", symbol, on).cover("Security12bTitle", title, on)
    found = read_inline(parse_html(filing.html()))
    assert found.tickers == ["ACME-B"]
    assert (found.cik, found.name, found.form) == (1, "Acme Inc.", "10-K")
    assert found.period_end == date(2024, 12, 31)
    assert read_inline(parse_html("<p>An old filing</p>")) is None


def test_figures_by_class_of_shares_are_those_of_the_tickers_class():
    filing = Filing().add("NetIncomeLoss", "3000")
    for letter, eps, count in (("A", "1500", "2"), ("B", "1", "3000")):
        on = {SHARE_CLASS: f"us-gaap:CommonClass{letter}Member"}
        filing.add("EarningsPerShareDiluted", eps, on=on, unit="each")
        filing.add("WeightedAverageNumberOfDilutedSharesOutstanding", count, on=on, unit="shares")
        filing.add("dei:EntityCommonStockSharesOutstanding", "7", ("2025-02-01",) * 2, on, unit="shares")
    assert figures(filing, ticker="ACME-A") == {"net_income": 3000, "eps_diluted": 1500, "shares_diluted": 2}
    assert figures(filing, ticker="ACME-B") == {"net_income": 3000, "eps_diluted": 1, "shares_diluted": 3000}


def test_a_foreign_filer_is_read_in_its_own_currency():
    filing = Filing("20-F", currency="EUR")
    filing.add("ifrs-full:Revenue", "900").add("ifrs-full:Revenue", "990", unit="dollars")
    filing.add("ifrs-full:ProfitLoss", "95").add("ifrs-full:ProfitLossAttributableToOwnersOfParent", "90")
    filing.add("ifrs-full:Revenue", "600", on={"ifrs-full:SegmentsAxis": "acme:AnvilsMember"})
    assert figures(filing) == {"revenue": 900, "net_income": 90}
    assert figures(filing, "segments") == {("segment", "Anvils", "revenue"): 600}


def test_a_banks_fees_are_not_its_revenue_and_interest_on_cash_makes_no_bank():
    filing = Filing().add("NetIncomeLoss", "30").add("InterestIncomeExpenseNet", "80")
    assert "net_interest_income" not in figures(filing)
    filing.add("NoninterestIncome", "20").add("RevenueFromContractWithCustomerExcludingAssessedTax", "12")
    assert figures(filing) == {"revenue": 100, "net_interest_income": 80, "net_income": 30}


@pytest.mark.parametrize(
    ("tags", "short", "long"),
    [
        ({"CommercialPaper": 5, "LongTermDebtCurrent": 10, "LongTermDebtNoncurrent": 90, "LongTermDebt": 100}, 15, 90),
        ({"LongTermDebtCurrent": 10, "LongTermDebt": 100}, 10, 90),
        ({"DebtCurrent": 15, "CommercialPaper": 5, "LongTermDebtCurrent": 10, "LongTermDebtNoncurrent": 90}, 15, 90),
        ({"ShortTermBorrowings": 15, "CommercialPaper": 5, "LongTermDebtCurrent": 10, "LongTermDebt": 100}, 15, 90),
        ({"ShortTermBorrowings": 5, "CommercialPaper": 5, "LongTermDebtCurrent": 10, "LongTermDebt": 100}, 15, 90),
        ({"SecuredDebt": 30, "UnsecuredDebt": 60, "SeniorNotes": 60, "LineOfCredit": 10}, None, 100),
        ({"LinesOfCreditCurrent": 10, "LineOfCredit": 10, "NotesPayable": 60}, 10, 60),
        ({"DebtCurrent": 10, "NotesPayable": 60}, 10, 50),
        ({"ShortTermBorrowings": 15, "LongTermDebtCurrent": 10, "LongTermDebtNoncurrent": 90,
          "DebtLongtermAndShorttermCombinedAmount": 105}, 15, 90),
    ],
)  # fmt: skip
def test_no_debt_is_counted_twice(tags, short, long):
    filing = Filing().add("Assets", "500", YEAR_END).add("LongTermDebt", "7", ("2025-01-15",) * 2)
    for tag, value in tags.items():
        filing.add(tag, value, YEAR_END)
    assert figures(filing).get("short_term_debt") == short
    assert figures(filing)["long_term_debt"] == long


FEES = "RevenueFromContractWithCustomerExcludingAssessedTax"
PLANT = "PaymentsToAcquirePropertyPlantAndEquipment"


@pytest.mark.parametrize(
    ("flows", "balances", "item", "value"),
    [
        ({"RegulatedAndUnregulatedOperatingRevenue": 100, FEES: 94}, {}, "revenue", 100),
        ({"SalesRevenueGoodsNet": 70, "SalesRevenueServicesNet": 30}, {}, "revenue", 100),
        ({"OperatingLeaseLeaseIncome": 96, FEES: 4}, {"RealEstateInvestmentPropertyNet": 900}, "revenue", 100),
        ({"OperatingLeaseLeaseIncome": 2}, {}, "revenue", None),
        ({"PaymentsToExploreAndDevelopOilAndGasProperties": 80, PLANT: 3}, {}, "capex", 83),
        ({"PaymentsToDevelopRealEstateAssets": 50, "PaymentsForCapitalImprovements": 9}, {}, "capex", 59),
        ({PLANT: 40, "PaymentsForCapitalImprovements": 9}, {}, "capex", 40),
        ({"IncomeTaxExpenseBenefit": 2}, {}, "pretax_income", 10),
        ({}, {"Investments": 30, "LongTermInvestments": 20, "AssetsCurrent": 90}, "short_term_investments", 30),
        ({}, {"Investments": 30, "AssetsCurrent": 90}, "short_term_investments", None),
    ],
)  # fmt: skip
def test_other_trades_tag_their_figures_in_other_ways(flows, balances, item, value):
    filing = Filing().add("NetIncomeLoss", "8")
    for period, tags in ((YEAR, flows), (YEAR_END, balances)):
        for tag, amount in tags.items():
            filing.add(tag, amount, period)
    assert figures(filing).get(item) == value


def test_basic_shares_stand_in_where_no_diluted_ones_are_tagged():
    filing = Filing().add("NetIncomeLoss", "8", sign="-")
    filing.add("WeightedAverageNumberOfSharesOutstandingBasic", "40", unit="shares")
    assert figures(filing)["shares_diluted"] == 40
    filing.add("WeightedAverageNumberOfDilutedSharesOutstanding", "42", unit="shares")
    assert figures(filing)["shares_diluted"] == 42


def test_capex_under_the_companys_own_tag():
    filing = Filing().add("NetIncomeLoss", "1").add("NetCashProvidedByUsedInOperatingActivities", "50")
    filing.add("acme:PurchasesOfPropertyAndEquipmentNotYetPaid", "3")
    filing.add("acme:PurchasesOfPropertyAndEquipmentAndSoftware", "20")
    assert figures(filing)["capex"] == 20


def test_axes_are_kept_apart_and_eliminations_are_no_segment():
    anvils, rockets = {SEGMENT: "acme:AnvilsSegmentMember"}, {SEGMENT: "acme:RocketsMember"}
    filing = Filing()
    for value, on in [
        (60, anvils | {CONSOLIDATION: "us-gaap:OperatingSegmentsMember"}),
        (5, anvils | {CONSOLIDATION: "us-gaap:IntersegmentEliminationMember"}),
        (45, rockets | {CONSOLIDATION: "us-gaap:OperatingSegmentsMember"}),
        (105, {CONSOLIDATION: "us-gaap:OperatingSegmentsMember"}),
        (70, {REGION: "country:DE"}),
        (9, anvils | {REGION: "srt:AsiaMember"}),
        (30, rockets | {PRODUCT: "acme:SkatesMember"}),
        (8, anvils | {PRODUCT: "acme:RepairsMember"}),
        (15, rockets | {PRODUCT: "acme:RepairsMember"}),
    ]:
        filing.add("Revenues", value, on=on, caption="Net sales")
    filing.add("Revenues", "4", on={PRODUCT: "acme:IMagnetRevenueMember"}, caption="iMagnet® (1)")
    assert figures(filing, "segments") == {
        ("segment", "Anvils", "revenue"): 60,
        ("segment", "Rockets", "revenue"): 45,
        ("region", "Germany", "revenue"): 70,
        ("product", "Skates", "revenue"): 30,
        ("product", "Repairs (Anvils)", "revenue"): 8,
        ("product", "Repairs (Rockets)", "revenue"): 15,
        ("product", "iMagnet", "revenue"): 4,
    }
    assert figures(filing) == {}


def annual_report(form="10-K"):
    filing = Filing(form).add("NetIncomeLoss", "90").add("NetIncomeLoss", "80", LAST_YEAR)
    filing.add("Revenues", "60", on={SEGMENT: "acme:AnvilsMember"}).add("Assets", "500", YEAR_END)
    return filing.add("dei:EntityCommonStockSharesOutstanding", "7", ("2025-02-01",) * 2, unit="shares")


def known(workspace):
    return {
        (r.item, r.segment, r.period_end): (r.value, r.known_at) for r in workspace.financials("ACME").rows
    }


def test_the_order_of_filings_and_company_facts_changes_nothing(tmp_path):
    quarter = Filing("10-Q", ("2025-01-01", "2025-03-31")).add("NetIncomeLoss", "25")
    quarter.add("Assets", "510", ("2025-03-31",) * 2).add("Assets", "500", YEAR_END)
    steps = [
        lambda space: annual_report().import_into(space),
        lambda space: import_facts(space, {"NetIncomeLoss": [fact(90, YEAR[1], "2025-02-11", YEAR[0])]}),
        lambda space: annual_report("10-K/A").import_into(space, "2025-03-20", "amended.html"),
        lambda space: quarter.import_into(space, "2025-05-01", "quarter.html"),
    ]
    forwards, backwards = Workspace(tmp_path / "forwards"), Workspace(tmp_path / "backwards")
    notes = [note for step in steps for note in step(forwards).notes]
    notes += [note for step in steps[::-1] for note in step(backwards).notes]
    assert notes == []
    assert known(forwards) == known(backwards)
    assert known(forwards)["assets", None, date(2024, 12, 31)][1].month == 2


def test_a_filing_that_is_imported_again_moves_whole_to_its_new_date(empty):
    annual_report().import_into(empty, "2025-02-10")
    annual_report().import_into(empty, "2025-03-10")
    assert {moment.month for _, moment in known(empty).values()} == {3}


def test_a_filing_cannot_be_older_than_its_period(empty):
    with pytest.raises(CitedeskError, match="cannot have been filed on 2024-02-10"):
        annual_report().import_into(empty, "2024-02-10")
