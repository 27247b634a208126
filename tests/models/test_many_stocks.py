"""However many stocks there are, Anthropic is sent no more schemas than one stock needs."""

import json
from datetime import date, timedelta

from citedesk import Workspace
from tests.support.markets import sample
from tests.support.model_server import varied


def test_twenty_tickers_and_an_unpacked_backtest_need_the_schemas_of_one(tmp_path, server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    market = sample(tmp_path / "market", companies=22, years=2)
    claude = {"model": "anthropic:claude-sonnet-5-5", "base_url": server.url}
    workspace = Workspace(market.home, **claude)
    server.behave = varied
    day = date(2025, 12, 19)
    results = workspace.analyze_many(as_of=day, analysts="technical")
    assert [result.outcome for result in results].count("published") >= 20
    for_all = set(server.rules.compiled)
    server.rules.compiled.clear()
    workspace.analyze(results[0].ticker, day, analysts="technical")
    assert set(server.rules.compiled) == for_all

    tickers = [result.ticker for result in results[:2]]
    span = {"start": day - timedelta(21), "end": day}
    backtest = workspace.backtest(
        **span, **claude, universe=tickers, pack=1, max_cost=20, analysts="technical"
    )
    assert backtest.outcome == "published"
    assert (backtest.model.rows[0].lost, backtest.model.rows[0].abandoned) == (0, 0)
    assert server.refusals() == []
    # A backtest of any size also asks one role that decides alone, as a baseline.
    (alone,) = {json.dumps(call.schema, sort_keys=True) for call in server.of("solo")}
    assert set(server.rules.compiled) == for_all | {alone}
