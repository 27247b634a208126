"""The sample market has what it promises, and the lab finds only what was planted."""

import numpy as np
import polars as pl
import pytest

from citedesk import write_sample
from citedesk.market.schema import NEWS
from citedesk.records.evidence import ANALYSTS
from tests.lab.helpers import QUICK
from tests.support.markets import sample


@pytest.mark.parametrize(("effects", "least", "most"), [(0, 0, 1), (8, 9, 10)])
def test_the_verdict_finds_an_edge_only_where_one_is_planted(tmp_path, effects, least, most):
    markets = (
        sample(tmp_path / str(seed), companies=60, years=3, effects=effects, seed=seed) for seed in range(10)
    )
    results = [
        market.backtest(cost_bp=10 if effects else 0, **QUICK) for market in markets
    ]  # costs would hide a false edge
    assert least <= [result.verdict.finding for result in results].count("edge") <= most
    for name in ANALYSTS:
        ics = [result.signals[name].ic for result in results]
        if effects:
            assert min(ics) > 0
        else:
            assert abs(np.mean(ics)) < 0.011  # three standard errors


def test_the_sample_is_seeded_and_has_what_it_promises(small, tmp_path):
    files = {
        path.stem.removeprefix("made-up-"): pl.read_parquet(path)
        for path in write_sample(tmp_path, companies=40, years=3)
    }
    assert all(
        table.equals(pl.read_parquet(small.home / "sample" / f"made-up-{name}.parquet"))
        for name, table in files.items()
    )
    assert len(files["symbols"]) == 2
    assert files["actions"]["split"].count() == 2
    result = small.backtest(**QUICK)
    assert result.delisted == 1
    assert result.made_up
    assert 0.42 < result.signals["news"].coverage < 0.58
    marked = (
        small._runtime.present()
        .rows(NEWS)
        .join(files["news"], on="id")
        .select(found=pl.col("copy_of").is_not_null(), true=pl.col("true_copy_of").is_not_null())
    )
    assert marked.filter("found")["true"].mean() > 0.95
    assert marked.filter("true")["found"].mean() > 0.85
