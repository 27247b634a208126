"""Worked examples from Bailey and López de Prado (2012, 2014) and Lo (2002), and the desk's odds."""

import math

import numpy as np
import pytest

from citedesk.lab import statistics as s
from citedesk.lab.odds import decision_odds
from citedesk.lab.simulation import read_once


def test_probabilistic_sharpe():
    assert s.probabilistic_sharpe(1.585 / math.sqrt(12), 24, -2.448, 10.164) == pytest.approx(
        0.913234, abs=1e-6
    )


@pytest.mark.parametrize(
    ("trials", "skew", "kurtosis", "expected"),
    [(100, -3, 10, 0.9004), (46, -3, 10, 0.9505), (88, 0, 3, 0.9505)],
)
def test_deflated_sharpe(trials, skew, kurtosis, expected):
    hurdle = s.lucky_sharpe(trials, 0.5 / 250)
    assert s.probabilistic_sharpe(2.5 / math.sqrt(250), 1250, skew, kurtosis, hurdle) == pytest.approx(
        expected, abs=5e-5
    )
    assert s.lucky_sharpe(100, 0.5 / 250) == pytest.approx(0.113172, abs=1e-6)


@pytest.mark.parametrize(("year", "years"), [(250, 2.731188), (52, 2.828834)])
def test_track_record_needed(year, years):
    assert s.periods_needed(2 / math.sqrt(year), 0, 3, 1 / math.sqrt(year)) / year == pytest.approx(
        years, abs=1e-6
    )


def test_standard_error():
    assert [round(s.sharpe_error(ratio, 60), 3) for ratio in (1.5, 3)] == [0.188, 0.303]


def test_pbo_is_a_half_for_noise_and_nothing_for_a_dominant_strategy():
    samples = np.random.default_rng(0).normal(size=(40, 320, 10))
    assert np.mean([s.overfit_probability(sample) for sample in samples]) == pytest.approx(0.5, abs=0.08)
    assert s.overfit_probability(samples[0] + np.eye(10)[3]) == 0


def test_the_bootstrap_interval_covers_the_mean():
    intervals = [
        s.mean_interval(sample, draws=400) for sample in np.random.default_rng(0).normal(1, 1, (200, 365))
    ]
    assert 0.9 <= np.mean([low < 1 < high for low, high in intervals]) <= 0.99


@pytest.mark.parametrize("seats", [[1, 1, 1, 1], [0, 1, 0, 1], [1, 0, 1, 1], [0, 1, 0, 0]])
def test_tabulated_odds_match_drawing_every_reading(seats):
    random, draws, seated = np.random.default_rng(0), 20_000, np.array([seats], dtype=bool)
    scores = np.array([[[1, 0.9, 0, 1.2], [-2.5, -1, 0.8, -0.4], [0.3, 1.9, 2.2, -1.3], [0, 0, 0, 0]]])
    settings = [(1, True), (1, False), (3, True), (10, True)]
    odds = decision_odds(scores, seated, settings, [0.75, 0.25], 1.25)
    for rounds, filtered in settings:
        ratings = read_once(np.broadcast_to(scores[0][:, seated[0]], (rounds, draws, 4, sum(seats))), random)
        verdict, calm = ratings.mean(axis=(0, 3)).round(9), (ratings[0].std(axis=2) < 1.25) | (not filtered)
        drawn = [[((side * verdict >= bar) & calm).mean(axis=0) for side in (1, -1)] for bar in (0.75, 0.25)]
        np.testing.assert_allclose(odds[rounds, filtered][:, :, 0], drawn, atol=0.015)
