"""Stocks on several exchanges are tested together, in one currency, and never on what was still to come."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.lab.left_out import left_out
from citedesk.lab.panel import build_panel
from citedesk.market.asof import AsOf
from citedesk.market.calendar import build_calendar, moment_of
from citedesk.market.store import Store
from citedesk.settings.backtest import BacktestOptions
from tests.support.markets import load

FIRST, LAST = date(2024, 1, 2), date(2024, 5, 31)
"""The span has Easter, Golden Week, and the weeks in which the clocks change on different days."""
HOURS = {
    "XNYS": ("America/New_York", time(9, 30)),
    "XLON": ("Europe/London", time(8)),
    "XTKS": ("Asia/Tokyo", time(9)),
    "XNZE": ("Pacific/Auckland", time(10)),
}
STOCKS = {f"U{n}": "XNYS" for n in range(5)} | {f"L{n}.L": "XLON" for n in range(3)}
STOCKS |= {"1111.T": "XTKS", "2222.T": "XTKS", "N.NZ": "XNZE"}
RATES = {"GBPUSD=X": 1.25, "JPY=X": 150, "NZDUSD=X": 0.6, "EURUSD=X": 1.1}


@cache
def bars():
    """Every series, with the moments at which each bar opened and closed. L2.L is delisted in April."""
    random, rows = np.random.default_rng(3), []
    for ticker, exchange in (STOCKS | dict.fromkeys(RATES, "24/5")).items():
        calendar, close = build_calendar(exchange), RATES.get(ticker, 500)
        zone, hour = HOURS.get(exchange, ("UTC", time(0)))
        last = date(2024, 4, 10) if ticker == "L2.L" else LAST
        for session in np.flatnonzero((calendar.days >= FIRST) & (calendar.days <= last)):
            opening, close = close * np.exp(np.cumsum(random.normal(0, 0.01, 2)))
            day = calendar.day(session)
            opened = datetime.combine(day, hour, ZoneInfo(zone)).astimezone(UTC)
            rows.append((ticker, day, opening, close, opened, moment_of(calendar.closes[session])))
    return pl.DataFrame(rows, ["ticker", "date", "open", "close", "opened", "closed"], orient="row")


def workspace_of(home, rows, **tables):
    workspace = Workspace(home)
    load(workspace, {"prices": rows.drop("opened", "closed"), **tables})
    return workspace


def panel_of(workspace, **options):
    market = AsOf(Store(workspace.home / "store").snapshot(), datetime(2025, 1, 1, tzinfo=UTC))
    return build_panel(market, BacktestOptions(**options))


STATEMENTS = """ticker,period_start,period_end,filed,equity,shares_diluted,currency
L0.L,2023-10-01,2023-12-31,2024-01-10,400000000,100000000,USD
L1.L,2023-10-01,2023-12-31,2024-01-10,400000000,100000000,GBP
U0,2023-10-01,2023-12-31,2024-01-10,40000000000,100000000,CHF
"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return workspace_of(tmp_path_factory.mktemp("world"), bars(), statements=STATEMENTS)


@cache
def series(ticker):
    return bars().filter(ticker=ticker).rows(named=True)


def last_close(ticker, moment):
    return [bar["close"] for bar in series(ticker) if bar["closed"] <= moment][-1]


def worth(ticker, price, moment, base):
    if ticker.endswith(".L"):
        price *= last_close("GBPUSD=X", moment) / 100
    elif ticker.endswith(".T"):
        price /= last_close("JPY=X", moment)
    elif ticker.endswith(".NZ"):
        price *= last_close("NZDUSD=X", moment)
    return price / last_close("EURUSD=X", moment) if base == "EUR" else price


def filled_at(ticker, moment, fill, base):
    for bar in series(ticker):
        if fill == "next_open" and bar["opened"] > moment:
            return worth(ticker, bar["open"], bar["opened"], base)
        if fill == "close" and bar["closed"] >= moment:
            return worth(ticker, bar["close"], bar["closed"], base)
    return worth(ticker, bar["close"], bar["closed"], base)


@pytest.mark.parametrize(
    ("every", "fill", "base"),
    [("weekly", "next_open", None), ("daily", "next_open", "EUR"), ("weekly", "close", "EUR")],
)
def test_returns_match_a_computation_bar_by_bar(world, every, fill, base):
    panel = panel_of(world, every=every, fill=fill, currency=base, start="2024-01-05")
    stocks = bars().filter(pl.col("ticker").is_in(list(STOCKS)))
    moments = [stocks.filter(date=day)["closed"].max() for day in panel.days]
    fills = np.array([[filled_at(t, moment, fill, base) for t in panel.grid.companies] for moment in moments])
    assert (panel.currency, len(panel.grid.companies)) == (base or "USD", len(STOCKS))
    assert list(map(moment_of, panel.scores.timeline.cutoffs)) == moments
    assert panel.returns == pytest.approx(fills[1:] / fills[:-1] - 1, abs=1e-9)
    # Only Tokyo trades on Good Friday, which ends its week. Days are counted in New York.
    assert (date(2024, 3, 29) in panel.days) == (every == "weekly")


def test_a_signal_is_measured_from_no_price_before_its_decision(world):
    panel = panel_of(world)
    row = panel.days.index(date(2024, 2, 2))
    start, end = map(moment_of, panel.scores.timeline.cutoffs[row : row + 2])
    found = dict(zip(panel.grid.companies, panel.close_returns[row], strict=True))
    london = worth("L0.L", last_close("L0.L", end), end, None) / filled_at("L0.L", start, "next_open", None)
    assert found["L0.L"] == pytest.approx(london - 1)
    assert found["U0"] == pytest.approx(last_close("U0", end) / last_close("U0", start) - 1)


@pytest.mark.parametrize(("every", "day"), [("weekly", date(2024, 3, 29)), ("daily", date(2024, 2, 6))])
def test_nothing_after_a_decision_changes_what_was_known_by_it(world, tmp_path, every, day):
    before = panel_of(world, every=every)
    known = before.days.index(day) + 1
    later = pl.col("closed") > moment_of(before.scores.timeline.cutoffs[known - 1])
    noise = pl.Series(np.random.default_rng(known).uniform(0.9, 1.1, len(bars())))
    changed = bars().with_columns(pl.col("open", "close") * pl.when(later).then(noise).otherwise(1))
    filed = f"L0.L,2023-11-01,2024-01-31,{day + timedelta(1)},900000000,100000000,USD\n"
    after = panel_of(workspace_of(tmp_path, changed, statements=STATEMENTS + filed), every=every)
    for name, values in vars(before.scores.inputs).items():
        np.testing.assert_array_equal(getattr(after.scores.inputs, name)[:known], values[:known])
    np.testing.assert_array_equal(after.scores.values[:known], before.scores.values[:known])
    np.testing.assert_array_equal(after.close_returns[: known - 1], before.close_returns[: known - 1])
    assert not np.array_equal(after.scores.values[known], before.scores.values[known])


def test_ending_at_any_decision_gives_the_same_scores_and_known_returns(world):
    whole = panel_of(world)
    for last in range(2, len(whole.days), 3):
        part = panel_of(world, end=whole.days[last])
        np.testing.assert_array_equal(part.scores.values, whole.scores.values[: last + 1])
        ended = whole.fills_known[1 : last + 1] <= whole.scores.timeline.cutoffs[last]
        assert ended.any()
        np.testing.assert_array_equal(part.returns[ended], whole.returns[:last][ended])


def test_book_to_price_is_in_one_currency(world):
    panel = panel_of(world)
    moment = moment_of(panel.scores.timeline.cutoffs[5])
    found = dict(zip(panel.grid.companies, panel.scores.inputs.book_to_price[5], strict=True))
    assert found["L0.L"] == pytest.approx(4 / worth("L0.L", last_close("L0.L", moment), moment, None))
    assert found["L1.L"] == pytest.approx(400 / last_close("L1.L", moment))
    assert np.isnan(found["U0"])
    assert "(1): U0. Get it with `citedesk fetch CHFUSD=X`" in list(left_out(panel, BacktestOptions()))[-1]


def test_one_exchange_gives_the_same_returns_converted_or_not(world):
    universe = ["U0", "U1", "U2"]
    own, converted = panel_of(world, universe=universe), panel_of(world, universe=universe, currency="USD")
    assert own.currency is None
    assert converted.returns == pytest.approx(own.returns, abs=1e-12)
    assert converted.close_returns == pytest.approx(own.close_returns, abs=1e-12)


def test_stocks_without_rates_throughout_are_left_out_and_named(tmp_path):
    ticker, day = pl.col("ticker"), pl.col("date")
    rows = bars().remove(ticker == "JPY=X").remove(ticker == "GBPUSD=X", day > date(2024, 4, 30))
    workspace = workspace_of(tmp_path, rows)
    result = workspace.backtest(runs=1, rounds=1)
    warnings = " ".join(result.verdict.warnings)
    assert result.stocks == 7  # L2.L was delisted while there were still rates
    assert "(2): L0.L,L1.L. Rates from GBP to USD are missing between 2024-05-09 and 2024-05-31" in warnings
    assert "(2): 1111.T,2222.T. Rates from JPY" in warnings
    assert "citedesk fetch JPYUSD=X" in warnings
    assert "Returns are in USD, unhedged, for the stocks on XNYS (5), " in warnings
    assert "L0.L" in panel_of(workspace, end="2024-04-30").grid.companies
    with pytest.raises(CitedeskError, match="fetch CHFUSD=X"):
        panel_of(workspace, currency="CHF")


def test_a_stock_waits_for_its_first_rate(world):
    panel = panel_of(world, every="daily", universe=["U0", "L0.L"])
    assert panel.live[:2].tolist() == [[False, True], [True, True]]


def test_prices_can_be_had_in_the_base_currency(world):
    panel = panel_of(world)
    column, moment = panel.grid.companies.index("1111.T"), moment_of(panel.scores.timeline.cutoffs[3])
    expected = worth("1111.T", last_close("1111.T", moment), moment, None)
    assert panel.prices_in_base().close[panel.rows[3], column] == pytest.approx(expected)


def test_a_real_model_is_refused_a_mixed_universe(world, server):
    with pytest.raises(CitedeskError, match="stocks of one exchange"):
        world.backtest(universe=["U0", "L0.L"], max_calls=1, **server.options)
    assert not server.calls


def test_a_real_model_takes_the_largest_exchange(world, server):
    span = {"start": "2024-05-13", "pack": 5, "analysts": ["technical"], "runs": 1, "rounds": 1}
    result = world.backtest(max_calls=100, **span, **server.options)
    assert result.stocks == 5
    assert "pass --universe L0.L,L1.L,L2.L" in " ".join(result.verdict.warnings)


def test_a_fill_is_known_once_its_own_session_has_closed(world):
    panel = panel_of(world)
    row, column = panel.days.index(date(2024, 5, 3)), panel.grid.companies.index("1111.T")
    assert moment_of(panel.fills_known[row, column]) == datetime(2024, 5, 7, 6, tzinfo=UTC)
    benchmark = panel.benchmark_returns(panel.view.company("1111.T"), "next_open")
    assert benchmark == pytest.approx(panel.returns[:, column])
    assert panel.benchmark_returns(panel.view.company("L2.L"), "next_open") is None
