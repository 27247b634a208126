import polars as pl
import pytest

from citedesk import Workspace
from tests.evidence.accounts import DAY, accounts, closes
from tests.support.markets import load

QUARTERS_OF_2024 = ("2024-03-31", "2024-06-30", "2024-09-30", "2024-12-31")
GROWN = {"revenue": 1100e6, "operating_income": 231e6, "pretax_income": 231e6, "income_tax": 46.2e6}
GROWN |= {"net_income": 184.8e6, "eps_diluted": 1.848}
LOSS = {"operating_income": -50e6, "pretax_income": -50e6, "net_income": -50e6, "eps_diluted": -0.5}
COMPANIES = {
    "FLAT": accounts("FLAT"),
    "GROW": accounts("GROW", dict.fromkeys(QUARTERS_OF_2024, GROWN)),
    "TAXED": accounts("TAXED", {"2024-09-30": {"income_tax": 140e6, "net_income": 60e6, "eps_diluted": 0.6}}),
    "LOSS": accounts(
        "LOSS", {"2024-12-31": {"shares_diluted": 120e6}}, **LOSS, income_tax=0.0, equity=-500e6
    ),
    "BANK": accounts("BANK", deposits=4000e6),
    "PAPER": accounts("PAPER", operating_cash_flow=40e6),
    "TINY": accounts("TINY", {"2023-12-31": {"revenue": 1e6}}),
    "RIVAL": accounts("RIVAL", deposits=4000e6, equity=2800e6, revenue=1000e6 + 1),
    "TURN": accounts(
        "TURN",
        {
            "2023-12-31": {"operating_cash_flow": -90e6, "short_term_investments": None},
            "2024-09-30": {"operating_cash_flow": -70e6, "net_income": -10e6},
            "2024-12-31": {"net_income": -30e6},
        },
        long_term_investments=1400e6,
    ),
    "MINOR": accounts("MINOR", eps_diluted=1.5),
    "HOLE": accounts("HOLE").filter(pl.col("period_end").cast(pl.String) != "2024-06-30"),
}
PARTS = """ticker,period_start,period_end,filed,segment,region,revenue,operating_income
GROW,2023-10-01,2023-12-31,2024-01-30,Tools,,700000000,70000000
GROW,2023-10-01,2023-12-31,2024-01-30,Cloud,,300000000,130000000
GROW,2024-10-01,2024-12-31,2025-01-30,Tools,,650000000,51000000
GROW,2024-10-01,2024-12-31,2025-01-30,Cloud,,450000000,180000000
GROW,2024-10-01,2024-12-31,2025-01-30,,North,650000000,
GROW,2024-10-01,2024-12-31,2025-01-30,,South,450000000,
"""
YEARS = """ticker,period_start,period_end,filed,revenue,net_income,eps_diluted,shares_diluted
JUMP,2020-01-01,2020-12-31,2021-02-20,500000000,50000000,0.50,100000000
JUMP,2021-01-01,2021-12-31,2022-02-20,1000000000,100000000,1.00,100000000
JUMP,2022-01-01,2022-12-31,2023-02-20,1020000000,102000000,1.02,100000000
JUMP,2023-01-01,2023-12-31,2024-02-20,1040400000,103000000,1.03,100000000
JUMP,2024-01-01,2024-12-31,2025-02-20,1061208000,104000000,1.04,100000000
YEARLY,2022-01-01,2022-12-31,2023-02-20,1000000000,100000000,1.00,100000000
YEARLY,2023-01-01,2023-12-31,2024-02-20,1100000000,120000000,1.20,100000000
YEARLY,2024-01-01,2024-12-31,2025-02-20,1210000000,144000000,1.44,100000000
"""


@pytest.fixture(scope="package")
def evidence_for(tmp_path_factory):
    """Give the evidence of one of the made-up companies. FLAT and TAXED have years of prices, to 100."""
    workspace = Workspace(tmp_path_factory.mktemp("companies"))
    long = closes("FLAT", lambda day: 100 if day.year == 2025 else 64, start="2021-06-01")
    short = [ticker for ticker in COMPANIES if ticker not in ("FLAT", "TAXED")]
    others = [closes("TAXED", start="2023-06-01"), *map(closes, (*short, "JUMP", "BARE", "BTC-USD"))]
    tables = {
        "prices": pl.concat([long, closes("YEARLY", 28.8), *others]),
        "statements": pl.concat(COMPANIES.values(), how="diagonal_relaxed"),
        "companies": "ticker,name\nPAPER,Paper Mills\n",
        "years": YEARS,
        "segments": PARTS,
    }
    load(workspace, tables)
    gathered = {}

    def gather(ticker, peers=()):
        if (ticker, peers) not in gathered:
            named = Workspace(workspace.home, peers=list(peers))
            gathered[ticker, peers] = (workspace if peers == "by size" else named).evidence(ticker, DAY)
        return gathered[ticker, peers]

    return gather
