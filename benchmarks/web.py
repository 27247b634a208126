"""Pages with 100,000 runs in the journal, and a proposal for 3,000 stocks."""

import sqlite3
import statistics
import time

import httpx
import numpy as np
import polars as pl

from benchmarks.measure import Row
from citedesk import Workspace
from citedesk.records.portfolio import Holdings, Position
from citedesk.risk.portfolio import Portfolio
from citedesk.settings.portfolio import Limits
from tests.support.markets import DAY, TICKERS, full_market, load, prices
from tests.support.model_server import ModelServer
from tests.support.web import running

RUNS = 100_000


def run(folder):
    workspace = Workspace(folder / "web")
    load(workspace, full_market())
    with ModelServer() as server:
        decision = workspace.analyze("ACME", DAY, **server.options).run_id
    pages = [
        "/",
        "/week",
        "/review",
        "/runs",
        "/runs?ticker=S7",
        "/runs?kind=brief",
        "/runs?outcome=published&kind=chat",
    ]
    pages += ["/backtests", "/record", "/chat", "/spend", "/audit", "/data"]
    named = {page: page for page in pages} | {
        "a decision": f"/runs/{decision}",
        "its trace": f"/runs/{decision}/trace",
    }
    named["a tear sheet"] = f"/runs/{workspace.backtest().run_id}"
    few = _latencies(workspace, named)
    _fill(workspace, decision)
    for name, milliseconds in _latencies(workspace, named).items():
        yield Row(
            f"{name}, with {RUNS:,} runs", milliseconds, "ms", 200, baseline=Row("with 2", few[name], "ms")
        )
    yield Row(
        "a proposal for 3,000 stocks",
        _proposal(folder, 3_000),
        "s",
        1,
        baseline=Row("for 300", _proposal(folder, 300), "s"),
    )


def _latencies(workspace, pages):
    def once(path):
        started = time.perf_counter()
        client.get(path).raise_for_status()
        return 1_000 * (time.perf_counter() - started)

    with running(workspace) as url, httpx.Client(base_url=url) as client:
        return {name: statistics.median(once(path) for _ in range(7)) for name, path in pages.items()}


def _fill(workspace, run_id):
    """Copies of one run, with its calls and audit entries but not its texts. A tenth await review."""
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {RUNS})"
    at, day = (
        "strftime('%Y-%m-%dT%H:%M:%f000+00:00', '2025-01-01', (i * 300) || ' seconds')",
        f"date('{DAY}', -(i / 250 * 7) || ' days')",
    )
    copies = {
        "runs": f"'copy-' || i, kind, 'S' || (i % 250), line, {day}, model, "
        f"iif(i % 10, outcome, 'awaiting_review'), reason, {at}, {at}, version, budget_id, settings, gist, 0 "
        "FROM n, runs WHERE id = ?",
        "calls": f"i || id, 'copy-' || i, step, i || key, model, status, {at}, {at}, 0.01, 1000, 100, 0, 0, 0, "
        "finish, error, '{}', '' FROM n, calls WHERE run_id = ?",
        "events": f"'copy-' || i, number, {at}, kind, step, body, hash "
        "FROM n, events WHERE run_id = ? AND kind != 'note'",
    }
    with sqlite3.connect(workspace.home / "journal.sqlite") as journal:
        for table, rows in copies.items():
            journal.execute(f"{numbers} INSERT INTO {table} SELECT {rows}", [run_id])
        days = "substr(started_at, 1, 10)"
        journal.execute(
            f"INSERT OR REPLACE INTO totals SELECT {days}, 'analyze', model, COUNT(DISTINCT run_id), COUNT(*), "
            "COUNT(*), TOTAL(cost_usd), SUM(input_tokens), SUM(output_tokens), 0, 0, 0 "
            f"FROM calls GROUP BY {days}"
        )


def _proposal(folder, count):
    """From holdings and decisions to sized trades, with reading the prices."""
    random, workspace = np.random.default_rng(0), Workspace(folder / f"proposal-{count}")
    tickers = [f"S{n}" for n in range(count)]
    bars = (
        prices(t, 50 * np.exp(np.cumsum(random.normal(0, 0.02, 80)))).with_columns(volume=10**4)
        for t in tickers
    )
    load(
        workspace,
        {
            "p": pl.concat(bars),
            "c": pl.DataFrame({"ticker": tickers, "sector": random.choice(TICKERS, count)}),
        },
    )
    holdings = Holdings(positions=[Position(ticker=ticker, shares=900) for ticker in tickers[::2]], cash=1e7)
    decisions = dict(zip(tickers, random.choice(["buy", "hold", "sell"], count).tolist(), strict=True))
    market, started = Workspace(workspace.home)._runtime.present(), time.perf_counter()
    view = market.on(None, DAY)
    Portfolio(view, holdings, tickers, Limits(max_turnover=0.2, max_sector=0.08), None).trades(decisions)
    return time.perf_counter() - started
