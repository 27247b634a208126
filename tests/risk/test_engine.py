import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citedesk.risk.engine import within_limits
from citedesk.risk.exposures import Exposures
from citedesk.settings.portfolio import Limits

SLACK = 1e-8
LOOSE = {
    "max_position": 1,
    "max_sector": 4,
    "max_gross": 4,
    "max_net": 4,
    "max_turnover": 8,
    "max_volatility": 3,
}


@st.composite
def cases(draw):
    count, random = draw(st.integers(1, 12)), np.random.default_rng(draw(st.integers(0, 2**32)))
    size = draw(st.sampled_from([0, 0.05, 0.3]))
    held = random.normal(size / 2, size, count) * (random.random(count) < 0.7)
    wanted = np.where(
        random.random(count) < 0.3, held, random.normal(0.1, 0.4, count) * (random.random(count) < 0.8)
    )
    stocks = Exposures(
        sector=random.integers(4, size=count),
        daily_value=random.choice([0, 0.5, 5, np.inf], count),
        moves=random.normal(0, 0.1, (20, count)),
        stale=random.random(count) < 0.1,
        restricted=random.random(count) < 0.1,
    )
    limits = {name: draw(st.sampled_from([0, 0.1, 0.3, 0.6, 1])) for name in (*LOOSE, "max_volume_share")}
    limits |= {name: LOOSE[name] for name in draw(st.sets(st.sampled_from(list(LOOSE))))}
    share = draw(st.sampled_from([None, random.uniform(0.0001, 0.05, count)]))
    return wanted, held, stocks, Limits(**limits, long_only=draw(st.booleans())), share


@settings(max_examples=1_000)
@given(cases())
def test_no_decision_and_no_holding_makes_it_break_a_limit(case):
    wanted, held, stocks, limits, share = case
    sized = within_limits(*case)
    weights = sized.weights

    def towards(measure, limit):
        assert np.all(measure(weights) <= np.maximum(limit, measure(held)) + SLACK)

    towards(lambda w: w, limits.max_position)
    towards(lambda w: -w, 0 if limits.long_only else limits.max_position)
    for side in (1, -1):
        towards(lambda w, side=side: side * w.sum(), limits.max_net)
    towards(lambda w: np.array([np.abs(w[stocks.sector == s]).sum() for s in (1, 2, 3)]), limits.max_sector)
    towards(lambda w: np.abs(w).sum(), limits.max_gross)
    towards(lambda w: np.linalg.norm(stocks.moves @ w), limits.max_volatility)
    trade, known = np.abs(weights - held), np.isfinite(stocks.daily_value)
    assert trade.sum() <= limits.max_turnover + SLACK
    assert np.all(trade[known] <= limits.max_volume_share * stocks.daily_value[known] + SLACK)
    assert not trade[stocks.stale | stocks.restricted].any()

    named = np.any([np.zeros(len(held), dtype=bool), *sized.cuts.values()], axis=0)
    assert np.all(named | (np.abs(weights - wanted) <= (1e-6 if share is None else share + 1e-6)))
    if share is not None:
        assert np.all((np.abs(trade / share - (trade / share).round()) < 1e-5) | (np.abs(weights) < SLACK))
    assert np.array_equal(within_limits(*case).weights, weights)


@pytest.mark.parametrize(
    ("limit", "value", "expected"),
    [
        ("max_position", 0.25, [0.25, 0.25, -0.2]),
        ("max_sector", 0.5, [0.2, 0.3, -0.2]),
        ("max_gross", 0.6, [0.2, 0.3, -0.1]),
        ("max_net", 0.3, [0.2, 0.3, -0.2]),
        ("max_turnover", 0.4, [0.2, 0.3, -0.1]),
        ("max_volume_share", 0.1, [0.1, 0.3, -0.1]),
        ("max_volatility", 0.1, [0.2, 0.3, -0.1]),
        ("long_only", True, [0.4, 0.4, 0]),
    ],
)
def test_each_limit_cuts_new_money_first_and_is_named(limit, value, expected):
    never = np.zeros(3, dtype=bool)
    stocks = Exposures(np.array([1, 1, 2]), np.ones(3), np.array([[0.5, 0, 0]]), never, never)
    limits = Limits(**LOOSE | {"long_only": False, "max_volume_share": 1, limit: value})
    sized = within_limits(np.array([0.4, 0.4, -0.2]), np.array([0, 0.2, 0]), stocks, limits)
    assert sized.weights.tolist() == pytest.approx(expected)
    assert list(sized.cuts) == [limit]
