from datetime import date

import polars as pl
import pytest

from tests.support.markets import DAY, load, prices


def test_the_markets_levels_agree_with_its_return_and_end_at_the_cutoff(workspace):
    evidence = workspace.evidence("ACME", DAY)
    levels = list(evidence.market.levels.values())
    assert (max(evidence.market.levels), len(levels), levels[0]) == (evidence.as_of, 253, 100)
    assert 100 * (levels[-1] / levels[-21] - 1) == pytest.approx(
        evidence.facts["market_return_20d"].value, abs=1e-3
    )
    assert [one.day for one in evidence.report_days][-2:] == [date(2024, 1, 31), date(2024, 5, 1)]


def test_a_benchmark_is_the_market_of_others_and_not_its_own(empty):
    load(empty, {"prices": pl.concat([prices("ACME", [10] * 30), prices("^GSPC", [50] * 29 + [55])])})
    market = empty.evidence("ACME", DAY).market
    assert (market.name, len(market.levels), market.levels[date.fromisoformat(DAY)]) == ("^GSPC", 30, 110)
    assert empty.evidence("^GSPC", DAY).market is None
