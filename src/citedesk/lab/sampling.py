"""A long backtest is quoted from a sample of its packs, spread over its dates and its stocks."""

import math
from copy import copy
from typing import NamedTuple

import numpy as np

from citedesk.lab.batches import Schedule

_STOCKS_A_DATE = 20
"""Each date costs a ranking of the universe, so the sample takes about this many stocks from each of a few."""


class Scale(NamedTuple):
    """These factors make up for what a sample leaves out. Calls go with the packs, and tokens with the stocks."""

    packs: float = 1
    stocks: float = 1


def sample_of(schedule: Schedule, stocks: int) -> tuple[Schedule, Scale]:
    """Return a schedule of whole packs with about so many stock-dates, or the schedule itself if it has no more."""
    sizes = schedule.sent.sum(axis=1)
    if sizes.sum() <= stocks:
        return schedule, Scale()
    rows = np.flatnonzero(sizes)
    usual = min(float(sizes[rows].mean()), max(_STOCKS_A_DATE, schedule.options.pack))
    dates = min(math.ceil(stocks / usual), len(rows))
    share = stocks / dates / float(sizes[rows].mean())
    sample = copy(schedule)
    sample.sent = np.zeros_like(schedule.sent)
    for number, place in enumerate(_spread(len(rows), dates, 0.5)):
        packs = schedule.packs(rows[place])
        wanted = min(max(round(len(packs) * share), 1), len(packs))
        # Each date starts further along, so that the sample does not hold the same stocks every time.
        for chosen in _spread(len(packs), wanted, (number + 0.5) / dates):
            sample.sent[rows[place], packs[chosen]] = True
    return sample, Scale(_packs_in(schedule) / _packs_in(sample), float(sizes.sum() / sample.sent.sum()))


def _spread(count: int, wanted: int, offset: float) -> list[int]:
    """Cut so many places into `wanted` equal stretches, and take the one that lies `offset` of the way along each."""
    return [int((stretch + offset) * count / wanted) for stretch in range(wanted)]


def _packs_in(schedule: Schedule) -> int:
    return int(np.ceil(schedule.sent.sum(axis=1) / schedule.options.pack).sum())
