"""Facts, scores and the rule are compared with arithmetic done the long way."""

import math
from statistics import NormalDist, mean, stdev

import numpy as np
import polars as pl
import pytest

from citedesk.settings.signals import SignalOptions
from citedesk.signals import indicators
from citedesk.signals.ranks import across_stocks
from citedesk.signals.rule import apply_rule
from citedesk.signals.tone import tones
from tests.support.markets import CUTOFF, DAY, TICKERS, full_market, load, prices

Z = NormalDist().inv_cdf


def g(values, ticker):
    return Z((sorted(values.values()).index(values[ticker]) + 0.5) / len(values))


def test_facts_and_scores(workspace):
    market = full_market()
    closes = {
        t: market["prices"].filter(pl.col("date") <= CUTOFF.date(), ticker=t)["close"].to_list()
        for t in TICKERS
    }
    filed = {t: market["statements"].filter(pl.col("filed") < CUTOFF.date(), ticker=t) for t in TICKERS}
    daily = {t: [b / a - 1 for a, b in zip(c[-21:-1], c[-20:], strict=True)] for t, c in closes.items()}
    changes = {t: rows["net_income"].diff(4).to_list()[-8:] for t, rows in filed.items()}
    sue = {t: c[-1] / stdev(c) for t, c in changes.items()}
    value = {t: filed[t]["equity"][-1] / 1e8 / closes[t][-1] for t in TICKERS}
    momentum = {t: c[-22] / c[-253] - 1 for t, c in closes.items()}
    last_week = {t: c[-1] / c[-6] - 1 for t, c in closes.items()}
    revenue = filed["ACME"]["revenue"]
    expected = {
        "return_20d": 100 * (closes["ACME"][-1] / closes["ACME"][-21] - 1),
        "volatility_20d": 100 * stdev(daily["ACME"]) * math.sqrt(252),
        "market_return_20d": 100
        * (math.prod(1 + mean(day) for day in zip(*daily.values(), strict=True)) - 1),
        "sma_200": mean(closes["ACME"][-200:]),
        "revenue": revenue[-1],
        "revenue_growth": 100 * (revenue[-1] / revenue[-5] - 1),
        "pe_ratio": closes["ACME"][-1] * 1e8 / filed["ACME"]["net_income"][-4:].sum(),
        "days_since_report": 44,
        "score_fundamental": g(value, "ACME") + g(sue, "ACME") * math.exp(-44 / 45),
        "score_technical": g(momentum, "ACME") - g(last_week, "ACME"),
    }
    facts = workspace.evidence("ACME", DAY).facts
    assert {key: facts[key].value for key in expected} == pytest.approx(expected)


def test_ties_take_their_mean_rank_and_gaps_stay_gaps():
    scores = across_stocks(np.array([[3, 1, np.nan, 3 + 1e-12, 2]]))
    np.testing.assert_allclose(scores[0], [Z(3 / 4), Z(0.5 / 4), np.nan, Z(3 / 4), Z(1.5 / 4)])


@pytest.mark.parametrize(
    ("scores", "seated", "side"),
    [
        ([0.75, 0.75, 0.75, 0.75], 4, 1),
        ([0.74, 0.75, 0.75, 0.75], 4, 0),
        ([-1, -1, -1, 0], 4, -1),
        ([9, 0, 0, 0], 4, 0),  # clipped to 2
        ([2, 2, 2, -1], 4, 0),  # they disagree
        ([1, 0.6, 0, 0], 2, 1),  # an empty seat does not dilute
    ],
)
def test_the_rule(scores, seated, side):
    assert (
        apply_rule(
            np.array([[scores]], dtype=float), np.arange(4)[None] < seated, SignalOptions()
        ).sides.item()
        == side
    )


def test_with_nobody_seated_the_rule_has_no_answer(empty):
    load(empty, {"prices": prices("ACME", [5])})
    assert empty.evidence("ACME", DAY).rule.model_dump(include={"action", "seated"}) == {
        "action": None,
        "seated": 0,
    }
    assert empty.analyze("ACME", DAY).outcome == "abandoned"


def test_with_little_past_news_and_posts_score_twice_their_mean(empty):
    posts = [
        ("$ACME buy, strong", 99),
        ("$ACME buyer beware", 99),
        ("$ACME sell", 60),
        ("$ACME $B $C $D sell", 99),
    ]
    tables = {
        "prices": prices("ACME", range(1, 30)),
        "lexicon": "word,category\ngood,positive\nbad,negative\n",
        "news": "ticker,published_at,headline,body\nACME,2024-06-13T10:00Z,Not good,Good or bad\n",
        "posts": "published_at,text,account_age_days\n"
        + "".join(f'2024-06-13T10:00Z,"{t}",{a}\n' for t, a in posts),
    }
    load(empty, tables)
    scores = empty.evidence("ACME", DAY).rule.scores
    assert scores["news"] == 2 * (2 - 1) / (2 + 1 + 1)
    assert scores["sentiment"] == 2 * (1 + 0) / 2


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Acme beats estimates", 1),
        ("Acme's loss narrows", 1),
        ("Acme's loss widens", -1),
        ("Acme posts a loss", -1),
        ("Acme cuts costs", 1),
        ("Acme does not improve", -1),
        ("Acme se desploma", -1),
        ("Acme reduce pérdidas", 1),
        ("Acme to set up a plant", 0),
        ("", 0),
    ],
)
def test_built_in_tone(text, sign):
    assert np.sign(tones(pl.Series([text]))[0]) == sign


def test_indicators_on_a_series_small_enough_to_follow():
    close = np.array([10.0, 11, 13, 12, 15])
    high, low, volume = close + 1, close - 1, np.array([1.0, 1, 2, 3, 4])
    nan = np.nan
    np.testing.assert_allclose(indicators.ema(close, 3), [nan, nan, 34 / 3, 35 / 3, 40 / 3])
    np.testing.assert_allclose(indicators.rsi(close, 3), [nan, nan, nan, 75, 1500 / 17])
    np.testing.assert_allclose(indicators.atr(high, low, close, 3), [nan, nan, nan, 7 / 3, 26 / 9])
    assert indicators.vwma(close, volume, 2)[-1] == pytest.approx((36 + 60) / 7)
    assert indicators.mfi(high, low, close, volume, 3)[-1] == pytest.approx(100 * 86 / 122)
    assert [band[-1] for band in indicators.bollinger(close, 2)] == [10.5, 13.5, 16.5]
    line, signal = indicators.macd(np.arange(60.0))
    assert (line[-1], signal[-1]) == pytest.approx((7, 7))  # the averages lag a ramp by 5.5 and 12.5
