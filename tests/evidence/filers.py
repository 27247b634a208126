"""These helpers make a company's filings, as EDGAR gives them, and prices to go with them."""

import json
from datetime import date, timedelta

import polars as pl

from tests.support.markets import load, sessions

SPLIT_DAY = date(2024, 6, 10)


def fact(value, end, filed, start=None):
    row = {"end": str(end), "val": value, "accn": f"0000000001-{filed}", "form": "10-K", "filed": str(filed)}
    return row | ({"start": str(start)} if start else {})


def import_facts(workspace, tags, floats=()):
    def unit(tag):
        return "shares" if "Shares" in tag else "USD"

    facts = {
        "us-gaap": {tag: {"units": {unit(tag): rows}} for tag, rows in tags.items()},
        "dei": {"EntityPublicFloat": {"units": {"USD": list(floats)}}},
    }
    workspace.home.mkdir(exist_ok=True)
    path = workspace.home / "facts.json"
    path.write_text(json.dumps({"cik": 1, "entityName": "Acme", "facts": facts}))
    return workspace.import_data(path, ticker="ACME")


def import_filer(workspace, *, split=1, float_share=0.95, revenue=5e8):
    """Import three years of a company that is worth $10 billion, and earns $100 million a quarter.

    It has 100 million shares until `split` multiplies them on `SPLIT_DAY`.
    """
    tags = {"Revenues": [], "NetIncomeLoss": [], "StockholdersEquity": []}
    counts = tags["WeightedAverageNumberOfDilutedSharesOutstanding"] = []
    starts = pl.date_range(date(2022, 1, 1), date(2025, 1, 1), "3mo", eager=True).to_list()
    for number, start in enumerate(starts[:-1]):
        end = starts[number + 1] - timedelta(1)
        filed = end + timedelta(40)
        shares = 1e8 * split if filed > SPLIT_DAY else 1e8
        tags["Revenues"].append(fact(revenue, end, filed, start))
        tags["NetIncomeLoss"].append(fact(1e8, end, filed, start))
        tags["StockholdersEquity"].append(fact(2e9, end, filed))
        counts.append(fact(shares, end, filed, start))
        if number >= 4:
            counts.append(fact(shares, starts[number - 3] - timedelta(1), filed, starts[number - 4]))
    floats = [
        fact(1e10 * float_share, date(year, 6, 30), date(year + 1, 2, 9))
        for year in (2022, 2023, 2024)
        if float_share
    ]
    import_facts(workspace, tags, floats)


def import_closes(workspace, before, after, *, split=None):
    """Import closes that are flat on each side of `SPLIT_DAY`, and say that they are as traded."""
    days = sessions("2022-01-01", "2025-03-31")
    closes = [float(before if day < SPLIT_DAY else after) for day in days]
    tables = {"prices": pl.DataFrame({"date": days, "ticker": "ACME", "close": closes})}
    if split:
        tables["actions"] = f"ticker,ex_date,split\nACME,{SPLIT_DAY},{split}\n"
    load(workspace, tables)


def gaps(evidence):
    return {gap.code: gap for gap in evidence.gaps if gap.topic == "fundamental"}
