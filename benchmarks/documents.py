"""Importing a filing, and research in a store of 3,000 companies and 2,000 filings."""

import csv
import gzip
import statistics
import time
from dataclasses import replace
from datetime import date
from itertools import count

import numpy as np
import polars as pl

from benchmarks.imports import stories
from benchmarks.measure import Row, command, cpu_time, public_data
from citedesk import Workspace
from citedesk.documents.parsed import PassageText
from citedesk.ingest.documents.staging import Origin, ReadDocument
from citedesk.ingest.saving import save_import
from citedesk.ingest.staging import Staging
from tests.support.markets import sessions

COMPANIES, FILERS, FILINGS_EACH = 3_000, 200, 10
DAY = "2025-09-02"
QUERIES = (
    "supply chain risk",
    "why did gross margin change",
    "tariffs China",
    "share repurchases",
    "legal proceedings",
)


def run(folder):
    filings = public_data("filings")
    listed = list(csv.DictReader((filings / "index.csv").read_text().splitlines()))
    annual = [filings / row["file"] for row in listed if row["form"] == "10-K"]
    homes = (folder / f"home-{number}" for number in count())
    costs = [cpu_time(lambda file=file: Workspace(next(homes)).import_data(file), 2) for file in annual]
    yield Row(f"importing a 10-K: the median of {len(costs)}", statistics.median(costs), "s of CPU", 1)
    yield Row("the slowest of them", max(costs), "s of CPU", 1)

    whole = command(folder / "command", "import", annual[0], repeats=1)
    yield Row("`import` of one as a command, into an empty workspace", whole.cpu_seconds, "s of CPU")

    workspace = Workspace(folder / "large")
    _fill(workspace, [(row, gzip.decompress((filings / row["file"]).read_bytes())) for row in listed])
    waits = []
    for number, query in enumerate(QUERIES * 2):
        started = time.perf_counter()
        found = workspace.search(query, ticker=f"S{number}", as_of=DAY)
        waits.append(1_000 * (time.perf_counter() - started))
        assert found.results
    yield Row("a company's first search, in ten filings: the median", statistics.median(waits), "ms", 200)
    yield Row("the slowest, after the store is opened", max(waits[1:]), "ms", 200)
    whole = command(workspace.home, "search", QUERIES[0], "--ticker", "S7", "--as-of", DAY)
    yield Row("`search` as a command", whole.seconds, "s")
    yield Row(
        "`evidence` on that store", command(workspace.home, "evidence", "S7", "--as-of", DAY).seconds, "s", 2
    )
    yield Row(
        "importing a 10-K into that store", cpu_time(lambda: workspace.import_data(annual[0]), 1), "s of CPU"
    )
    workspace.import_data(_statements())
    with_statements = command(workspace.home, "evidence", "S7", "--as-of", DAY)
    yield Row("`evidence` once every company has five years' statements", with_statements.seconds, "s", 2)


def _statements():
    """Make five years of quarters for the companies that have no filings."""
    random, tickers = np.random.default_rng(0), pl.Series([f"S{n}" for n in range(FILERS, COMPANIES)])
    starts = pl.date_range(date(2020, 7, 1), date(2025, 4, 1), "3mo", eager=True).to_frame("period_start")
    rows = tickers.to_frame("ticker").join(starts, how="cross")
    end, revenue = pl.col("period_start").dt.offset_by("3mo").dt.offset_by("-1d"), pl.col("revenue")
    return rows.with_columns(revenue=random.uniform(9e8, 11e8, len(rows))).with_columns(
        period_end=end,
        filed=end.dt.offset_by("30d"),
        operating_income=revenue / 8,
        net_income=revenue / 10,
        operating_cash_flow=revenue / 9,
        equity=revenue * 2,
        shares_diluted=1e8,
    )


def _fill(workspace, filings):
    """Give each filer copies of ten real filings, each with one passage of its own so that none is shared."""
    random, days = np.random.default_rng(0), pl.Series(sessions("2023-09-01", DAY))
    tickers = pl.Series([f"S{number}" for number in range(COMPANIES)])
    walks = 50 * np.exp(np.cumsum(random.normal(0, 0.01, (len(days), COMPANIES)), axis=0))
    bars = days.to_frame("date").join(tickers.to_frame("ticker"), how="cross", maintain_order="left_right")
    companies = pl.DataFrame(
        {"ticker": tickers, "name": tickers + " Industries", "sic": 3500 + np.arange(COMPANIES) % 60}
    )
    workspace.import_data(
        bars.with_columns(close=walks.ravel()), companies, stories(tickers, 100_000, random)
    )

    read = [(row, ReadDocument.of(content, row["file"], row["form"])) for row, content in filings]
    staging = Staging()
    for filer in range(FILERS):
        for place in range(FILINGS_EACH):
            row, document = read[(filer + place) % len(read)]
            passages = [*document.parsed.passages, PassageText(f"This copy belongs to S{filer}.")]
            # Only the figures of one company's filings make sense together.
            own = row["ticker"] == read[filer % len(read)][0]["ticker"]
            copy = ReadDocument(
                document.name, replace(document.parsed, passages=passages), document.inline if own else None
            )
            copy.stage(staging, Origin(f"S{filer}", date.fromisoformat(row["filed"])))
    staging.batches.pop("companies")
    save_import(workspace._runtime.store, staging, ["copies"], basis_given=False, dry_run=False)
