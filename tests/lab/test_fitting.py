"""The fitted strategy learns only from the past, and trades only where that pays."""

from dataclasses import replace
from datetime import UTC, datetime, time

import numpy as np
import polars as pl
import pytest

from citedesk import CitedeskError, Workspace
from citedesk.cli.lab import own_signals
from citedesk.flows.backtest.own_signals import OwnStrategies
from citedesk.lab.fitting.trading import rebalance
from citedesk.lab.panel import build_panel
from citedesk.settings.backtest import BacktestOptions
from citedesk.signals.fitted import expected_gains, fitted_sides, part_scores
from tests.lab import test_several_exchanges as several
from tests.lab.helpers import QUICK
from tests.support.markets import load, sessions

DAYS = sessions("2022-01-03", "2023-09-29")
STOCKS = [f"S{letter}" for letter in "ABCDEFGHIJKLMNOP"]


def random_market(seed):
    """Return bars with opening gaps, posts, and a signal of one's own, each with a `date`."""
    random, shape = np.random.default_rng(seed), (len(STOCKS), len(DAYS))
    closes = 50 * np.exp(random.normal(0, 0.01, shape).cumsum(axis=1))
    return pl.DataFrame(
        {
            "date": DAYS * len(STOCKS),
            "ticker": np.repeat(STOCKS, len(DAYS)),
            "open": (closes * np.exp(random.normal(0, 0.01, shape))).ravel(),
            "close": closes.ravel(),
            "mine": random.normal(size=closes.size),
            "mood": random.choice(["looks strong", "is weak", ""], closes.size, p=[0.05, 0.05, 0.9]),
        }
    )


def stored(home, rows):
    posts = [
        (datetime.combine(day, time(15), UTC), f"${ticker} {mood} on {day}", 400)
        for day, ticker, mood in rows.filter(pl.col("mood") != "").select("date", "ticker", "mood").rows()
    ]
    tables = {
        "prices": rows.select("date", "ticker", "open", "close"),
        "posts": pl.DataFrame(posts, ["published_at", "text", "account_age_days"], orient="row"),
    }
    load(workspace := Workspace(home), tables)
    return workspace


def experiment_on(workspace, signals=None, **settings):
    options = BacktestOptions(**{"fit": True} | settings)
    panel = build_panel(workspace._runtime.present(), options)
    return OwnStrategies.of(None, None, signals).experiment_on(panel, options)


def varied(experiment, **settings):
    return experiment.with_options(BacktestOptions(**{"fit": True} | settings))


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("fit"), random_market(0))


@pytest.fixture(scope="module")
def planted(market):
    """The signal `good` foretells some of the next return, `bad` does so backwards, and `noise` does not."""
    plain = experiment_on(market)
    good, bad, noise = np.random.default_rng(1).normal(size=(3, *plain.panel.live.shape))
    panel = replace(plain.panel, returns=plain.panel.returns + 0.01 * (good - bad)[:-1])
    return replace(plain, panel=panel, named={"good": good, "bad": bad, "noise": noise})


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_after_a_date_changes_a_weight_or_a_position_up_to_it(tmp_path, seed):
    random = np.random.default_rng(seed)
    fridays = [day for day in DAYS[300:-40] if day.weekday() == 4]
    cut = fridays[random.integers(len(fridays))]
    at, date, ticker = DAYS.index(cut), pl.col("date"), pl.col("ticker")
    # Two stocks are halted across the date. In the other future one never trades again, and a new one lists.
    halted = ((ticker == "SA") & date.is_between(DAYS[at - 7], DAYS[at + 9])) | (
        (ticker == "SB") & date.is_between(DAYS[at - 13], DAYS[at + 3])
    )
    one = random_market(seed).filter(~halted)
    later = random_market(seed + 100).filter(~halted, date > cut)
    other = pl.concat([one.filter(date <= cut), later.with_columns(ticker.replace("SA", "NEW"))])
    worlds = [(stored(tmp_path / str(n), rows), rows) for n, rows in enumerate((one, other))]

    for settings in (
        {},
        {"fill": "close", "long_only": True},
        {"every": "daily", "borrow_pct": 1},
        {"signal_weights": "mine=5,reversal=2"},
    ):
        past, future = [], []
        for workspace, rows in worlds:
            signals = {"mine": rows.select("date", "ticker", "mine")}
            experiment = experiment_on(workspace, signals, cost_bp=0.05, **settings)
            known = experiment.panel.days.index(cut) + 1
            columns = [experiment.panel.grid.companies.index(stock) for stock in STOCKS]
            positions = experiment.book_of("fitted")[:, columns]
            weights = np.array(list(experiment.fit.weights.values())).T
            assert positions[known - 1].any()
            past.append(np.hstack([weights, positions])[:known])
            future.append(positions[known])
        np.testing.assert_allclose(*past, rtol=0, atol=1e-12)
        assert not np.allclose(*future)


def test_on_several_exchanges_no_later_price_changes_a_position(tmp_path):
    # Tokyo is shut on this Friday and on the Monday after, and London on that Monday.
    cut = datetime(2024, 5, 3, 20, tzinfo=UTC)
    shock = pl.when(pl.col("closed") > cut).then(1 + pl.int_range(pl.len()) % 7 / 50).otherwise(1)
    rows = several.bars()
    worlds = [
        several.workspace_of(tmp_path / str(number), prices)
        for number, prices in enumerate((rows, rows.with_columns(pl.col("open", "close") * shock)))
    ]
    for settings in ({"fill": "close"}, {"every": "daily"}):
        runs = [experiment_on(world, signal_weights="reversal=9", **settings) for world in worlds]
        known = runs[0].panel.days.index(cut.date()) + 1
        one, other = (run.book_of("fitted") for run in runs)
        assert one[known - 1].any()
        np.testing.assert_array_equal(one[:known], other[:known])
        assert not np.allclose(one[known], other[known])


@pytest.mark.parametrize(("fill", "wait"), [("close", 1), ("next_open", 2)])
def test_a_return_is_learnt_from_at_the_first_decision_after_it_ends(market, fill, wait):
    plain = experiment_on(market, fill=fill)
    returns = plain.panel.returns.copy()
    returns[70] *= -1
    changed = replace(plain, panel=replace(plain.panel, returns=returns))
    differs = np.array(plain.fit.weights["reversal"]) != changed.fit.weights["reversal"]
    assert differs.argmax() == 70 + wait


def test_it_learns_each_signals_sign_and_shrinks_its_size(planted):
    weights = {name: values[-1] for name, values in planted.fit.weights.items()}
    true_weight = 100 * 0.01 / planted.panel.returns.std()
    assert 3 < weights["good"] < true_weight
    assert -true_weight < weights["bad"] < -3
    assert abs(weights["noise"]) < 2
    assert weights["news"] == 0
    assert planted.fit.without_data == ["value", "surprise", "news"]
    assert planted.fit.same_dates.fitted.sharpe_net > 3


def test_it_trades_less_as_costs_rise_and_at_last_not_at_all(planted):
    turnover = [varied(planted, cost_bp=bp).track_of("fitted").turnover.sum() for bp in (0, 10, 40, 1000)]
    assert turnover[0] > turnover[1] > turnover[2] > turnover[3] == 0
    assert not varied(planted, cost_bp=1000, long_only=True).book_of("fitted").any()


def test_the_book_is_balanced_or_long_only_and_minds_the_borrow_fee(planted):
    book = planted.book_of("fitted")
    assert not book[: planted.panel.days.index(planted.fit.first_traded)].any()
    np.testing.assert_allclose(book.sum(axis=1), 0, atol=1e-9)
    assert 0.5 < np.abs(book).sum(axis=1).max() <= 1 + 1e-9
    longs = varied(planted, long_only=True).book_of("fitted")
    assert longs.min() == 0
    assert longs[-1].sum() == pytest.approx(1)
    assert np.abs(varied(planted, borrow_pct=30).book_of("fitted")).sum() < 0.7 * np.abs(book).sum()


def test_no_small_change_improves_a_rebalanced_book():
    random, cost, borrowing = np.random.default_rng(0), 0.001, 0.0003
    for _ in range(10):
        gains, held = random.normal(0, 0.002, 12), random.normal(0, 0.08, 12)

        def worth(book, gains=gains, held=held):
            risk = np.abs(gains).sum() * (book**2).sum() / 2
            return gains @ book - risk - cost * np.abs(book - held).sum() + borrowing * book[book < 0].sum()

        best = rebalance(held, gains, cost, borrowing, long_only=False)
        for bought, sold in np.ndindex(12, 12):
            other = best.copy()
            other[bought] += 1e-4
            other[sold] -= 1e-4
            assert np.abs(other).sum() > 1 + 1e-9 or worth(other) <= worth(best) + 1e-15


def test_a_lasting_signal_is_worth_more_than_a_passing_one(planted):
    rule = varied(planted, signal_weights="momentum=1,reversal=1").fit.rule
    assert rule.gains_bp["momentum"] > 3 * rule.gains_bp["reversal"] > 0
    gains = expected_gains(rule, planted.panel.scores)
    assert set(fitted_sides(rule, gains)) == {-1, 0, 1}
    assert (fitted_sides(rule, gains) != 0).tolist() == (np.abs(gains) > 10).tolist()


def test_the_parts_add_up_to_the_analysts_scores(small):
    scores = experiment_on(small).panel.scores
    parts = part_scores(scores, -1)
    assert parts.any(axis=1).all()
    np.testing.assert_allclose(np.add.reduceat(parts, [0, 2, 4, 5]).T, scores.values[-1], atol=1e-12)


def test_held_out_returns_teach_nothing(planted):
    day = planted.panel.days[70]
    fit = varied(planted, holdout=day).fit
    assert fit.weights["good"][:71] == planted.fit.weights["good"][:71]
    assert set(fit.weights["good"][70:]) == {fit.weights["good"][70]}
    assert fit.rule.trained_until.date() == fit.learnt_until == day


def test_a_backtest_reports_the_fit_beside_the_rule_on_the_same_dates(market):
    mine = random_market(0).select("date", "ticker", "mine")
    result = market.backtest(fit=True, cost_bp=1, signals={"mine": mine, "reversal": mine}, **QUICK)
    assert result.subject == "fitted"
    assert {"mine", "reversal"} <= result.strategies.keys() & result.signals.keys()
    assert {"mine", "reversal", "built_in_reversal"} <= result.fit.weights.keys()
    for name in ("fitted", "rule"):
        net = result.returns().filter(pl.col("date") >= result.fit.first_traded, strategy=name)["net"]
        reported = result.to_json()["fit"]["same_dates"][name]["sharpe_net"]
        assert reported == pytest.approx(net.mean() / net.std() * 52**0.5)
    assert result.weights().filter(strategy="fitted")["date"].min() == result.fit.first_traded


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"fit": True, "universe": STOCKS[:4]}, "needs 10 that trade at once, and this has 4"),
        ({"fit": True, "start": "2023-01-01"}, "needs 54 weekly returns"),
        ({"fit": True, "holdout": "2022-09-01"}, "Move --holdout later"),
        ({"signal_weights": "valu=1"}, "'valu', which is no signal. Use value, "),
        ({"signal_weights": "value"}, "as in value=1"),
        ({"signal_weights": "value=0"}, "are all 0"),
        ({"signal_weights": "value=nan"}, "finite"),
        ({"save_rule": "mine"}, "Add --fit"),
        ({"save_rule": "mine", "fit": True, "signal": len}, "cannot compute your own"),
        ({"signals": {"rule": len}}, "the lab's own"),
        ({"signals": {"<b>": len}}, "Start with a letter"),
        ({"signals": {"mine": {"date": DAYS[:1], "NOPE": [1]}}}, "The signal mine: "),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_reason(market, settings, words):
    with pytest.raises(CitedeskError, match=words):
        market.backtest(**settings)


def test_weights_set_by_hand_are_kept_and_can_be_saved(market):
    result = market.backtest(signal_weights={"technical": 2, "reversal": -1}, save_rule="hand", **QUICK)
    rule = market.rules.show("hand").rule
    assert rule == result.fit.rule
    assert {name: weight for name, weight in rule.weights.items() if weight} == {
        "momentum": 2,
        "reversal": -1,
    }
    with pytest.raises(CitedeskError, match="already a saved rule"):
        market.backtest(fit=True, save_rule="hand")


def test_signal_flags_are_named_by_the_user_or_after_their_functions():
    assert own_signals(["a.py:f"]) == {"signal": "a.py:f"}
    assert own_signals(["a.py:f", "slow=b.py:f"]) == {"signals": {"f": "a.py:f", "slow": "b.py:f"}}
    with pytest.raises(CitedeskError, match="Two signals are named f"):
        own_signals(["a.py:f", "b.py:f"])
