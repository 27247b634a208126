"""Identity, missing bars, splits and the price basis."""

import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from tests.support.markets import DAY, TICKERS, load, prices, sessions

STATEMENT = "ticker,period_end,filed,equity,shares_diluted,currency\n{},2023-12-31,2024-02-01,5000,100,{}\n"
SPLIT = "ticker,ex_date,split\nACME,2024-06-10,4:1\n"
AS_TRADED = [400.0] * 75 + [100.0] * 5


def values(evidence, *keys):
    return [evidence.facts[key].value if key in evidence.facts else None for key in keys]


@pytest.mark.parametrize(
    ("stored", "asked", "shown"),
    [
        ("BRK.B", "brk-b", "BRK-B"),
        ("brk-b", "$BRK/B", "BRK-B"),
        ("09992.HK", "9992.hk", "9992.HK"),
        ("NA", "na", "NA"),
    ],
)
def test_spellings_of_a_symbol(empty, stored, asked, shown):
    load(empty, {"prices": f"date,ticker,close\n{DAY},{stored},5\n"})
    assert empty.evidence(asked, DAY).ticker == shown


def test_an_unknown_or_unlisted_symbol_stops_before_any_call(workspace, server):
    with pytest.raises(CitedeskError, match=r"Did you mean ACME \(Acme Industries\)"):
        workspace.analyze("ACNE", DAY, **server.options)
    with pytest.raises(CitedeskError, match="No prices for 'ACME' on or before 2020-01-02") as caught:
        workspace.analyze("ACME", "2020-01-02", **server.options)
    assert (caught.value.code, server.calls) == ("unknown_ticker", [])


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
    assert (evidence.ticker, len(evidence.news), values(evidence, "return_5d")) == (
        "META",
        1,
        [pytest.approx(500 / 11)],
    )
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
    assert (evidence.facts["close"].period, "old_close" in {gap.code for gap in evidence.gaps}) == (
        "2024-06-13",
        True,
    )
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
    assert (before.price_basis, values(before, "close", "pb_ratio", "book_to_price")) == (
        "adjusted",
        [100, None, None],
    )
    assert "valuation_adjusted" in {gap.code for gap in before.gaps}
    load(empty, {"split": SPLIT})
    after = empty.evidence("ACME", "2024-06-07")
    assert (after.price_basis, values(after, "close", "pb_ratio")) == ("traded", [400, 8])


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
    assert (early.price_basis, values(early, "close", "return_20d")) == ("traded", [300.35, 0])
    assert (late.price_basis, values(late, "close", "return_20d")) == ("adjusted", [75.09, 0])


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
    assert (evidence.cutoff.hour, evidence.cutoff.minute, values(evidence, "pb_ratio")) == (15, 30, [ratio])


def test_the_universe_leaves_out_indices_benchmarks_and_stale_stocks(workspace):
    others = [
        prices("^IDX", np.linspace(100, 110, 21)),
        prices("SPY", range(100, 121)),
        prices("GONE", [5], "2024-01-05"),
    ]
    load(workspace, {"others": pl.concat(others)})
    evidence = workspace.evidence("ACME", DAY, benchmark="SPY")
    assert (evidence.universe, values(evidence, "market_return_20d")) == (TICKERS, [20])
    assert "^IDX" not in workspace.evidence("^IDX", DAY).universe
    few = workspace.evidence("ACME", DAY, universe=["ACME", "BOLT"])
    assert (few.rule.basis, values(few, "market_return_20d")) == ("own_history", [None])


def test_crypto_trades_every_day(empty):
    load(empty, {"prices": "date,ticker,close\n2024-06-15,BTC-USD,1\n2024-06-16,BTC-USD,2\n"})
    assert values(empty.evidence("BTC-USD", "2024-06-15"), "close") == [1]


def test_calendar_knows_holidays():
    assert [day.day for day in sessions("2025-01-08", "2025-01-13")] == [8, 10, 13]


def test_a_sliver_of_a_big_table_is_what_the_whole_gives(workspace, monkeypatch):
    whole = workspace.evidence("BOLT", DAY)
    monkeypatch.setattr("citedesk.market.store._BIG", 0)
    reopened = Workspace()
    assert [reopened.evidence("BOLT", DAY) for _ in range(5)] == [whole] * 5
