"""One made-up stock's true history, and the files that vendors would serve of it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tests.support.markets import sessions

DAYS = sessions("2023-01-03", "2024-06-14")
SPLITS = {120: 4.0, 290: 0.5}
"""Each split's ratio is given by the number of its session."""
DIVIDENDS = range(30, len(DAYS), 63)


@dataclass
class Stock:
    """A stock has closes as they traded, and for each session a split's ratio and a dividend."""

    closes: np.ndarray
    ratios: np.ndarray
    dividends: np.ndarray

    @classmethod
    def made_up(cls, seed=0):
        ratios, dividends = np.ones(len(DAYS)), np.zeros(len(DAYS))
        ratios[list(SPLITS)] = list(SPLITS.values())
        walk = 400 * np.exp(np.cumsum(np.random.default_rng(seed).normal(0, 0.015, len(DAYS))))
        closes = (walk / np.cumprod(ratios)).round(2)
        dividends[DIVIDENDS] = (closes[DIVIDENDS] * 0.015).round(2)
        return cls(closes, ratios, dividends)

    def actions(self, kinds=("split", "dividend")):
        table = pl.DataFrame(
            {"ticker": "ACME", "ex_date": DAYS, "split": self.ratios, "dividend": self.dividends}
        )
        return table.filter((pl.col("split") != 1) | (pl.col("dividend") > 0)).select(
            "ticker", "ex_date", *kinds
        )

    def download(self, basis, first=0, last=None, saved=None):
        """Return the sessions from `first` to `last`, as a vendor would have served them on session `saved`."""
        last = len(DAYS) - 1 if last is None else last
        saved = last if saved is None else saved
        shares = np.cumprod(self.ratios)
        split_adjusted = self.closes * shares / shares[saved]
        kept = np.cumprod(1 - self.dividends * self.ratios / np.roll(self.closes, 1))
        fully_adjusted = split_adjusted * kept[saved] / kept
        columns = {
            "traded": {"close": self.closes},
            "splits": {"close": split_adjusted, "adj_close": fully_adjusted},
            "adjusted": {"adj_close": fully_adjusted},
        }[basis]
        return pl.DataFrame({"date": DAYS, "ticker": "ACME", **columns})[first : last + 1]
