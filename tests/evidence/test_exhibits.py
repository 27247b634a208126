import re
import statistics

import polars as pl
import pytest

from citedesk import Evidence, Workspace
from citedesk.evidence.exhibits.table import slugs_of
from tests.evidence.accounts import DAY, accounts, closes, evidence_of
from tests.support.markets import load

FUNCTIONS = {
    "median": lambda *values: statistics.median(values[0] if len(values) == 1 else values),
    "percent_below": lambda past, now: 100 * len([value for value in past if value < now]) / len(past),
}


def assert_sound(evidence):
    """Every id is unique and citable, every formula gives its cell's value, and nothing is empty or from later."""
    cells = [cell for exhibit in evidence.exhibits for cell in (*exhibit.cells(), *exhibit.operands)]
    names = {cell.id: cell.value for cell in cells}
    assert len(names) == len(cells)
    names |= {
        key: list(past.values()) for exhibit in evidence.exhibits for key, past in exhibit.series.items()
    }
    for cell in cells:
        assert re.fullmatch(r"[a-z][a-z0-9_]{0,59}", cell.id)
        if cell.formula:
            assert eval(cell.formula, FUNCTIONS | names) == pytest.approx(cell.value, rel=1e-9, abs=1e-6), (
                cell
            )
        if cell.id in evidence.facts:
            assert cell.value == evidence.facts[cell.id].value
    for exhibit in evidence.exhibits:
        assert max(origin.known_at for origin in exhibit.origins) <= evidence.cutoff
        for row in exhibit.rows:
            assert len(row.cells) == len(exhibit.columns)
            assert any(row.cells)
            assert set(row.withheld.values()) <= exhibit.reasons.keys()


def exhibit_of(evidence, key):
    return next(exhibit for exhibit in evidence.exhibits if exhibit.id == key)


def cells_of(evidence):
    return {cell.id: cell.value for exhibit in evidence.exhibits for cell in exhibit.cells()}


def test_every_cell_can_be_cited_and_recomputed_from_the_json(empty):
    odd = {
        "2024-09-30": {"income_tax": 140e6, "net_income": 60e6, "eps_diluted": 0.6},
        "2024-06-30": {"net_income": 400e6, "eps_diluted": 4.0},
    }
    tickers = ("BOLT", "BRK-B")
    load(empty, {"others": pl.concat(map(accounts, tickers)), "bars": pl.concat(map(closes, tickers))})
    prices = closes(close=lambda day: 90 + day.month, start="2023-06-01")
    industries = "ticker,industry\nACME,Tools\nBOLT,Tools\nBRK-B,Tools\n"
    found = evidence_of(empty, accounts(changes=odd), prices, companies=industries)
    evidence = Evidence.model_validate(found.to_json())
    assert [exhibit.id for exhibit in evidence.exhibits] == ["quarters", "one_offs", "valuation", "peers"]
    assert_sound(evidence)
    quarters = exhibit_of(evidence, "quarters")
    assert len(quarters.columns) == 8
    growth = quarters.rows[1].cells[0]
    assert growth.formula == "100 * (revenue_q20230331 / revenue_q20220331 - 1)"
    assert quarters.origin_of(growth).period == "2023-01-01/2023-03-31"
    assert cells_of(evidence)["pe_ratio_of_brk_b"] == 15.625
    assert (
        cells_of(empty.evidence("ACME", "2024-11-15"))["tax_rate_q20240930"]
        == cells_of(evidence)["tax_rate_q20240930"]
    )


def test_a_stock_with_only_prices_has_no_exhibits(empty):
    load(empty, {"prices": closes()})
    assert empty.evidence("ACME", DAY).exhibits == []
    assert empty.compare("ACME", DAY).companies[0].withheld["pe_ratio"] == "no_statements"


def test_names_that_would_share_an_id_are_kept_apart():
    slugs = slugs_of(["A&B", "A B", "中国", "日本", "Café", "x" * 30 + "1", "x" * 30 + "2"])
    assert len(set(slugs.values())) == 7
    assert slugs["Café"] == "cafe"


@pytest.fixture(scope="module")
def filed(data, tmp_path_factory):
    """Apple is known from EDGAR's facts and an annual report, and Boeing only from two filings."""
    workspace = Workspace(tmp_path_factory.mktemp("filed"))
    workspace.import_data(data / "dow-2025/prices.csv", *data.glob("sec-edgar/*CIK0000320193*"))
    for path in (data / "filings/AAPL-10-K-2024-11-01.html.gz", *data.glob("filings/BA-*")):
        workspace.import_data(path, ticker=path.name.partition("-")[0], filed=path.name[-18:-8])
    return workspace


def test_apples_tax_charge_is_flagged_from_either_source(filed, dow):
    on_the_cover = 14_935.826 / 15_056.133  # only EDGAR's facts have this count, beside the quarter's average
    for workspace, cause, count in ((filed, "tax", on_the_cover), (dow, "non_operating", 1)):
        evidence = workspace.evidence("AAPL", "2025-05-09")
        (flag,) = evidence.flags
        assert flag.cause == cause
        assert flag.period == "2024-06-30/2024-09-28"
        assert evidence.facts["one_off_1_effect"].value == pytest.approx(
            -10.2e9, rel=0.03
        )  # the charge as filed
        assert evidence.facts["pe_ratio_usual"].value == pytest.approx(27.8 * count, abs=0.05)
        assert_sound(evidence)


def test_apples_years_and_products_are_those_of_its_annual_report(filed):
    evidence = filed.evidence("AAPL", "2025-05-09")
    assert len(exhibit_of(evidence, "years").columns) == 5
    assert cells_of(evidence)["free_cash_flow_y20240928"] == (118_254 - 9_447) * 1e6
    products = {row.label: row for row in exhibit_of(evidence, "by_product").rows}
    assert [label for label, row in products.items() if row.subtotal] == ["Products"]
    revenue, growth, share = (cell.value for cell in products["Services"].cells)
    assert revenue == 96_169e6
    assert growth == pytest.approx(100 * (96_169 / 85_200 - 1))
    assert share == pytest.approx(100 * 96_169 / 391_035)


def test_a_company_known_only_from_its_filings_gets_a_valuation(filed):
    evidence = filed.evidence("BA", "2025-07-31")
    assert evidence.facts["revenue_ttm"].value == (66_517 + 42_245 - 33_435) * 1e6
    assert "ev_to_sales" in evidence.facts
    assert not {"pe_ratio", "pb_ratio", "return_on_equity"} & evidence.facts.keys()
    assert [flag.code for flag in evidence.flags if flag.code != "one_off"] == ["dilution"]
    assert_sound(evidence)


def test_the_dows_banks_are_told_by_their_statements(dow):
    comparison = dow.compare(["JPM", "GS", "V", "UNH", "CAT"], "2025-05-09")
    codes = [company.withheld["gross_margin"] for company in comparison.companies]
    assert codes == ["bank_shaped", "bank_shaped", "missing_inputs", "missing_inputs", "missing_inputs"]
