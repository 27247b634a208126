"""Small made-up markets, as the plain tables that `import` takes."""

from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import numpy as np
import polars as pl

from citedesk import Workspace, write_sample
from citedesk.market.calendar import build_calendar

DAY = "2024-06-14"
CUTOFF = datetime(2024, 6, 14, 20, tzinfo=UTC)
TICKERS = ["ACME", "BOLT", "CRUX", "DYNA", "EPIC", "FLUX", "GRID", "HALO", "IONS", "JADE", "KITE", "LYNX"]
EVENTS = ["wins a contract", "recalls a product", "raises its outlook", "faces a lawsuit", "opens a plant"]
LEAD = (
    "The company said in a statement that the matter is worth ${} million, and that its board will say more "
    "at the next meeting of shareholders. Analysts who follow the sector had expected the news for some time, "
    "and rivals declined to comment on it when asked."
)


def sessions(start, end):
    days = build_calendar("XNYS").days
    return days[(days >= np.datetime64(start)) & (days <= np.datetime64(end))].tolist()


def prices(ticker, closes, end=DAY):
    """Closes on the sessions up to `end`."""
    days = sessions("2015-01-01", end)[-len(closes) :]
    return pl.DataFrame({"date": days, "ticker": ticker, "close": np.asarray(closes, dtype=float)})


def full_market(seed=0):
    """Twelve stocks with all four kinds of data, to three months past `DAY`. ACME has 20 stories that week."""
    random = np.random.default_rng(seed)
    bars, statements, news, posts = [], [], [], []
    for ticker in TICKERS:
        close = pl.col("close")
        walk = (50 * np.exp(np.cumsum(random.normal(0, 0.02, 420)))).round(2)
        volume = pl.Series(random.integers(10**5, 10**6, len(walk)))
        bars.append(
            prices(ticker, walk, "2024-09-13").with_columns(
                open=close, high=close + 1, low=close - 1, volume=volume
            )
        )
        statements += _statements(ticker, random)
        hours = [*random.uniform(-2000, -170, 12), *random.uniform(1, 2000, 12)]
        for number, hour in enumerate([*hours, *random.uniform(-160, 0, 20 if ticker == "ACME" else 3)]):
            at, amount = CUTOFF + timedelta(seconds=round(hour * 3600)), round(random.uniform(100, 999), 1)
            headline = f"{ticker.title()} Industries {random.choice(EVENTS)} worth ${amount} million, its filing shows"
            news.append((f"{ticker}{number}", ticker, at, headline, LEAD.format(amount), "Wire"))
            mood = random.choice(["looks strong", "is weak", "reports soon"])
            posts.append((at, f"${ticker} {mood}, says my note of {at:%A at %H:%M}; {LEAD[90:]}", 400))
    return {
        "companies": pl.DataFrame({"ticker": TICKERS, "name": [f"{t.title()} Industries" for t in TICKERS]}),
        "prices": pl.concat(bars),
        "statements": pl.DataFrame(statements),
        "news": pl.DataFrame(
            news, ["id", "ticker", "published_at", "headline", "body", "source"], orient="row"
        ),
        "posts": pl.DataFrame(posts, ["published_at", "text", "account_age_days"], orient="row"),
        "actions": pl.DataFrame(
            {"ticker": "ACME", "ex_date": [date(2024, 5, 10), date(2024, 8, 9)], "dividend": 0.25}
        ),
    }


def _statements(ticker, random):
    starts = pl.date_range(date(2020, 7, 1), date(2024, 7, 1), "3mo", eager=True).to_list()
    for start, following in pairwise(starts):
        revenue, income, equity = (
            round(random.uniform(*bounds)) for bounds in ((9e8, 12e8), (5e7, 15e7), (1e9, 4e9))
        )
        yield {
            "ticker": ticker,
            "period_start": start,
            "period_end": following - timedelta(1),
            "filed": following + timedelta(30),
            "revenue": revenue,
            "operating_income": income + 2 * 10**7,
            "net_income": income,
            "eps_diluted": round(income / 1e8, 2),
            "shares_diluted": 10**8,
            "assets": 2 * equity,
            "liabilities": equity,
            "equity": equity,
            "operating_cash_flow": income + 10**7,
        }


def sample(home, **size):
    """Return a workspace that holds the sample market."""
    workspace = Workspace(home)
    workspace.import_data(*write_sample(home / "sample", **size))
    return workspace


def load(workspace, tables, **options):
    """Import frames, or CSV text, by way of files."""
    folder = workspace.home / "incoming"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}.csv" for name in tables]
    for path, table in zip(paths, tables.values(), strict=True):
        path.write_text(table if isinstance(table, str) else table.write_csv(), encoding="utf-8")
    return workspace.import_data(*paths, **options)
