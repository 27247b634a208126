"""Files that were saved from vendors are read with no options."""

import json

import polars as pl
import pytest

from citedesk import Workspace
from citedesk.market.schema import STATEMENTS
from tests.ingest.helpers import stored
from tests.support.markets import load, prices


@pytest.mark.parametrize(
    ("pattern", "ticker", "day", "close"),
    [
        ("AAPL Historical*", "AAPL", "2023-09-29", 171.21),
        ("AZO*", "AZO", "2023-01-23", 2318.96),
        ("*S&P*", "^GSPC", "2022-12-30", 3839.5),
        ("*IBEX*", "^IBEX", "2025-03-13", 12855.99),
        ("*Bitcoin*", "BTC-USD", "2023-01-01", 16618.4),
        ("AAPL_HistoricalQuotes*", "AAPL", "2020-02-28", 273.36),
        ("aapl_us_d_long*", "AAPL", "2010-04-26", 33.858),
        ("FCHI*", "^FCHI", "2026-01-30", 8137.03),
        ("TSLA_price_first*", "TSLA", "2024-12-31", 403.84),
        ("MSFT_history*", "MSFT", "2025-05-30", 460.36),
        ("ibm-*", "IBM", "2021-01-11", 128.58),
        ("chart-OCDO*", "OCDO.L", "2020-01-02", 1259.5),
    ],
)
def test_vendors_files_need_no_flag(empty, data, pattern, ticker, day, close):
    empty.import_data(*(data / "vendor-samples").glob(f"*/{pattern}"))
    assert empty.evidence(ticker, day).facts["close"].value == pytest.approx(close, abs=0.005)


def test_a_chart_saved_years_later_may_hide_splits(empty, data):
    empty.import_data(*data.glob("vendor-samples/*/*NVDA-split*"))
    assert empty.evidence("NVDA", "2021-02-01").price_basis == "adjusted"
    load(empty, {"splits": "ticker,ex_date,split\nNVDA,2024-06-10,10\n"})
    assert empty.evidence("NVDA", "2021-02-01").facts["close"].value == pytest.approx(529.48)


@pytest.fixture(scope="module")
def edgar(data, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("edgar"))
    workspace.import_data(data / "sec-edgar")
    load(
        workspace,
        {"p": pl.concat([prices(t, [100] * 2_000, "2025-06-30") for t in ("SNOW", "AAPL", "GOOG", "LPA")])},
    )
    return workspace


def test_a_fourth_quarter_is_known_only_once_its_year_is_filed(edgar):
    before, after = (edgar.evidence("SNOW", day).facts["net_income"] for day in ("2022-03-29", "2022-03-31"))
    assert before.period == "2021-08-01/2021-10-31"
    assert after.value == -132_153_000
    assert after.period == "2021-11-01/2022-01-31"
    assert "10-K" in after.source


def test_edgars_tags_share_classes_foreign_filers_and_insiders(edgar):
    revenues = [
        edgar.evidence("AAPL", day).facts["revenue"].value
        for day in ("2018-08-15", "2018-11-15", "2019-02-15")
    ]
    assert revenues == [53_265e6, 62_900e6, 84_310e6]
    assert edgar.evidence("GOOG", "2025-05-09").facts["revenue"].value == 90_234e6
    foreign = edgar.evidence("LPA", "2025-06-30")
    assert "revenue_ttm" in foreign.facts
    assert "valuation_receipt" in [gap.code for gap in foreign.gaps]
    assert "insider_sales" not in edgar.evidence("SNOW", "2022-12-14").facts
    assert edgar.evidence("SNOW", "2022-12-15").facts["insider_sales"].value > 1e6


def test_a_restatement_counts_from_its_own_filing(empty, tmp_path):
    def row(value, filed):
        return {
            "start": "2023-10-01",
            "end": "2023-12-31",
            "val": value,
            "accn": filed,
            "form": "10-Q",
            "filed": filed,
        }

    tags = {
        "SalesRevenueNet": [row(100, "2024-02-01"), row(100, "2024-03-01")],
        "Revenues": [row(90, "2024-05-01")],
    }
    facts = {tag: {"units": {"USD": rows}} for tag, rows in tags.items()}
    (tmp_path / "ACME.json").write_text(
        json.dumps({"cik": 1, "entityName": "Acme", "facts": {"us-gaap": facts}})
    )
    empty.import_data("ACME.json")
    assert stored(empty, STATEMENTS, "day", "value") == [("2024-02-01", 100), ("2024-05-01", 90)]
