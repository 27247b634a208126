"""Save a small workspace with every table of the store, and the files beside it, for later releases to open.

Run it once for each release:

    python -m tests.support.stored_workspace
"""

import io
import json

from citedesk import Workspace
from tests.support import filings
from tests.support.inline_filings import LAST_YEAR, SEGMENT, Filing
from tests.support.markets import DAY, full_market, load
from tests.support.model_server import ModelServer, script
from tests.support.stored_archive import archived

MORE = {
    "symbols": "old_ticker,new_ticker,date\nOLDE,ACME,2023-06-01\n",
    "insiders": "ticker,insider,transaction_date,filed,type,shares,price\nACME,Ana,2024-06-03,2024-06-04,P,100,50\n",
    "macro": "series,date,release_date,value,unit\nUNRATE,2024-05-01,2024-06-07,4.0,Percent\n",
    "features": "date,ticker,sue\n2023-02-03,ACME,1\n2024-06-14,ACME,1\n2024-09-13,ACME,1\n",
    "lexicon": "word,category\nwins,positive\nlawsuit,negative\n",
    "guidance": "ticker,published_at,headline\nACME,2024-06-12T12:00Z,Acme expects full-year revenue of $4.2 billion\n",
}
SOURCE = """
from citedesk import Source


class House(Source):
    name, kinds, url = "house", ("news",), "http://127.0.0.1"

    def fetch(self, wanted):
        yield [{"ticker": wanted.ticker, "published_at": "2024-06-13T09:00Z", "headline": "Crux opens a forge"}]
"""
SETTINGS = '[fetch]\nmodules = ["house.py"]\nsources = ["house"]\n'
UNCLEAR_DATES = b"date,ticker,close\n01/02/2024,MINT,10\n02/02/2024,MINT,11\n"


def add_documents(workspace):
    """Import a report with passages, one with segments, and EDGAR's index of a company."""
    filings.load_document(workspace, "acme.html", filings.annual_report(), "2024-02-01")
    segments = Filing(period=LAST_YEAR).add("Revenues", "100")
    segments.add("Revenues", "60", on={SEGMENT: "bolt:AnvilsMember"})
    segments.add("Revenues", "40", on={SEGMENT: "bolt:SkatesMember"})
    filings.load_document(workspace, "bolt.html", segments.html(), "2024-02-02", "BOLT")
    index = workspace.home / "incoming/submissions.json"
    index.write_text(
        json.dumps(filings.submissions([("10-K", "2024-02-01", "2023-12-31")])), encoding="utf-8"
    )
    workspace.import_data(index)


def fetch_a_story(workspace):
    """Fetch from a source of the workspace's own, which uses no network."""
    (workspace.home / "house.py").write_text(SOURCE, encoding="utf-8")
    (workspace.home / "citedesk.toml").write_text(SETTINGS, encoding="utf-8")
    Workspace(workspace.home).fetch(["CRUX"], DAY, kinds="news")


def add_imports(workspace):
    """Make an import that is undone, one that corrects a close, and an upload that waits for an answer."""
    workspace.imports.undo(load(workspace, {"mistake": f"date,ticker,close\n{DAY},OOPS,1\n"}).import_id)
    close = workspace.evidence("LYNX", DAY).facts["close"].value
    correction = load(workspace, {"correction": f"date,ticker,close\n{DAY},LYNX,{close + 0.5:.2f}\n"})
    upload = workspace.imports.upload([("mint.csv", io.BytesIO(UNCLEAR_DATES))])
    workspace.imports.read_upload(upload.upload_id)
    return {
        "correction": correction.import_id,
        "close_before_the_correction": close,
        "upload": upload.upload_id,
        "uploaded_at": upload.at.isoformat(),
        "imports": {str(entry.id): entry.command for entry in workspace.imports.list()},
    }


def make_runs(workspace, server):
    workspace.extract(["ACME"], start="2024-06-12", as_of=DAY)
    workspace.score_tone(["BOLT"], start="2024-06-01", as_of=DAY, **server.options)
    published = workspace.analyze("ACME", DAY, horizon=20, **server.options)
    proposal = workspace.propose(["ACME"], DAY, holdings={"ACME": 9})
    runs = {
        "published": published,
        "held": workspace.brief("ACME", DAY, review=True),
        "capped": workspace.analyze("BOLT", DAY, max_calls=5, **server.options),
        "proposal": workspace.runs.approve(proposal.run_id, by="Ana"),
        "backtest": workspace.backtest(
            start="2024-05-28", end=DAY, universe="ACME,BOLT", pack=2, **server.options
        ),
    }
    server.behave = script(("price_summary", {"ticker": "ACME"}), "It is calm.")
    runs["chat"] = workspace.chat("How is ACME?", as_of=DAY, **server.options)
    workspace.runs.score()
    return runs


def main():
    with archived("workspace") as (workspace, expected), ModelServer() as server:
        load(workspace, full_market() | MORE)
        add_documents(workspace)
        fetch_a_story(workspace)
        expected |= add_imports(workspace)
        workspace.watchlists.add("Core", ["ACME", "BOLT"])
        workspace.screen("close > 50", DAY, save="Dear")
        runs = make_runs(workspace, server)
        hit = workspace.search("steel mill", "ACME", DAY).results[0]
        expected |= {
            "runs": {name: run.run_id for name, run in runs.items()},
            "rows": {name: span.rows for name, span in workspace.coverage().tables.items()},
            "facts": {
                key: fact.value for key, fact in workspace.evidence("ACME", "2024-07-19").facts.items()
            },
            "outcomes": {run.run_id: run.outcome for run in workspace.runs.list(limit=100)},
            "calls": sum(total.usage.calls for total in workspace.runs.totals()),
            "rating": runs["published"].decision.rating,
            "draft": runs["held"].draft,
            "watchlists": {one.name: list(one.tickers) for one in workspace.watchlists.list()},
            "passage": hit.id,
        }


if __name__ == "__main__":
    main()
