"""Pages with 100,000 runs in the journal and 3,000 stocks in the store, and a proposal for 3,000 stocks."""

import shutil
import sqlite3
import statistics
import time

import httpx
import numpy as np
import polars as pl

from benchmarks.measure import Row
from benchmarks.stores import kept_store
from citedesk import Workspace
from citedesk.records.portfolio import Holdings, Position
from citedesk.risk.portfolio import Portfolio
from citedesk.settings.portfolio import Limits
from tests.support.markets import DAY, TICKERS, load, prices
from tests.support.model_server import ModelServer
from tests.support.web import running

RUNS, STOCKS, WATCHED, WITH_NOTES = 100_000, 3_000, 30, 5
PAGES = (
    "/ /digests /digests/new /schedules /new /tasks /companies /companies?q=an /week /review /review/decided /runs "
    "/runs?kind=brief /runs?outcome=published&kind=chat /runs?as_of=2025-03-07 /backtests /record /chat /spend /audit "
    "/data /imports /settings /api"
).split()


def run(folder):
    workspace = Workspace(folder / "web")
    shutil.copytree(kept_store(STOCKS, folder), workspace.home / "store")
    day = workspace.last_price_day
    tickers = workspace.symbols(None, day)
    watched = tickers[:: len(tickers) // WATCHED][:WATCHED]
    workspace.watchlists.save("core", watched)
    with ModelServer() as server:
        notes = [workspace.analyze(one, day, **server.options).run_id for one in watched[:WITH_NOTES]]
    sheet = workspace.backtest(universe=watched).run_id
    _fill(workspace, notes[0], tickers, day)

    pages = {page: page for page in PAGES} | {
        "a stock's runs": f"/runs?ticker={watched[0]}",
        "a search": f"/search?q={watched[0]}",
        "a note": f"/runs/{notes[0]}",
        "its trace": f"/runs/{notes[0]}/trace",
        "a tear sheet": f"/runs/{sheet}",
    }
    with running(workspace, warm=True) as url, httpx.Client(base_url=url, timeout=600) as client:
        yield from _pages(client, pages)
        yield from _companies(client, watched)
    yield Row(
        "a proposal for 3,000 stocks",
        _proposal(folder, 3_000),
        "s",
        1,
        baseline=Row("for 300", _proposal(folder, 300), "s"),
    )


def _pages(client, pages):
    """Each page is the median of seven visits, beside the first one after the server has warmed up."""
    for name, path in pages.items():
        first = _milliseconds(client, path)
        if path == "/":
            yield Row("the digest of 30 stocks has filled in", first / 1_000 + _wait_for_digest(client), "s")
        later = statistics.median(_milliseconds(client, path) for _ in range(7))
        yield Row(name, later, "ms", 200, baseline=Row("the first visit", first, "ms"))


def _companies(client, watched):
    """Each company is opened once, so that nothing of its own has been kept."""
    first = [_milliseconds(client, f"/companies/{ticker}") for ticker in watched[-3:]]
    yield Row("the slowest of the first three companies after a start", max(first), "ms")
    times = [_milliseconds(client, f"/companies/{ticker}") for ticker in watched[:WITH_NOTES]]
    yield Row("a company", statistics.median(times), "ms", 500, baseline=Row("the slowest", max(times), "ms"))
    peers = [_milliseconds(client, f"/companies/compare?tickers={ticker}") for ticker in watched[:WITH_NOTES]]
    yield Row("its peers, which load after it", statistics.median(peers), "ms", 500)


def _milliseconds(client, path):
    started = time.perf_counter()
    client.get(path).raise_for_status()
    return 1_000 * (time.perf_counter() - started)


def _wait_for_digest(client):
    started = time.perf_counter()
    while "Working out the digest" in client.get("/").text:
        time.sleep(0.25)
    return time.perf_counter() - started


def _fill(workspace, run_id, tickers, last_day):
    """Copies of one run, with its calls and audit entries but not its texts.

    Each stock has one a week. A tenth await review.
    """
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {RUNS})"
    at = "strftime('%Y-%m-%dT%H:%M:%f000+00:00', '2025-01-01', (i * 300) || ' seconds')"
    day = f"date('{last_day}', -((({RUNS} - i) / {len(tickers)} + 1) * 7) || ' days')"
    ticker = f"(SELECT ticker FROM listed WHERE rowid = i % {len(tickers)} + 1)"
    copies = {
        "runs": f"'copy-' || i, kind, {ticker}, line, {day}, model, "
        f"iif(i % 10, outcome, 'awaiting_review'), reason, {at}, {at}, version, budget_id, settings, gist, 0 "
        "FROM n, runs WHERE id = ?",
        "calls": f"i || id, 'copy-' || i, step, i || key, model, status, {at}, {at}, 0.01, 1000, 100, 0, 0, 0, "
        "finish, error, '{}', '' FROM n, calls WHERE run_id = ?",
        "events": f"'copy-' || i, number, {at}, kind, step, body, hash "
        "FROM n, events WHERE run_id = ? AND kind != 'note'",
    }
    with sqlite3.connect(workspace.home / "journal.sqlite") as journal:
        journal.execute("CREATE TEMPORARY TABLE listed (ticker TEXT)")
        journal.executemany("INSERT INTO listed VALUES (?)", [[one] for one in tickers])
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
