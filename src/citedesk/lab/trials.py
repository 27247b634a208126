"""This module counts the configurations that were tried on some data, and says what luck gives the best of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from citedesk.journal.journal import Journal
from citedesk.lab.statistics import lucky_sharpe
from citedesk.records.lab import Trial
from citedesk.records.scrutiny import SetAside

_FEWEST_FOR_A_SPREAD = 5
_WIDEST_SPREAD = 2
"""Trials that differ by more than this many times what luck gives differ for a reason, such as their costs."""
_DEVIATIONS_PER_MEDIAN = 1.4826


@dataclass(frozen=True)
class Search:
    """A search is the distinct trials that bear on one verdict, its own among them."""

    counted: list[Trial]
    with_set_aside: list[Trial]
    """These would be counted had nothing been set aside."""
    set_aside: list[SetAside]
    leaks: int
    """This many other trials were flagged as likely leaks, and are left out."""


def earlier_trials(journal: Journal) -> list[Trial]:
    """Return every trial in the journal, each with its run and whether that is set aside."""
    aside = journal.trials.aside()
    return [
        Trial(**trial | {"run_id": run.run_id, "set_aside": aside.get(run.run_id)})
        for run in journal.trials.stored()
        for trial in run.trials
    ]


def trial_documents(trials: Sequence[Trial]) -> dict[str, Any]:
    """Return the documents that a run finishes with, so that later verdicts count all of these trials."""
    tickers = trials[0].tickers if trials else []
    kept = [
        trial.model_dump(mode="json", exclude={"tickers"} if trial.tickers == tickers else None)
        for trial in trials
    ]
    return {"trials": {"tickers": tickers, "trials": kept}}


def search_behind(this: Trial, others: Iterable[Trial]) -> Search:
    """Sort the other trials that share a stock and a date with this one. Those that earned the same count once."""
    related = [trial for trial in others if trial.overlaps(this)]
    leaks = {trial.fingerprint for trial in related if trial.leak} - {this.fingerprint}
    honest = [trial for trial in related if trial.fingerprint not in leaks]
    aside: dict[str, SetAside] = {}
    for trial in related:
        if note := trial.set_aside:
            before = aside[note.run_id].trials if note.run_id in aside else 0
            aside[note.run_id] = note.model_copy(update={"trials": before + trial.count})
    return Search(
        counted=_distinct([this, *(trial for trial in honest if not trial.set_aside)]),
        with_set_aside=_distinct([this, *honest]),
        set_aside=list(aside.values()),
        leaks=len(leaks),
    )


def configurations(trials: Iterable[Trial]) -> int:
    """Count the trials, with each setting that a fit chose among."""
    return sum(trial.count for trial in trials)


def hurdle(trials: Sequence[Trial], periods: float, year: int) -> float:
    """Return the Sharpe ratio, for one period, that the best of these trials would show if all were worthless.

    Their spread comes from the median deviation, which an outlier hardly moves. Near-identical trials barely
    vary, yet each is another look, so it is never less than luck gives over so many independent `periods`.
    """
    spread = luck = periods**-0.5
    if len(trials) >= _FEWEST_FOR_A_SPREAD:
        ratios = np.array([trial.sharpe for trial in trials]) / year**0.5
        seen = _DEVIATIONS_PER_MEDIAN * float(np.median(np.abs(ratios - np.median(ratios))))
        spread = min(max(seen, luck), _WIDEST_SPREAD * luck)
    return lucky_sharpe(configurations(trials), spread**2)


def _distinct(trials: Iterable[Trial]) -> list[Trial]:
    found: dict[str, Trial] = {}
    for trial in trials:
        if trial.fingerprint not in found or trial.count > found[trial.fingerprint].count:
            found[trial.fingerprint] = trial
    return list(found.values())
