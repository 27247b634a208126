"""The time of a search in a large store. Its 2,000 filings are the public ones, each filed under many companies."""

from datetime import date

import polars as pl

from benchmarks.measure import Row, cpu_time, public_data
from citedesk import Workspace
from citedesk.evidence.passages import from_documents
from citedesk.market.asof import AsOf
from citedesk.market.schema import DOCUMENTS, NAME, NEWS
from citedesk.market.store import Store

COMPANIES, FILERS, FILINGS_EACH, STORIES_EACH = 3_000, 200, 10, 100
QUESTIONS = ("tariffs", "What drove the change in gross margin?", "What was free cash flow in 2024?")


def large_store(folder):
    workspace, tickers = Workspace(folder), [f"T{number:04d}" for number in range(COMPANIES)]
    workspace.import_data(public_data("filings"))
    workspace.import_data(public_data("dow-2025") / "news.csv")
    workspace.import_data(pl.DataFrame({"ticker": tickers, "date": date(2025, 5, 9), "close": 10.0}))
    with Store(workspace.home / "store").edit() as (current, changes):
        for table, owners, each in (
            (DOCUMENTS, tickers[:FILERS], FILINGS_EACH),
            (NEWS, tickers, STORIES_EACH),
        ):
            changes[table.name] = pl.concat(
                current.frame(table)
                .sample(each, seed=seed)
                .sort("known_at")
                .with_columns(company=pl.lit(ticker, NAME), symbol=pl.lit(ticker, NAME))
                for seed, ticker in enumerate(owners)
            )
    return workspace


def run(folder):
    workspace = large_store(folder)
    for question in QUESTIONS:
        seconds = cpu_time(lambda question=question: workspace.search(question, "T0001"), repeats=9)
        yield Row(f"Search one company's {FILINGS_EACH} filings: {question}", 1000 * seconds, "ms", most=200)
    yield Row("Search with no company", cpu_time(lambda: workspace.search(QUESTIONS[0])), "s", most=3)

    view = AsOf(
        Store(workspace.home / "store").snapshot(), workspace.search("", "T0001", "2025-09-10").cutoff
    )
    seconds = cpu_time(lambda: from_documents(view, view.owner("T0001")), repeats=1)  # a repeat is cached
    yield Row("Choose a company's passages and compare its risk factors", seconds, "s", most=0.4)
