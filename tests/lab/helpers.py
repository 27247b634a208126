"""The lab's tests share these settings and sizes."""

from tests.support.markets import DAY, TICKERS

QUICK = {"rounds": 1, "runs": 2}
SPAN = {"start": "2024-05-20", "end": DAY}
FLAGS = ["--start", "2024-05-20", "--end", DAY]
PRICED = {"prices": {"compat:mock": {"input": 1, "output": 10}}}
DECISIONS, CALLS_A_PACK, A_CALL = 3 * 12, 13, 0.002
TWO_PACKS = {"universe": "ACME,BOLT,CRUX,DYNA", "pack": 2}
"""These settings take as many calls as the whole market does in packs of six, for a third of the decisions."""
ONE_PACK = {"start": "2024-05-20", "end": DAY, "universe": TICKERS[:8], "pack": 8, "analysts": ["technical"]}
"""These settings give a backtest one pack of eight stocks on each of three dates."""
