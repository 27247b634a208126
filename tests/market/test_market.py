"""These tests cover identity, missing bars, splits and the price basis."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError
from citedesk.market.symbols import normalize
from tests.support.markets import DAY, TICKERS, load, prices, sessions

STATEMENT = "ticker,period_end,filed,equity,shares_diluted,currency\n{},2023-12-31,2024-02-01,5000,100,{}\n"
SPLIT = "ticker,ex_date,split\nACME,2024-06-10,4:1\n"
AS_TRADED = [400.0] * 75 + [100.0] * 5


def values(evidence, *keys):
    return [evidence.facts[key].value if key in evidence.facts else None for key in keys]


@pytest.mark.parametrize(
    ("written", "asked", "shown"),
    [
        ("BRK.B", "brk-b", "BRK-B"),
        ("brk-b", "$BRK/B", "BRK-B"),
        ("09992.HK", "9992.hk", "9992.HK"),
        ("NA", "na", "NA"),
    ],
)
def test_spellings_of_a_symbol(empty, written, asked, shown):
    load(empty, {"prices": f"date,ticker,close\n{DAY},{written},5\n"})
    assert empty.evidence(asked, DAY).ticker == shown


def test_an_unknown_or_unlisted_symbol_stops_before_any_call(workspace, server):
    with pytest.raises(CitedeskError, match=r"Did you mean ACME \(Acme Industries\)"):
        workspace.analyze("ACNE", DAY, **server.options)
    with pytest.raises(CitedeskError, match="No prices for 'ACME' on or before 2020-01-02") as caught:
        workspace.analyze("ACME", "2020-01-02", **server.options)
    assert caught.value.code == "unknown_ticker"
    assert server.calls == []


@pytest.mark.parametrize("order", [1, -1])
def test_old_and_new_symbols_find_one_company_whatever_came_first(empty, order):
    tables = {
        "old": prices("FB", [10, 11], "2024-06-07"),
        "new": prices("META", [12, 13, 14, 15, 16]),
        "news": "ticker,published_at,headline\nFB,2024-06-09T12:00Z,Under the old name\n",
        "changes": "old_ticker,new_ticker,date\nFB,META,2024-06-10\n",
    }
    for name in list(tables)[::order]:
        load(empty, {name: tables[name]})
    evidence = empty.evidence("FB", DAY)
    assert evidence == empty.evidence("META", DAY)
    assert evidence.ticker == "META"
    assert len(evidence.news) == 1
    assert values(evidence, "return_5d") == [pytest.approx(500 / 11)]
    assert empty.evidence("META", "2024-06-07").ticker == "FB"


def test_a_reused_symbol_means_whoever_held_it_then(empty):
    symbols = "company_id,ticker,from,to\n1,X,,2024-03-31\n1,Y,2024-04-01,\n2,X,2024-05-01,\n"
    bars = pl.concat([prices("X", [1], "2024-03-28"), prices("Y", [2]), prices("X", [3])])
    load(empty, {"symbols": symbols, "prices": bars})
    asked = [("X", "2024-03-28"), ("Y", "2024-03-28"), ("Y", DAY), ("X", DAY)]
    assert [values(empty.evidence(*pair), "close")[0] for pair in asked] == [1, 1, 2, 3]


def test_the_last_valid_bar_is_used_with_its_date_until_it_is_stale(empty):
    load(empty, {"prices": f"date,ticker,close\n2024-06-12,ACME,9\n2024-06-13,ACME,10\n{DAY},ACME,\n"})
    assert empty.evidence("ACME", "2024-06-13").facts["close"].value == 10
    evidence = empty.evidence("ACME", "2024-06-21")  # five sessions on: the 19th is a holiday
    assert evidence.facts["close"].period == "2024-06-13"
    assert "old_close" in {gap.code for gap in evidence.gaps}
    for day in ("2024-06-24", "2025-06-13"):
        with pytest.raises(CitedeskError, match=r"stale\. Pass --as-of 2024-06-13"):
            empty.evidence("ACME", day)


def test_twenty_sessions_come_from_the_calendar_and_not_the_rows(empty):
    load(empty, {"prices": prices("ACME", range(100, 130)).remove(pl.col("close").is_between(120, 122))})
    evidence = empty.evidence("ACME", DAY)
    assert values(evidence, "return_20d") == [pytest.approx(100 * (129 / 109 - 1))]
    assert [gap.details for gap in evidence.gaps if gap.code == "missing_bars"] == [{"count": "3"}]


def test_a_split_is_no_loss_and_scales_the_share_count(empty):
    load(
        empty,
        {"prices": prices("ACME", AS_TRADED), "split": SPLIT, "statements": STATEMENT.format("ACME", "")},
    )
    keys = ("close", "return_20d", "sma_50", "market_cap", "book_to_price")
    assert values(empty.evidence("ACME", "2024-06-07"), *keys) == [400, 0, 400, 40_000, 0.125]
    assert values(empty.evidence("ACME", DAY), *keys) == [100, 0, 100, 40_000, 0.125]


def test_adjusted_levels_are_labelled_until_the_split_is_known_and_then_undone(empty):
    yahoo = prices("ACME", [100] * 80).with_columns(adj_close=99)
    load(empty, {"prices": yahoo, "statements": STATEMENT.format("ACME", "")})
    before = empty.evidence("ACME", "2024-06-07")
    assert before.price_basis == "adjusted"
    assert values(before, "close", "pb_ratio", "book_to_price") == [100, None, None]
    assert "valuation_adjusted" in {gap.code for gap in before.gaps}
    load(empty, {"split": SPLIT})
    after = empty.evidence("ACME", "2024-06-07")
    assert after.price_basis == "traded"
    assert values(after, "close", "pb_ratio") == [400, 8]


def test_a_split_that_the_prices_do_not_show_is_no_gain(empty):
    load(empty, {"prices": prices("ACME", [100] * 80), "split": SPLIT})
    assert values(empty.evidence("ACME", DAY), "return_20d") == [0]


def test_a_jump_like_an_unrecorded_split_is_a_gap(empty):
    load(empty, {"prices": prices("ACME", AS_TRADED)})
    assert [gap.details for gap in empty.evidence("ACME", DAY).gaps if gap.code == "price_jump"] == [
        {"day": "2024-06-10"}
    ]


def test_later_bars_on_another_basis_do_not_relabel_the_past(empty):
    load(empty, {"old": prices("ACME", [75] * 60)})
    before = empty.evidence("ACME", "2024-05-01")
    load(empty, {"new": prices("ACME", [300] * 5)})
    assert empty.evidence("ACME", "2024-05-01") == before


@pytest.mark.parametrize("order", [1, -1])
def test_series_on_different_bases_are_never_spliced(empty, order):
    files = {"traded": prices("ACME", [300.35] * 30, "2024-05-31"), "adjusted": prices("ACME", [75.09] * 30)}
    for name in [*files][::order] * 2:
        load(empty, {name: files[name]})
    early, late = empty.evidence("ACME", "2024-05-31"), empty.evidence("ACME", DAY)
    assert early.price_basis == "traded"
    assert values(early, "close", "return_20d") == [300.35, 0]
    assert late.price_basis == "adjusted"
    assert values(late, "close", "return_20d") == [75.09, 0]


@pytest.mark.parametrize(("currency", "ratio"), [("GBP", 0.05), ("", 0.05), ("USD", None)])
def test_pence_are_converted_and_other_currencies_withheld(empty, currency, ratio):
    load(
        empty,
        {
            "prices": f"date,ticker,close\n{DAY},OCDO.L,250\n",
            "statements": STATEMENT.format("OCDO.L", currency),
        },
    )
    evidence = empty.evidence("OCDO.L", DAY)
    assert evidence.cutoff.hour == 15
    assert evidence.cutoff.minute == 30
    assert values(evidence, "pb_ratio") == [ratio]


def test_the_universe_leaves_out_indices_benchmarks_and_stale_stocks(workspace):
    others = [
        prices("^IDX", np.linspace(100, 110, 21)),
        prices("SPY", range(100, 121)),
        prices("GONE", [5], "2024-01-05"),
    ]
    load(workspace, {"others": pl.concat(others)})
    evidence = workspace.evidence("ACME", DAY, benchmark="SPY")
    assert evidence.universe == TICKERS
    assert values(evidence, "market_return_20d") == [20]
    assert "^IDX" not in workspace.evidence("^IDX", DAY).universe
    few = workspace.evidence("ACME", DAY, universe=["ACME", "BOLT"])
    assert few.rule.basis == "own_history"
    assert values(few, "market_return_20d") == [None]


def test_crypto_trades_every_day(empty):
    load(empty, {"prices": "date,ticker,close\n2024-06-15,BTC-USD,1\n2024-06-16,BTC-USD,2\n"})
    assert values(empty.evidence("BTC-USD", "2024-06-15"), "close") == [1]


def test_calendar_knows_holidays():
    assert [day.day for day in sessions("2025-01-08", "2025-01-13")] == [8, 10, 13]


def test_data_shows_coverage_and_flaws(empty, cli):
    assert "citedesk fetch" in cli("data").out
    bars = [
        prices("GAPS", range(50, 80)).gather_every(2, 1),
        prices("OLD", [5, 6], "2024-01-05"),
        prices("HALF", [100, 101, 50, 51]),
    ]
    load(empty, {"prices": pl.concat(bars), "s": "ticker,period_end,revenue\nHALF,2023-12-31,5\n"})
    found = cli("data", "--json").json
    assert found["tickers"]["OLD"] == {
        "prices": {"rows": 2, "count": 2, "first": "2024-01-04", "last": "2024-01-05"}
    }
    assert [(flaw["ticker"], flaw["code"]) for flaw in found["flaws"]] == [
        ("GAPS", "missing_sessions"),
        ("HALF", "unrecorded_split"),
        ("HALF", "assumed_dates"),
        ("OLD", "stale"),
    ]
    assert "2024-06-13 (2:1)" in cli("data", "half").out


@pytest.mark.parametrize(
    ("ticker", "company", "currency", "market_cap"),
    [
        ("OCDO.L", "Ocado,", "GBP", 2_000),
        ("NPN.JO", "Naspers,", "ZAR", 2_000),
        ("OCDO.L", "Ocado,", "USD", "valuation_currency"),
        ("TSM", "Taiwan Semiconductor ADR,", "USD", "valuation_receipt"),
        ("TSM", "Taiwan Semiconductor ADR,5", "USD", 40_000),
    ],
)
def test_a_price_in_other_units_than_the_statements(empty, ticker, company, currency, market_cap):
    statement = f"ticker,period_end,filed,equity,shares,currency\n{ticker},2024-03-31,2024-05-01,500,1000,{currency}\n"
    load(
        empty,
        {"p": prices(ticker, [200]), "s": statement, "c": f"ticker,name,adr_ratio\n{ticker},{company}\n"},
    )
    evidence = empty.evidence(ticker, DAY)
    if isinstance(market_cap, str):
        assert "market_cap" not in evidence.facts
        assert market_cap in [gap.code for gap in evidence.gaps]
    else:
        assert evidence.facts["market_cap"].value == market_cap


def test_a_coin_trades_seven_days_a_week(empty):
    days = [date(2024, 6, 16) - timedelta(n) for n in range(60)]
    load(empty, {"BTC": pl.DataFrame({"date": days, "close": [100.0, 101.0] * 30})})
    evidence = empty.evidence("BTC", "2024-06-16")
    assert evidence.exchange == "24/7"
    assert evidence.facts["return_20d"].period == "2024-05-27/2024-06-16"
    assert evidence.facts["volatility_20d"].value == pytest.approx(0.995 * (365 * 20 / 19) ** 0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("written", "symbol"),
    {
        "AAPL:US": "AAPL",
        "LON:BP": "BP.L",
        "SP:SPX": "^GSPC",
        "NASDAQ:NDX": "^NDX",
        "SP:OEX": "^OEX",
        "D05 SP Equity": "D05.SI",
        "BP/ LN Equity": "BP.L",
        "BME:SAN": "SAN.MC",
        "NYSE:SM": "SM",
        "BRK B": "BRK-B",
    }.items(),
)
def test_a_symbol_with_its_market(written, symbol):
    assert normalize(written) == symbol
